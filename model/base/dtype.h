/* Element types, and the recipes that scale the narrow ones. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { TR_BF16, TR_FP16, TR_FP32, TR_FP8, TR_INT8, TR_FP4, TR_DTYPE_COUNT } tr_dtype;

extern const char *const tr_dtype_names[]; /* by tr_dtype, then NULL */

/* The whole bytes that hold one element by itself. */
static inline int64_t tr_dtype_bytes(tr_dtype dtype) {
  return dtype == TR_FP32 ? 4 : dtype == TR_BF16 || dtype == TR_FP16 ? 2 : 1;
}

/* The bytes that an element of an array takes: fp4 packs two into one. */
static inline double tr_packed_bytes(tr_dtype dtype) {
  return dtype == TR_FP4 ? 0.5 : (double)tr_dtype_bytes(dtype);
}

/* Narrower than 16 bits, and so in need of a scale. */
static inline bool tr_is_narrow(tr_dtype dtype) {
  return tr_dtype_bytes(dtype) == 1;
}

typedef enum {
  TR_UNSCALED,           /* the operands come in the narrow type, and so does the result */
  TR_SCALING_DELAYED,    /* one scale a tensor, from earlier steps' maxima */
  TR_SCALING_TENSORWISE, /* one a tensor, from a kernel of its own that finds the maximum */
  TR_SCALING_ROWWISE,    /* one a row */
  TR_SCALING_BLOCKWISE,  /* one for 128 values, applied outside the matrix cores */
  TR_SCALING_MX,         /* one for 32 values (16 in fp4), which the matrix cores apply */
  TR_SCALING_COUNT,
} tr_scaling;

extern const char *const tr_scaling_names[]; /* by tr_scaling, then NULL */

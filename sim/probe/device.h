/* Something that can time a projection's GEMM: Y[m, n] = X[m, k] W[n, k]^T, or the
 * transpose of a matrix of m rows and n columns. */
#pragma once

#include "model/base/arena.h"
#include "model/base/dtype.h"

typedef struct {
  int m, n, k; /* k is 0 for a transpose, which is in fp32 */
} tr_probe_shape;

typedef struct {
  const char *name;
  tr_dtype dtype;                                 /* unless the user names another */
  double gflop;                                   /* likewise, the largest product drawn */
  int least_m, longest_side;                      /* of a drawn shape */
  bool (*ready)(tr_dtype dtype, tr_error *error); /* is it there, and has it this type? */
  /* The time of one product or transpose, after a warm-up. What it allocates in `scratch` is
   * dropped after. */
  bool (*time)(tr_arena *scratch, tr_probe_shape shape, tr_dtype dtype, double *time_us,
               tr_error *error);
} tr_probe_device;

extern const tr_probe_device tr_probe_gpu, tr_probe_cpu;

/* What a kernel's name tells. Sizes in it are those of tiles, and so tell nothing. */
#pragma once

#include "model/base/dtype.h"

typedef enum {
  TR_GEMM_KERNEL,
  TR_ATTENTION_KERNEL,
  TR_OTHER_KERNEL, /* copies too */
  TR_TRAFFIC_KERNEL,
  TR_KERNEL_KINDS
} tr_kernel_class;

typedef struct {
  tr_kernel_class kind;
  bool is_library;  /* traffic by NCCL or RCCL */
  bool is_sendrecv; /* which also serves all-to-all */
  bool is_epilogue; /* sums the parts of the GEMM before it */
  bool is_flash2;   /* attention that does not use Hopper's asynchronous units */
  bool on_matrix_cores;
  tr_dtype narrow; /* of a GEMM: TR_FP8 or TR_FP4; else TR_BF16 */
} tr_kernel_traits;

tr_kernel_traits tr_traits_of(const char *name);

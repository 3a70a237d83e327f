#include "sim/study/import/trace/kernel_name.h"

#include "model/base/text.h"

#include <ctype.h>
#include <string.h>

#define HOLDS(name, ...) holds_any(name, (const char *const[]){__VA_ARGS__, NULL})

static bool holds_any(const char *name, const char *const *parts) {
  while (*parts && !strstr(name, *parts))
    parts++;
  return *parts;
}

/* Inductor names an element-wise kernel after the operators beside it, attention among them. */
static tr_kernel_class kind_of(const char *name) {
  if (HOLDS(name, "triton_poi", "triton_red", "triton_per", "implicit_gemm"))
    return TR_OTHER_KERNEL;
  if (HOLDS(name, "nccl", "rccl", "msccl", "all_reduce", "allreduce", "cross_device_reduce",
            "deep_ep", "hybrid_ep", "internode::", "intranode::", "userbuffers", "nvshmem"))
    return TR_TRAFFIC_KERNEL;
  if (HOLDS(name, "flash_", "fmha", "sdpa", "attn", "attention"))
    return TR_ATTENTION_KERNEL;
  if (HOLDS(name, "gemm", "gemv", "nvjet", "cijk_", "matmul", "bmm_", "splitkreduce", "triton_tem"))
    return TR_GEMM_KERNEL;
  return TR_OTHER_KERNEL;
}

/* cuBLAS's nvjet kernels give each operand's type a letter: q and r are fp8, and o is fp4. */
static tr_dtype narrow_type(const char *name) {
  const char *types = tr_starts_with(name, "nvjet_") ? name + 6 : "";
  if (tr_starts_with(types, "sm") && strchr(types, '_'))
    types = strchr(types, '_') + 1;
  if (*types == 'o' || HOLDS(name, "e2m1"))
    return TR_FP4;
  return *types == 'q' || *types == 'r' || HOLDS(name, "e4m3", "e5m2", "_f8", "_b8") ? TR_FP8
                                                                                     : TR_BF16;
}

tr_kernel_traits tr_traits_of(const char *name) {
  char lower[256] = {0};
  for (size_t i = 0; name[i] && i < sizeof lower - 1; i++)
    lower[i] = (char)tolower((unsigned char)name[i]);
  return (tr_kernel_traits){
      kind_of(lower),
      .is_library = HOLDS(lower, "nccl", "rccl", "msccl"),
      .is_sendrecv = HOLDS(lower, "sendrecv"),
      .is_epilogue = HOLDS(lower, "splitkreduce", "postgsu"),
      .is_flash2 = HOLDS(lower, "flash_fwd_kernel", "flash_fwd_splitkv", "flash_bwd_dq_dk_dv",
                         "fmha_cutlass"),
      .on_matrix_cores = HOLDS(lower, "tf32", "xf32", "tensorop", "nvjet"),
      .narrow = narrow_type(lower),
  };
}

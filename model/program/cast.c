#include "model/program/cast.h"

/* A block's scale is a float; a microscale is a byte. */
double tr_scaled_bytes(tr_dtype dtype, tr_scaling scaling) {
  double scale_bytes = scaling == TR_SCALING_BLOCKWISE ? 4.0 / 128
                       : scaling == TR_SCALING_MX      ? 1.0 / (dtype == TR_FP4 ? 16 : 32)
                                                       : 0;
  return tr_packed_bytes(dtype) + scale_bytes;
}

/* A row's maximum is found as the row is cast, but a column's is not. */
bool tr_needs_maximum(const tr_cast *cast) {
  return cast->scaling == TR_SCALING_TENSORWISE ||
         (cast->scaling == TR_SCALING_ROWWISE && cast->both_ways);
}

double tr_cast_bytes(const tr_cast *cast) {
  int reads = !cast->fused + tr_needs_maximum(cast), writes = 1 + cast->both_ways;
  return cast->elements * (reads * (double)tr_dtype_bytes(TR_BF16) +
                           writes * tr_scaled_bytes(cast->dtype, cast->scaling));
}

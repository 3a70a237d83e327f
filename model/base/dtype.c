#include "model/base/dtype.h"

#include <stddef.h>

const char *const tr_dtype_names[TR_DTYPE_COUNT + 1] = {"bf16", "fp16", "fp32", "fp8",
                                                        "int8", "fp4",  NULL};
const char *const tr_scaling_names[TR_SCALING_COUNT + 1] = {
    "none", "delayed", "tensorwise", "rowwise", "blockwise", "mx", NULL};

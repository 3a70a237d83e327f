#include "model/base/dtype.h"

#include "model/base/integer.h"

#include <stddef.h>

const char *const tr_dtype_names[] = {"bf16", "fp16", "fp32", "fp8", "int8", "fp4", NULL};
_Static_assert(TR_COUNT(tr_dtype_names) == TR_DTYPE_COUNT + 1, "a name for each type");

const char *const tr_scaling_names[] = {"none",      "delayed", "tensorwise", "rowwise",
                                        "blockwise", "mx",      NULL};
_Static_assert(TR_COUNT(tr_scaling_names) == TR_SCALING_COUNT + 1, "a name for each recipe");

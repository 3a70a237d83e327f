#pragma once

#include "sim/ops/question/op.h"
#include "sim/schedule/custom/custom.h"

struct tr_query {
  tr_arena *arena;
  const tr_op *op;
  tr_row row;
  tr_custom custom; /* without a writer unless the user gave one */
};

/* The two kinds of plan in a layer of experts. */
#pragma once

#include "sim/schedule/experts/dispatch.h"
#include "sim/schedule/step/sharded_model.h"
#include "sim/schedule/step/task.h"

/* `products` has a bit for each tr_product_of that runs. */
tr_step_task tr_grouped_task(tr_arena *arena, tr_grouped_gemm linear, unsigned products);

/* A rank's `tokens` on their way to the sharded model's experts, or back. No task if all are its
 * own. */
tr_step_task tr_dispatch_task(tr_arena *arena, const tr_sharded_model *sharded, int64_t tokens,
                              bool combine);

/* NULL unless the task is one of those. */
const tr_dispatch *tr_dispatch_of(const tr_step_task *task);

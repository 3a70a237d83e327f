/* The proof of a projection, or of a pair, against plain matrix products. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/layout/stack.h"

tr_proof *tr_stack_proof(tr_arena *arena, const tr_stack_plan *stack);

/* Proves the plan, or the same layout on a shape and a grid that are small enough. */
bool tr_verify_stack(tr_job *job, const tr_stack_plan *timed, tr_error *error);

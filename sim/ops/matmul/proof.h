/* Holds a collective matmul to the plain product. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/overlap/overlap.h"

tr_proof *tr_matmul_proof(tr_arena *arena, const tr_overlap_plan *of);

/* Proves the timed plan, or else one with the same choices on a smaller shape. */
bool tr_verify_matmul(tr_job *job, const tr_overlap_plan *timed, tr_error *error);

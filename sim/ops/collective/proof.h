/* What each collective must compute, written without regard to any algorithm. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/collective/collective.h"

/* Gives every rank its input, and expects the collective's result. */
tr_proof *tr_collective_proof(tr_arena *arena, const tr_collective_plan *of);

/* Proves the timed plan, or one with the same choices on a smaller buffer or fewer ranks. */
bool tr_verify_collective(tr_job *job, const tr_collective_plan *timed, tr_error *error);

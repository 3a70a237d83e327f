/* The proof of a dispatch or a combine. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/experts/dispatch.h"

/* For a deduplicated plan of drawn tokens. After a dispatch each rank must hold just the tokens
 * that chose it, and after a combine each token the sum of its ranks' rows. */
tr_proof *tr_deduplicated_proof(tr_arena *arena, const tr_dispatch_plan *of);

/* Proves the timed plan's hops and chunks on a few tokens with a random choice of experts. */
bool tr_verify_dispatch(tr_job *job, const tr_dispatch_plan *timed, tr_error *error);

/* The parts of the op `transpose`, each in a file of its own. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/transpose/transpose.h"

/* Adds the kernel's reason, the mapping, the worklist and each worker's load. */
void tr_explain_transpose(tr_job *job, const tr_tile_mapping *mapping);

tr_proof *tr_transpose_proof(tr_arena *arena, const tr_plan *plan, tr_transpose spec);

/* Proves the timed plan, or one of a smaller shape. */
bool tr_verify_transpose(tr_job *job, tr_transpose spec, const tr_transpose_plan *timed,
                         tr_error *error);

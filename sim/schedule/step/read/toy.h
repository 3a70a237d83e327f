/* The proof of a step. Its own plan runs on a small mesh and pipeline, with the timed pieces'
 * operations, and each operation is a small routine on a cell for each tensor: it mixes all that it
 * reads into all that it writes, and spoils what it frees. The updated weights must equal those
 * that follow from the graphs alone, by the chain rule, with every rank's gradients added to every
 * copy of a weight. So no operation, wait, message, gather or sum can be missing, late or doubled.
 */
#pragma once

#include "sim/schedule/step/lowering.h"
#include "sim/verify/proof.h"

/* The step with a few of each thing, and at least two of everything that it has two of. */
tr_step tr_shrink_step(const tr_step *step);

static inline int tr_step_ranks(const tr_step *step) {
  return step->sharded.tp * step->pipeline.pp * tr_axis_size(&step->mesh, TR_CONTEXT_DATA_AXIS);
}

/* `site` has the small step's ranks, and the lowering has the timed step's pieces. */
tr_proof *tr_step_proof(tr_site site, const tr_lowering *small, tr_error *error);

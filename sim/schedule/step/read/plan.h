/* A lowered step as a plan for the whole world. Each rank has these streams:
 *
 *   compute   the operations of its items, in the order of issue; then the optimiser
 *   send      each pass's result, to the stage of the next chunk
 *   data      after a visit, the sums of its gradients and the gathers for a later visit
 *   aside     with ep_overlap, the exchanges that run beside the other piece of a pair
 *
 * It folds over every axis but the pipeline's, so the engine runs about one rank a stage. */
#pragma once

#include "sim/schedule/step/lowering.h"

typedef struct {
  bool marks; /* for a trace */
  /* A collective that does not fold is simulated once by itself, and a stand-in that does takes its
   * place. This counts them. NULL runs the collectives themselves. */
  int *stand_ins;

  /* For a proof: the kernels that take the place of an operation's task, and of the update. Their
   * operands are those of cells.h. */
  const tr_kernel *(*toy_operation)(tr_arena *arena, const tr_graph *graph,
                                    const tr_operation *operation);
  const tr_kernel *toy_update;
} tr_step_plan_options;

/* The site's group is the world. The caller sets the estimate. */
tr_plan *tr_plan_step(tr_site site, const tr_lowering *lowering, tr_step_plan_options options,
                      tr_error *error);

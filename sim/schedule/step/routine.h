/* A routine is one pass over a table, as a plan for a tensor group: its kernels, projections and
 * collectives, one after the other. */
#pragma once

#include "sim/schedule/step/table.h"
#include "sim/schedule/step/work.h"

/* A table's forward routine is 2 id, and its backward routine the next. */
typedef enum {
  TR_EMBEDDING_FORWARD,
  TR_EMBEDDING_BACKWARD,
  TR_LAYER_FORWARD,
  TR_LAYER_BACKWARD,
  TR_HEAD_FORWARD,
  TR_HEAD_BACKWARD,
  TR_ATTENTION_FORWARD, /* the part of a layer that selective recomputation repeats */
  TR_RECEIVING,         /* where each rank needs all that its group was sent, the all-gather */
  TR_NO_ROUTINE,
} tr_routine;

/* The numbers of a slice, which outlive its plans. */
typedef struct {
  tr_work routines[TR_NO_ROUTINE + 1];
  tr_footprint footprints[TR_TABLE_COUNT];
  tr_model_size model;
} tr_slice_costs;

typedef struct {
  const tr_plan *plans[TR_NO_ROUTINE + 1]; /* NULL for one with nothing to do */
  tr_slice_costs costs;
} tr_routines;

/* `site` is that of the tensor groups. */
bool tr_plan_routines(tr_site site, const tr_model_slice *slice, tr_routines *routines,
                      tr_error *error);

/* A collective of a step, of which only the size matters. */
static inline tr_collective tr_step_collective(tr_collective_kind kind, int ranks, double bytes) {
  return (tr_collective){kind, ranks, 1, 1, .bytes = bytes};
}

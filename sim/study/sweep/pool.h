/* The threads of a sweep. They answer points in any order and store them in the sweep's, so the
 * rows do not depend on how many threads there are. Memory is a fixed ring of points. */
#pragma once

#include "sim/study/sweep/run.h"

typedef struct {
  const tr_sweep *sweep;
  int64_t *machine_ids; /* by grid; each is set when its first point is claimed */
  tr_store *store;
  tr_store *earlier; /* a second connection, to look for stored points; NULL if there are none */
  const tr_sweep_options *options;
} tr_sweep_job;

/* Whatever stops it, the points before the stop are stored and counted. */
bool tr_answer_points(tr_arena *arena, const tr_sweep_job *job, tr_tally *tally, tr_error *error);

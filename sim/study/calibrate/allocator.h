/* What runs tell of a framework's allocator: the memory that it held, and whether they fitted. */
#pragma once

#include "sim/study/calibrate/runs.h"
#include "sim/study/calibrate/solution.h"

#define TR_ALLOCATOR_KEYS "fitted.allocator."

/* The problem of the runs' reserved memory, on the base of `times`. It may have no samples. */
tr_problem tr_pose_memory(tr_arena *arena, const tr_problem *times, const tr_measured_runs *runs);

typedef struct {
  const tr_measured_runs *runs;
  tr_problem *problem;              /* of memory */
  const tr_prediction *predictions; /* the new framework's, of each run */
  const double *held_out_errors;    /* of each sample, or NULL */
} tr_memory_outcome;

/* Sets the margin, if it is movable, to cover both the error on measured memory and the verdicts
 * that are still wrong. Adds a note to the problem on those beyond any margin. */
void tr_settle_margin(tr_arena *arena, const tr_memory_outcome *outcome, const bool *movable,
                      tr_solution *solution);

/* Adds the map `memory`, if any run's was measured. */
void tr_report_memory(tr_arena *arena, const tr_memory_outcome *outcome, tr_node *report);

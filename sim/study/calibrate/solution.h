/* From a problem to its new values: which parameters may move, their fit, and the account of it.
 * The calibrations of a machine and of a framework share this. */
#pragma once

#include "sim/study/calibrate/calibrate.h"
#include "sim/study/calibrate/fit.h"

typedef struct {
  tr_fitted *values;             /* of each parameter; one that is not determined has the base's */
  int64_t unknown_count;         /* these two are of the last problem that was solved */
  const double *held_out_errors; /* as in folds.h */
} tr_solution;

/* Says for each parameter whether --fit and --keep let it move. */
bool tr_find_movable(tr_arena *arena, const tr_problem *problem,
                     const tr_calibration_options *options, bool **movable, tr_error *error);

/* With the base's values. */
void tr_start_solution(tr_arena *arena, const tr_problem *problem, tr_solution *solution);

/* Fits and cross-validates the movable parameters that the samples depend on. */
bool tr_solve(tr_arena *arena, tr_workspace *workspace, tr_problem *problem, const bool *movable,
              tr_solution *solution, tr_error *error);

/* `parameters` are those of a copy of the base, or of a variant. */
void tr_apply_solution(const tr_solution *solution, tr_parameters parameters);

/* Adds the lists `parameters` and `undetermined`. */
void tr_report_parameters(tr_arena *arena, const tr_problem *problem, const tr_solution *solution,
                          const bool *movable, tr_node *report);

/* The `sources` of a new file. `sources` may be NULL in the first. */
tr_node *tr_copy_sources(tr_arena *arena, const tr_node *sources);
void tr_set_source(tr_arena *arena, tr_node *sources, const char *path, const char *text);
void tr_credit_the_fit(tr_arena *arena, const tr_problem *problem, const tr_solution *solution,
                       const char *base, tr_node *sources);

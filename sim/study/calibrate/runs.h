/* Training runs as a framework's calibration takes them: all on the base, each on its own machine,
 * and folded by model. */
#pragma once

#include "sim/study/calibrate/problem.h"

typedef struct {
  tr_measurements all;              /* `rows` has those without a time too */
  const tr_prediction *predictions; /* the base's */
} tr_measured_runs;

/* Loads the base, attaches the rows of steps to it in place, and poses the problem of their times.
 * A row without a fidelity is estimated. */
bool tr_pose_runs(tr_arena *arena, const tr_measurements *all, const char *base,
                  tr_problem_options options, tr_measured_runs *runs, tr_problem *problem,
                  tr_error *error);

/* Adds a run to a problem's samples. */
tr_sample *tr_sample_run(tr_arena *arena, tr_problem *problem, const tr_measured_runs *runs,
                         int index);

/* Gives the samples their groups and folds, and discounts the rows of a model that has many. */
void tr_fold_by_model(tr_arena *arena, tr_problem *problem, const tr_measured_runs *runs);

/* One thread's copies of a problem's machines or framework, on which it tries parameter values. */
#pragma once

#include "sim/study/calibrate/problem.h"

typedef struct tr_trial tr_trial;

/* Starts at the base's values, with the anchors of `like` unless that is NULL. The workspace must
 * outlast the trial. */
tr_trial *tr_trial_new(tr_arena *arena, const tr_problem *problem, tr_workspace *workspace,
                       const tr_trial *like);

/* Changes one parameter on every machine, or in the framework. */
void tr_trial_set(tr_trial *trial, int parameter, double value);

/* predicted / measured - 1, for the sample's question as it stands, which may run the engine. */
bool tr_trial_miss(tr_trial *trial, int64_t sample, double *miss, tr_error *error);

/* Runs the engine, freezes the choices of its searches, and scales the sample's estimate to match.
 * Does nothing if the estimate has hardly moved since the last time. */
bool tr_trial_anchor(tr_trial *trial, int64_t sample, tr_error *error);

/* log(predicted / measured) by the estimate, as it was last anchored. It is 0 for memory that lies
 * on the right side of a bound. */
double tr_trial_residual(tr_trial *trial, int64_t sample);

/* The fit on every sample and the fit without each fold, each on a thread of its own. */
#pragma once

#include "sim/study/calibrate/fit.h"

typedef struct {
  tr_fitted *fitted;       /* for each unknown, from every sample */
  double *held_out_errors; /* of each sample, by the fit without its fold; NULL with one fold */
} tr_cross_validated;

/* `start` is anchored at the base's values.
 *
 * `base_saw_rows`: the base was itself fitted to some of the samples. The prior would then carry
 * what it learnt from a fold into the fit without that fold, so those fits loosen it. */
bool tr_cross_validate(tr_arena *arena, const tr_problem *problem, const tr_unknowns *unknowns,
                       const tr_trial *start, bool base_saw_rows, tr_cross_validated *result,
                       tr_error *error);

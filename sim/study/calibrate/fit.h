/* One fit of the unknowns, from the base's values to convergence.
 *
 * GSL's trust-region solver works on the estimates. These are anchored, that is scaled to match the
 * engine, before each round, and rounds go on while the engine disagrees with where the last one
 * ended. */
#pragma once

#include "sim/study/calibrate/unknowns.h"

typedef struct {
  double value;
  double spread;   /* one standard deviation of its logarithm */
  bool determined; /* if not, it has its base value */
} tr_fitted;

typedef struct {
  int held_out_fold;  /* -1 fits every sample */
  double looseness;   /* widens the prior; 1 as a rule */
  _Atomic int *steps; /* counts the solver's, for another thread to see */
} tr_fit_options;

/* Fills one tr_fitted for each unknown, and takes the trial, which is anchored at the base's
 * values, to the fitted ones. */
bool tr_fit(tr_arena *arena, const tr_problem *problem, const tr_unknowns *unknowns,
            tr_fit_options options, tr_trial *trial, tr_fitted *fitted, tr_error *error);

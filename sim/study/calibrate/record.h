/* The `calibration` of a new machine, which sim/ops/answer/coverage.h reads. */
#pragma once

#include "sim/study/calibrate/problem.h"

typedef struct {
  const tr_problem *problem;
  const tr_machine *machine;        /* the new one */
  const tr_prediction *predictions; /* its answer to each sample */
  const double *held_out_errors;    /* of each sample */
} tr_fit_outcome;

/* A map from each op to its records. Appends a row of errors for each to the list `by_op`. */
tr_node *tr_record_outcome(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *by_op);

/* Adds rows, base_error_pct, fitted_error_pct and held_out_error_pct, over every sample. */
void tr_add_outcome_errors(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *map);

/* Does the base's calibration list one of the problem's files, by its content or by its name? */
bool tr_base_saw_rows(const tr_problem *problem);

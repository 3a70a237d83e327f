/* The `calibration` of a new machine or framework, which sim/ops/answer/coverage.h reads. */
#pragma once

#include "sim/study/calibrate/problem.h"
#include "sim/study/measure/errors.h"

typedef struct {
  const tr_problem *problem;
  const tr_machine *machine;        /* the new one; NULL for a framework */
  const tr_prediction *predictions; /* its answer to each sample */
  const double *held_out_errors;    /* of each sample; NULL if none could be held out */
} tr_fit_outcome;

/* A map from each op to its records. Appends a row of errors for each to the list `by_op`. */
tr_node *tr_record_outcome(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *by_op);

typedef struct {
  tr_errors base, fitted, held_out;
} tr_error_sets;

/* Adds rows, base_error_pct, fitted_error_pct and, if there are such errors, held_out_error_pct. */
void tr_add_errors(tr_arena *arena, tr_node *map, const tr_error_sets *errors, bool with_base);

/* The same, over every sample. */
void tr_add_outcome_errors(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *map);

/* Appends the same for each model that a framework was fitted to. */
void tr_add_errors_by_model(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *list);

/* Does the base's calibration list one of the problem's files, by its content or by its name? */
bool tr_base_saw_rows(const tr_problem *problem);

/* The model's answers to measured questions. */
#pragma once

#include "sim/study/measure/measurements.h"

typedef struct {
  tr_row answer;      /* empty if the question is impossible */
  int level;          /* the outermost fabric level that its ranks span; -1 for one chip */
  const char *reason; /* why it is impossible, or NULL */
} tr_prediction;

/* One for each of the attached rows. A question that is bad input stops the work. */
tr_prediction *tr_predict(tr_arena *arena, const tr_measurements *all, tr_error *error);

/* The same, but it fails once `stop` is set, as with tr_workspace_watch. */
tr_prediction *tr_predict_until(tr_arena *arena, const tr_measurements *all,
                                const _Atomic bool *stop, tr_error *error);

/* Options with which each run of the engine advances the arena's task. */
tr_ask_options tr_followed_options(tr_arena *arena);

/* Copies an answer's strings, which last only until the workspace's next question. */
void tr_keep_strings(tr_arena *arena, tr_row *row);

/* What `predict` adds to a row: a name for each of these fields, then "reason" and NULL. */
enum { TR_PREDICTED_COUNT = 5 };
extern const tr_field_id tr_predicted_fields[TR_PREDICTED_COUNT];
extern const char *const tr_predicted_names[TR_PREDICTED_COUNT + 2];

/* The parts of the op `sparse`, each in a file of its own. */
#pragma once

#include "sim/ops/answer/search.h"
#include "sim/schedule/sparse/planner.h"
#include "sim/schedule/sparse/schedule.h"

/* Checks the question and resolves its row. */
bool tr_read_sparse_linear(tr_job *job, tr_sparse_linear *linear, const tr_pattern **pattern,
                           tr_error *error);

enum { TR_MOST_SPARSE_TRIES = 48 };

typedef struct {
  const tr_planned *planned;          /* its entry in the ranking */
  const tr_sparse_schedule *schedule; /* NULL if the buckets cannot hold the pattern */
} tr_tried_plan;

typedef struct {
  tr_search search;
  tr_tried_plan plans[TR_MOST_SPARSE_TRIES]; /* one for each of the search's candidates */
} tr_sparse_trial;

/* Simulates the best of the ranked plans on the pattern. */
bool tr_try_sparse_plans(tr_sparse_trial *trial, const tr_sparse_linear *linear,
                         const tr_pattern *pattern, const tr_ranking *ranking, tr_error *error);

bool tr_sparse_plan_fits(const tr_job *job, const tr_sparse_linear *linear,
                         tr_sparse_choice choice);

/* Such as "22x4x16", with the variant of gradW if there is one. */
const char *tr_name_sparse_choice(tr_arena *arena, tr_sparse_choice choice);

/* Adds the details and the notes. `planned` is the schedule's own entry in the ranking. */
void tr_explain_sparse(tr_job *job, const tr_sparse_schedule *schedule, const tr_ranking *ranking,
                       const tr_planned *planned);

bool tr_verify_sparse(tr_job *job, const tr_sparse_schedule *timed, tr_error *error);

/* A search times candidate plans and keeps the fastest that fits. The first offered wins a tie. */
#pragma once

#include "sim/ops/answer/job.h"

typedef struct {
  const char *name;
  tr_timing timing;
  const char *reason; /* why it does not apply; NULL if it was timed */
} tr_candidate;

/* Zero it, and set the first two. */
typedef struct {
  tr_job *job;
  const char *what; /* the field that it settles, such as "schedule" */
  /* Optional: adds the keys that tell a plan apart, in place of its name under `what`. */
  void (*label)(tr_arena *arena, const tr_plan *plan, tr_node *line);
  TR_LIST(tr_candidate) candidates;
} tr_search;

/* Takes a builder's result as it comes: a plan, or NULL with the reason in `error`. Fails only on
 * an error that is worse than TR_IMPOSSIBLE. */
bool tr_search_try(tr_search *search, const char *name, const tr_plan *plan, tr_error *error);

/* NULL if there is no such candidate, or if it does not apply. */
const tr_candidate *tr_search_find(const tr_search *search, const char *name);

/* The winner, or NULL with the first candidate's reason. Among several, an explained answer gets
 * the others as `alternatives` and `declined`. `baseline_s`, unless 0, gives each a speed-up. */
const tr_candidate *tr_search_finish(tr_search *search, double baseline_s, tr_error *error);

/* Adds all the candidates that apply to the details, best first. */
void tr_search_list(const tr_search *search, const char *key);

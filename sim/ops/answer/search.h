/* The one search behind every `best`. It keeps the fastest candidate that fits; the first offered
 * wins a tie. Candidates enter with their estimates, and are simulated from the most promising on.
 * One that would take long, and whose estimate is far behind a simulated time, keeps its estimate,
 * cannot win, and is named in a note.
 *
 * Candidates of one name are variants, and only the best of them is shown. */
#pragma once

#include "sim/ops/answer/job.h"

typedef struct {
  const char *name;
  tr_timing timing;
  const char *reason; /* why it does not apply, or NULL */
  bool simulated;
  double messages; /* that the engine would simulate; 0 until they are counted */
} tr_candidate;

/* Zero it, and set the first two. The others are optional. */
typedef struct tr_search {
  tr_job *job;
  const char *what; /* the field that it settles, such as "schedule" */
  /* Adds the keys that tell a plan apart, in place of its name under `what`. */
  void (*label)(tr_arena *arena, const tr_plan *plan, tr_node *line);
  const char *baseline; /* a name that is never left at its estimate */
  double most_messages; /* a candidate that might win and has more makes the question impossible */
  int most_slow;        /* no more than so many slow ones are simulated */
  /* Times a candidate that has no plan. */
  bool (*simulate)(struct tr_search *search, tr_candidate *candidate, tr_error *error);
  TR_LIST(tr_candidate) candidates;
  bool timed;
} tr_search;

/* Takes a builder's result as it comes: a plan, or NULL with the reason in `error`. Fails only on
 * an error that is worse than TR_IMPOSSIBLE. */
bool tr_search_try(tr_search *search, const char *name, const tr_plan *plan, tr_error *error);

/* Simulates those that are worth it, once, after the last candidate. Finishing does so too. */
bool tr_search_time(tr_search *search, tr_error *error);

/* The best of that name; NULL if none applies. */
const tr_candidate *tr_search_find(const tr_search *search, const char *name);

/* The winner, or NULL with the first candidate's reason. Among several, an explained answer gets
 * the others as `alternatives` and `declined`. `baseline_s`, unless 0, gives each a speed-up. */
const tr_candidate *tr_search_finish(tr_search *search, double baseline_s, tr_error *error);

/* Adds all the candidates that apply to the details, best first. */
void tr_search_list(const tr_search *search, const char *key);

/* The variants to offer for a field's value: that value, and if it is `best` every other choice.
 * A builder resolves `best` by its estimates, which the engine may prove wrong. */
typedef TR_LIST(int) tr_choices;
tr_choices tr_search_choices(const tr_job *job, tr_field_id field);

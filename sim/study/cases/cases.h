/* Explores a training step on each combination of some machines, settings and rank counts. */
#pragma once

#include "sim/study/cases/upgrades.h"
#include "sim/study/cases/verdict.h"

enum { TR_USUAL_TOP = 5, TR_MOST_TOP = 100, TR_MOST_CASES = 256 };

/* The lists are as typed, with commas. One that is NULL leaves the row's own value. */
typedef struct {
  tr_row row; /* what the cases share */
  const char *machines, *ranks;
  const char *prices;         /* one for all, or NAME=PRICE for each machine */
  const tr_setting *settings; /* each value may be a list */
  int setting_count;
  int top;
  bool exhaustive;
  const char *database;     /* gets every answer; or NULL */
  const _Atomic bool *stop; /* as for tr_workspace_watch */
  int threads;              /* 0 for one on each core */
} tr_cases_request;

typedef struct {
  tr_layout_problem problem;
  const char *hardware; /* its machine and the settings that vary, in words */
  tr_exploration found;
  const char *reason; /* why no layout can run at all, and `found` is empty; else NULL */
} tr_case;

typedef TR_LIST(tr_case) tr_case_list;

typedef struct {
  tr_case_list cases; /* by machine, then by settings, then by rising ranks */
  tr_notes notices;   /* the database's */
  /* These are for several cases, of which one at least fits; else `winner` is NULL. */
  const tr_case *winner, *cheapest; /* the first is the fastest; the second may be NULL */
  tr_verdict verdict;               /* its sentences go on to the upgrades */
  tr_upgrades upgrades;             /* of the winner */
} tr_cases;

bool tr_explore_cases(tr_arena *arena, const tr_cases_request *request, tr_cases *found,
                      tr_error *error);

/* Its best layout; NULL if none fits. */
static inline const tr_row *tr_best_fit(const tr_case *own) {
  const tr_finalist *first = own->found.best.items;
  return first && first->candidate.fits ? &first->row : NULL;
}

/* ---- lists.c: the cases, attached but not yet explored. */
bool tr_list_cases(tr_arena *arena, const tr_cases_request *request, tr_case_list *cases,
                   tr_error *error);

/* ---- tree.c: what `explore --json` prints. NULL after an error. */
tr_node *tr_cases_tree(tr_arena *arena, const tr_cases *found, tr_error *error);

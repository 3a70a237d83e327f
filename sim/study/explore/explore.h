/* Finds the best layout of a training step: estimates those that could win, simulates the
 * finalists, and says why each runner-up loses, or what would help if nothing fits. docs/explore.md
 * has the rules. */
#pragma once

#include "sim/study/explore/search.h"

typedef struct {
  tr_rated_layout candidate;
  tr_row row;         /* its answer */
  double behind_pct;  /* the first, by time; negative if that won a tie by its merit */
  bool ties;          /* with the first */
  const char *reason; /* why it loses; NULL for the first, and if nothing fits */
} tr_finalist;

typedef struct {
  int64_t layouts, estimated, simulated;
  /* The winner, then the best of other splits by time; if nothing fits, the closest. */
  TR_LIST(tr_finalist) best;
  double tie_pct;
  bool tie_is_measured;   /* else it is the least that is ever assumed */
  bool won_a_tie;         /* the first, against a faster one */
  int64_t runnable;       /* the first of `best` that fits and that a framework can run, or -1 */
  tr_notes advice, notes; /* the first only if nothing fits */
} tr_exploration;

/* Gives the `top` best layouts, and the best runnable one if it is not among these.
 * `exhaustive` also estimates the layouts that their bounds rule out. */
bool tr_explore(tr_arena *arena, const tr_layout_problem *asked, int top, bool exhaustive,
                tr_exploration *found, tr_error *error);

/* The best layouts that a search has estimated so far, and so what another must beat. */
#pragma once

#include "sim/study/explore/search.h"

/* The best few, in order. */
typedef struct {
  tr_rated_layout *places;
  int count;
} tr_ranking;

typedef struct {
  tr_reach reach;
  bool has_any;
  tr_ranking layouts, splits;
  tr_rated_layouts split_bests;           /* by split */
  tr_rated_layout merit_bests[TR_MERITS]; /* by the merit that they have at least */
} tr_leaders;

tr_leaders tr_no_leaders(tr_arena *arena, tr_reach reach, int top);

/* Gives its number. */
int tr_add_split(tr_arena *arena, tr_leaders *leaders);

void tr_add_to_leaders(tr_leaders *leaders, const tr_rated_layout *estimated);

/* Would a layout that is as good as this bound be within the search's reach? */
bool tr_is_worth_a_look(const tr_leaders *leaders, const tr_rated_layout *bound);

/* The first part of an exploration: a branch and bound. Branches are taken up in the order of
 * their bounds, and one whose bound shows that it cannot be among the best is passed over. */
#pragma once

#include "sim/study/explore/problem.h"

/* What is sure to be found, each with all of the one before. */
typedef enum {
  TR_FIND_ANY,        /* one layout, which need not fit */
  TR_FIND_A_FIT,      /* one layout that fits; if there is none, it may be TR_IMPOSSIBLE */
  TR_FIND_THE_TOP,    /* the `top` best layouts, the best of `top` splits, and of each merit */
  TR_FIND_EACH_SPLIT, /* the best of every split, and all layouts if they are few */
  TR_FIND_ALL,
} tr_reach;

enum { TR_MOST_LAYOUTS = 3000000 };

typedef struct {
  int64_t layouts;         /* a branch that is ruled out counts as one */
  tr_rated_layouts ranked; /* those estimated */
} tr_estimates;

/* Without one valid layout it is TR_IMPOSSIBLE, with a reason. */
bool tr_estimate_layouts(tr_arena *arena, const tr_layout_problem *problem, int top, tr_reach reach,
                         tr_estimates *found, tr_error *error);

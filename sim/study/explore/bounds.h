/* The best that a branch of layouts can hope for, from the step's own lower bounds. A choice that
 * is still open is taken at its best for time, and at its best for memory. */
#pragma once

#include "sim/study/explore/problem.h"

typedef struct {
  const tr_layout_problem *problem;
  const tr_question *open;   /* the problem's, with the model's sizes */
  tr_question question;      /* a copy of that to work on */
  tr_layouts recomputations; /* the choices of that level that the framework has: the fastest, the
                                most frugal, the rest */
} tr_bounder;

bool tr_start_bounder(tr_arena *arena, const tr_layout_problem *problem, const tr_question *open,
                      tr_bounder *bounder, tr_error *error);

/* Puts the layout in the bounder's question. */
const tr_row *tr_bounder_row(tr_bounder *bounder, const tr_layout *layout);

/* The layout with the choices of recomputation number `index`. */
tr_layout tr_with_recomputation(const tr_bounder *bounder, tr_layout layout, int64_t index);

/* Of the layout in `question`. In a pipeline, ZeRO 2 and 3 would send all of a rank's experts for
 * each microbatch, so they are left out if the framework has ZeRO 1. */
bool tr_shards_needlessly(tr_bounder *bounder);

/* A first rating of a branch, by one bound, which is rough until the sharding is settled. It takes
 * for granted that some recomputation will make it fit. */
bool tr_bound_first(tr_bounder *bounder, tr_rated_layout *branch, tr_error *error);

/* Rates a branch, or a whole layout. If the op refuses it, or it is the same
 * as another, the whole branch is TR_IMPOSSIBLE. */
bool tr_bound_branch(tr_bounder *bounder, tr_rated_layout *branch, tr_error *error);

/* For a whole layout that fits with every layer recomputed: the same with the fewest that fit,
 * or that fit safely. It
 * is TR_IMPOSSIBLE if that is all of them, or if the question leaves no such choice. */
bool tr_recompute_fewest(tr_bounder *bounder, tr_rated_layout *layout, bool safely,
                         tr_error *error);

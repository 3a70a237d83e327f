/* The second part of an exploration: the best few layouts, simulated side by side on threads. */
#pragma once

#include "sim/study/explore/explore.h"

/* Fills `best`, fastest first, `simulated` and `notes`. */
bool tr_judge_finalists(tr_arena *arena, const tr_layout_problem *problem,
                        const tr_estimates *estimates, int top, tr_exploration *found,
                        tr_error *error);

/* An index into `best`, or -1. */
int64_t tr_first_with_merit(const tr_exploration *found, unsigned merit);

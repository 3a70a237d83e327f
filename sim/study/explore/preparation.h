/* What a search learns before it starts, and what it says if it finds nothing. */
#pragma once

#include "sim/study/explore/problem.h"

/* A framework implies its pins, and a field the choice that it belongs to. */
bool tr_pin_implied(tr_arena *arena, tr_layout_problem *problem, tr_error *error);

/* `open` becomes the problem's question with the model's sizes, and on a torus, with a slice.
 * `may_fit` says whether the model's state would fit if it were spread over all the ranks. */
bool tr_prepare_search(tr_arena *arena, const tr_layout_problem *problem, tr_question *open,
                       bool *may_fit, tr_error *error);

/* What stops the layout that has the pinned fields and the defaults. `objection` is one that the
 * search met, or NULL. Returns false. */
bool tr_explain_lack(const tr_layout_problem *problem, tr_question open, const char *objection,
                     tr_error *error);

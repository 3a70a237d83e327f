/* The two forms of what `tilerank explore` prints. */
#pragma once

#include "sim/study/explore/explore.h"

void tr_print_exploration(tr_arena *arena, const tr_layout_problem *problem,
                          const tr_exploration *found);

/* The framework's setup for a layout; NULL if it cannot run it, or another was asked for. */
const char *tr_setup_for(tr_arena *arena, const tr_layout_problem *problem,
                         const tr_stack *framework, const tr_finalist *finalist);

/* What `tilerank explore` prints for people. */
#pragma once

#include "sim/study/cases/cases.h"

bool tr_print_exploration(tr_arena *arena, const tr_layout_problem *problem,
                          const tr_exploration *found, tr_error *error);

void tr_print_cases(tr_arena *arena, const tr_cases *found);

/* The rank count to suggest when no layout is valid. */
#pragma once

#include "sim/study/explore/problem.h"

/* Adds the nearest count that has a layout, if there is one, to the search's error. False. */
bool tr_name_nearest_ranks(tr_arena *arena, const tr_layout_problem *problem, tr_error *error);

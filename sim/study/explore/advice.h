/* What would help when no layout fits the memory. Each remedy is tried before it is given. */
#pragma once

#include "sim/study/explore/search.h"

/* `closest` is the answer that needs the least memory. */
bool tr_advise(tr_arena *arena, const tr_layout_problem *problem, const tr_row *closest,
               tr_notes *advice, tr_error *error);

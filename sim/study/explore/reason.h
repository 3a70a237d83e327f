/* Why one layout is slower than another, read off their times by kind. */
#pragma once

#include "sim/ops/question/ask.h"

/* Such as "210 ms more bubble (pp 16, not 8)". Both rows are answers. */
const char *tr_why_it_loses(tr_arena *arena, const tr_machine *machine, const tr_row *loser,
                            const tr_row *winner);

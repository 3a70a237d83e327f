/* A trace as a file. Each file says in itself what was folded or left out. */
#pragma once

#include "sim/ops/question/ask.h"

/* Chrome's trace format, which Perfetto opens: a process for each rank, a thread for each track. */
bool tr_write_chrome_trace(tr_arena *arena, const tr_trace *trace, const char *path,
                           tr_error *error);

/* The answer's trace with the critical path marked, as a .png, .svg or .pdf. The fields of `asked`
 * stand under the title. */
bool tr_draw_gantt_chart(tr_arena *arena, const tr_row *asked, const tr_answer *answer,
                         const char *path, tr_error *error);

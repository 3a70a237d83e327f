/* How long work tells its progress to whoever watches its arena (inputs.h), such as a bar on a
 * terminal. Without a follower these cost a few loads. All are for the arena's own thread. */
#pragma once

#include "model/base/arena.h"

/* `name` is NULL once the task has ended. `share` never falls within a task, and is NAN while the
 * size of the work is not known. */
typedef void tr_task_handler(void *context, const char *name, double share);

/* The arena must be watched. */
void tr_follow_tasks(tr_arena *arena, tr_task_handler *handler, void *context);
bool tr_is_followed(tr_arena *arena);

/* Starts a task, such as "fitting 12 parameters", in place of any that is running. */
void tr_begin_task(tr_arena *arena, const char *format, ...) TR_PRINTF(2);
void tr_end_task(tr_arena *arena);

/* Starts the part of the task that is `size` long and comes after `done`, of `total`. Until the
 * first, the part is the whole task. */
void tr_begin_part(tr_arena *arena, double done, double size, double total);

/* Says how much of the present part is done. `arena` is a tr_arena, so that this can be a callback.
 * A `total` of 0 is not known. */
void tr_advance_task(void *arena, int64_t done, int64_t total);

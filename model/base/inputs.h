/* The files that a command has read, so that no output replaces one, and what its readers have to
 * say of them. Both are kept with the root of the arena, and only once it is watched. */
#pragma once

#include "model/base/arena.h"

typedef void tr_notice_handler(void *context, const char *notice);

/* The watch lasts as long as the root, whose files must be read on one thread. */
void tr_watch_inputs(tr_arena *arena, tr_notice_handler *handler, void *context);

/* Files count by identity, whatever path or link leads to them. */
void tr_add_input(tr_arena *arena, const char *path);

/* Lets an output replace this file, even once it has been read. */
void tr_allow_replacing(tr_arena *arena, const char *path);

/* Refuses a path that leads to an input. */
bool tr_check_output(tr_arena *arena, const char *path, tr_error *error);

/* For input that is accepted, but may not mean what its author thinks. Each is said once. */
void tr_notice(tr_arena *arena, const char *format, ...) TR_PRINTF(2);

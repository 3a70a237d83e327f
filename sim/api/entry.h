/* What every function of the public API does on its way in. */
#pragma once

#include "model/base/arena.h"
#include "model/machine/machine_file.h"

/* What tr_open_machine hands out. */
typedef struct {
  tr_machine machine;
  tr_arena *arena;
  TR_LIST(tr_setting) settings;
} tr_opened_machine;

typedef bool tr_api_work(tr_arena *arena, void *context, tr_error *error);

/* Runs `work` under a guard, and in the C locale. */
bool tr_api_run(tr_arena *arena, tr_api_work *work, void *context, tr_error *error);

/* The same in a new arena, which is freed if the work fails, and else is the work's to keep. */
bool tr_api_make(tr_api_work *work, void *context, tr_error *error);

/* Refuses a NULL argument, such as the handle from a call that failed. */
bool tr_api_given(const void *argument, const char *name, tr_error *error);

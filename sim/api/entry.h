/* What every function of the public API does on its way in. */
#pragma once

#include "model/base/arena.h"
#include "model/machine/machine_file.h"
#include "tilerank/tilerank.h"

typedef TR_LIST(tr_setting) tr_api_settings;

/* What tr_open_machine hands out. */
typedef struct {
  tr_machine machine;
  tr_arena *arena;
  tr_api_settings settings;
  _Atomic(struct tr_cache *) *idle; /* see cache.h; NULL in it while a thread is using it */
} tr_opened_machine;

_Static_assert(offsetof(tr_opened_machine, machine) == 0, "a tr_machine handle points to both");

struct tr_stop {
  _Atomic bool requested;
};

static inline const _Atomic bool *tr_stop_flag(const tr_stop *stop) {
  return stop ? &stop->requested : NULL;
}

/* Copies a list of PATH=VALUE that NULL ends. The list may be NULL. */
bool tr_read_settings(tr_arena *arena, const char *const *texts, tr_api_settings *settings,
                      tr_error *error);

typedef bool tr_api_work(tr_arena *arena, void *context, tr_error *error);

/* Runs `work` under a guard, and in the C locale. */
bool tr_api_run(tr_arena *arena, tr_api_work *work, void *context, tr_error *error);

/* The same in a new arena, which is freed if the work fails, and else is the work's to keep. */
bool tr_api_make(tr_api_work *work, void *context, tr_error *error);

/* Refuses a NULL argument, such as the handle from a call that failed. */
bool tr_api_given(const void *argument, const char *name, tr_error *error);

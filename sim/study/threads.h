/* Running one function on several threads. */
#pragma once

#include "model/base/error.h"

enum { TR_MAX_THREADS = 1024 };

/* One for each core. */
int tr_usual_threads(void);

bool tr_check_threads(int threads, tr_error *error);

typedef struct {
  /* Runs once on each thread, in the caller's locale. If the system starts fewer threads than were
   * asked for, the higher numbers are left out, so each call must take whatever work is left. */
  void (*work)(void *context, int thread);
  /* If not NULL, the caller does no work, and calls this many times a second while it waits. */
  void (*watch)(void *context);
  void *context;
} tr_threaded_work;

/* Returns when all have ended. */
void tr_run_on_threads(int threads, tr_threaded_work work);

/* A progress bar with the time left, on standard error. It shows only on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int64_t total;
  bool total_is_exact, is_visible;
  double start_s, drawn_s; /* drawn_s is 0 until the bar is on the screen */
  int64_t drawn_done;      /* what it then showed */
  double rate;             /* a second, of late */
} tr_progress;

tr_progress tr_progress_start(int64_t total, bool total_is_exact);

/* Draws at most ten times a second. `progress` is a tr_progress, so that this can be a callback. */
void tr_progress_update(void *progress, int64_t done);

/* Wipes the bar, and gives the seconds since the start. */
double tr_progress_finish(tr_progress *progress);

/* Draws the tasks of model/base/task.h, as a tr_task_handler. Zero the tr_progress first. */
void tr_progress_follow_task(void *progress, const char *name, double share);

/* Clears any bar from the terminal's line, ahead of a message. */
void tr_progress_wipe(void);

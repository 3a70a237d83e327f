/* The lines of a training log. Launchers put prefixes before them and ranks run them together, so
 * readers search within a line. */
#pragma once

#include "sim/study/import/run/run.h"

typedef struct {
  tr_arena *arena;
  const char *path, *rest; /* the text that is still to come */
  const tr_trainer *trainer;
  tr_runs *parts;
  tr_run *run; /* the latest part of this file; NULL until the file has shown one */
  int number;
  bool is_cut;     /* the file ends within the line, and so perhaps within a number */
  char text[8192]; /* without colours, and with one space for each run of them; perhaps cut */
} tr_log;

/* False at the end. */
bool tr_next_log_line(tr_log *log);

/* The part that the line belongs to. A line of a job's start begins a new one, once the latest has
 * reported steps. */
tr_run *tr_log_part(tr_log *log, bool is_of_start);

void tr_log_setting(tr_log *log, const char *name, const char *value);
void tr_log_report(tr_log *log, tr_step_report report);

/* What follows `label` in the text, after any space; NULL if either is missing. */
const char *tr_after(const char *text, const char *label);

/* The number there, which may have thousands commas; 0 if there is none. */
double tr_number_after(const char *text, const char *label);
int64_t tr_bytes_after(const char *text, const char *label, double unit_bytes);

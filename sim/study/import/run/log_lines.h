/* The lines of a training log. Launchers put prefixes before them and ranks run them together, so
 * readers search within a line. */
#pragma once

#include "sim/study/import/run/run.h"

/* One framework's reading of a log, at one line. */
typedef struct {
  tr_arena *arena;
  const char *path;
  const tr_trainer *trainer;
  tr_runs parts;     /* that it has found */
  tr_run *run;       /* the latest of them; NULL before the first, and between two starts */
  const char *text;  /* the line: without colours, and with one space for each run of them */
  int number;        /* of the line, from 1 */
  bool is_cut;       /* the file ends within the line, and so perhaps within a number */
  bool in_arguments; /* the line lies in Megatron-LM's list of them */
} tr_log;

void tr_read_megatron_line(tr_log *log);
void tr_read_titan_line(tr_log *log);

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

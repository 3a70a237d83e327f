#include "sim/study/import/run/log_lines.h"

#include "model/base/task.h"
#include "model/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 8191 }; /* the rest of a longer one is dropped */
static const double LARGEST_NUMBER = 1e15;

/* An escape, [, and parameters up to a letter. Pasted text has often lost the escape itself. */
static size_t colour_length(const char *text) {
  size_t escape = *text == '\x1b';
  if (text[escape] != '[')
    return escape;
  size_t end = escape + 1 + strspn(text + escape + 1, "0123456789;");
  bool is_colour = escape ? isalpha((unsigned char)text[end]) : end > 1 && text[end] == 'm';
  return is_colour ? end + 1 : escape;
}

static void copy_plainly(const char *next, const char *end, char *line) {
  size_t length = 0;
  while (next < end && length < LONGEST_LINE) {
    size_t colour = *next == '\x1b' || *next == '[' ? colour_length(next) : 0;
    bool is_space = *next == ' ' || *next == '\t';
    if (!colour && !(is_space && (!length || line[length - 1] == ' ')))
      line[length++] = (char)(is_space ? ' ' : *next);
    next += colour ? colour : 1;
  }
  line[length - (length && line[length - 1] == ' ')] = 0;
}

static void read_line(tr_log *log, void (*read)(tr_log *log), bool is_cut) {
  const char *text = log->text;
  log->number++;
  log->is_cut = is_cut;
  if (log->run && (strstr(text, "CUDA out of memory") || strstr(text, "HIP out of memory") ||
                   strstr(text, "OutOfMemoryError")))
    log->run->ran_out_of_memory = true;
  read(log);
}

/* Both frameworks read each line, until one of Megatron-LM's settles whose log it is. */
bool tr_read_training_log(tr_arena *arena, const char *path, const char *text, tr_runs *parts) {
  char line[LONGEST_LINE + 1];
  tr_log megatron = {arena, path, &tr_megatron_trainer, .text = line};
  tr_log titan = {arena, path, &tr_titan_trainer, .text = line};
  int64_t length = (int64_t)strlen(text);
  for (const char *start = text, *end; *start; start = tr_next_line(end)) {
    end = start + strcspn(start, "\r\n");
    copy_plainly(start, end, line);
    read_line(&megatron, tr_read_megatron_line, !*end);
    if (!megatron.parts.count)
      read_line(&titan, tr_read_titan_line, !*end);
    tr_advance_task(arena, end - text, length);
  }
  tr_runs found = megatron.parts.count ? megatron.parts : titan.parts;
  for (int64_t i = 0; i < found.count; i++)
    *TR_PUSH(arena, parts) = found.items[i];
  return found.count;
}

tr_run *tr_log_part(tr_log *log, bool is_of_start) {
  if (!log->run || (is_of_start && (log->run->reports.count || log->run->ran_out_of_memory)))
    log->run = tr_add_run(log->arena, &log->parts, log->trainer, log->path, TR_FROM_LOG);
  log->run->has_start |= is_of_start;
  return log->run;
}

void tr_log_setting(tr_log *log, const char *name, const char *value) {
  tr_put_setting(
      tr_log_part(log, true),
      (tr_run_setting){name, value, tr_format(log->arena, "%s:%d", log->path, log->number)});
}

void tr_log_report(tr_log *log, tr_step_report report) {
  tr_run *run = tr_log_part(log, false);
  report.is_first =
      run->has_start && (!run->reports.count || run->reports.items[0].step == report.step);
  *TR_PUSH(log->arena, &run->reports) = report;
}

const char *tr_after(const char *text, const char *label) {
  const char *found = text ? strstr(text, label) : NULL;
  found = found ? found + strlen(label) : NULL;
  return found ? found + (*found == ' ') : NULL;
}

double tr_number_after(const char *text, const char *label) {
  const char *next = tr_after(text, label);
  char plain[64];
  size_t length = 0;
  for (; next && *next && strchr("0123456789.,Ee+-", *next) && length < sizeof plain - 1; next++)
    if (*next != ',')
      plain[length++] = *next;
  plain[length] = 0;
  double number = strtod(plain, NULL);
  return number > 1 / LARGEST_NUMBER && number < LARGEST_NUMBER ? number : 0;
}

int64_t tr_bytes_after(const char *text, const char *label, double unit_bytes) {
  double bytes = tr_number_after(text, label) * unit_bytes;
  return bytes < LARGEST_NUMBER ? llround(bytes) : 0;
}

#include "sim/study/import/run/log_lines.h"

#include "model/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

bool tr_next_log_line(tr_log *log) {
  if (!*log->rest)
    return false;
  size_t length = 0;
  for (const char *next = log->rest; !strchr("\r\n", *next) && length < sizeof log->text - 1;) {
    size_t colour = *next == '\x1b' || *next == '[' ? colour_length(next) : 0;
    bool is_space = *next == ' ' || *next == '\t';
    if (!colour && !(is_space && (!length || log->text[length - 1] == ' ')))
      log->text[length++] = (char)(is_space ? ' ' : *next);
    next += colour ? colour : 1;
  }
  log->text[length - (length && log->text[length - 1] == ' ')] = 0;
  log->is_cut = !strpbrk(log->rest, "\r\n");
  log->rest = tr_next_line(log->rest);
  log->number++;
  if (log->run && (strstr(log->text, "CUDA out of memory") ||
                   strstr(log->text, "HIP out of memory") || strstr(log->text, "OutOfMemoryError")))
    log->run->ran_out_of_memory = true;
  return true;
}

tr_run *tr_log_part(tr_log *log, bool is_of_start) {
  if (!log->run || (is_of_start && (log->run->reports.count || log->run->ran_out_of_memory)))
    log->run = tr_add_run(log->arena, log->parts, log->trainer, log->path, TR_FROM_LOG);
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

/* Megatron-LM's log. Rank 0 prints the arguments, and the last rank the steps:
 *
 *     hidden_size ..................................... 4096
 *    iteration 20/ 100 | ... | elapsed time per iteration (ms): 1234.5 | global batch size: 64 |
 *   [Rank 0] (after 2 iterations) memory (MB) | ... | max allocated: 200.0 | ... */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/log_lines.h"

#include <ctype.h>
#include <string.h>

enum { NAME_COLUMNS = 48 }; /* dots fill what a name leaves of these */

static const char *name_ending_at(const tr_log *log, const char *end) {
  const char *start = end;
  while (start > log->text && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
    start--;
  return start;
}

/* Outside the list, only a line that names a setting of ours is taken for one. */
static void read_argument(tr_log *log) {
  bool in_list = log->in_arguments;
  for (const char *end = log->text; (end = strchr(end, ' ')); end++) {
    const char *start = name_ending_at(log, end);
    size_t dots = strspn(end + 1, ".");
    const char *value = end + 1 + dots + (dots && end[1 + dots] == ' ');
    bool is_filled = end - start + (ptrdiff_t)dots >= NAME_COLUMNS;
    if (start == end || !(is_filled || dots > 3) || (dots && value[-1] != ' ') ||
        (!dots && !in_list))
      continue;
    const char *name = tr_copy_text(log->arena, start, (size_t)(end - start));
    if (in_list ||
        (is_filled && (!log->run || !log->run->reports.count) && log->trainer->matters(name)))
      tr_log_setting(log, name, tr_format(log->arena, "%s", value));
    return;
  }
}

static void read_steps(tr_log *log) {
  static const char label[] = "elapsed time per iteration (";
  for (const char *line = log->text, *unit; (unit = tr_after(line, label)); line = unit) {
    const char *step = line;
    while (step && step < unit && tr_number_after(step, "iteration") == 0)
      step = tr_after(step, "iteration");
    double time = tr_number_after(unit, "):");
    bool is_whole = !log->is_cut || strchr(unit, '|');
    if (step && step < unit && time > 0 && is_whole)
      tr_log_report(log, (tr_step_report){(int64_t)tr_number_after(step, "iteration"),
                                          time * (*unit == 's' ? 1e6 : 1e3),
                                          .batch = (int64_t)tr_number_after(unit, "batch size:")});
  }
}

/* Its MB is 2^20 bytes. */
static void raise_peak(int64_t *peak_bytes, const char *line, const char *label) {
  *peak_bytes = tr_max(*peak_bytes, tr_bytes_after(line, label, 0x1p20));
}

static void read_memory(tr_log *log) {
  for (const char *line = log->text, *sizes; (sizes = tr_after(line, "iterations) memory (MB)"));
       line = sizes) {
    tr_run *run = tr_log_part(log, false);
    bool is_early = tr_number_after(line, "(after") <= 1;
    raise_peak(is_early ? &run->early_bytes : &run->allocated_bytes, sizes, "max allocated:");
    if (!is_early)
      raise_peak(&run->reserved_bytes, sizes, "max reserved:");
  }
}

void tr_read_megatron_line(tr_log *log) {
  bool opens_list = strstr(log->text, "- arguments -");
  if (opens_list && log->run && log->run->has_start)
    log->run = NULL;
  log->in_arguments = (log->in_arguments || opens_list) && !strstr(log->text, "end of arguments");
  read_argument(log);
  double vocab = tr_number_after(log->text, "padded vocab (size:");
  if (vocab > 0 && log->run && !log->run->reports.count)
    tr_log_setting(log, "tokenizer_size", tr_format(log->arena, "%.0f", vocab));
  read_steps(log);
  read_memory(log);
}

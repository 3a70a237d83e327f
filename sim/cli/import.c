/* tilerank import: nccl-tests logs in, a measurement CSV out. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/study/measure/nccl_log.h"

#include <inttypes.h>
#include <string.h>

static bool read_hints(const tr_arguments *arguments, tr_nccl_run *hints, tr_error *error) {
  const char *op = tr_option_value(arguments, "op");
  if (op && !(hints->op = tr_nccl_op(op, error)))
    return tr_error_at(error, "--op");
  return tr_integer_option(arguments, "ranks", 1, TR_MAX_RANKS, &hints->ranks, error) &&
         tr_integer_option(arguments, "ranks-per-node", 1, TR_MAX_RANKS, &hints->ranks_per_node,
                           error);
}

static bool read_log(tr_arena *arena, const char *path, const tr_nccl_run *hints, tr_nccl_log *log,
                     tr_error *error) {
  const char *text = tr_read_text(arena, path, error);
  if (!text)
    return false;
  bool parsed = tr_parse_nccl_log(arena, path, text, hints, log, error);
  tr_print_notices(log->notes.items, log->notes.count);
  if (parsed)
    tr_print_notice("%s: %" PRId64 " rows read, %d skipped (%d of size 0)", path, log->rows.count,
                    log->skipped, log->empty);
  return parsed;
}

static void print_rows(tr_arena *arena, const tr_nccl_log *log) {
  for (const tr_nccl_row *row = log->rows.items; row < log->rows.items + log->rows.count; row++) {
    int per_node = row->run.ranks_per_node;
    printf("%s,%d,%s,%" PRId64 ",%.10g\n", row->run.op, row->run.ranks,
           per_node ? tr_format(arena, "%d", per_node) : "", row->bytes, row->time_us);
  }
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_nccl_run hints = {0};
  tr_nccl_log *logs = TR_ARRAY(arena, tr_nccl_log, arguments->operands.count);
  if (!read_hints(arguments, &hints, error))
    return false;
  for (int64_t i = 0; i < arguments->operands.count; i++)
    if (!read_log(arena, arguments->operands.items[i], &hints, &logs[i], error))
      return false;
  puts("op,ranks,ranks_per_node,bytes,time_us");
  for (int64_t i = 0; i < arguments->operands.count; i++)
    print_rows(arena, &logs[i]);
  return true;
}

const tr_command tr_import_command = {
    .name = "import",
    .usage = "LOG... [--op OP] [--ranks N] [--ranks-per-node N]",
    .summary = "turn nccl-tests or rccl-tests output into a measurement CSV",
    .example = "all_reduce.log > collectives.csv",
    .options = (const tr_option[]){{"op", "OP", "the collective of tests that do not name theirs"},
                                   {"ranks", "N", "the ranks, where the log lists no devices"},
                                   {"ranks-per-node", "N", "likewise, the ranks on each node"},
                                   {0}},
    .least_operands = 1,
    .most_operands = TR_ANY_NUMBER,
    .run = run,
};

/* tilerank merge: joins databases, and says which shards are still to come. */
#include "sim/study/store/merge.h"
#include "model/base/task.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"

#include <inttypes.h>

static bool run_merge(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  const char *const *paths = arguments->operands.items;
  tr_merge_report report;
  tr_begin_task(arena, "merging");
  bool merged = tr_merge(arena, paths[0], paths + 1, arguments->operands.count - 1, &report, error);
  tr_end_task(arena);
  if (!merged)
    return false;
  tr_print_notice("%s: %" PRId64 " rows, %" PRId64 " of them new", paths[0], report.rows,
                  report.added);
  for (int64_t i = 0; i < report.mixed_machines.count; i++)
    tr_print_notice("it holds different machines named '%s'; machine_revision tells them apart",
                    report.mixed_machines.items[i]);
  if (report.missing)
    tr_print_notice("missing shards, of %d: %s; run them and merge again", report.shard_count,
                    report.missing);
  if (report.unfinished)
    tr_print_notice("unfinished shards, of %d: %s; resume them and merge again", report.shard_count,
                    report.unfinished);
  return !tr_option_value(arguments, "complete") || (!report.missing && !report.unfinished) ||
         tr_fail(error, "%s does not hold the whole sweep yet", paths[0]);
}

const tr_command tr_merge_command = {
    .name = "merge",
    .usage = "OUT.db IN.db... [--complete]",
    .summary = "add the rows of other databases, such as a sweep's shards, to one",
    .example = "all.db part0.db part1.db part2.db",
    .options =
        (const tr_option[]){{"complete", NULL, "fail if a shard is missing or unfinished"}, {0}},
    .least_operands = 2,
    .most_operands = TR_ANY_NUMBER,
    .run = run_merge,
};

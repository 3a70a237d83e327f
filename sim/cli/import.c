/* tilerank import: logs, launch scripts and traces in, a measurement CSV out. */
#include "model/base/text.h"
#include "sim/cli/imported.h"
#include "sim/cli/print.h"
#include "sim/study/import/cells.h"
#include "sim/study/measure/csv.h"
#include "sim/study/measure/nccl_log.h"

#include <inttypes.h>

static bool read_hints(const tr_arguments *arguments, tr_nccl_run *hints, tr_error *error) {
  const char *op = tr_option_value(arguments, "op");
  if (op && !(hints->op = tr_nccl_op(op, error)))
    return tr_error_at(error, "--op");
  return tr_integer_option(arguments, "ranks", 1, TR_MAX_RANKS, &hints->ranks, error) &&
         tr_integer_option(arguments, "ranks-per-node", 1, TR_MAX_RANKS, &hints->ranks_per_node,
                           error);
}

typedef TR_LIST(tr_node *) row_list;

static bool add_nccl_rows(tr_arena *arena, tr_other_file file, const tr_nccl_run *hints,
                          row_list *rows, tr_error *error) {
  tr_nccl_log log;
  bool parsed = tr_parse_nccl_log(arena, file.path, file.text, hints, &log, error);
  tr_print_notices(log.notes.items, log.notes.count);
  if (!parsed)
    return false;
  tr_print_notice("%s: %" PRId64 " rows read, %d skipped (%d of size 0)", file.path, log.rows.count,
                  log.skipped, log.empty);
  for (const tr_nccl_row *own = log.rows.items; own < log.rows.items + log.rows.count; own++) {
    tr_node *row = *TR_PUSH(arena, rows) = tr_node_new(arena, TR_NODE_MAP);
    int per_node = own->run.ranks_per_node;
    tr_put_text(arena, row, "op", own->run.op);
    tr_put_integer(arena, row, "ranks", own->run.ranks);
    tr_put_text(arena, row, "ranks_per_node", per_node ? tr_format(arena, "%d", per_node) : "");
    tr_put_integer(arena, row, "bytes", own->bytes);
    tr_put_real(arena, row, "time_us", own->time_us);
  }
  return true;
}

/* The fields that any row has, in the order of their table; then what was measured. */
static void print_rows(tr_arena *arena, const row_list *rows) {
  static const char *const measured[] = {"calls",          "time_us", "peak_memory_bytes",
                                         "reserved_bytes", "outcome", NULL};
  tr_node *used = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; i < rows->count; i++)
    for (int64_t cell = 0; cell < rows->items[i]->children.count; cell++)
      tr_put_text(arena, used, rows->items[i]->children.items[cell]->key, "");
  TR_LIST(const char *) columns = {0};
  for (int field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_cell_text(used, tr_fields[field].name))
      *TR_PUSH(arena, &columns) = tr_fields[field].name;
  for (const char *const *name = measured; *name; name++)
    if (tr_cell_text(used, *name))
      *TR_PUSH(arena, &columns) = *name;
  tr_write_csv_row(stdout, columns.items, (int)columns.count);
  const char **cells = TR_ARRAY(arena, const char *, columns.count);
  for (int64_t i = 0; i < rows->count; i++) {
    for (int64_t column = 0; column < columns.count; column++) {
      const char *text = tr_cell_text(rows->items[i], columns.items[column]);
      cells[column] = text ? text : "";
    }
    tr_write_csv_row(stdout, cells, (int)columns.count);
  }
}

static bool check_fields(const tr_arguments *arguments, const tr_imported *imported,
                         tr_error *error) {
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD && !imported->steps.count; field++)
    if (tr_has(&arguments->fields, field))
      return tr_refuse(error, "%s is for the row of a training run, and no file gives one",
                       tr_flag_spelling(arguments->arena, tr_fields[field].name));
  return true;
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_nccl_run hints = {0};
  tr_imported imported;
  row_list rows = {0};
  if (!read_hints(arguments, &hints, error) ||
      !tr_import_operands(arena, arguments, &imported, error) ||
      !check_fields(arguments, &imported, error))
    return false;
  for (int64_t i = 0; i < imported.steps.count; i++)
    *TR_PUSH(arena, &rows) = imported.steps.items[i];
  for (int64_t i = 0; imported.profile && i < imported.profile->entries.count; i++)
    *TR_PUSH(arena, &rows) = tr_entry_cells(imported.profile, imported.profile->entries.items[i]);
  for (int64_t i = 0; i < imported.others.count; i++)
    if (!add_nccl_rows(arena, imported.others.items[i], &hints, &rows, error))
      return false;
  if (rows.count)
    print_rows(arena, &rows);
  return rows.count || tr_refuse(error, "no kernel of the trace has a row, for the reasons above");
}

const tr_command tr_import_command = {
    .name = "import",
    .usage =
        "FILE... [--op OP] [--ranks N] [--ranks-per-node N] [--var NAME=VALUE] [--FIELD VALUE]",
    .summary = "turn training logs, launch scripts, traces and nccl-tests into a measurement CSV",
    .example = "train.log rank0.json.gz all_reduce.log > measured.csv",
    .options = (const tr_option[]){{"op", "OP", "the collective of tests that do not name theirs"},
                                   TR_IMPORT_OPTIONS,
                                   {0}},
    .takes_fields = true,
    .least_operands = 1,
    .most_operands = TR_ANY_NUMBER,
    .run = run,
};

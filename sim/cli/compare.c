/* tilerank compare: how far the predictions lie from measurements. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/cli/measured.h"
#include "sim/cli/print.h"
#include "sim/study/measure/comparison.h"
#include "sim/study/plot/parity.h"
#include "sim/study/store/store.h"

enum { NAMED_ROWS = 10 };

/* Names the rows that have no prediction, and refuses if no row has one. */
static bool report_impossible(const tr_predicted_files *files, tr_error *error) {
  int count = 0;
  for (int64_t i = 0; i < files->all.rows.count; i++) {
    const tr_measurement *row = files->all.rows.items[i];
    if (files->predictions[i].reason && count++ < NAMED_ROWS)
      tr_print_notice("%s:%d: left out: %s", row->file->table.path, row->source.line,
                      files->predictions[i].reason);
  }
  if (count > NAMED_ROWS)
    tr_print_notice("and %d more such rows; predict gives each one's reason", count - NAMED_ROWS);
  return count < files->all.rows.count || tr_refuse(error, "no row can run on its machine");
}

static bool store_row(tr_store *store, const tr_predicted_files *files, int64_t index,
                      tr_error *error) {
  const tr_measurement *row = files->all.rows.items[index];
  const tr_prediction *prediction = &files->predictions[index];
  tr_row measured = {0};
  for (int i = 0; i < TR_MEASURED_COUNT; i++) {
    tr_field_id field = tr_measured_fields[i];
    measured.values[field] = row->measured[i];
    if (row->measured[i].given && tr_fields[field].type == TR_TYPE_INTEGER)
      tr_set_integer(&measured, field, (int64_t)row->measured[i].real);
  }
  tr_record record = {.question = &row->question,
                      .settings = row->settings.items,
                      .setting_count = (int)row->settings.count,
                      .answer = prediction->reason ? NULL : &prediction->answer,
                      .reason = prediction->reason,
                      .measured = &measured};
  return tr_store_add(store, &record, error);
}

static bool store_all(tr_arena *arena, const tr_predicted_files *files, const char *path,
                      tr_error *error) {
  tr_store *store = tr_store_open(arena, path, error);
  bool stored = store;
  for (int64_t i = 0; stored && i < files->all.rows.count; i++)
    stored = store_row(store, files, i, error);
  stored = stored && tr_store_commit(store, error);
  tr_store_close(store);
  tr_notes notes = stored ? tr_store_notes(store) : (tr_notes){0};
  tr_print_notices(notes.items, notes.count);
  return stored;
}

static bool draw(tr_arena *arena, const tr_predicted_files *files, const char *path,
                 tr_error *error) {
  TR_LIST(tr_parity_point) points = {0};
  for (int64_t i = 0; i < files->all.rows.count; i++) {
    const tr_row *answer = &files->predictions[i].answer;
    const char *op = tr_text(answer, TR_OP), *schedule = tr_text(answer, TR_SCHEDULE);
    if (tr_real(answer, TR_TIME_US) > 0)
      *TR_PUSH(arena, &points) =
          (tr_parity_point){schedule ? tr_format(arena, "%s %s", op, schedule) : op,
                            tr_measured_us(files->all.rows.items[i]), tr_real(answer, TR_TIME_US)};
  }
  return tr_draw_parity(arena, points.items, points.count, path, error);
}

static void print_comparison(tr_arena *arena, const tr_node *comparison) {
  static const struct {
    const char *key, *title;
  } sections[] = {{"by_op", "By op"},
                  {"by_size", "By size"},
                  {"parts", "The measured parts"},
                  {"worst", "The worst rows"}};
  tr_node *totals = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; i < comparison->children.count; i++) {
    tr_node *child = comparison->children.items[i];
    if (child->kind == TR_NODE_REAL || (child->kind == TR_NODE_INTEGER && child->integer))
      *TR_PUSH(arena, &totals->children) = child;
  }
  puts("Error = predicted / measured - 1");
  tr_print_pairs(arena, totals);
  for (int i = 0; i < TR_COUNT(sections); i++) {
    const tr_node *rows = tr_node_get(comparison, sections[i].key);
    if (!rows->children.count)
      continue;
    printf("\n%s\n", sections[i].title);
    tr_print_table(arena, rows);
  }
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  const char *database = tr_option_value(arguments, "db");
  const char *plot = tr_option_value(arguments, "plot");
  tr_predicted_files files;
  if (!tr_predict_operands(arena, arguments, true, &files, error) ||
      !report_impossible(&files, error))
    return false;
  const tr_node *comparison = tr_compare(arena, &files.all, files.predictions);
  if (tr_option_value(arguments, "json"))
    tr_print_json(arena, comparison);
  else
    print_comparison(arena, comparison);
  return (!database || store_all(arena, &files, database, error)) &&
         (!plot || draw(arena, &files, plot, error));
}

const tr_command tr_compare_command = {
    .name = "compare",
    .usage = "FILE.csv... [--machine M] [--json] [--db FILE] [--plot FILE]",
    .summary = "compare predictions with measured times",
    .example = "gemm.csv --machine h100-sxm --plot parity.png",
    .options =
        (const tr_option[]){TR_PREDICTION_OPTIONS,
                            {"json", NULL, "print one JSON object"},
                            {"db", "FILE", "also store the measurements and their predictions"},
                            {"plot", "FILE", "draw parity and residuals: .png, .svg or .pdf"},
                            {0}},
    .least_operands = 1,
    .most_operands = TR_ANY_NUMBER,
    .run = run,
};

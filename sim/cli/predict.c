/* tilerank predict: a CSV of questions in, the same rows and their predictions out. */
#include "model/base/text.h"
#include "sim/cli/measured.h"

typedef TR_LIST(const char *) cell_list;

/* The predictions of an earlier run give way to the new ones. */
static bool is_kept(const tr_csv *table, int column) {
  return tr_find_name(tr_predicted_names, table->names[column]) < 0;
}

static void print_header(tr_arena *arena, const tr_csv *table) {
  cell_list cells = {0};
  for (int i = 0; i < table->column_count; i++)
    if (is_kept(table, i))
      *TR_PUSH(arena, &cells) = table->header.cells[i];
  for (int i = 0; tr_predicted_names[i]; i++)
    *TR_PUSH(arena, &cells) = tr_predicted_names[i];
  tr_write_csv_row(stdout, cells.items, (int)cells.count);
}

/* The value that an option put in the place of a column's, or NULL. */
static const char *overriding(const tr_arguments *arguments, const tr_settings *settings,
                              tr_measured_column column) {
  for (int64_t i = 0; column.kind == TR_COLUMN_SETTING && i < settings->count; i++)
    if (tr_same_name(settings->items[i].path, column.path))
      return settings->items[i].value;
  return column.field < 0 ? NULL : tr_option_value(arguments, tr_fields[column.field].name);
}

/* As typed, but with a decimal point. */
static const char *echoed_cell(tr_arena *arena, const tr_measurement *row, int column) {
  tr_measured_column about = row->file->columns[column];
  bool carried = about.lenient && about.field >= 0 && !row->question.row.values[about.field].given;
  tr_error unread;
  const char *plain = carried ? NULL : tr_plain_cell(arena, row, column, &unread);
  return plain ? plain : row->source.cells[column];
}

static void print_row(tr_arena *arena, const tr_arguments *arguments,
                      const tr_predicted_files *files, int64_t index) {
  const tr_measurement *row = files->all.rows.items[index];
  const tr_prediction *prediction = &files->predictions[index];
  cell_list cells = {0};
  for (int i = 0; i < row->file->table.column_count; i++) {
    const char *option = overriding(arguments, &files->settings, row->file->columns[i]);
    if (is_kept(&row->file->table, i))
      *TR_PUSH(arena, &cells) = option ? option : echoed_cell(arena, row, i);
  }
  for (int i = 0; i < TR_PREDICTED_COUNT; i++)
    *TR_PUSH(arena, &cells) = tr_format_value(arena, tr_predicted_fields[i],
                                              prediction->answer.values[tr_predicted_fields[i]]);
  *TR_PUSH(arena, &cells) = prediction->reason ? prediction->reason : "";
  tr_write_csv_row(stdout, cells.items, (int)cells.count);
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_predicted_files files;
  if (!tr_predict_operands(arena, arguments, false, &files, error))
    return false;
  print_header(arena, &files.all.rows.items[0]->file->table);
  for (int64_t i = 0; i < files.all.rows.count; i++)
    print_row(arena, arguments, &files, i);
  return true;
}

const tr_command tr_predict_command = {
    .name = "predict",
    .usage = "FILE.csv [--machine M]",
    .summary = "add a predicted time and its 90% interval to each row of a CSV of questions",
    .example = "shapes.csv --machine h100-sxm > predicted.csv",
    .options = (const tr_option[]){TR_PREDICTION_OPTIONS, {0}},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};

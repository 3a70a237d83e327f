#include "sim/study/report/report.h"

#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/plot/parity.h"
#include "sim/study/plot/words.h"
#include "sim/study/report/sections.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  const tr_results *results;
  const char *path;
} job;

static const char *op_name(const tr_table *table, tr_rows rows) {
  return tr_value_words(table->arena, tr_table_field(table, TR_OP), rows.items[0]);
}

static void add_summary(tr_page *page, const tr_table *table, const char *file, tr_row_groups ops) {
  tr_arena *arena = table->arena;
  const tr_variable *fits = tr_table_field(table, TR_FITS);
  int64_t answered = tr_rows_with(arena, table->rows, tr_table_field(table, TR_TIME_US)).count;
  int64_t misfits = 0;
  for (int64_t row = 0; row < table->rows.count; row++)
    misfits += tr_at(fits, row) == 0;
  tr_string text = {arena};
  tr_concat(&text, "From %s: %s", file, tr_count_words(arena, table->rows.count, "row"));
  if (answered < table->rows.count)
    tr_concat(&text, ", %" PRId64 " infeasible", table->rows.count - answered);
  if (misfits)
    tr_concat(&text, ", %" PRId64 " too large for the memory", misfits);
  tr_concat(&text, ". Times are predictions unless they are called measured. "
                   "Report by tilerank " TR_VERSION ".");
  tr_page_element(page, "p", tr_string_text(&text));
  tr_concat(&page->html, "<nav>");
  for (int64_t i = 0; ops.count > 1 && i < ops.count; i++)
    tr_page_element(page, tr_format(arena, "a href=\"#op%" PRId64 "\"", i),
                    op_name(table, ops.items[i]));
  tr_concat(&page->html, "</nav>\n");
}

static void add_parity(tr_page *page, const tr_table *table) {
  tr_arena *arena = table->arena;
  const tr_variable *measured = tr_table_variable(table, "measured_us");
  const tr_variable *predicted = tr_table_field(table, TR_TIME_US);
  const tr_variable *keys[] = {tr_table_field(table, TR_OP), tr_table_field(table, TR_MACHINE)};
  tr_row_groups series =
      tr_group_rows(arena, tr_rows_with(arena, table->rows, measured), (tr_variables){keys, 2});
  TR_LIST(tr_parity_point) points = {0};
  for (const tr_rows *rows = series.items; rows < series.items + series.count; rows++) {
    const char *name = tr_format(arena, "%s on %s", op_name(table, *rows),
                                 tr_value_words(arena, keys[1], rows->items[0]));
    for (const int64_t *row = rows->items; row < rows->items + rows->count; row++)
      if (tr_at(measured, *row) > 0 && tr_at(predicted, *row) > 0)
        *TR_PUSH(arena, &points) =
            (tr_parity_point){name, tr_at(measured, *row), tr_at(predicted, *row)};
  }
  if (!points.count)
    return;
  tr_figure figure = tr_parity_figure(arena, points.items, points.count);
  tr_page_element(page, "h2", "Against measurements");
  tr_page_figure(page, &figure);
}

static void add_op(tr_page *page, const tr_op_rows *per_op, int64_t index, int64_t count) {
  static void (*const sections[])(tr_page *, const tr_survey *) = {
      tr_report_best_rows, tr_report_pareto_front, tr_report_heat_map, tr_report_breakdowns,
      tr_report_scaling};
  const tr_op_rows *subject = &per_op[index];
  const tr_survey *survey = &subject->survey;
  tr_arena *arena = survey->table->arena;
  tr_page_element(page, tr_format(arena, "h2 id=\"op%" PRId64 "\"", index),
                  tr_format(arena, "The rows of %s", subject->op));
  tr_report_fields(page, survey->table, subject->rows);
  tr_begin_part(arena, (double)index, 1, (double)count);
  for (int i = 0; survey->rows.count && i < TR_COUNT(sections); i++) {
    sections[i](page, survey);
    tr_advance_task(arena, i + 1, TR_COUNT(sections));
  }
  tr_report_infeasible(page, survey->table, subject->rows);
}

static const tr_op_rows *survey_ops(const tr_table *table, tr_row_groups ops) {
  tr_op_rows *per_op = TR_ARRAY(table->arena, tr_op_rows, ops.count);
  for (int64_t i = 0; i < ops.count; i++) {
    per_op[i] = (tr_op_rows){op_name(table, ops.items[i]), ops.items[i],
                             tr_survey_rows(table, ops.items[i])};
    per_op[i].offers = tr_find_offers(&per_op[i].survey);
  }
  return per_op;
}

static bool write_page(void *context, tr_error *error) {
  const job *own = context;
  tr_table table;
  if (!tr_table_load(own->arena, own->results, &table, error))
    return false;
  tr_begin_task(own->arena, "writing the report");
  tr_page page = {{own->arena}, own->path};
  tr_row_groups ops = tr_group_rows_by(own->arena, table.rows, tr_table_field(&table, TR_OP));
  const tr_op_rows *per_op = survey_ops(&table, ops);
  tr_page_begin(&page, tr_report_question(&table, per_op, ops.count));
  tr_concat(&page.html, "<div class=\"answer\">\n");
  for (int64_t i = 0; i < ops.count; i++)
    tr_report_answer(&page, &per_op[i]);
  tr_concat(&page.html, "</div>\n");
  if (!tr_report_unfinished_sweeps(&page, own->results, error))
    return false;
  add_summary(&page, &table, tr_file_name(own->results->path), ops);
  tr_report_evidence(&page, per_op, ops.count);
  for (int64_t i = 0; i < ops.count; i++)
    tr_report_budget(&page, &per_op[i]);
  add_parity(&page, &table);
  for (int64_t i = 0; i < ops.count; i++)
    add_op(&page, per_op, i, ops.count);
  return tr_report_sources(&page, own->results, error) && tr_page_save(&page, error);
}

bool tr_write_report(tr_arena *arena, const char *database, const char *path, tr_error *error) {
  const char *ending = strrchr(path, '.');
  if (!ending || tr_find_name((const char *[]){".html", ".htm", NULL}, ending) < 0)
    return tr_refuse(error, "%.400s: a report's name must end in .html", path);
  tr_results results;
  if (!tr_results_open(arena, database, &results, error))
    return false;
  bool written = tr_guard(arena, write_page, &(job){arena, &results, path}, error);
  tr_end_task(arena);
  tr_results_close(&results);
  return written;
}

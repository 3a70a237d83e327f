#include "sim/study/plot/chart.h"

#include "model/base/text.h"
#include "sim/study/cases/verdict.h"
#include "sim/study/plot/words.h"

#include <assert.h>
#include <string.h>

/* A terse name, such as m or tp, gets its meaning. */
static const char *axis_label(const tr_table *table, tr_rows rows, const tr_variable *variable) {
  const tr_column *column = variable->column;
  if (strlen(column->name) > 2 || column->role != TR_COLUMN_QUESTION)
    return tr_variable_words(table, rows, variable);
  return tr_format(table->arena, "%s, %.*s", column->name, (int)strcspn(column->help, ";"),
                   column->help);
}

tr_extent tr_extent_of(const tr_table *table, tr_rows rows, const tr_variable *variable) {
  tr_extent extent = {axis_label(table, rows, variable), variable->unit};
  for (int64_t i = 0; i < rows.count; i++)
    tr_cover(&extent, tr_at(variable, rows.items[i]));
  if (!tr_is_asked(variable))
    return extent;
  tr_row_groups groups = tr_group_rows_by(table->arena, rows, variable);
  for (int64_t i = 0; i < groups.count; i++)
    *TR_PUSH(table->arena, &extent.swept) = tr_at(variable, groups.items[i].items[0]);
  return extent;
}

tr_plot_axis tr_group_axis(const tr_chart *chart, const tr_variable *variable, tr_row_groups groups,
                           int64_t ticks) {
  tr_arena *arena = chart->table->arena;
  const char **names = TR_ARRAY(arena, const char *, groups.count);
  for (int64_t i = 0; i < groups.count; i++)
    names[i] = tr_shortened(arena, tr_value_words(arena, variable, groups.items[i].items[0]), 32);
  return tr_name_axis(arena, axis_label(chart->table, chart->rows, variable), names, groups.count,
                      ticks);
}

tr_panel *tr_add_chart_panel(const tr_chart *chart, tr_rows rows, const char *script,
                             tr_figure *figure) {
  return tr_add_panel(figure, script, tr_row_words(figure->arena, chart->panels, rows.items[0]));
}

void tr_show_intervals(tr_chart *chart) {
  tr_field_id low, high;
  if (chart->z || tr_is_named(chart->x) ||
      !tr_interval_fields(chart->y->column->field, &low, &high) ||
      !tr_rows_with(chart->table->arena, chart->rows, tr_table_field(chart->table, low)).count)
    return;
  chart->low = tr_table_field(chart->table, low);
  chart->high = tr_table_field(chart->table, high);
}

static const char *title_of(const tr_chart *chart) {
  const tr_table *table = chart->table;
  const char *op = tr_distinct_words(table->arena, chart->rows, tr_table_field(table, TR_OP), 4);
  const char *x = tr_variable_words(table, chart->rows, chart->x);
  const char *y = tr_variable_words(table, chart->rows, chart->y);
  if (chart->z)
    return tr_format(table->arena, "%s: %s by %s and %s", op,
                     tr_variable_words(table, chart->rows, chart->z), x, y);
  return tr_format(table->arena, "%s: %s %s %s", op, y, tr_is_named(chart->x) ? "by" : "against",
                   x);
}

tr_figure tr_chart_figure(const tr_chart *chart) {
  assert(chart->rows.count);
  tr_arena *arena = chart->table->arena;
  tr_figure figure = {arena, title_of(chart), tr_shared_words(chart->table, chart->rows)};
  tr_row_groups panels = tr_group_rows(arena, chart->rows, chart->panels);
  int64_t row_length = 0; /* with several variables, the last one runs along each row */
  if (chart->panels.count > 1)
    row_length =
        tr_group_rows_by(arena, chart->rows, chart->panels.items[chart->panels.count - 1]).count;
  tr_arrange(&figure, panels.count, row_length && panels.count % row_length == 0 ? row_length : 0);
  if (chart->is_small) {
    figure.panel_width = 420;
    figure.panel_height = 260;
  }
  if (chart->z)
    tr_add_heat_map_panels(chart, panels, &figure);
  else
    tr_add_series_panels(chart, panels, &figure);
  return figure;
}

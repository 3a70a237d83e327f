#include "sim/study/plot/plot.h"

#include "model/base/shell.h"
#include "model/base/text.h"
#include "sim/study/plot/filter.h"
#include "sim/study/plot/survey.h"
#include "sim/study/plot/words.h"

#include <inttypes.h>
#include <string.h>

static bool find_axes(const tr_plot_request *request, tr_chart *chart, tr_error *error) {
  const struct {
    const char *flag, *typed;
    const tr_variable **variable;
  } axes[] = {{"--x", request->x, &chart->x},
              {"--y", request->y, &chart->y},
              {"--z", request->z, &chart->z},
              {"--by", request->by, &chart->by}};
  for (int i = 0; i < 4; i++) {
    if (!axes[i].typed)
      continue;
    if (!(*axes[i].variable = tr_find_variable(chart->table, axes[i].typed, error)))
      return tr_error_at(error, "%s", axes[i].flag);
    for (int j = 0; j < i; j++)
      if (*axes[j].variable == *axes[i].variable)
        return tr_refuse(error, "%s and %s are both %s; give two different fields", axes[j].flag,
                         axes[i].flag, (*axes[i].variable)->column->name);
  }
  return chart->z || !tr_is_named(chart->y) ||
         tr_refuse(error, "--y must be a number, and %s is not; give it as --x, --by or --z",
                   chart->y->column->name);
}

static bool refuse_valueless(const tr_chart *chart, const tr_variable *variable, tr_error *error) {
  const tr_table *table = chart->table;
  const tr_variable *reason = tr_table_variable(table, "reason");
  if (tr_rows_with(table->arena, chart->rows, reason).count == chart->rows.count)
    return tr_refuse(error, "every row is infeasible; the first says: %.600s",
                     tr_value_words(table->arena, reason, chart->rows.items[0]));
  tr_variables others = {0};
  for (const tr_variable *other = table->variables;
       other < table->variables + table->results->columns.count; other++)
    if (other->column->role != TR_COLUMN_RECORD && tr_is_asked(other) == tr_is_asked(variable) &&
        tr_varies(chart->rows, other))
      *TR_PUSH(table->arena, &others) = other;
  return tr_refuse(error, "no row has a value of %s%s%.700s", variable->column->name,
                   others.count ? "; these vary: " : "", tr_name_words(table->arena, others));
}

static bool keep_drawable_rows(tr_chart *chart, tr_error *error) {
  const tr_variable *needed[] = {chart->x, chart->y, chart->z};
  for (int i = 0; i < 3 && needed[i]; i++) {
    tr_rows kept = tr_rows_with(chart->table->arena, chart->rows, needed[i]);
    if (!kept.count)
      return refuse_valueless(chart, needed[i], error);
    chart->rows = kept;
  }
  return !chart->by || tr_rows_with(chart->table->arena, chart->rows, chart->by).count ||
         refuse_valueless(chart, chart->by, error);
}

static bool is_cloud(const tr_chart *chart) {
  return !chart->z && !tr_is_asked(chart->x) && !tr_is_named(chart->x);
}

/* What places a row in the picture, the panels aside. A name, such as the machine, is never taken
 * to follow from a number on an axis, since a line would then pass from one machine to another. */
static tr_variables placing(const tr_chart *chart, tr_variables keys, bool with_numbers) {
  tr_arena *arena = chart->table->arena;
  keys = tr_with(arena, keys, chart->by);
  if (with_numbers || tr_is_named(chart->x))
    keys = tr_with(arena, keys, chart->x);
  return chart->z && (with_numbers || tr_is_named(chart->y)) ? tr_with(arena, keys, chart->y)
                                                             : keys;
}

/* Fields come in the order of the columns, where what is given precedes what is worked out: so tp
 * and pp get panels, and dp follows. Returns the fields that vary without panels of their own. */
static tr_variables choose_panels(tr_chart *chart, tr_variables decided) {
  tr_arena *arena = chart->table->arena;
  tr_variables varying = tr_varying(chart->table, chart->rows), unseen = {0};
  for (int64_t i = 0; i < varying.count; i++) {
    const tr_variable *variable = varying.items[i];
    if (variable == chart->x || variable == chart->y || variable == chart->by ||
        tr_lists(decided, variable))
      continue;
    bool is_identity = tr_is_named(variable) || variable->column->field < 0;
    tr_variables keys = placing(chart, chart->panels, !is_identity);
    bool needs_panels = is_cloud(chart) ? variable->column->field == TR_OP
                                        : !tr_follows(arena, chart->rows, keys, variable);
    *TR_PUSH(arena, needs_panels ? &chart->panels : &unseen) = variable;
  }
  return unseen;
}

/* Gives the choices that it has decided. */
static bool keep_best_rows(tr_chart *chart, tr_variables *decided, tr_error *error) {
  tr_arena *arena = chart->table->arena;
  tr_survey survey = tr_survey_rows(chart->table, chart->rows);
  tr_variables varying = tr_varying(chart->table, chart->rows), keys = {0};
  for (int64_t i = 0; i < varying.count; i++) {
    const tr_variable *own = varying.items[i];
    bool is_shown = own == chart->x || own == chart->y || own == chart->by;
    if (!is_shown && (tr_is_method(own) || own == survey.fidelity))
      *TR_PUSH(arena, decided) = own;
    else
      *TR_PUSH(arena, &keys) = own;
  }
  tr_rows rows = tr_lists(keys, survey.fidelity) ? chart->rows : survey.rows;
  chart->rows = tr_winners(&survey, tr_group_rows(arena, tr_fitting_rows(&survey, rows), keys));
  tr_show_intervals(chart);
  return chart->rows.count ||
         tr_refuse(error, "--best: no row fits the memory; leave it out to see those that do not");
}

static const char *where_flag(const tr_chart *chart, const tr_variable *variable, int64_t row) {
  tr_arena *arena = chart->table->arena;
  double at = tr_at(variable, row); /* in full, where the words may have 10M */
  const char *value = isnan(at)               ? ""
                      : tr_is_named(variable) ? variable->names.items[(int64_t)at]
                      : variable->unit        ? tr_value_words(arena, variable, row)
                                              : tr_format(arena, "%.15g", at);
  return tr_format(arena, " --where %s",
                   tr_shell_word(arena, tr_format(arena, "%s=%s", variable->column->name, value)));
}

static bool check_panels(const tr_chart *chart, tr_error *error) {
  tr_arena *arena = chart->table->arena;
  int64_t count = tr_group_rows(arena, chart->rows, chart->panels).count, left = count;
  tr_string advice = {arena};
  tr_rows rows = chart->rows;
  for (int64_t i = 0; count > TR_MOST_PANELS && left > TR_MOST_PANELS / 2; i++) {
    rows = tr_group_rows_by(arena, rows, chart->panels.items[i]).items[0];
    tr_concat(&advice, "%s", where_flag(chart, chart->panels.items[i], rows.items[0]));
    left = tr_group_rows(arena, rows, chart->panels).count;
  }
  bool has_choices = false;
  for (int64_t i = 0; i < chart->panels.count; i++)
    has_choices = has_choices || tr_is_method(chart->panels.items[i]);
  return count <= TR_MOST_PANELS ||
         tr_refuse(error,
                   "the values of %.300s need %" PRId64 " panels, and the limit is %d; %s%spin "
                   "some, as in%.500s",
                   tr_name_words(arena, chart->panels), count, TR_MOST_PANELS,
                   has_choices ? "draw only the best row at each point with --best, or " : "",
                   chart->by || chart->z ? "" : "draw one of them with --by, or ",
                   tr_string_text(&advice));
}

static bool check_values(const tr_chart *chart, const char *flag, const tr_variable *variable,
                         int most, tr_error *error) {
  int64_t count = tr_group_rows_by(chart->table->arena, chart->rows, variable).count;
  return count <= most ||
         tr_refuse(error,
                   "%s %s has %" PRId64 " values, and the limit is %d; pick some with a "
                   "--where %s=VALUE for each",
                   flag, variable->column->name, count, most, variable->column->name);
}

/* A bar or a cell can show one value only. */
static bool check_single_values(const tr_chart *chart, tr_error *error) {
  const tr_variable *shown = chart->z ? chart->z : chart->y;
  return tr_follows(chart->table->arena, chart->rows, placing(chart, chart->panels, true), shown) ||
         tr_refuse(error,
                   "one question has several values of %s, as with repeated measurements; "
                   "give a number as --x, without --z, to see each",
                   shown->column->name);
}

static bool check_size(const tr_chart *chart, tr_error *error) {
  if (!check_panels(chart, error))
    return false;
  if (chart->z && chart->rows.count > TR_MOST_CELLS)
    return tr_refuse(error,
                     "the heat map has %" PRId64 " cells, and the limit is %d; pin a field "
                     "with --where, or sweep in larger steps",
                     chart->rows.count, TR_MOST_CELLS);
  if (chart->z)
    return (!tr_is_named(chart->z) ||
            check_values(chart, "--z", chart->z, TR_MOST_SERIES, error)) &&
           check_single_values(chart, error);
  return (!chart->by || check_values(chart, "--by", chart->by, TR_MOST_SERIES, error)) &&
         (!tr_is_named(chart->x) || (check_values(chart, "--x", chart->x, TR_MOST_BARS, error) &&
                                     check_single_values(chart, error)));
}

static void add_notes(const tr_chart *chart, tr_rows asked, int64_t left_out, tr_variables unseen,
                      tr_figure *figure) {
  tr_arena *arena = figure->arena;
  int64_t infeasible = tr_rows_with(arena, asked, tr_table_variable(chart->table, "reason")).count;
  if (unseen.count)
    tr_add_note(figure, tr_format(arena,
                                  is_cloud(chart) ? "Each point is one question; they differ in %s."
                                                  : "Changing in step with the fields shown: %s.",
                                  tr_name_words(arena, unseen)));
  if (left_out)
    tr_add_note(figure,
                tr_format(arena, "Left out: %s, %s.", tr_count_words(arena, left_out, "row"),
                          left_out == infeasible ? "infeasible"
                          : infeasible           ? "infeasible or without these fields"
                                                 : "without these fields"));
}

bool tr_plot_figure(const tr_table *table, const tr_plot_request *request, tr_figure *figure,
                    tr_error *error) {
  tr_chart chart = {table};
  if (!find_axes(request, &chart, error) ||
      !tr_filter_rows(table, request->filters, request->filter_count, &chart.rows, error))
    return false;
  tr_rows asked = chart.rows;
  if (!keep_drawable_rows(&chart, error))
    return false;
  int64_t left_out = asked.count - chart.rows.count;
  tr_variables decided = {0};
  if (request->best && !keep_best_rows(&chart, &decided, error))
    return false;
  if (chart.z && chart.by) /* a heat map has no series */
    *TR_PUSH(table->arena, &chart.panels) = chart.by;
  tr_variables unseen = choose_panels(&chart, decided);
  if (!check_size(&chart, error))
    return false;
  *figure = tr_chart_figure(&chart);
  figure->title = request->title ? request->title : figure->title;
  if (request->best)
    tr_add_note(figure,
                tr_format(table->arena, "Each is the fastest row that fits the memory%s%s.",
                          decided.count ? ", over " : "", tr_name_words(table->arena, decided)));
  add_notes(&chart, asked, left_out, unseen, figure);
  return true;
}

bool tr_plot(tr_arena *arena, const char *database, const tr_plot_request *request,
             const char *path, tr_error *error) {
  tr_results results;
  tr_table table;
  tr_figure figure;
  if (!tr_check_picture_path(path, error) || !tr_results_open(arena, database, &results, error))
    return false;
  bool loaded = tr_table_load(arena, &results, &table, error);
  tr_results_close(&results);
  return loaded && tr_plot_figure(&table, request, &figure, error) &&
         tr_save_figure(&figure, path, error);
}

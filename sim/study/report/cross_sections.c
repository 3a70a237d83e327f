/* Pictures of one or two axes of a sweep. The problem's other fields are pinned as in the survey's
 * focus, and each point is the best row over the choices that are not shown. */
#include "sim/study/report/sections.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/chart.h"
#include "sim/study/plot/words.h"

enum { MOST_PANELS = 3, MOST_CELLS_ALONG = 48, MOST_POINTS_ALONG = 200, MOST_SCALINGS = 2 };

static int64_t count_values(const tr_survey *survey, tr_rows rows, const tr_variable *variable) {
  return tr_group_rows_by(survey->table->arena, rows, variable).count;
}

/* How much a field deserves an axis or the colours: the weightiest come first, then those with the
 * most values. */
static int64_t interest(const tr_survey *survey, tr_rows rows, const tr_variable *variable) {
  static const tr_field_id weightiest[] = {TR_RANKS, TR_TP, TR_PP, TR_RECOMPUTE};
  int64_t values = count_values(survey, rows, variable);
  for (int i = 0; values > 1 && i < TR_COUNT(weightiest); i++)
    if (variable->column->field == (int)weightiest[i])
      return INT64_MAX - i;
  return values;
}

/* The candidates that are numbers, or names, by falling interest. */
static tr_variables by_interest(const tr_survey *survey, tr_rows rows, tr_variables candidates,
                                bool named) {
  tr_variables sorted = {0};
  int64_t *scores = TR_ARRAY(survey->table->arena, int64_t, candidates.count);
  for (int64_t i = 0; i < candidates.count; i++) {
    const tr_variable *variable = candidates.items[i];
    if (tr_is_named(variable) != named)
      continue;
    int64_t place = sorted.count, score = interest(survey, rows, variable);
    for ((void)TR_PUSH(survey->table->arena, &sorted); place && scores[place - 1] < score;
         place--) {
      sorted.items[place] = sorted.items[place - 1];
      scores[place] = scores[place - 1];
    }
    sorted.items[place] = variable;
    scores[place] = score;
  }
  return sorted;
}

const tr_variable *tr_colouring(const tr_survey *survey, tr_rows rows, tr_variables candidates) {
  tr_variables names = by_interest(survey, rows, candidates, true);
  for (int64_t i = 0; i < names.count; i++) {
    int64_t count = count_values(survey, rows, names.items[i]);
    if (count > 1 && count <= TR_DISTINCT_COLOURS)
      return names.items[i];
  }
  return NULL;
}

static tr_variables joined(tr_arena *arena, tr_variables first, tr_variables second) {
  for (int64_t i = 0; i < second.count; i++)
    first = tr_with(arena, first, second.items[i]);
  return first;
}

static tr_rows pinned_rows(const tr_survey *survey, tr_variables shown) {
  tr_arena *arena = survey->table->arena;
  tr_variables pinned = {0};
  for (int64_t i = 0; i < survey->givens.count; i++)
    if (!tr_lists(shown, survey->givens.items[i]))
      *TR_PUSH(arena, &pinned) = survey->givens.items[i];
  return tr_rows_like(arena, survey->rows, pinned, survey->focus.items[0]);
}

/* The rows at no more than `most` of the variable's values. */
static tr_rows sampled(tr_arena *arena, tr_rows rows, const tr_variable *variable, int64_t most) {
  tr_row_groups groups = tr_spread(arena, tr_group_rows_by(arena, rows, variable), most);
  tr_rows kept = {0};
  for (int64_t g = 0; g < groups.count; g++)
    for (int64_t i = 0; i < groups.items[g].count; i++)
      *TR_PUSH(arena, &kept) = groups.items[g].items[i];
  return kept;
}

static void add_notes(const tr_survey *survey, const tr_chart *chart, tr_variables shown,
                      tr_figure *figure) {
  tr_arena *arena = figure->arena;
  tr_variables hidden = {0}, following = {0}, varying = tr_varying(survey->table, chart->rows);
  for (int64_t i = 0; i < survey->choices.count; i++)
    if (!tr_lists(shown, survey->choices.items[i]))
      *TR_PUSH(arena, &hidden) = survey->choices.items[i];
  for (int64_t i = 0; i < varying.count; i++)
    if (!tr_lists(shown, varying.items[i]) && !tr_lists(survey->all_choices, varying.items[i]) &&
        varying.items[i] != survey->fidelity)
      *TR_PUSH(arena, &following) = varying.items[i];
  if (hidden.count)
    tr_add_note(figure, tr_format(arena, "Each %s is the best row over %s.",
                                  chart->z ? "cell" : "point", tr_name_words(arena, hidden)));
  if (following.count)
    tr_add_note(figure, tr_format(arena, "Also changing: %s.", tr_name_words(arena, following)));
}

/* Draws nothing, and returns false, where the pinned rows leave an axis with a single value. */
static bool draw_cross_section(tr_page *page, const tr_survey *survey, tr_chart chart) {
  tr_arena *arena = survey->table->arena;
  const tr_variable *machine = tr_table_field(survey->table, TR_MACHINE);
  tr_variables axes =
      tr_with(arena, tr_with(arena, (tr_variables){0}, chart.x), chart.z ? chart.y : NULL);
  tr_variables shown = tr_with(arena, axes, chart.by);
  if (tr_varies(survey->rows, machine) && !tr_lists(shown, machine) &&
      count_values(survey, survey->rows, machine) <= MOST_PANELS) {
    chart.panels = tr_with(arena, chart.panels, machine);
    shown = tr_with(arena, shown, machine);
  }
  chart.rows = tr_winners(survey, tr_group_rows(arena, pinned_rows(survey, shown), shown));
  chart.rows = tr_rows_with(arena, chart.rows, chart.z ? chart.z : chart.y);
  bool thinned = false;
  for (int64_t i = 0; i < axes.count; i++) {
    tr_rows all = tr_rows_with(arena, chart.rows, axes.items[i]);
    chart.rows = sampled(arena, all, axes.items[i], chart.z ? MOST_CELLS_ALONG : MOST_POINTS_ALONG);
    thinned |= chart.rows.count < all.count;
    if (!tr_varies(chart.rows, axes.items[i]))
      return false;
  }
  tr_figure figure = tr_chart_figure(&chart);
  add_notes(survey, &chart, shown, &figure);
  if (thinned)
    tr_add_note(&figure, "Only some of the swept values are drawn, evenly spread.");
  tr_page_figure(page, &figure);
  return true;
}

/* Times of different problems say little side by side, so those are compared by a ratio or rate. */
static const tr_variable *figure_of_merit(const tr_survey *survey) {
  static const tr_field_id merits[] = {TR_MFU, TR_SPEEDUP, TR_BUSBW_GBPS, TR_TFLOPS};
  for (int i = 0; i < TR_COUNT(merits); i++) {
    const tr_variable *merit = tr_table_field(survey->table, merits[i]);
    if (tr_varies(tr_rows_with(survey->table->arena, survey->rows, merit), merit))
      return merit;
  }
  return survey->time;
}

void tr_report_heat_map(tr_page *page, const tr_survey *survey) {
  tr_arena *arena = survey->table->arena;
  tr_variables all = joined(arena, survey->givens, survey->choices);
  tr_variables axes = by_interest(survey, survey->rows, survey->choices, false);
  if (axes.count < 2)
    axes = joined(arena, by_interest(survey, survey->rows, all, false),
                  by_interest(survey, survey->rows, all, true));
  if (axes.count < 2)
    return;
  bool swap = count_values(survey, survey->rows, axes.items[1]) >
              count_values(survey, survey->rows, axes.items[0]);
  tr_chart chart = {survey->table, .x = axes.items[swap], .y = axes.items[!swap]};
  bool spans_problems = tr_lists(survey->givens, chart.x) || tr_lists(survey->givens, chart.y);
  chart.z = spans_problems ? figure_of_merit(survey) : survey->time;
  draw_cross_section(page, survey, chart);
  chart.z = tr_colouring(survey, survey->rows, survey->choices); /* which choice wins where */
  if (spans_problems && chart.z && chart.z != chart.x && chart.z != chart.y)
    draw_cross_section(page, survey, chart);
}

void tr_report_scaling(tr_page *page, const tr_survey *survey) {
  tr_variables axes = by_interest(survey, survey->rows, survey->givens, false);
  if (!axes.count)
    axes = by_interest(survey, survey->rows, survey->choices, false);
  const tr_variable *by = tr_colouring(survey, survey->rows, survey->choices);
  by = by ? by : tr_colouring(survey, survey->rows, survey->givens);
  for (int64_t i = 0, drawn = 0; i < axes.count && drawn < MOST_SCALINGS; i++)
    drawn += draw_cross_section(
        page, survey, (tr_chart){survey->table, .x = axes.items[i], .y = survey->time, .by = by});
}

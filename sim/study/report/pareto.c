/* Time against memory for the rows of one problem, with the front that no row beats in both. */
#include "sim/study/report/sections.h"

#include "model/base/text.h"
#include "sim/study/plot/chart.h"
#include "sim/study/plot/words.h"

#include <inttypes.h>

enum { MOST_NUMBERED = 12, LABEL_PIXELS = 16 };

static tr_point point_of(const tr_survey *survey, int64_t row, tr_pen pen) {
  pen.marker -= tr_at(survey->fits, row) == 0;
  return (tr_point){tr_at(survey->memory, row), tr_at(survey->time, row), pen};
}

static void add_cloud(const tr_survey *survey, tr_rows rows, tr_rows front, tr_figure *figure,
                      tr_panel *panel) {
  tr_arena *arena = figure->arena;
  const tr_variable *by = tr_colouring(survey, rows, survey->choices);
  tr_row_groups series = tr_group_rows_by(arena, rows, by);
  const int64_t *series_of = tr_group_indices(survey->table, series);
  figure->legend_title = by ? by->column->name : NULL;
  for (int64_t i = 0; by && i < series.count; i++)
    tr_add_legend(figure, tr_value_words(arena, by, series.items[i].items[0]), tr_series_pen(i));
  for (int64_t i = 0; i < rows.count + front.count; i++) { /* the front again, in full colour */
    int64_t row = i < rows.count ? rows.items[i] : front.items[i - rows.count];
    tr_pen pen = tr_series_pen(series_of[row]);
    pen.colour = tr_mix(pen.colour, TR_WHITE, i < rows.count ? 0.45 : 0);
    *TR_PUSH(arena, &panel->points) = point_of(survey, row, pen);
  }
  tr_thin_points(figure, panel);
}

static void add_staircase(const tr_survey *survey, tr_rows front, tr_arena *arena,
                          tr_panel *panel) {
  for (int64_t i = 0; i < front.count; i++) {
    tr_point point = point_of(survey, front.items[i], (tr_pen){TR_INK});
    *TR_PUSH(arena, &panel->lines) = point;
    point.x = i + 1 < front.count ? tr_at(survey->memory, front.items[i + 1]) : panel->x.high;
    *TR_PUSH(arena, &panel->lines) = point;
  }
}

/* Numbers the best row, and the smaller ones that are far enough apart for it. */
static tr_rows number_front(const tr_survey *survey, tr_rows front, tr_figure *figure,
                            tr_panel *panel) {
  tr_rows numbered = {0};
  int64_t best = tr_best_rows(survey, front, 1).items[0];
  double last_x = -1, last_y = -1;
  for (int64_t i = front.count - 1; i >= 0 && numbered.count < MOST_NUMBERED; i--) {
    tr_point point = point_of(survey, front.items[i], (tr_pen){0});
    double x = tr_axis_share(&panel->x, point.x) * figure->panel_width;
    double y = tr_axis_share(&panel->y, point.y) * figure->panel_height;
    bool beyond = point.x > tr_at(survey->memory, best);
    if (front.items[i] != best && (beyond || hypot(x - last_x, y - last_y) < LABEL_PIXELS))
      continue;
    last_x = x;
    last_y = y;
    *TR_PUSH(figure->arena, &numbered) = front.items[i];
    *TR_PUSH(figure->arena, &panel->captions) =
        (tr_caption){point.x, point.y, tr_format(figure->arena, "%" PRId64, numbered.count), TR_INK,
                     TR_BELOW_LEFT};
  }
  return numbered;
}

/* The highest peak that a row leaves room for; they differ a little, by their allocator's gaps. NAN
 * if none tells it, or if the rows may be of different chips. */
static double usable_bytes(const tr_survey *survey, tr_rows rows) {
  const tr_variable *headroom = tr_table_field(survey->table, TR_HEADROOM_BYTES);
  double least = NAN, most = NAN;
  for (const int64_t *row = rows.items; row < rows.items + rows.count; row++)
    if (tr_at(headroom, *row) > 0) {
      least = fmin(least, tr_at(survey->memory, *row) + tr_at(headroom, *row));
      most = fmax(most, tr_at(survey->memory, *row) + tr_at(headroom, *row));
    }
  bool is_one_chip = survey->choices.count && tr_is_method(survey->choices.items[0]);
  return is_one_chip || least == most ? most : NAN;
}

static void shade_excess(const tr_survey *survey, tr_rows rows, tr_figure *figure,
                         tr_panel *panel) {
  double limit = usable_bytes(survey, rows);
  if (!(limit < panel->x.high))
    return;
  *TR_PUSH(figure->arena, &panel->boxes) =
      (tr_box){limit, panel->x.high, panel->y.low, panel->y.high, TR_VERMILION};
  tr_add_note(figure, tr_format(figure->arena, "Shaded: over the %s that a rank can use.",
                                tr_amount(figure->arena, limit, "bytes", 3)));
}

/* A log scale spreads out the low ends, where the front lies. Its numbers need room below it. */
static tr_plot_axis cloud_axis(tr_arena *arena, tr_extent extent, int ticks) {
  bool wide = extent.least > 0 && extent.most > 12 * extent.least;
  tr_cover(&extent, wide ? extent.least / pow(extent.most / extent.least, 0.03)
                         : fmax(0, extent.least - 0.03 * (extent.most - extent.least)));
  return tr_number_axis(arena, &extent, wide ? TR_LOG_SCALE : TR_TIGHT_SCALE, ticks);
}

void tr_report_pareto_front(tr_page *page, const tr_survey *survey) {
  const tr_table *table = survey->table;
  tr_rows rows = tr_rows_with(table->arena, survey->focus, survey->memory);
  if (!tr_varies(rows, survey->memory))
    return;
  tr_figure figure = {
      table->arena, "Time against memory", tr_shared_words(table, rows), .columns = 1, 720, 380};
  tr_panel *panel = tr_add_panel(&figure, "scatter", NULL);
  tr_extent memory = tr_extent_of(table, rows, survey->memory);
  tr_extent time = tr_extent_of(table, rows, survey->time);
  panel->x = cloud_axis(table->arena, memory, tr_x_ticks(&figure, "512 MiB"));
  panel->y = cloud_axis(table->arena, time, tr_y_ticks(&figure));
  tr_rows front = tr_pareto_front(survey, rows);
  add_cloud(survey, rows, front, &figure, panel);
  add_staircase(survey, front, table->arena, panel);
  tr_rows numbered = number_front(survey, front, &figure, panel);
  tr_add_note(
      &figure,
      tr_format(table->arena,
                "The line is the Pareto front: %s that no other beats in both time and memory.%s",
                tr_count_words(table->arena, front.count, "row"),
                tr_varies(rows, survey->fits) || tr_at(survey->fits, rows.items[0]) == 0
                    ? " Open markers do not fit."
                    : ""));
  shade_excess(survey, rows, &figure, panel);
  tr_page_figure(page, &figure);
  tr_report_numbered_rows(page, survey, numbered);
}

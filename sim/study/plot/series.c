/* Charts of lines, points or bars. A row that does not fit the memory is drawn open or pale. */
#include "sim/study/plot/chart.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/words.h"

enum { MOST_MARKED = 40 }; /* points on a line; beyond that, markers would hide it */
enum { CAP_PIXELS = 4 };

typedef struct {
  const tr_chart *chart;
  tr_figure *figure;
  const tr_variable *fits;
  tr_row_groups series, bars;
  int64_t *series_of, *bar_of; /* for each row of the table */
  bool has_misfits;
} painter;

/* Many values of a number get a ramp, whose order can be read. */
static tr_pen pen_of(const painter *p, int64_t series) {
  tr_pen pen = tr_series_pen(series);
  if (p->series.count > TR_DISTINCT_COLOURS && !tr_is_named(p->chart->by))
    pen.colour = tr_sequential_colour(0.25 + 0.75 * (double)series / (double)(p->series.count - 1));
  return pen;
}

static bool is_misfit(painter *p, int64_t row) {
  bool misfit = tr_at(p->fits, row) == 0;
  p->has_misfits |= misfit;
  return misfit;
}

static bool has_interval(const tr_chart *chart, int64_t row) {
  return chart->low && tr_at(chart->low, row) <= tr_at(chart->high, row);
}

static double shifted(const tr_plot_axis *axis, double value, double share) {
  return axis->log ? value * pow(axis->high / axis->low, share)
                   : value + share * (axis->high - axis->low);
}

/* Each has caps, by which those of several series at one x can be told apart. */
static void add_whiskers(painter *p, tr_panel *panel, tr_rows rows) {
  const tr_chart *chart = p->chart;
  double cap = CAP_PIXELS / p->figure->panel_width;
  for (const int64_t *row = rows.items; row < rows.items + rows.count; row++) {
    if (!has_interval(chart, *row))
      continue;
    tr_pen pen = {tr_mix(pen_of(p, p->series_of[*row]).colour, TR_WHITE, 0.5)};
    double x = tr_at(chart->x, *row), low = tr_at(chart->low, *row),
           high = tr_at(chart->high, *row);
    double left = shifted(&panel->x, x, -cap), right = shifted(&panel->x, x, cap);
    const double path[][2] = {{left, low}, {right, low}, {x, low},
                              {x, high},   {left, high}, {right, high}};
    for (int i = 0; i < TR_COUNT(path); i++)
      *TR_PUSH(p->figure->arena, &panel->lines) = (tr_point){path[i][0], path[i][1], pen, !i};
  }
}

static void add_line(painter *p, tr_panel *panel, tr_rows rows) {
  tr_arena *arena = p->figure->arena;
  const tr_chart *chart = p->chart;
  tr_pen pen = pen_of(p, p->series_of[rows.items[0]]);
  tr_row_groups stops = tr_group_rows_by(arena, rows, chart->x);
  bool joined = tr_is_asked(chart->x);
  for (int64_t s = 0; s < stops.count; s++) /* repeated measurements have no one value to join */
    joined &= !tr_varies(stops.items[s], chart->y);
  for (int64_t s = 0; s < stops.count; s++)
    for (int64_t i = 0; i < stops.items[s].count; i++) {
      int64_t row = stops.items[s].items[i];
      tr_point point = {tr_at(chart->x, row), tr_at(chart->y, row), pen, !s && !i};
      bool misfit = is_misfit(p, row);
      if (joined)
        *TR_PUSH(arena, &panel->lines) = point;
      point.pen.marker -= misfit;
      if (!joined || misfit || stops.count <= MOST_MARKED)
        *TR_PUSH(arena, &panel->points) = point;
    }
}

/* Bars of one width either all have room for their values or none has, long ones aside. */
static void add_bar_caption(painter *p, tr_panel *panel, tr_box bar) {
  const char *unit = p->chart->y->unit;
  const char *text = tr_amount(p->figure->arena, bar.top, tr_has_multiples(unit) ? unit : NULL, 3);
  double room = p->figure->panel_width / (double)p->bars.count * (bar.right - bar.left);
  if (room >= TR_CAPTION_SCALE * tr_text_width("0.00 ms") &&
      room + 6 >= TR_CAPTION_SCALE * tr_text_width(text))
    *TR_PUSH(p->figure->arena, &panel->captions) =
        (tr_caption){(bar.left + bar.right) / 2, fmax(bar.top, 0), text, TR_INK, TR_ABOVE};
}

static void add_bars(painter *p, tr_panel *panel, tr_rows rows) {
  double all = fmin(0.8, 0.2 * (double)(p->bars.count * p->series.count));
  double width = all / (double)p->series.count;
  for (int64_t i = 0; i < rows.count; i++) {
    int64_t row = rows.items[i], series = p->series_of[row];
    double left = (double)p->bar_of[row] - all / 2 + (double)series * width;
    tr_box bar = {left + 0.04 * width, left + 0.96 * width, 0, tr_at(p->chart->y, row),
                  tr_mix(pen_of(p, series).colour, TR_WHITE, is_misfit(p, row) ? 0.65 : 0)};
    *TR_PUSH(p->figure->arena, &panel->boxes) = bar;
    add_bar_caption(p, panel, bar);
  }
}

static tr_plot_axis y_axis(const painter *p, tr_rows rows) {
  tr_extent extent = tr_extent_of(p->chart->table, rows, p->chart->y);
  extent.label = tr_variable_words(p->chart->table, p->chart->rows, p->chart->y);
  if (p->chart->y->column->field == TR_SPEEDUP)
    tr_cover(&extent, 1);
  for (const int64_t *row = rows.items; row < rows.items + rows.count; row++)
    if (has_interval(p->chart, *row)) {
      tr_cover(&extent, tr_at(p->chart->low, *row));
      tr_cover(&extent, tr_at(p->chart->high, *row));
    }
  if (p->bars.count) /* room for the captions */
    tr_cover(&extent, 1.05 * extent.most);
  return tr_number_axis(p->figure->arena, &extent, p->bars.count ? TR_FROM_ZERO : TR_SUITABLE_SCALE,
                        tr_y_ticks(p->figure));
}

/* One y axis lets the eye compare panels, unless it would squash some of them. */
static bool shares_y(const painter *p, tr_row_groups panels, const tr_plot_axis *shared) {
  double tallest = 0, lowest_top = 1;
  for (int64_t i = 0; i < panels.count; i++) {
    tr_extent own = tr_extent_of(p->chart->table, panels.items[i], p->chart->y);
    double top = tr_axis_share(shared, own.most);
    tallest = fmax(tallest, top - tr_axis_share(shared, own.least));
    lowest_top = fmin(lowest_top, top);
  }
  return panels.count == 1 || (shared->log ? tallest > 0.4 : lowest_top > 0.15);
}

static tr_plot_axis x_axis(const painter *p) {
  const tr_chart *chart = p->chart;
  if (p->bars.count)
    return tr_group_axis(chart, chart->x, p->bars, TR_MOST_BARS);
  tr_extent extent = tr_extent_of(chart->table, chart->rows, chart->x);
  const char *sample = extent.swept.count && !extent.unit
                           ? tr_exact_amount(p->figure->arena, extent.most, NULL)
                           : "512 MiB";
  return tr_number_axis(p->figure->arena, &extent, TR_SUITABLE_SCALE,
                        tr_x_ticks(p->figure, sample));
}

static void add_legend(const painter *p) {
  const tr_variable *by = p->chart->by;
  p->figure->legend_title = by ? by->column->name : NULL;
  for (int64_t i = 0; by && i < p->series.count; i++) {
    tr_pen pen = pen_of(p, i);
    tr_add_legend(p->figure, tr_value_words(p->figure->arena, by, p->series.items[i].items[0]),
                  (tr_pen){pen.colour, p->bars.count ? TR_SQUARE : pen.marker});
  }
  if (p->chart->low)
    tr_add_note(p->figure, "Whiskers are 90% intervals, where measurements give one.");
  if (p->has_misfits)
    tr_add_note(p->figure, p->bars.count ? "Pale bars do not fit the memory."
                                         : "Open markers do not fit the memory.");
}

void tr_add_series_panels(const tr_chart *chart, tr_row_groups panels, tr_figure *figure) {
  tr_arena *arena = figure->arena;
  painter p = {chart, figure, tr_table_field(chart->table, TR_FITS),
               tr_group_rows_by(arena, chart->rows, chart->by)};
  p.series_of = tr_group_indices(chart->table, p.series);
  if (tr_is_named(chart->x)) {
    p.bars = tr_group_rows_by(arena, chart->rows, chart->x);
    p.bar_of = tr_group_indices(chart->table, p.bars);
    figure->panel_width =
        fmax(figure->panel_width, (double)(p.bars.count * tr_max(20, 6 * p.series.count)));
  }
  tr_plot_axis x = x_axis(&p), y = y_axis(&p, chart->rows);
  bool shared = shares_y(&p, panels, &y);
  for (int64_t i = 0; i < panels.count; i++) {
    tr_panel *panel =
        tr_add_chart_panel(chart, panels.items[i], p.bars.count ? "bars" : "lines", figure);
    panel->x = x;
    panel->y = shared ? y : y_axis(&p, panels.items[i]);
    panel->level = chart->y->column->field == TR_SPEEDUP;
    add_whiskers(&p, panel, panels.items[i]);
    tr_row_groups own = tr_group_rows_by(arena, panels.items[i], chart->by);
    for (int64_t s = 0; s < own.count; s++)
      (p.bars.count ? add_bars : add_line)(&p, panel, own.items[s]);
    tr_thin_points(figure, panel);
  }
  add_legend(&p);
  if (!shared)
    tr_add_note(figure, "Each panel has its own vertical scale.");
}

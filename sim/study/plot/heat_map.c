/* Heat maps. Every value of x and of y gets an equal cell, and panels share one colour scale. */
#include "sim/study/plot/chart.h"

#include "model/base/text.h"
#include "sim/study/plot/words.h"

typedef struct {
  const tr_chart *chart;
  tr_figure *figure;
  const tr_variable *fits;
  tr_row_groups columns, rows;
  int64_t *column_of, *row_of, *name_of; /* for each row of the table; the last for a named z */
  bool captioned, has_misfits;
} painter;

/* A speed-up that falls on both sides of 1 gets a hue for each side, with white at 1. */
static void set_colour_scale(const tr_chart *chart, tr_figure *figure) {
  tr_extent extent = tr_extent_of(chart->table, chart->rows, chart->z);
  tr_plot_axis *axis = &figure->colour_axis;
  figure->colour_of = tr_sequential_colour;
  *axis = tr_number_axis(figure->arena, &extent, TR_TIGHT_SCALE, 5);
  if (chart->z->column->field != TR_SPEEDUP || extent.least <= 0 || extent.least > 0.995 ||
      extent.most <= 1)
    return;
  double reach = fmax(extent.most, 1 / extent.least);
  figure->colour_of = tr_diverging_colour;
  *axis = (tr_plot_axis){extent.label, 1 / reach, reach, .log = true};
  for (int half = -2; half <= 2; half++)
    *TR_PUSH(figure->arena, &axis->ticks) = (tr_tick){
        pow(reach, half / 2.0), tr_amount(figure->arena, pow(reach, half / 2.0), NULL, 3)};
}

static tr_colour name_colour(int64_t index) {
  int64_t round = index / TR_DISTINCT_COLOURS;
  return tr_mix(tr_series_pen(index).colour, TR_WHITE, 1 - pow(0.5, (double)round));
}

static void set_name_colours(painter *p) {
  const tr_variable *z = p->chart->z;
  tr_row_groups names = tr_group_rows_by(p->figure->arena, p->chart->rows, z);
  p->name_of = tr_group_indices(p->chart->table, names);
  p->figure->legend_title = z->column->name;
  for (int64_t i = 0; i < names.count; i++)
    tr_add_legend(p->figure, tr_value_words(p->figure->arena, z, names.items[i].items[0]),
                  (tr_pen){name_colour(i), TR_SQUARE});
}

static const char *cell_words(const painter *p, int64_t row) {
  const tr_variable *z = p->chart->z;
  double value = tr_at(z, row);
  if (p->name_of)
    return tr_value_words(p->figure->arena, z, row);
  if (z->column->field == TR_SPEEDUP)
    return tr_format(p->figure->arena, "%.2f", value);
  const char *unit = z->unit; /* the colour bar gives any other */
  return tr_amount(p->figure->arena, value, tr_has_multiples(unit) ? unit : NULL, 3);
}

/* Values are written in every cell or in none. The panels grow a little to hold them. */
static void make_room_for_captions(painter *p) {
  tr_figure *figure = p->figure;
  double width = 0, height = 18 * (double)p->rows.count;
  if (height > 1.7 * figure->panel_height)
    return;
  for (int64_t i = 0; i < p->chart->rows.count; i++)
    width = fmax(width, tr_text_width(cell_words(p, p->chart->rows.items[i])));
  width = (TR_CAPTION_SCALE * width + 12) * (double)p->columns.count;
  p->captioned = width <= 1.45 * figure->panel_width;
  if (p->captioned) {
    figure->panel_width = fmax(figure->panel_width, width);
    figure->panel_height = fmax(fmin(figure->panel_height, 3 * height), height);
  }
}

static void add_cell(painter *p, tr_panel *panel, int64_t row) {
  tr_figure *figure = p->figure;
  double x = (double)p->column_of[row], y = (double)p->row_of[row];
  double gap = p->captioned ? 0.75 : -0.25; /* in pixels; cells that overlap leave no seams */
  double across = 0.5 - gap * (double)p->columns.count / figure->panel_width;
  double up = 0.5 - gap * (double)p->rows.count / figure->panel_height;
  tr_colour colour =
      p->name_of ? name_colour(p->name_of[row])
                 : figure->colour_of(tr_axis_share(&figure->colour_axis, tr_at(p->chart->z, row)));
  *TR_PUSH(figure->arena, &panel->boxes) = (tr_box){x - across, x + across, y - up, y + up, colour};
  bool misfit = tr_at(p->fits, row) == 0 && p->chart->z != p->fits;
  p->has_misfits |= misfit;
  if (misfit) {
    tr_pen pen = {tr_text_colour_on(colour)};
    *TR_PUSH(figure->arena, &panel->lines) = (tr_point){x - across, y - up, pen, true};
    *TR_PUSH(figure->arena, &panel->lines) = (tr_point){x + across, y + up, pen};
  }
  if (p->captioned)
    *TR_PUSH(figure->arena, &panel->captions) =
        (tr_caption){x, y, cell_words(p, row), tr_text_colour_on(colour)};
}

void tr_add_heat_map_panels(const tr_chart *chart, tr_row_groups panels, tr_figure *figure) {
  painter p = {chart, figure, tr_table_field(chart->table, TR_FITS),
               tr_group_rows_by(figure->arena, chart->rows, chart->x),
               tr_group_rows_by(figure->arena, chart->rows, chart->y)};
  p.column_of = tr_group_indices(chart->table, p.columns);
  p.row_of = tr_group_indices(chart->table, p.rows);
  if (tr_is_named(chart->z))
    set_name_colours(&p);
  else
    set_colour_scale(chart, figure);
  make_room_for_captions(&p);
  tr_plot_axis x = tr_group_axis(chart, chart->x, p.columns, (int64_t)(figure->panel_width / 28));
  tr_plot_axis y = tr_group_axis(chart, chart->y, p.rows, (int64_t)(figure->panel_height / 17));
  for (int64_t i = 0; i < panels.count; i++) {
    tr_panel *panel = tr_add_chart_panel(chart, panels.items[i], "heat_map", figure);
    panel->x = x;
    panel->y = y;
    for (int64_t r = 0; r < panels.items[i].count; r++)
      add_cell(&p, panel, panels.items[i].items[r]);
  }
  if (p.has_misfits)
    tr_add_note(figure, "Cells that are struck through do not fit the memory.");
}

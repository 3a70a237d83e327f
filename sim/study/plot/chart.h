/* Rows of a table as a figure: lines, bars or a heat map, with a panel for each value of some
 * variables. The caller has made sure that rows which land on one line or cell belong together. */
#pragma once

#include "sim/study/plot/figure.h"
#include "sim/study/plot/table.h"

typedef struct {
  const tr_table *table;
  tr_rows rows;             /* at least one, each with a value of x, y and z */
  const tr_variable *x, *y; /* a named x gives bars; an answer as x gives unjoined points */
  const tr_variable *z;     /* makes it a heat map; or NULL */
  const tr_variable *by;    /* a series for each of its values; or NULL */
  tr_variables panels;
  const tr_variable *low, *high; /* the interval of y, drawn as whiskers; or NULL */
  bool is_small;                 /* to stand beside another */
} tr_chart;

enum { TR_MOST_SERIES = 24, TR_MOST_PANELS = 24, TR_MOST_BARS = 64, TR_MOST_CELLS = 40000 };

/* Sets `low` and `high`, if some row has an interval of y. */
void tr_show_intervals(tr_chart *chart);

tr_figure tr_chart_figure(const tr_chart *chart);

/* ---- For the kinds of chart. */

void tr_add_series_panels(const tr_chart *chart, tr_row_groups panels, tr_figure *figure);
void tr_add_heat_map_panels(const tr_chart *chart, tr_row_groups panels, tr_figure *figure);

/* The panel for these rows, with its title. */
tr_panel *tr_add_chart_panel(const tr_chart *chart, tr_rows rows, const char *script,
                             tr_figure *figure);

/* Lists the swept values if the variable can be asked. */
tr_extent tr_extent_of(const tr_table *table, tr_rows rows, const tr_variable *variable);

/* The value of each group, as an axis of names. */
tr_plot_axis tr_group_axis(const tr_chart *chart, const tr_variable *variable, tr_row_groups groups,
                           int64_t ticks);

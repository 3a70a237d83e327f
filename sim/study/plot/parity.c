#include "sim/study/plot/parity.h"

#include "model/base/map.h"
#include "model/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SERIES = 14 }; /* the rest share the last pen */

typedef struct {
  const char *name;
  int64_t index, count;
  double error_sum_pct; /* of absolute errors */
} series;

typedef struct {
  tr_arena *arena;
  tr_map by_name;
  TR_LIST(series *) all;
} series_list;

static series *series_named(series_list *list, const char *name) {
  void **known = tr_map_at(&list->by_name, name, strlen(name));
  if (*known)
    return *known;
  if (list->all.count == MOST_SERIES) {
    list->all.items[MOST_SERIES - 1]->name = "others";
    return *known = list->all.items[MOST_SERIES - 1];
  }
  series *added = TR_NEW(list->arena, series);
  *added = (series){name, list->all.count};
  return *known = *TR_PUSH(list->arena, &list->all) = added;
}

/* The line of no error, then those of -10% and +10%. */
static void add_guides(tr_arena *arena, tr_panel *parity, tr_panel *residuals) {
  static const double errors[] = {0, -0.1, 0.1};
  for (int i = 0; i < 3; i++)
    for (int end = 0; end < 2; end++) {
      double x = end ? parity->x.high : parity->x.low;
      tr_pen pen = {i ? TR_GREY : TR_INK};
      *TR_PUSH(arena, &parity->lines) = (tr_point){x, x * (1 + errors[i]), pen, !end};
      *TR_PUSH(arena, &residuals->lines) = (tr_point){x, 100 * errors[i], pen, !end};
    }
}

static void describe(tr_figure *figure, const series_list *list, int64_t count, double bias_pct) {
  double error_sum_pct = 0;
  for (int64_t i = 0; i < list->all.count; i++) {
    const series *one = list->all.items[i];
    error_sum_pct += one->error_sum_pct;
    tr_add_legend(figure,
                  tr_format(figure->arena, "%s: %.1f%%", tr_shortened(figure->arena, one->name, 48),
                            one->error_sum_pct / (double)one->count),
                  tr_series_pen(i));
  }
  figure->legend_title = "mean error";
  figure->subtitle =
      tr_format(figure->arena, "%" PRId64 " row%s, mean error %.1f%%, bias %+.1f%%", count,
                count == 1 ? "" : "s", error_sum_pct / (double)count, bias_pct);
  tr_add_note(figure, "Error = predicted / measured − 1; means are of its absolute value. "
                      "Dashed lines: ±10%.");
}

tr_figure tr_parity_figure(tr_arena *arena, const tr_parity_point *points, int64_t count) {
  assert(count > 0);
  tr_figure figure = {arena, "Predicted against measured time", .columns = 2, 380, 340};
  tr_panel *parity = tr_add_panel(&figure, "parity", NULL);
  tr_panel *residuals = tr_add_panel(&figure, "parity", NULL);
  series_list list = {arena, {arena}};
  tr_extent times = {"measured time", "us"}, errors = {"error", "%"};
  double bias_pct = 0;
  tr_cover(&errors, -12);
  tr_cover(&errors, 12);
  for (const tr_parity_point *point = points; point < points + count; point++) {
    assert(point->measured_us > 0 && point->predicted_us > 0);
    series *own = series_named(&list, point->series ? point->series : "all");
    double error_pct = 100 * (point->predicted_us / point->measured_us - 1);
    tr_pen pen = tr_series_pen(own->index);
    own->count++;
    own->error_sum_pct += fabs(error_pct);
    bias_pct += error_pct / (double)count;
    tr_cover(&times, point->measured_us);
    tr_cover(&times, point->predicted_us);
    tr_cover(&errors, error_pct);
    *TR_PUSH(arena, &parity->points) = (tr_point){point->measured_us, point->predicted_us, pen};
    *TR_PUSH(arena, &residuals->points) = (tr_point){point->measured_us, error_pct, pen};
  }
  parity->x = parity->y = residuals->x =
      tr_number_axis(arena, &times, TR_LOG_SCALE, tr_x_ticks(&figure, "100 ms"));
  parity->y.label = "predicted time";
  residuals->y = tr_number_axis(arena, &errors, TR_TIGHT_SCALE, tr_y_ticks(&figure));
  add_guides(arena, parity, residuals);
  tr_thin_points(&figure, parity);
  tr_thin_points(&figure, residuals);
  describe(&figure, &list, count, bias_pct);
  return figure;
}

bool tr_draw_parity(tr_arena *arena, const tr_parity_point *points, int64_t count, const char *path,
                    tr_error *error) {
  if (!count)
    return tr_refuse(error, "%.400s: no row has both a measurement and a prediction", path);
  tr_figure figure = tr_parity_figure(arena, points, count);
  return tr_save_figure(&figure, path, error);
}

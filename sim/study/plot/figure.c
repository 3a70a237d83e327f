#include "sim/study/plot/figure.h"

#include "model/base/file.h"
#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/plot/gnuplot.h"
#include "sim/study/plot/script.h"

#include <math.h>
#include <string.h>

void tr_arrange(tr_figure *figure, int64_t panels, int64_t row_length) {
  static const double sizes[][2] = {{620, 340}, {390, 260}, {300, 210}, {260, 185}};
  if (row_length < 2 || row_length > 6 || panels > 5 * row_length)
    row_length = panels <= 3 ? panels : (int64_t)ceil(sqrt((double)panels));
  figure->columns = (int)tr_max(1, tr_min(row_length, panels));
  const double *size = sizes[tr_min(figure->columns, TR_COUNT(sizes)) - 1];
  figure->panel_width = size[0];
  figure->panel_height = size[1];
}

tr_panel *tr_add_panel(tr_figure *figure, const char *script, const char *title) {
  tr_panel *panel = TR_NEW(figure->arena, tr_panel);
  *panel = (tr_panel){script, title};
  return *TR_PUSH(figure->arena, &figure->panels) = panel;
}

void tr_add_legend(tr_figure *figure, const char *text, tr_pen pen) {
  *TR_PUSH(figure->arena, &figure->legend) =
      (tr_legend_entry){tr_shortened(figure->arena, text, 64), pen};
}

void tr_add_note(tr_figure *figure, const char *note) {
  *TR_PUSH(figure->arena, &figure->notes) = note;
}

int tr_x_ticks(const tr_figure *figure, const char *sample) {
  return (int)fmax(2, fmin(12, figure->panel_width / (tr_text_width(sample) + 16)));
}

int tr_y_ticks(const tr_figure *figure) {
  return (int)(figure->panel_height / 40) + 1;
}

void tr_thin_points(tr_figure *figure, tr_panel *panel) {
  enum { MOST_KEPT_AS_THEY_ARE = 2000, CELL_PIXELS = 3 };
  if (panel->points.count <= MOST_KEPT_AS_THEY_ARE)
    return;
  tr_map taken = {figure->arena};
  int64_t first_kept = panel->points.count;
  for (int64_t i = panel->points.count - 1; i >= 0; i--) {
    tr_point point = panel->points.items[i];
    int64_t cell[] = {
        lround(tr_axis_share(&panel->x, point.x) * figure->panel_width / CELL_PIXELS),
        lround(tr_axis_share(&panel->y, point.y) * figure->panel_height / CELL_PIXELS),
        point.pen.colour, point.pen.marker};
    void **mark = tr_map_at(&taken, cell, sizeof cell);
    if (!*mark)
      panel->points.items[--first_kept] = point;
    *mark = panel;
  }
  panel->points.items += first_kept;
  panel->points.capacity = panel->points.count -= first_kept;
}

static int format_of(const char *path) {
  static const char *const endings[] = {
      [TR_PNG] = ".png", [TR_SVG] = ".svg", [TR_PDF] = ".pdf", NULL};
  const char *ending = strrchr(path, '.');
  return ending ? tr_find_name(endings, ending) : -1;
}

bool tr_check_picture_path(const char *path, tr_error *error) {
  return format_of(path) >= 0 ||
         tr_refuse(error, "%.400s: a picture's name must end in .png, .svg or .pdf", path);
}

bool tr_render_figure(const tr_figure *figure, const char *path, tr_string *picture,
                      tr_error *error) {
  return tr_check_picture_path(path, error) &&
         tr_run_gnuplot(tr_figure_script(figure, (tr_picture_format)format_of(path)), path, picture,
                        error);
}

bool tr_save_figure(const tr_figure *figure, const char *path, tr_error *error) {
  tr_string picture = {figure->arena};
  tr_output output;
  tr_begin_task(figure->arena, "drawing");
  bool drawn = tr_render_figure(figure, path, &picture, error);
  tr_end_task(figure->arena);
  if (!drawn || !tr_output_open(figure->arena, path, &output, error))
    return false;
  fwrite(picture.bytes, 1, (size_t)picture.length, output.stream);
  return tr_output_commit(&output, error);
}

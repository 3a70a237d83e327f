/* Places are in pixels from the top left corner. The script turns them into gnuplot's screen
 * coordinates with X() and Y(), so the height need not be known until the end. */
#include "sim/study/plot/script.h"

#include "model/base/built_in.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/gnuplot.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { EDGE = 16, LINE = 17, TYPE_SIZE = 12, SMALL_SIZE = 10, TITLE_SIZE = 15, BAR_STEPS = 64 };

typedef struct {
  const tr_figure *figure;
  tr_string text;
  double width;
  double y;             /* how far down the page is filled */
  double tick_width;    /* of the y axes' ticks */
  double left, gap;     /* before the first column of panels, and between columns */
  double title_height;  /* above each panel */
  double tick_height;   /* below each panel */
  bool slanted;         /* the x axes' ticks */
  bool repeats_y_label; /* on every panel, because they differ */
} page;

typedef struct {
  const char *align; /* with any rotation */
  int size;
  tr_colour colour;
  bool bold;
} type;

static void put_label(page *p, double x, double y, const char *text, type style) {
  tr_concat(&p->text, "set label ");
  tr_concat_gnuplot_string(&p->text, text);
  tr_concat(&p->text, " at screen X(%.1f), Y(%.1f) %s font face.\"%s,%d\" textcolor rgb 0x%06x\n",
            x, y, style.align, style.bold ? " Bold" : "", style.size, style.colour);
}

static double width_in(type style, const char *text) {
  return tr_text_width(text) * style.size / TYPE_SIZE * (style.bold ? 1.14 : 1);
}

/* The start of `*text` that fits the width, broken at a space; `*text` moves past it. */
static const char *take_line(tr_arena *arena, const char **text, type style, double width) {
  size_t length = strcspn(*text, " ");
  while ((*text)[length]) {
    size_t longer = length + 1 + strcspn(*text + length + 1, " ");
    if (width_in(style, tr_copy_text(arena, *text, longer)) > width)
      break;
    length = longer;
  }
  const char *line = tr_copy_text(arena, *text, length);
  *text += length + strspn(*text + length, " ");
  return line;
}

/* Returns the height. */
static double put_paragraph(page *p, double x, double y, double width, const char *text,
                            type style) {
  double height = 0, pitch = style.size + 5;
  while (text && *text) {
    put_label(p, x, y + height + pitch / 2, take_line(p->text.arena, &text, style, width), style);
    height += pitch;
  }
  return height;
}

static void put_across(page *p, const char *text, type style) {
  p->y += put_paragraph(p, EDGE, p->y, p->width - 2 * EDGE, text, style);
}

static void put_legend(page *p) {
  const tr_figure *figure = p->figure;
  type style = {"left", TYPE_SIZE, TR_INK};
  double x = EDGE;
  p->y += 6;
  if (figure->legend_title) {
    put_label(p, x, p->y + LINE / 2.0, figure->legend_title, (type){"left", TYPE_SIZE, TR_GREY});
    x += tr_text_width(figure->legend_title) + 14;
  }
  for (int64_t i = 0; i < figure->legend.count; i++) {
    tr_legend_entry entry = figure->legend.items[i];
    double width = 16 + tr_text_width(entry.text);
    if (x > EDGE && x + width > p->width - EDGE) {
      x = EDGE;
      p->y += LINE;
    }
    tr_concat(&p->text,
              "set label \"\" at screen X(%.1f), Y(%.1f) point pointtype %d pointsize 1.25 * dot "
              "linecolor rgb 0x%06x\n",
              x + 5, p->y + LINE / 2.0, entry.pen.marker, entry.pen.colour);
    put_label(p, x + 16, p->y + LINE / 2.0, entry.text, style);
    x += width + 16;
  }
  p->y += LINE;
}

static void put_colour_bar(page *p) {
  const tr_plot_axis *axis = &p->figure->colour_axis;
  double left = EDGE + tr_text_width(axis->label) + 24;
  double width = fmin(320, p->width - left - 2 * EDGE), top = p->y + 10;
  put_label(p, EDGE, top + 6, axis->label, (type){"left", TYPE_SIZE, TR_INK});
  for (int i = 0; i < BAR_STEPS; i++) /* each step covers the rest, which leaves no seams */
    tr_concat(&p->text,
              "set object rectangle from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) noclip "
              "fillcolor rgb 0x%06x fillstyle solid 1 noborder\n",
              left + width * i / BAR_STEPS, top, left + width, top + 12,
              p->figure->colour_of((i + 0.5) / BAR_STEPS));
  for (int64_t i = 0; i < axis->ticks.count; i++)
    put_label(p, left + width * tr_axis_share(axis, axis->ticks.items[i].at), top + 21,
              axis->ticks.items[i].text, (type){"center", SMALL_SIZE, TR_INK});
  p->y = top + 28;
}

static void put_axis(page *p, char name, const tr_plot_axis *axis) {
  tr_concat(&p->text, "%s logscale %c\nset %crange [%.12g:%.12g]\n", axis->log ? "set" : "unset",
            name, name, axis->low, axis->high);
  tr_concat(&p->text, "set %ctics scale %g %s (", name, axis->named ? 0 : 0.5,
            name == 'y'  ? "offset 0.4,0"
            : p->slanted ? "rotate by 35 right offset 0,0"
                         : "offset 0,0.2");
  for (int64_t i = 0; i < axis->ticks.count; i++) {
    tr_string format = {p->text.arena}; /* gnuplot takes a tick's text for a format */
    for (const char *letter = axis->ticks.items[i].text; *letter; letter++)
      tr_concat_bytes(&format, *letter == '%' ? "%%" : letter, *letter == '%' ? 2 : 1);
    tr_concat(&p->text, "%s", i ? ", " : "");
    tr_concat_gnuplot_string(&p->text, tr_string_text(&format));
    tr_concat(&p->text, " %.12g", axis->ticks.items[i].at);
  }
  tr_concat(&p->text, ")\n");
}

static void put_caption(page *p, const tr_caption *caption) {
  static const char *const placings[] = {[TR_CENTRED] = "center",
                                         [TR_ABOVE] = "center offset 0,0.5",
                                         [TR_TO_THE_RIGHT] = "left offset 0.7,0",
                                         [TR_BELOW_LEFT] = "right offset -0.5,-0.5"};
  tr_concat(&p->text, "set label ");
  tr_concat_gnuplot_string(&p->text, caption->text);
  tr_concat(&p->text, " at %.12g, %.12g %s front font face.\",%d\" textcolor rgb 0x%06x\n",
            caption->x, caption->y, placings[caption->placing], SMALL_SIZE, caption->colour);
}

static void put_data(tr_string *text, const tr_panel *panel) {
  tr_concat(text, "level = %s\n$lines << END\n",
            panel->level != 0 ? tr_format(text->arena, "%.12g", panel->level) : "NaN");
  for (int64_t i = 0; i < panel->lines.count; i++) {
    tr_point point = panel->lines.items[i];
    tr_concat(text, "%s%.12g %.12g 0x%06x\n", i && point.starts_line ? "\n\n" : "", point.x,
              point.y, point.pen.colour);
  }
  tr_concat(text, "END\n$points << END\n");
  for (int64_t i = 0; i < panel->points.count; i++) {
    tr_point point = panel->points.items[i];
    tr_concat(text, "%.12g %.12g 0x%06x %d\n", point.x, point.y, point.pen.colour,
              point.pen.marker);
  }
  tr_concat(text, "END\n$boxes << END\n");
  for (int64_t i = 0; i < panel->boxes.count; i++) {
    tr_box box = panel->boxes.items[i];
    tr_concat(text, "%.12g %.12g %.12g %.12g 0x%06x\n", box.left, box.right, box.bottom, box.top,
              box.colour);
  }
  tr_concat(text, "END\n");
}

static const type panel_title = {"left", TYPE_SIZE - 1, TR_INK, true};

static void put_panel(page *p, const tr_panel *panel, int column, double y) {
  double width = p->figure->panel_width, height = p->figure->panel_height;
  double left = p->left + column * (width + p->gap), top = y + p->title_height;
  put_paragraph(p, left, y + 8, width, panel->title, panel_title);
  if (panel->x.label)
    put_label(p, left + width / 2, top + height + p->tick_height + 10, panel->x.label,
              (type){"center", TYPE_SIZE, TR_INK});
  if (panel->y.label && (!column || p->repeats_y_label))
    put_label(p, left - p->tick_width - 22, top + height / 2, panel->y.label,
              (type){"center rotate by 90", TYPE_SIZE, TR_INK});
  tr_concat(&p->text,
            "set lmargin at screen X(%.1f); set rmargin at screen X(%.1f)\n"
            "set tmargin at screen Y(%.1f); set bmargin at screen Y(%.1f)\n",
            left, left + width, top, top + height);
  put_axis(p, 'x', &panel->x);
  put_axis(p, 'y', &panel->y);
  for (int64_t i = 0; i < panel->captions.count; i++)
    put_caption(p, &panel->captions.items[i]);
  put_data(&p->text, panel);
  tr_concat(&p->text, "%s",
            tr_built_in_text(tr_format(p->text.arena, "plots/%s.gp", panel->script)));
}

static double widest_tick(const tr_plot_axis *axis) {
  double widest = 0;
  for (int64_t i = 0; i < axis->ticks.count; i++)
    widest = fmax(widest, tr_text_width(axis->ticks.items[i].text));
  return widest;
}

static void measure_panel(page *p, const tr_panel *panel) {
  const char *first_label = p->figure->panels.items[0]->y.label;
  double width = p->figure->panel_width, widest = widest_tick(&panel->x);
  page scratch = {.text = {p->text.arena}};
  p->title_height =
      fmax(p->title_height, 12 + put_paragraph(&scratch, 0, 0, width, panel->title, panel_title));
  p->tick_width = fmax(p->tick_width, widest_tick(&panel->y));
  p->repeats_y_label |= first_label && strcmp(panel->y.label, first_label) != 0;
  if (panel->x.named && (widest + 5) * (double)panel->x.ticks.count > width) {
    p->slanted = true; /* by 35 degrees */
    p->tick_height = fmax(p->tick_height, 0.58 * widest + 18);
    p->left = fmax(p->left, EDGE + 0.82 * tr_text_width(panel->x.ticks.items[0].text) - 8);
  }
}

static void measure(page *p) {
  const tr_figure *figure = p->figure;
  p->tick_height = 24;
  for (int64_t i = 0; i < figure->panels.count; i++)
    measure_panel(p, figure->panels.items[i]);
  p->left = fmax(p->left, EDGE + p->tick_width + (figure->panels.items[0]->y.label ? 30 : 8));
  p->gap = p->tick_width + (p->repeats_y_label ? 50 : 28);
  p->width = ceil(p->left + figure->columns * (figure->panel_width + p->gap) - p->gap + 2 * EDGE);
}

/* gnuplot draws labels with the next plot, so all that stands around the panels comes first. */
static void put_body(page *p) {
  const tr_figure *figure = p->figure;
  put_across(p, figure->title, (type){"left", TITLE_SIZE, TR_INK, true});
  put_across(p, figure->subtitle, (type){"left", TYPE_SIZE, TR_GREY});
  if (figure->colour_of)
    put_colour_bar(p);
  if (figure->legend.count)
    put_legend(p);
  double top = p->y, pitch = p->title_height + figure->panel_height + p->tick_height + 22;
  p->y += pitch * (double)tr_ceil_div(figure->panels.count, figure->columns) + 4;
  for (int64_t i = 0; i < figure->notes.count; i++)
    put_across(p, figure->notes.items[i], (type){"left", TYPE_SIZE - 1, TR_GREY});
  for (int i = 0; i < figure->panels.count; i++) {
    int row = i / figure->columns;
    put_panel(p, figure->panels.items[i], i % figure->columns, top + row * pitch);
    tr_concat(&p->text, "unset label; unset object\n\n");
  }
}

/* Each gives 12-pixel type on a page of `width` by `height`; a PNG has twice the pixels. */
static const char *const terminals[] = {
    [TR_PNG] = "face = \"Sans\"; dot = 1.6\nset terminal pngcairo size 2 * width, 2 * height "
               "fontscale 1.5 linewidth 2",
    [TR_SVG] = "face = \"sans-serif\"; dot = 0.72\nset terminal svg size width, height dynamic",
    [TR_PDF] = "face = \"Sans\"; dot = 0.8\nset terminal pdfcairo size width / 72, height / 72 "
               "fontscale 0.75 linewidth 2",
};

const char *tr_figure_script(const tr_figure *figure, tr_picture_format format) {
  assert(figure->panels.count && figure->columns > 0);
  page p = {figure, {figure->arena}, .y = 12};
  measure(&p);
  put_body(&p);
  return tr_format(figure->arena,
                   "# Draws to standard output.\nset encoding utf8\nwidth = %.1f; height = %.1f\n"
                   "X(x) = x / width; Y(y) = 1 - y / height\n"
                   "%s noenhanced font face.\",%d\" background \"white\"\n%s\n%sunset multiplot\n",
                   p.width, ceil(p.y) + 8, terminals[format], TYPE_SIZE,
                   tr_built_in_text("plots/style.gp"), tr_string_text(&p.text));
}

/* The Gantt chart: a row for each track, a box for each span, and the critical path below them.
 * Spans too short to draw are painted a pixel at a time, so the picture's size has a bound. */
#include "sim/study/trace/trace_file.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/figure.h"
#include "sim/study/plot/looks.h"
#include "sim/study/trace/tracks.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { WIDTH = 860, MOST_TRACKS = 48, MOST_LANES = 4, MOST_ARROWS = 300, SHORTEST_BOX = 3 };

/* Heights, as shares of a row and measured down from its centre. */
#define BOX_TOP (-0.38)
#define BOX_BOTTOM 0.26
#define PATH_BOTTOM 0.40

typedef struct {
  float busy[TR_LOOK_COUNT]; /* as shares of the pixel */
  bool critical;
} pixel;

typedef struct {
  tr_figure *figure;
  tr_panel *panel;
  const tr_trace *trace;
  double pixel_us;
  double *row_of; /* for each span of the trace, 1 + its row; 0 if it is left out */
  bool shown[TR_LOOK_COUNT], blended, crowded;
} chart;

static double microseconds(int64_t time_ps) {
  return (double)time_ps / 1e6;
}

/* `box` is in pixels across. One that continues the last box joins it. */
static void add_box(chart *c, tr_box box) {
  box.left *= c->pixel_us;
  box.right *= c->pixel_us;
  tr_box *boxes = c->panel->boxes.items;
  int64_t last = c->panel->boxes.count - 1;
  if (last >= 0 && boxes[last].right == box.left && boxes[last].top == box.top &&
      boxes[last].colour == box.colour)
    boxes[last].right = box.right;
  else
    *TR_PUSH(c->figure->arena, &c->panel->boxes) = box;
}

static void paint_short_span(chart *c, const tr_span *span, double left, double right,
                             pixel *pixels) {
  c->blended |= left < WIDTH && pixels[(int)left].busy[tr_look_of(span)] > 0;
  for (int x = (int)left; x < WIDTH && x < right; x++)
    pixels[x].busy[tr_look_of(span)] += (float)(fmin(right, x + 1) - fmax(left, x));
}

/* Each pixel takes the colour of its largest share, paler where the lane is partly idle. */
static void add_pixels(chart *c, const pixel *pixels, tr_box lane) {
  for (int x = 0; x < WIDTH; x++) {
    int largest = 0;
    double busy = 0;
    for (int look = 0; look < TR_LOOK_COUNT; look++) {
      busy += pixels[x].busy[look];
      largest = pixels[x].busy[look] > pixels[x].busy[largest] ? look : largest;
    }
    if (busy > 0)
      add_box(c, (tr_box){x, x + 1, lane.bottom, lane.top,
                          tr_mix(TR_WHITE, tr_looks[largest].colour, fmin(1, ceil(busy * 4) / 4))});
  }
}

static void add_long_span(chart *c, const tr_span *span, tr_box box, bool has_room) {
  box.colour = tr_looks[tr_look_of(span)].colour;
  box.right -= 0.75; /* parts it from the next */
  add_box(c, box);
  const char *caption =
      span->is_pass ? span->name + 1 : span->name; /* the colour gives the phase */
  if (has_room && TR_CAPTION_SCALE * tr_text_width(caption) + 4 < box.right - box.left)
    *TR_PUSH(c->figure->arena, &c->panel->captions) =
        (tr_caption){(box.left + box.right) / 2 * c->pixel_us, (box.top + box.bottom) / 2, caption,
                     tr_text_colour_on(box.colour)};
}

static void add_lane(chart *c, const tr_track *track, int row, int lane, pixel *pixels) {
  int lanes = (int)tr_min(track->lanes, MOST_LANES);
  double pitch = (BOX_BOTTOM - BOX_TOP) / lanes, top = row + BOX_TOP + lane * pitch;
  tr_box box = {.top = top, .bottom = top + pitch * (lanes > 1 ? 0.9 : 1)};
  double drawn_to = 0;
  for (int64_t i = 0; i < track->spans.count; i++) {
    const tr_span *span = track->spans.items[i].span;
    if (tr_min(track->spans.items[i].lane, MOST_LANES - 1) != lane)
      continue;
    box.left = microseconds(span->start_ps) / c->pixel_us;
    box.right = microseconds(span->end_ps) / c->pixel_us;
    c->shown[tr_look_of(span)] = true;
    c->row_of[span - c->trace->spans.items] = row + 1;
    for (int x = (int)box.left; span->critical && x < WIDTH && x < box.right; x++)
      pixels[x].critical = true;
    if (box.right - box.left < SHORTEST_BOX) {
      paint_short_span(c, span, box.left, box.right, pixels);
    } else if (box.right > drawn_to + 1) { /* or else a crowded lane already shows it */
      add_long_span(c, span, box, lanes == 1 || span->is_pass);
      drawn_to = box.right;
    }
  }
  add_pixels(c, pixels, box);
  for (int x = 0; x < WIDTH; x++)
    if (pixels[x].critical)
      add_box(c, (tr_box){x, x + 1, row + PATH_BOTTOM, row + BOX_BOTTOM, TR_INK});
}

/* Joins each critical span to its cause, unless the lines would bury the chart. */
static void join_critical_path(chart *c) {
  const tr_span *spans = c->trace->spans.items;
  const double height = (BOX_BOTTOM + PATH_BOTTOM) / 2 - 1;
  for (int64_t i = 0; i < c->trace->spans.count; i++) {
    int64_t cause = spans[i].cause;
    if (!spans[i].critical || cause < 0 || c->row_of[i] == 0 || c->row_of[cause] == 0 ||
        c->row_of[i] == c->row_of[cause])
      continue;
    double start_us = microseconds(spans[i].start_ps);
    *TR_PUSH(c->figure->arena, &c->panel->lines) =
        (tr_point){fmin(microseconds(spans[cause].end_ps), start_us),
                   c->row_of[cause] + height,
                   {TR_INK},
                   true};
    *TR_PUSH(c->figure->arena, &c->panel->lines) =
        (tr_point){start_us, c->row_of[i] + height, {TR_INK}};
  }
  if (c->panel->lines.count > 2 * (int64_t)MOST_ARROWS)
    c->panel->lines.count = 0;
}

static void add_rows(chart *c, const tr_tracks *laid) {
  tr_arena *arena = c->figure->arena;
  const char **names = TR_ARRAY(arena, const char *, laid->tracks.count);
  bool shaded = true;
  for (int row = 0; row < laid->tracks.count; row++) {
    const tr_track *track = laid->tracks.items[row];
    bool opens_rank = !row || track->rank != laid->tracks.items[row - 1]->rank;
    shaded ^= opens_rank;
    if (shaded)
      add_box(c, (tr_box){0, WIDTH, row + 0.5, row - 0.5, 0xf3f3f3});
    names[row] = c->trace->ranks > 1 ? tr_format(arena, "rank %d: %s", track->rank, track->name)
                                     : track->name;
    c->crowded |= track->lanes > MOST_LANES;
    for (int lane = 0; lane < tr_min(track->lanes, MOST_LANES); lane++)
      add_lane(c, track, row, lane, TR_ARRAY(arena, pixel, WIDTH));
  }
  c->panel->y = tr_downward(tr_name_axis(arena, NULL, names, laid->tracks.count, MOST_TRACKS));
}

static void explain(chart *c, const tr_tracks *laid) {
  for (int look = 0; look < TR_LOOK_COUNT; look++)
    if (c->shown[look])
      tr_add_legend(c->figure, tr_looks[look].label, (tr_pen){tr_looks[look].colour, TR_SQUARE});
  tr_add_legend(c->figure, "critical path (underlined)", (tr_pen){TR_INK, TR_SQUARE});
  for (int64_t i = 0; i < laid->notes.count; i++)
    tr_add_note(c->figure, laid->notes.items[i]);
  if (c->shown[TR_ACCOUNT_COUNT + TR_FORWARD_PHASE])
    tr_add_note(c->figure, "A pass shows its microbatch, where there is room.");
  if (c->blended)
    tr_add_note(c->figure, "Spans too short to draw apart are blended: paler is less busy.");
  if (c->crowded)
    tr_add_note(c->figure,
                "Where more than four spans of a track overlap, they share its last lane.");
}

/* The fields that were asked, then what the program chose. */
static const char *question_words(tr_arena *arena, const tr_row *asked, const tr_row *answer) {
  tr_string words = {arena};
  for (tr_field_id id = TR_MACHINE + 1; id < TR_FIELD_COUNT; id++) {
    const char *name = tr_fields[id].name;
    bool is_choice = tr_starts_with(name, "chosen_");
    name += is_choice ? strlen("chosen_") : 0;
    int asked_as = tr_find_field(name);
    if (is_choice ? tr_has(answer, id) && !(asked_as >= 0 && tr_has(asked, (tr_field_id)asked_as))
                  : id < TR_FIRST_ANSWER_FIELD && tr_has(asked, id))
      tr_concat_item(
          &words, tr_format(arena, "%s\u00a0=\u00a0%s", name,
                            tr_format_value(arena, id, (is_choice ? answer : asked)->values[id])));
  }
  return tr_string_text(&words);
}

bool tr_draw_gantt_chart(tr_arena *arena, const tr_row *asked, const tr_answer *answer,
                         const char *path, tr_error *error) {
  assert(answer->trace);
  const tr_trace *trace = answer->trace;
  tr_tracks laid =
      tr_lay_out_tracks(arena, trace, (tr_track_limits){MOST_TRACKS, INT64_MAX, .one_stage = true});
  if (!laid.end_ps)
    return tr_refuse(error, "%.400s: nothing in this run takes time, so there is no timeline",
                     path);
  double end_us = microseconds(laid.end_ps), rows = (double)laid.tracks.count;
  tr_figure figure = {arena, .columns = 1, WIDTH, rows * (rows <= 12 ? 36 : rows <= 24 ? 26 : 20)};
  figure.title = tr_format(arena, "%s on %s: %s", tr_text(&answer->row, TR_OP),
                           tr_text(&answer->row, TR_MACHINE), tr_amount(arena, end_us, "us", 4));
  figure.subtitle = question_words(arena, asked, &answer->row);
  chart c = {&figure, tr_add_panel(&figure, "spans", NULL), trace, end_us / WIDTH,
             TR_ARRAY(arena, double, trace->spans.count)};
  tr_extent time = {"time", "us", .most = end_us, .count = 1, .fractional = true};
  c.panel->x = tr_number_axis(arena, &time, TR_FROM_ZERO, 9);
  c.panel->x.high = end_us;
  add_rows(&c, &laid);
  join_critical_path(&c);
  explain(&c, &laid);
  return tr_save_figure(&figure, path, error);
}

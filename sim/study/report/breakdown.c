/* Stacked bars of where the time and the memory go. */
#include "sim/study/report/sections.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/looks.h"
#include "sim/study/plot/words.h"

enum { MOST_BARS = 10 };

/* Time takes the timeline's colours. */
static tr_colour colour_of(tr_field_id part) {
  static const tr_colour of_memory[] = {TR_BLUE, TR_SKY, TR_GREEN, TR_ORANGE, TR_PURPLE};
  if (tr_fields[part].account)
    return tr_looks[tr_fields[part].account].colour;
  return of_memory[(part - tr_next_with_role(TR_ROLE_MEMORY_KIND, 0)) % TR_COUNT(of_memory)];
}

typedef struct {
  const tr_survey *survey;
  tr_rows rows;
  const tr_variable *total;
  tr_role parts;
  bool in_shares; /* for rows of different problems, whose totals are not to be compared */
} stack;

/* Only what tells the bars apart, tersely: "tp 8, pp 2, selective". */
static const char *bar_name(const stack *s, tr_variables differing, int64_t row) {
  tr_arena *arena = s->survey->table->arena;
  tr_string name = {arena};
  for (int64_t i = 0; i < differing.count; i++) {
    const tr_column *column = differing.items[i]->column;
    const char *value = tr_value_words(arena, differing.items[i], row);
    if (isnan(tr_at(differing.items[i], row)))
      continue;
    if (column->type == TR_TYPE_TEXT)
      tr_concat_item(&name, value);
    else if (column->type != TR_TYPE_BOOL || differing.count == 1)
      tr_concat_item(&name, tr_format(arena, "%s %s", column->name, value));
    else if (tr_at(differing.items[i], row) != 0)
      tr_concat_item(&name, column->name);
  }
  return tr_string_text(&name);
}

/* The givens and the choices in which the bars differ; of the choices perhaps only the split. */
static tr_variables telling_fields(const stack *s, bool only_split) {
  const tr_variables known[] = {s->survey->givens, s->survey->choices};
  tr_variables differing = {0};
  for (int k = 0; k < 2; k++)
    for (int64_t i = 0; i < known[k].count; i++)
      if (tr_varies(s->rows, known[k].items[i]) &&
          (!k || !only_split || tr_is_split(known[k].items[i])))
        *TR_PUSH(s->survey->table->arena, &differing) = known[k].items[i];
  return differing;
}

static tr_plot_axis name_axis(const stack *s) {
  tr_arena *arena = s->survey->table->arena;
  tr_variables differing = telling_fields(s, !s->in_shares);
  if (tr_group_rows(arena, s->rows, differing).count < s->rows.count)
    differing = telling_fields(s, false);
  const char **names = TR_ARRAY(arena, const char *, s->rows.count);
  for (int64_t i = 0; i < s->rows.count; i++)
    names[i] = bar_name(s, differing, s->rows.items[i]);
  return tr_downward(tr_name_axis(arena, NULL, names, s->rows.count, MOST_BARS));
}

/* 0 for a part that a row of an earlier release lacks. */
static double part_at(const stack *s, tr_field_id part, int64_t row) {
  return fmax(tr_at(tr_table_field(s->survey->table, part), row), 0);
}

static void extend_bar(tr_arena *arena, tr_panel *panel, tr_box *box, double size,
                       tr_colour colour) {
  *box = (tr_box){box->right, box->right + fmax(size, 0), box->bottom, box->top, colour};
  if (box->right > box->left)
    *TR_PUSH(arena, &panel->boxes) = *box;
}

static bool occurs(const stack *s, tr_field_id part) {
  for (int64_t i = 0; i < s->rows.count; i++)
    if (part_at(s, part, s->rows.items[i]) > 0)
      return true;
  return false;
}

/* Returns whether the parts leave a remainder that can be seen. */
static bool add_bar(const stack *s, int64_t index, tr_panel *panel) {
  tr_arena *arena = s->survey->table->arena;
  int64_t row = s->rows.items[index];
  double total = tr_at(s->total, row), scale = s->in_shares && total > 0 ? 100 / total : 1;
  tr_box box = {.bottom = (double)index + 0.34, .top = (double)index - 0.34};
  TR_EACH_FIELD (part, s->parts)
    extend_bar(arena, panel, &box, part_at(s, part, row) * scale, colour_of(part));
  extend_bar(arena, panel, &box, total * scale - box.right, TR_GREY);
  const char *text = tr_format(arena, "%s%s", tr_value_words(arena, s->total, row),
                               tr_at(s->survey->fits, row) == 0 ? ", no fit" : "");
  *TR_PUSH(arena, &panel->captions) =
      (tr_caption){box.right, (double)index, text, TR_INK, TR_TO_THE_RIGHT};
  return box.right - box.left > 1e-3 * box.right;
}

static void draw(tr_page *page, const stack *s, const char *title) {
  const tr_table *table = s->survey->table;
  tr_figure figure = {table->arena, title, tr_shared_words(table, s->rows),
                      .columns = 1, 560,   28 * (double)s->rows.count};
  tr_panel *panel = tr_add_panel(&figure, "spans", NULL);
  tr_extent extent = {s->total->column->help, s->total->column->unit};
  bool has_remainder = false;
  for (int64_t i = 0; i < s->rows.count; i++) {
    has_remainder |= add_bar(s, i, panel);
    tr_cover(&extent, tr_at(s->total, s->rows.items[i]));
  }
  if (s->in_shares)
    extent = (tr_extent){"share", "%", .most = 100, .count = 1};
  panel->x = tr_number_axis(table->arena, &extent, TR_FROM_ZERO, 6);
  panel->x.high *= 1.15; /* room for the totals */
  panel->y = name_axis(s);
  TR_EACH_FIELD (part, s->parts)
    if (occurs(s, part))
      tr_add_legend(&figure, tr_fields[part].help, (tr_pen){colour_of(part), TR_SQUARE});
  if (has_remainder)
    tr_add_legend(&figure, "the rest", (tr_pen){TR_GREY, TR_SQUARE});
  tr_page_figure(page, &figure);
}

static bool has_parts(const stack *s, tr_role parts) {
  const tr_table *table = s->survey->table;
  return tr_rows_with(table->arena, s->rows, tr_table_field(table, tr_next_with_role(parts, 0)))
             .count == s->rows.count;
}

void tr_report_breakdowns(tr_page *page, const tr_survey *survey) {
  tr_arena *arena = survey->table->arena;
  stack s = {survey, tr_best_splits(survey, survey->focus, MOST_BARS), survey->time};
  s.in_shares = s.rows.count == 1 && survey->problems.count > 1;
  if (s.in_shares)
    s.rows = tr_winners(survey, tr_spread(arena, survey->problems, MOST_BARS));
  const char *whose = s.rows.count < survey->focus.count ? " in the best rows" : "";
  s.parts = has_parts(&s, TR_ROLE_TIME_KIND) ? TR_ROLE_TIME_KIND : TR_ROLE_TIME_PART;
  if (has_parts(&s, s.parts))
    draw(page, &s, tr_format(arena, "Where the time goes%s", whose));
  s.parts = TR_ROLE_MEMORY_KIND;
  s.total = survey->memory;
  if (has_parts(&s, s.parts))
    draw(page, &s, tr_format(arena, "Where the memory goes%s", whose));
}

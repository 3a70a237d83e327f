/* A diagnosis as one page: the text's sentences and tables, with pictures of the times. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/cli/diagnose.h"
#include "sim/cli/print.h"
#include "sim/study/plot/looks.h"
#include "sim/study/report/page.h"

#include <string.h>

enum { MOST_ROWS = 16, LONGEST_NAME = 44 };

/* ---- Bars that lie down, each made of parts */

typedef struct {
  tr_figure figure;
  tr_panel *panel;
  TR_LIST(const char *) names;
  tr_extent extent;
  tr_box box; /* the latest part */
} bars;

static void begin_bars(tr_arena *arena, bars *b, const char *title) {
  *b = (bars){{arena, title, .columns = 1, .panel_width = 560}, .extent = {"time", "us"}};
  b->panel = tr_add_panel(&b->figure, "spans", NULL);
}

static void add_name(bars *b, const char *name) {
  *TR_PUSH(b->figure.arena, &b->names) = tr_shortened(b->figure.arena, name, LONGEST_NAME);
}

/* `from` and `to` are within the latest name's row, which runs from -0.5 to 0.5. */
static void begin_bar(bars *b, double from, double to) {
  b->box =
      (tr_box){.top = (double)b->names.count - 1 + from, .bottom = (double)b->names.count - 1 + to};
}

static void add_part(bars *b, const char *legend, tr_colour colour, double time_us) {
  if (time_us <= 0)
    return;
  b->box = (tr_box){b->box.right, b->box.right + time_us, b->box.bottom, b->box.top, colour};
  *TR_PUSH(b->figure.arena, &b->panel->boxes) = b->box;
  for (int64_t i = 0; i < b->figure.legend.count; i++)
    if (strcmp(b->figure.legend.items[i].text, legend) == 0)
      return;
  tr_add_legend(&b->figure, legend, (tr_pen){colour, TR_SQUARE});
}

static void end_bar(bars *b) {
  tr_cover(&b->extent, b->box.right);
  *TR_PUSH(b->figure.arena, &b->panel->captions) =
      (tr_caption){b->box.right, (b->box.top + b->box.bottom) / 2,
                   tr_amount(b->figure.arena, b->box.right, "us", 3), TR_INK, TR_TO_THE_RIGHT};
}

static void draw_bars(tr_page *page, bars *b, double row_height) {
  tr_arena *arena = b->figure.arena;
  b->figure.panel_height = row_height * (double)b->names.count;
  b->panel->x = tr_number_axis(arena, &b->extent, TR_FROM_ZERO, 6);
  b->panel->x.high *= 1.15; /* room for the captions */
  b->panel->y =
      tr_downward(tr_name_axis(arena, NULL, b->names.items, b->names.count, b->names.count));
  tr_page_figure(page, &b->figure);
}

/* ---- The pictures */

static void add_step_bar(bars *b, const char *name, const tr_row *answer) {
  add_name(b, name);
  begin_bar(b, -0.34, 0.34);
  TR_EACH_FIELD (kind, TR_ROLE_TIME_KIND)
    add_part(b, tr_fields[kind].help, tr_looks[tr_fields[kind].account].colour,
             tr_real(answer, kind));
  end_bar(b);
}

static void draw_steps(tr_arena *arena, tr_page *page, const tr_diagnosis *found) {
  bars b;
  begin_bars(arena, &b, "A step now, and after each change");
  if (found->run->measured_us > 0) {
    add_name(&b, "measured");
    begin_bar(&b, -0.34, 0.34);
    add_part(&b, "measured", TR_INK, found->run->measured_us);
    end_bar(&b);
  }
  add_step_bar(&b, "predicted", &found->answer);
  for (int64_t i = found->changes.count - 1; i >= 0; i--) {
    const tr_change *change = &found->changes.items[i];
    add_step_bar(&b, change->is_single ? tr_change_words(arena, found, change) : "the best layout",
                 &change->answer);
  }
  draw_bars(page, &b, 28);
}

static double real_at(const tr_node *row, const char *key) {
  return tr_node_get(row, key)->real;
}

static void draw_kinds(tr_arena *arena, tr_page *page, const tr_node *rows) {
  bars b;
  begin_bars(arena, &b, "Measured and predicted time");
  for (int64_t i = 0; i < rows->children.count; i++) {
    const tr_node *row = rows->children.items[i];
    add_name(&b, tr_label(arena, tr_node_get(row, "kind")->text));
    begin_bar(&b, -0.38, 0);
    add_part(&b, "measured", TR_INK, real_at(row, "measured_us"));
    end_bar(&b);
    begin_bar(&b, 0, 0.38);
    add_part(&b, "predicted", TR_SKY, real_at(row, "predicted_us"));
    end_bar(&b);
  }
  draw_bars(page, &b, 44);
}

static void draw_ranks(tr_arena *arena, tr_page *page, const tr_node *rows) {
  bars b;
  begin_bars(arena, &b, "Where each rank's time goes");
  for (int64_t i = 0; i < rows->children.count; i++) {
    const tr_node *row = rows->children.items[i];
    add_name(&b, tr_format(arena, "rank %d", (int)tr_node_get(row, "rank")->integer));
    begin_bar(&b, -0.34, 0.34);
    add_part(&b, "kernels", TR_BLUE, real_at(row, "kernels_us"));
    add_part(&b, "exposed communication, with its waiting", TR_ORANGE,
             real_at(row, "exposed_comm_us"));
    add_part(&b, "idle", TR_SILVER, real_at(row, "idle_us"));
    end_bar(&b);
  }
  draw_bars(page, &b, 28);
}

/* ---- The page */

static void write_table(tr_arena *arena, tr_page *page, const tr_node *rows) {
  const tr_node *first = rows->children.items[0];
  tr_page_begin_table(page);
  for (int64_t c = 0; c < first->children.count; c++)
    tr_page_heading(page, tr_label(arena, first->children.items[c]->key),
                    first->children.items[c]->kind != TR_NODE_TEXT);
  for (int64_t r = 0; r < rows->children.count; r++) {
    const tr_node *row = rows->children.items[r];
    tr_page_row(page, "");
    for (int64_t c = 0; c < row->children.count; c++)
      tr_page_cell(page, tr_describe(arena, row->children.items[c]),
                   row->children.items[c]->kind != TR_NODE_TEXT);
  }
  tr_page_end_table(page);
}

/* It changes too much for a cell, so each flag to set gets a line. */
static void write_best_layout(tr_arena *arena, tr_page *page, const tr_node *row) {
  tr_page_element(page, "p",
                  tr_format(arena, "With %s, it gains %.1f%%: %s a step, in %s.",
                            tr_node_get(row, "change")->text, real_at(row, "gain_pct"),
                            tr_describe(arena, tr_node_get(row, "predicted_us")),
                            tr_describe(arena, tr_node_get(row, "peak_memory_bytes"))));
  char *flags = tr_format(arena, "%s", tr_node_get(row, "flags")->text),
       *dropped = strstr(flags, "; drop ");
  for (char *gap = flags; (gap = strstr(gap, " --")) && (!dropped || gap < dropped);)
    *gap = '\n';
  if (dropped)
    dropped[0] = dropped[1] = '\n';
  tr_page_element(page, "pre", flags);
}

static void write_sentences(tr_page *page, tr_notes sentences) {
  for (int64_t i = 0; i < sentences.count; i++)
    tr_page_paragraph(page, sentences.items[i]);
}

static void write_question(tr_arena *arena, tr_page *page, const tr_row *answer) {
  tr_string fields = {arena};
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_has(answer, field))
      tr_concat(&fields, "%-20s %s\n", tr_fields[field].name,
                tr_format_value(arena, field, answer->values[field]));
  tr_page_listing(page, "The run, as it was read", tr_string_text(&fields), false);
}

bool tr_write_diagnosis_page(tr_arena *arena, const tr_diagnosis *found, const char *path,
                             tr_error *error) {
  tr_page page = {{arena}, path};
  tr_page_begin(&page, tr_format(arena, "Diagnosis of a run on %s",
                                 found->run->problem.question.machine->name));
  tr_concat(&page.html, "<div class=\"answer\">\n");
  write_sentences(&page, found->findings);
  tr_concat(&page.html, "</div>\n");
  if (tr_has_step(found)) {
    write_question(arena, &page, &found->answer);
    draw_steps(arena, &page, found);
  }
  for (tr_diagnosis_part part = 0; part < TR_TABLES; part++) {
    tr_titled_table table = tr_diagnosis_table(arena, found, part, MOST_ROWS);
    if (!table.rows->children.count)
      continue;
    tr_page_element(&page, "h2", table.title);
    if (part == TR_KINDS)
      draw_kinds(arena, &page, table.rows);
    if (part == TR_RANKS_TABLE)
      draw_ranks(arena, &page, table.rows);
    if (part == TR_BEST_LAYOUT)
      write_best_layout(arena, &page, table.rows->children.items[0]);
    else
      write_table(arena, &page, table.rows);
  }
  if (found->measurements.count)
    tr_page_element(&page, "h2", tr_measurements_title);
  write_sentences(&page, found->measurements);
  return tr_page_save(&page, error);
}

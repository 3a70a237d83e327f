/* An answer for people: the question, the time and where it goes, the other columns, the details,
 * then the notes. Each column is taken out of the row as it is shown, so that whatever an op adds
 * appears once without being named here. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/cli/print.h"
#include "sim/cli/sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ROWS = 24 }; /* of one detail */

/* ---- The question */

static void print_question(tr_arena *arena, const tr_row *typed, const tr_settings *settings,
                           const tr_row *row) {
  const char *asked = tr_format(arena, "%s on %s:", tr_text(row, TR_OP), tr_text(row, TR_MACHINE));
  const char *implied = "";
  for (tr_field_id id = TR_MACHINE + 1; id < TR_FIRST_ANSWER_FIELD; id++) {
    const char **line = tr_has(typed, id) ? &asked : &implied;
    if (tr_has(row, id))
      *line = tr_format(arena, "%s %s=%s", *line, tr_fields[id].name,
                        tr_format_value(arena, id, row->values[id]));
  }
  for (int64_t i = 0; i < settings->count; i++)
    asked = tr_format(arena, "%s %s=%s", asked, settings->items[i].path, settings->items[i].value);
  tr_print_wrapped(asked, 0);
  if (*implied)
    tr_print_wrapped(tr_format(arena, "(with%s)", implied), 0);
}

/* ---- The columns */

typedef struct {
  tr_arena *arena;
  const tr_row *row;
  bool shown[TR_FIELD_COUNT];
  tr_node *lines; /* label to text */
} summary;

/* The column's value with its unit; NULL if the answer lacks it or it has been shown. */
static const char *take(summary *s, tr_field_id field) {
  if (s->shown[field] || !tr_has(s->row, field))
    return NULL;
  s->shown[field] = true;
  const tr_node *node = tr_add_field(s->arena, tr_node_new(s->arena, TR_NODE_MAP), s->row, field);
  const char *text = tr_describe(s->arena, node), *unit = tr_fields[field].unit;
  return unit && !strchr(text, ' ') ? tr_format(s->arena, "%s %s", text, unit) : text;
}

static void add_line(summary *s, const char *label, const char *value, const char *remark) {
  if (value)
    tr_add_text(s->arena, s->lines, label,
                remark ? tr_format(s->arena, "%-10s %s", value, remark) : value);
}

/* A quantity's help is a better label than its name: "bus bandwidth" for busbw_gbps. */
static void add_column(summary *s, tr_field_id field) {
  const tr_field *about = &tr_fields[field];
  add_line(s, about->unit ? about->help : about->name, take(s, field), NULL);
}

static double number_in(const tr_row *row, tr_field_id field) {
  return tr_fields[field].type == TR_TYPE_REAL ? tr_real(row, field)
                                               : (double)tr_integer(row, field);
}

static void add_shares(summary *s, tr_field_id whole, tr_role parts) {
  double total = number_in(s->row, whole);
  TR_EACH_FIELD (part, parts)
    add_line(s, tr_format(s->arena, "  %s", tr_fields[part].help), take(s, part),
             total > 0 ? tr_format(s->arena, "%3.0f%%", 100 * number_in(s->row, part) / total)
                       : NULL);
}

static void add_with_interval(summary *s, const char *label, tr_field_id field, tr_field_id from,
                              tr_field_id to) {
  const char *low = take(s, from), *high = take(s, to);
  add_line(s, label, take(s, field),
           low && high ? tr_format(s->arena, "90%% interval: %s to %s", low, high) : NULL);
}

static void add_time(summary *s) {
  add_with_interval(s, "time", TR_TIME_US, TR_LOW_US, TR_HIGH_US);
  add_shares(s, TR_TIME_US, TR_ROLE_TIME_PART);
  if (tr_has(s->row, TR_GEMM_US))
    add_line(s, "time by kind", "", NULL);
  add_shares(s, TR_TIME_US, TR_ROLE_TIME_KIND);
  double time_us = tr_real(s->row, TR_TIME_US), bound_us = tr_real(s->row, TR_BOUND_US);
  add_line(s, "lower bound", take(s, TR_BOUND_US),
           time_us > 0 ? tr_format(s->arena, "%3.0f%%", 100 * bound_us / time_us) : NULL);
  add_column(s, TR_BOTTLENECK);
}

static void add_memory(summary *s) {
  const char *verdict = tr_flag(s->row, TR_FITS) ? "fits" : "DOES NOT FIT";
  if (!tr_has(s->row, TR_PEAK_MEMORY_BYTES))
    return;
  add_line(s, "peak memory", take(s, TR_PEAK_MEMORY_BYTES), take(s, TR_FITS) ? verdict : NULL);
  add_shares(s, TR_PEAK_MEMORY_BYTES, TR_ROLE_MEMORY_KIND);
  add_column(s, TR_HEADROOM_BYTES);
}

const char *tr_describe_evidence(tr_arena *arena, const tr_row *answer) {
  const char *evidence = tr_text(answer, TR_EVIDENCE), none[] = "none: ";
  if (evidence && tr_starts_with(evidence, none))
    return tr_format(arena, "none; %s", evidence + strlen(none));
  return evidence && tr_flag(answer, TR_EXTRAPOLATED)
             ? tr_format(arena, "EXTRAPOLATED; %s", evidence)
             : evidence;
}

static void print_columns(tr_arena *arena, const tr_row *row) {
  summary s = {arena,
               row,
               {[TR_INPUT_DIGEST] = true, [TR_EVIDENCE] = true, [TR_EXTRAPOLATED] = true},
               tr_node_new(arena, TR_NODE_MAP)};
  TR_EACH_FIELD (field, TR_ROLE_CHOSEN)
    add_column(&s, field);
  add_time(&s);
  add_memory(&s);
  add_with_interval(&s, "days", TR_DAYS, TR_LOW_DAYS, TR_HIGH_DAYS);
  add_with_interval(&s, "cost", TR_COST, TR_LOW_COST, TR_HIGH_COST);
  TR_EACH_FIELD (field, TR_ROLE_RUN)
    if (field >= TR_FIRST_ANSWER_FIELD)
      add_column(&s, field);
  for (tr_field_id id = TR_FIRST_ANSWER_FIELD; id < TR_FIELD_COUNT; id++)
    add_column(&s, id);
  add_line(&s, "evidence", tr_describe_evidence(arena, row), NULL);
  putchar('\n');
  tr_print_pairs(arena, s.lines);
}

/* ---- The details */

static void print_list(tr_arena *arena, const tr_node *list) {
  tr_node head = *list;
  head.children.count = tr_min(list->children.count, MOST_ROWS);
  if (head.children.items[0]->kind == TR_NODE_MAP)
    tr_print_table(arena, &head);
  else
    for (int64_t i = 0; i < head.children.count; i++)
      printf("  %s\n", tr_describe(arena, head.children.items[i]));
  if (head.children.count < list->children.count)
    printf("  and %" PRId64 " more, which --json lists\n",
           list->children.count - head.children.count);
}

_Static_assert(TR_NODE_REAL < TR_NODE_TEXT && TR_NODE_TEXT < TR_NODE_LIST &&
                   TR_NODE_LIST < TR_NODE_MAP,
               "numbers come before texts, and those before what has children");

/* A map, or a list of more than numbers. */
static bool needs_lines(const tr_node *detail) {
  return detail->children.count &&
         (detail->kind == TR_NODE_MAP || detail->children.items[0]->kind >= TR_NODE_TEXT);
}

/* People compare the alternatives with the winner, so it heads their table. */
static tr_node *with_winner(tr_arena *arena, const tr_row *row, const tr_node *alternatives) {
  tr_node *table = tr_node_new(arena, TR_NODE_LIST);
  tr_node *winner = tr_add_node(arena, table, NULL, TR_NODE_MAP);
  const tr_node *model = alternatives->children.items[0];
  table->key = "candidates";
  for (int64_t i = 0; i < model->children.count; i++) {
    const char *key = model->children.items[i]->key;
    int chosen = tr_find_field(tr_format(arena, "chosen_%s", key));
    int field = chosen >= 0 ? chosen : tr_find_field(key);
    tr_node *cell = field < 0 ? NULL : tr_add_field(arena, winner, row, (tr_field_id)field);
    (cell ? cell : tr_add_node(arena, winner, key, TR_NODE_NULL))->key = key;
  }
  for (int64_t i = 0; i < alternatives->children.count; i++)
    *TR_PUSH(arena, &table->children) = alternatives->children.items[i];
  return table;
}

static void print_details(tr_arena *arena, const tr_row *row, const tr_node *details) {
  tr_node *short_ones = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; i < details->children.count; i++) {
    tr_node *detail = details->children.items[i];
    if (strcmp(detail->key, "alternatives") == 0 && detail->children.count)
      detail = with_winner(arena, row, detail);
    if (needs_lines(detail)) {
      printf("\n%s:\n", tr_label(arena, detail->key));
      (detail->kind == TR_NODE_MAP ? tr_print_pairs : print_list)(arena, detail);
    } else if (detail->kind < TR_NODE_LIST || detail->children.count) {
      *TR_PUSH(arena, &short_ones->children) = detail;
    }
  }
  if (short_ones->children.count)
    putchar('\n');
  tr_print_pairs(arena, short_ones);
}

void tr_print_answer(tr_arena *arena, const tr_row *typed, const tr_settings *settings,
                     const tr_answer *answer) {
  print_question(arena, typed, settings, &answer->row);
  print_columns(arena, &answer->row);
  if (answer->details)
    print_details(arena, &answer->row, answer->details);
  for (int64_t i = 0; i < answer->notes.count; i++)
    tr_print_wrapped(tr_format(arena, "%snote: %s", i ? "" : "\n", answer->notes.items[i]), 6);
}

#include "sim/cli/print.h"

#include "model/base/document.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/cli/progress.h"
#include "sim/ops/question/field.h"
#include "sim/study/plot/axis.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 100, GAP = 2, ITEMS_ON_A_LINE = 16 };

/* ---- Labels and values */

const char *tr_label(tr_arena *arena, const char *key) {
  static const char *const units[] = {"_us", "_bytes", "_pct", "_gbps"};
  if (tr_starts_with(key, "chosen_"))
    key += strlen("chosen_");
  size_t length = strlen(key);
  for (int i = 0; i < TR_COUNT(units); i++)
    if (tr_ends_with(key, units[i]))
      length -= strlen(units[i]);
  char *label = tr_copy_text(arena, key, length);
  for (char *letter = label; (letter = strchr(letter, '_'));)
    *letter = ' ';
  return label;
}

static const char *four_digits(tr_arena *arena, double value) {
  if (!isnormal(value) || fabs(value) < 1e-4 || fabs(value) >= 1e15)
    return tr_format(arena, "%.4g", value);
  return tr_format(arena, "%.*f", (int)fmax(0, 3 - floor(log10(fabs(value)))), value);
}

static const char *describe_number(tr_arena *arena, const char *key, const tr_node *node) {
  double value = node->kind == TR_NODE_REAL ? node->real : (double)node->integer;
  if (tr_ends_with(key, "_us"))
    return tr_format_rounded(arena, value * 1e-6, TR_IN_SECONDS);
  if (tr_ends_with(key, "bytes") || strcmp(key, "bytes_per_rank") == 0)
    return tr_format_rounded(arena, value, TR_IN_BYTES);
  if (tr_ends_with(key, "_gbps"))
    return tr_format(arena, "%s GB/s", four_digits(arena, value));
  if (tr_ends_with(key, "_pct"))
    return tr_format(arena, "%.1f%%", value);
  int field = tr_find_field(key);
  if (field >= 0 && tr_fields[field].is_share)
    return tr_format(arena, "%.1f%%", 100 * value);
  if (field >= 0 && (tr_fields[field].roles & TR_ROLE_RUN))
    return tr_amount(arena, value, tr_fields[field].unit, 4);
  if (tr_ends_with(key, "speedup"))
    return tr_format(arena, "%.2fx", value);
  return node->kind == TR_NODE_REAL ? four_digits(arena, value)
                                    : tr_format(arena, "%" PRId64, node->integer);
}

static const char *describe(tr_arena *arena, const char *key, const tr_node *node);

static const char *describe_children(tr_arena *arena, const char *key, const tr_node *node) {
  const char *text = "";
  int64_t shown = tr_min(node->children.count, ITEMS_ON_A_LINE);
  for (int64_t i = 0; i < shown; i++) {
    const tr_node *child = node->children.items[i];
    const char *label = child->key ? tr_format(arena, "%s ", tr_label(arena, child->key)) : "";
    text = tr_format(arena, "%s%s%s%s", text, i ? ", " : "", label, describe(arena, key, child));
  }
  if (shown < node->children.count)
    text = tr_format(arena, "%s, and %" PRId64 " more", text, node->children.count - shown);
  return node->kind == TR_NODE_LIST ? tr_format(arena, "[%s]", text) : text;
}

/* The items of a list take their unit from the list's `key`. */
static const char *describe(tr_arena *arena, const char *key, const tr_node *node) {
  key = node->key ? node->key : key;
  switch (node->kind) {
  case TR_NODE_NULL:
    return "-";
  case TR_NODE_BOOL:
    return node->integer ? "yes" : "no";
  case TR_NODE_TEXT:
    return node->text;
  case TR_NODE_INTEGER:
  case TR_NODE_REAL:
    return describe_number(arena, key, node);
  default:
    return describe_children(arena, key, node);
  }
}

const char *tr_describe(tr_arena *arena, const tr_node *node) {
  return describe(arena, "", node);
}

/* In characters: UTF-8's continuation bytes take no room. */
static int width_of(const char *text) {
  int width = 0;
  for (; *text; text++)
    width += (*text & 0xC0) != 0x80;
  return width;
}

/* ---- Tables */

typedef struct {
  const char *key;
  int width;
  bool numeric;
} table_column;

typedef TR_LIST(table_column) table_columns;

static table_column *column_for(tr_arena *arena, table_columns *columns, const char *key) {
  for (int64_t i = 0; i < columns->count; i++)
    if (tr_same_name(columns->items[i].key, key))
      return &columns->items[i];
  table_column *added = TR_PUSH(arena, columns);
  *added = (table_column){key, width_of(tr_label(arena, key))};
  return added;
}

static table_columns measure_columns(tr_arena *arena, const tr_node *rows) {
  assert(rows->kind == TR_NODE_LIST);
  table_columns columns = {0};
  for (int64_t r = 0; r < rows->children.count; r++)
    for (int64_t c = 0; c < rows->children.items[r]->children.count; c++) {
      const tr_node *cell = rows->children.items[r]->children.items[c];
      if (tr_same_name(cell->key, "reason"))
        continue;
      table_column *column = column_for(arena, &columns, cell->key);
      column->width = (int)tr_max(column->width, width_of(tr_describe(arena, cell)));
      column->numeric |= cell->kind == TR_NODE_INTEGER || cell->kind == TR_NODE_REAL;
    }
  return columns;
}

/* A NULL row prints the headings. Spaces are owed until text follows, so no line ends in one. */
static void print_row(tr_arena *arena, const table_columns *columns, const tr_node *row) {
  int owed = 0, owed_after_last_cell = 0;
  for (int64_t i = 0; i < columns->count; i++) {
    table_column column = columns->items[i];
    const tr_node *cell = tr_node_get(row, column.key);
    if (row && !cell) {
      owed += GAP + column.width;
      continue;
    }
    const char *text = row ? tr_describe(arena, cell) : tr_label(arena, column.key);
    int slack = column.width - width_of(text);
    printf("%*s%s", owed + GAP + (column.numeric ? slack : 0), "", text);
    owed = owed_after_last_cell = column.numeric ? 0 : slack;
  }
  const tr_node *reason = tr_node_get(row, "reason");
  if (reason && reason->kind == TR_NODE_TEXT && *reason->text)
    printf("%*s%s", owed_after_last_cell + GAP, "", reason->text);
  putchar('\n');
}

void tr_print_table(tr_arena *arena, const tr_node *rows) {
  table_columns columns = measure_columns(arena, rows);
  if (columns.count)
    print_row(arena, &columns, NULL);
  for (int64_t i = 0; i < rows->children.count; i++)
    print_row(arena, &columns, rows->children.items[i]);
}

/* ---- Lines */

void tr_print_wrapped(const char *text, int column) {
  size_t room = (size_t)tr_max(LINE_WIDTH - column, LINE_WIDTH / 2);
  while (strlen(text) > room) {
    size_t cut = room;
    while (cut && text[cut] != ' ')
      cut--;
    cut = cut ? cut : strcspn(text + 1, " ") + 1;
    if (!text[cut])
      break;
    printf("%.*s\n%*s", (int)cut, text, column, "");
    text += cut + 1;
  }
  puts(text);
}

void tr_print_pairs(tr_arena *arena, const tr_node *map) {
  assert(map->kind == TR_NODE_MAP);
  int width = 0;
  for (int64_t i = 0; i < map->children.count; i++)
    width = (int)tr_max(width, width_of(tr_label(arena, map->children.items[i]->key)));
  for (int64_t i = 0; i < map->children.count; i++) {
    const tr_node *pair = map->children.items[i];
    const char *text = tr_describe(arena, pair);
    printf("%*s%-*s", GAP, "", *text ? width + GAP : 0, tr_label(arena, pair->key));
    tr_print_wrapped(text, width + 2 * GAP);
  }
}

void tr_print_json(tr_arena *arena, const tr_node *node) {
  puts(tr_format_json(arena, node));
}

void tr_print_notice(const char *format, ...) {
  va_list values;
  va_start(values, format);
  tr_progress_wipe();
  fputs("tilerank: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  va_end(values);
}

void tr_print_notices(const char *const *messages, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    tr_print_notice("%s", messages[i]);
}

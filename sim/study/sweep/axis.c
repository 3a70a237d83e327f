#include "sim/study/sweep/axis.h"

#include "model/base/inputs.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/study/store/key.h"
#include "sim/study/store/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RANGE_EXAMPLE "{from: 512, to: 8192, times: 2} or {from: 8, to: 64, step: 8}"

enum { FROM, TO, STEP, TIMES, RANGE_KEYS };
static const char *const range_keys[] = {"from", "to", "step", "times", NULL};

static bool is_whole(const tr_axis *axis) {
  return !axis->path && tr_fields[axis->field].type == TR_TYPE_INTEGER;
}

/* Names the axis in an error, as tr_parse_value does. */
static bool blame(const tr_axis *axis, tr_error *error) {
  return tr_error_at(error, "%.100s", axis->path ? axis->path : tr_fields[axis->field].name);
}

static void add_stretch(tr_arena *arena, tr_axis *axis, tr_axis_stretch stretch) {
  stretch.start = axis->count;
  axis->count += stretch.count;
  *TR_PUSH(arena, &axis->stretches) = stretch;
}

/* ---- Ranges */

static bool find_range_parts(const tr_node *range, const char **parts, tr_error *error) {
  for (int64_t i = 0; i < range->children.count; i++) {
    const tr_node *child = range->children.items[i];
    int key;
    if (!tr_choose_name("key of a range", range_keys, child->key, &key, error))
      return false;
    parts[key] = child->kind == TR_NODE_TEXT ? child->text : "";
  }
  return (parts[FROM] && parts[TO] && !parts[STEP] != !parts[TIMES]) ||
         tr_refuse(error, "a range has from, to, and either times or step, as in " RANGE_EXAMPLE);
}

/* A range's end or step. Whole numbers stay below 2^53, so a double holds them exactly. */
static bool read_number(tr_arena *arena, const tr_axis *axis, tr_dimension dimension,
                        const char *text, double *number, tr_error *error) {
  if (axis->path)
    return tr_parse_quantity(text, dimension, number, error) || blame(axis, error);
  tr_value value;
  if (!tr_parse_value(arena, axis->field, text, &value, error))
    return false;
  *number = is_whole(axis) ? (double)value.integer : value.real;
  return true;
}

static bool count_range(const tr_axis *axis, double from, double to, bool multiplies,
                        tr_axis_stretch *stretch, tr_error *error) {
  if (to < from)
    return tr_refuse(error, "the range ends before it starts; swap from and to");
  if (multiplies ? stretch->times <= 1 || from <= 0 : stretch->step <= 0)
    return tr_refuse(error, multiplies ? "the range never grows; times must be above 1, and from "
                                         "above 0"
                                       : "the range never grows; step must be above 0");
  double steps = multiplies ? log(to / from) / log(stretch->times) : (to - from) / stretch->step;
  double slack = is_whole(axis) && !multiplies ? 0 : 1e-12; /* keeps an end that rounding missed */
  steps = floor(steps * (1 + slack));
  if (is_whole(axis) && multiplies && round(from * pow(stretch->times, steps)) > to)
    steps--; /* the slack took in a value just past the end */
  if (!(steps < TR_MAX_POINTS))
    return tr_refuse(error, "the range has too many values: a sweep has at most %d points",
                     TR_MAX_POINTS);
  stretch->count = (int64_t)steps + 1;
  return true;
}

static bool read_range(tr_arena *arena, const tr_node *range, tr_axis *axis, tr_error *error) {
  const char *parts[RANGE_KEYS] = {0};
  if (!axis->path && !is_whole(axis) && tr_fields[axis->field].type != TR_TYPE_REAL)
    return tr_refuse(error, "only numbers have ranges; write a list, as in [a, b]") ||
           blame(axis, error);
  if (!find_range_parts(range, parts, error))
    return blame(axis, error);
  tr_axis_stretch stretch = {.times = 1};
  tr_quantity first;
  stretch.unit = tr_typed_unit(arena, parts[FROM]);
  if (axis->path && tr_read_quantity(parts[FROM], &first))
    stretch.dimension = first.dimension;
  double from, to;
  if (!read_number(arena, axis, stretch.dimension, parts[FROM], &from, error) ||
      !read_number(arena, axis, stretch.dimension, parts[TO], &to, error) ||
      (parts[STEP] &&
       !read_number(arena, axis, stretch.dimension, parts[STEP], &stretch.step, error)))
    return false;
  if ((parts[TIMES] && !tr_parse_real(parts[TIMES], &stretch.times, error)) ||
      !count_range(axis, from, to, parts[TIMES], &stretch, error))
    return blame(axis, error);
  stretch.from =
      is_whole(axis) ? (tr_value){true, .integer = (int64_t)from} : (tr_value){true, .real = from};
  add_stretch(arena, axis, stretch);
  return true;
}

/* ---- Lists */

static bool read_item(tr_arena *arena, const tr_node *node, tr_axis *axis, tr_error *error) {
  if (node->kind == TR_NODE_MAP)
    return read_range(arena, node, axis, error);
  if (node->kind != TR_NODE_TEXT)
    return tr_refuse(error, node->kind == TR_NODE_LIST
                                ? "a list may not hold a list"
                                : "a value is missing; leave the line out to get the default") ||
           blame(axis, error);
  tr_axis_stretch stretch = {.count = 1, .from = {true, .text = node->text}};
  if (!axis->path && !tr_parse_value(arena, axis->field, node->text, &stretch.from, error)) {
    if (strstr(node->text, ", "))
      tr_refuse(error, "%s; a list needs brackets, as in [a, b]",
                tr_format(arena, "%s", error->message));
    return false;
  }
  add_stretch(arena, axis, stretch);
  return true;
}

/* YAML splits [4,096] in two. Only a leading zero gives that away. */
static bool is_cut_thousands(const tr_node *item) {
  return item->kind == TR_NODE_TEXT && item->text[0] == '0' &&
         strspn(item->text, "0123456789") == 3;
}

/* A field of bytes takes a bare count, so nothing else tells [1, 2, 4 MiB] from three sizes. */
static bool check_units(tr_arena *arena, const tr_node *list, const tr_axis *axis,
                        tr_error *error) {
  const char *bare = NULL, *with_unit = NULL;
  bool shares_last_unit = true;
  double before = 0;
  for (int64_t i = 0; i < list->children.count; i++) {
    const char *text = tr_node_text(list->children.items[i]);
    char *unit = "";
    double number = text ? strtod(text, &unit) : 0;
    shares_last_unit = shares_last_unit && !with_unit && number > before;
    before = number;
    const char **first_of_kind = *unit ? &with_unit : &bare;
    if (number > 0 && !*first_of_kind)
      *first_of_kind = text;
  }
  if (!bare || !with_unit)
    return true;
  if (shares_last_unit)
    return tr_refuse(error, "'%.50s' has no unit, but '%.50s' has; give each value its own", bare,
                     with_unit) ||
           blame(axis, error);
  tr_notice(arena, "%s: '%.50s' has no unit, unlike '%.50s', and so counts in %s",
            tr_fields[axis->field].name, bare, with_unit, tr_fields[axis->field].unit);
  return true;
}

bool tr_axis_read(tr_arena *arena, const tr_node *node, tr_axis *axis, tr_error *error) {
  axis->line = node->line;
  if (node->kind != TR_NODE_LIST)
    return read_item(arena, node, axis, error);
  for (int64_t i = 0; i < node->children.count; i++) {
    axis->line = node->children.items[i]->line; /* for the error */
    if (i > 0 && is_cut_thousands(node->children.items[i]))
      return tr_refuse(error, "'%.20s' looks like the end of a number; write 4096, not 4,096",
                       node->children.items[i]->text) ||
             blame(axis, error);
    if (!read_item(arena, node->children.items[i], axis, error))
      return false;
  }
  axis->line = node->line;
  if (!axis->path && tr_fields[axis->field].unit && !check_units(arena, node, axis, error))
    return false;
  return axis->count || tr_refuse(error, "the list is empty") || blame(axis, error);
}

/* ---- Values */

static const tr_axis_stretch *stretch_at(const tr_axis *axis, int64_t index) {
  int64_t low = 0, high = axis->stretches.count;
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(axis->stretches.items[middle].start <= index ? &low : &high) = middle;
  }
  return &axis->stretches.items[low];
}

static bool is_range(const tr_axis_stretch *stretch) {
  return stretch->times > 0;
}

tr_value tr_axis_value(const tr_axis *axis, int64_t index) {
  const tr_axis_stretch *stretch = stretch_at(axis, index);
  if (!is_range(stretch))
    return stretch->from;
  double from = is_whole(axis) ? (double)stretch->from.integer : stretch->from.real;
  double i = (double)(index - stretch->start),
         value = from * pow(stretch->times, i) + i * stretch->step;
  return is_whole(axis) ? (tr_value){true, .integer = llround(value)}
                        : (tr_value){true, .real = tr_as_typed(value)};
}

const char *tr_axis_setting(tr_arena *arena, const tr_axis *axis, int64_t index) {
  const tr_axis_stretch *stretch = stretch_at(axis, index);
  tr_value value = tr_axis_value(axis, index);
  return is_range(stretch) ? tr_format_in_unit(arena, (tr_quantity){value.real, stretch->dimension},
                                               stretch->unit)
                           : value.text;
}

uint64_t tr_axis_hash(uint64_t seed, const tr_axis *axis) {
  uint64_t hash = tr_hash_text(seed, tr_fields[axis->field].name);
  for (int64_t i = 0; i < axis->stretches.count; i++) {
    const tr_axis_stretch *stretch = &axis->stretches.items[i];
    double rule[] = {(double)stretch->count, stretch->times, stretch->step};
    hash = tr_hash(hash + tr_hash_field(axis->field, stretch->from), rule, sizeof rule);
  }
  return hash;
}

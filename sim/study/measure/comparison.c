#include "sim/study/measure/comparison.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/ops/answer/evidence.h"
#include "sim/study/measure/errors.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORST_ROWS = 10 };

typedef struct {
  const tr_measurement *row;
  const tr_prediction *prediction;
  double error;
} pairing;

typedef TR_LIST(pairing) pairings;

/* ---- Bands of size: of bytes for a collective, of FLOPs for a product, else of time. */

typedef struct {
  int index;
  const char *label;
} band;

/* Three bands of ten make a prefix; `units` names each prefix's unit, from `first_power` up. */
static band decade_of(tr_arena *arena, double size, const char *const *units, int unit_count,
                      int first_power) {
  int index = (int)fmin(fmax(0, floor(log10(size)) - first_power), 3 * unit_count - 1);
  double from = pow(10, index % 3);
  return (band){index, tr_format(arena, "%g to %g %s", from, 10 * from, units[index / 3])};
}

static band band_of(tr_arena *arena, const pairing *pair) {
  static const char *const bytes[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  static const char *const flops[] = {"FLOP",  "kFLOP", "MFLOP", "GFLOP", "TFLOP",
                                      "PFLOP", "EFLOP", "ZFLOP", "YFLOP"};
  static const char *const times[] = {"ps", "ns", "us", "ms", "s", "ks", "Ms"};
  const tr_row *row = &pair->prediction->answer;
  if (tr_has(row, TR_BYTES))
    return decade_of(arena, (double)tr_integer(row, TR_BYTES), bytes, TR_COUNT(bytes), 0);
  if (tr_has(row, TR_M) && tr_has(row, TR_N) && tr_has(row, TR_K))
    return decade_of(arena, 2.0 * tr_int(row, TR_M) * tr_int(row, TR_N) * tr_int(row, TR_K), flops,
                     TR_COUNT(flops), 0);
  return decade_of(arena, tr_measured_us(pair->row), times, TR_COUNT(times), -6);
}

/* ---- Groups of rows */

typedef struct {
  const char *machine, *op;
  const char *schedule; /* NULL unless the group is of one */
  band size;            /* likewise */
  tr_errors errors;
} group;

static int compare_groups(const void *left, const void *right) {
  const group *a = *(group *const *)left, *b = *(group *const *)right;
  int order = strcmp(a->machine, b->machine);
  order = order ? order : strcmp(a->op, b->op);
  order = order ? order : strcmp(a->schedule ? a->schedule : "", b->schedule ? b->schedule : "");
  order = order ? order : a->size.index - b->size.index;
  return order || !a->size.label ? order : strcmp(a->size.label, b->size.label);
}

static void add_groups(tr_arena *arena, tr_node *list, const pairings *pairs, bool by_size) {
  tr_map known = {arena};
  TR_LIST(group *) groups = {0};
  for (const pairing *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
    const tr_row *row = &pair->prediction->answer;
    group own = {tr_text(row, TR_MACHINE), tr_text(row, TR_OP),
                 by_size ? NULL : tr_text(row, TR_SCHEDULE),
                 by_size ? band_of(arena, pair) : (band){0}};
    const char *detail = by_size ? own.size.label : own.schedule;
    const char *key = tr_format(arena, "%s\n%s\n%s", own.machine, own.op, detail ? detail : "");
    void **found = tr_map_at(&known, key, strlen(key));
    if (!*found)
      *found = *TR_PUSH(arena, &groups) = memcpy(TR_NEW(arena, group), &own, sizeof own);
    *TR_PUSH(arena, &((group *)*found)->errors) = pair->error;
  }
  if (groups.count)
    qsort(groups.items, (size_t)groups.count, sizeof *groups.items, compare_groups);
  for (int64_t i = 0; i < groups.count; i++) {
    const group *g = groups.items[i];
    tr_node *map = tr_add_node(arena, list, NULL, TR_NODE_MAP);
    tr_add_text(arena, map, "machine", g->machine);
    tr_add_text(arena, map, "op", g->op);
    if (g->schedule)
      tr_add_text(arena, map, "schedule", g->schedule);
    if (by_size)
      tr_add_text(arena, map, "size", g->size.label);
    tr_add_error_summary(arena, map, &g->errors);
  }
}

/* ---- The other sections */

/* A part that measures zero has no relative error, so it counts only towards the means. One that
 * the op lacks, such as a GEMM's bubble, does not count. */
static void add_part(tr_arena *arena, tr_node *list, const pairings *pairs, int part) {
  tr_field_id field = tr_measured_fields[part];
  bool is_time = tr_fields[field].type == TR_TYPE_REAL;
  tr_errors errors = {0};
  double count = 0, measured_sum = 0, predicted_sum = 0;
  for (const pairing *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
    tr_value measured = pair->row->measured[part], answer = pair->prediction->answer.values[field];
    double predicted = is_time ? answer.real : (double)answer.integer;
    if (!measured.given || !answer.given)
      continue;
    count++;
    measured_sum += measured.real;
    predicted_sum += predicted;
    if (measured.real > 0)
      *TR_PUSH(arena, &errors) = predicted / measured.real - 1;
  }
  if (count == 0)
    return;
  tr_node *map = tr_add_node(arena, list, NULL, TR_NODE_MAP);
  tr_add_text(arena, map, "part", tr_fields[field].name);
  tr_add_real(arena, map, is_time ? "mean_measured_us" : "mean_measured_bytes",
              measured_sum / count);
  tr_add_real(arena, map, is_time ? "mean_predicted_us" : "mean_predicted_bytes",
              predicted_sum / count);
  if (errors.count)
    tr_add_error_summary(arena, map, &errors);
}

static bool varies(const pairings *pairs, int id) {
  tr_value first = pairs->items[0].row->question.row.values[id];
  for (int64_t i = 1; i < pairs->count; i++) {
    tr_value other = pairs->items[i].row->question.row.values[id];
    if (other.given != first.given)
      return true;
    if (first.given && (tr_fields[id].type == TR_TYPE_TEXT ? strcmp(other.text, first.text) != 0
                                                           : other.integer != first.integer))
      return true;
  }
  return false;
}

/* The op, and the fields that tell the rows apart. */
static const char *describe_question(tr_arena *arena, const pairings *pairs, const tr_row *row) {
  const char *text = tr_text(row, TR_OP);
  for (int id = TR_MACHINE; id < TR_FIRST_ANSWER_FIELD; id++)
    if (row->values[id].given && varies(pairs, id))
      text = tr_format(arena, "%s %s=%s", text, tr_fields[id].name,
                       tr_format_value(arena, (tr_field_id)id, row->values[id]));
  return text;
}

static int worst_first(const void *left, const void *right) {
  const pairing *a = left, *b = right;
  if (fabs(a->error) != fabs(b->error))
    return fabs(a->error) > fabs(b->error) ? -1 : 1;
  return a->prediction < b->prediction ? -1 : a->prediction > b->prediction;
}

static void add_worst(tr_arena *arena, tr_node *list, pairings *pairs) {
  if (pairs->count)
    qsort(pairs->items, (size_t)pairs->count, sizeof *pairs->items, worst_first);
  for (int64_t i = 0; i < pairs->count && i < WORST_ROWS; i++) {
    const pairing *pair = &pairs->items[i];
    tr_node *map = tr_add_node(arena, list, NULL, TR_NODE_MAP);
    tr_add_text(arena, map, "row",
                tr_format(arena, "%s:%d", pair->row->file->name, pair->row->source.line));
    tr_add_real(arena, map, "measured_us", tr_measured_us(pair->row));
    tr_add_real(arena, map, "predicted_us", tr_real(&pair->prediction->answer, TR_TIME_US));
    tr_add_real(arena, map, "error_pct", 100 * pair->error);
    tr_add_text(arena, map, "question", describe_question(arena, pairs, &pair->row->question.row));
  }
}

static void add_coverage(tr_arena *arena, tr_node *map, const pairings *pairs) {
  int64_t with_interval = 0, inside = 0, extrapolated = 0;
  for (const pairing *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
    const tr_row *answer = &pair->prediction->answer;
    double time_us = tr_measured_us(pair->row);
    with_interval += tr_has(answer, TR_LOW_US);
    inside += time_us >= tr_real(answer, TR_LOW_US) && time_us <= tr_real(answer, TR_HIGH_US);
    extrapolated += tr_flag(answer, TR_EXTRAPOLATED);
  }
  tr_add_integer(arena, map, "extrapolated_rows", extrapolated);
  tr_add_integer(arena, map, "rows_with_interval", with_interval);
  if (with_interval)
    tr_add_real(arena, map, "inside_interval_pct", 100.0 * (double)inside / (double)with_interval);
}

/* The error on rows that were fitted flatters the model, so their cross-validated error, as
 * its calibration records it, stands beside. */
static void add_fitted(tr_arena *arena, tr_node *map, const pairings *pairs) {
  tr_errors fitted = {0}, cross_validated = {0}, others = {0};
  for (const pairing *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
    double held_out_pct = tr_recorded_error_pct(&pair->row->question, &pair->prediction->answer,
                                                pair->prediction->level, pair->row->file->digest);
    tr_errors *errors = isnan(held_out_pct) ? &others : &fitted;
    *TR_PUSH(arena, errors) = pair->error;
    if (!isnan(held_out_pct))
      *TR_PUSH(arena, &cross_validated) = held_out_pct / 100;
  }
  tr_add_integer(arena, map, "fitted_rows", fitted.count);
  if (!fitted.count)
    return;
  tr_add_real(arena, map, "fitted_error_pct", tr_mean_error_pct(&fitted));
  tr_add_real(arena, map, "cross_validated_error_pct", tr_mean_error_pct(&cross_validated));
  if (others.count)
    tr_add_real(arena, map, "other_rows_error_pct", tr_mean_error_pct(&others));
}

tr_node *tr_compare(tr_arena *arena, const tr_measurements *all, const tr_prediction *predictions) {
  pairings pairs = {0};
  tr_errors errors = {0};
  for (int64_t i = 0; i < all->rows.count; i++) {
    if (predictions[i].reason)
      continue;
    const tr_measurement *row = all->rows.items[i];
    double error = tr_real(&predictions[i].answer, TR_TIME_US) / tr_measured_us(row) - 1;
    *TR_PUSH(arena, &pairs) = (pairing){row, &predictions[i], error};
    *TR_PUSH(arena, &errors) = error;
  }
  assert(pairs.count);
  tr_node *map = tr_node_new(arena, TR_NODE_MAP);
  tr_add_error_summary(arena, map, &errors);
  tr_add_integer(arena, map, "impossible_rows", all->rows.count - pairs.count);
  add_coverage(arena, map, &pairs);
  add_fitted(arena, map, &pairs);
  add_groups(arena, tr_add_node(arena, map, "by_op", TR_NODE_LIST), &pairs, false);
  add_groups(arena, tr_add_node(arena, map, "by_size", TR_NODE_LIST), &pairs, true);
  tr_node *parts = tr_add_node(arena, map, "parts", TR_NODE_LIST);
  for (int part = 1; part < TR_MEASURED_COUNT; part++)
    add_part(arena, parts, &pairs, part);
  add_worst(arena, tr_add_node(arena, map, "worst", TR_NODE_LIST), &pairs);
  return map;
}

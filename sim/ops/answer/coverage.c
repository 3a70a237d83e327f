#include "sim/ops/answer/coverage.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The named fields that make another kernel, with errors of its own. */
static const tr_field_id kind_fields[] = {TR_DTYPE, TR_SCALING, TR_ATTENTION};

double tr_record_number(const tr_node *node) {
  const char *text = tr_node_text(node);
  char *end = NULL;
  double number = text ? strtod(text, &end) : NAN;
  return end != text && !*end ? number : NAN;
}

bool tr_record_lists(const tr_node *list, const char *text) {
  for (int64_t i = 0; i < tr_node_length(list); i++)
    if (tr_node_text(tr_node_item(list, i)) &&
        strcmp(tr_node_text(tr_node_item(list, i)), text) == 0)
      return true;
  return false;
}

int tr_record_level(const tr_node *record) {
  const tr_node *node = tr_node_get(record, "level");
  double level = node ? tr_record_number(node) : -1;
  return level >= -1 && level < TR_MAX_LEVELS ? (int)level : TR_MAX_LEVELS;
}

/* Either may be NULL. The two 16-bit types run on the same units at the same rate. */
static bool are_alike(tr_field_id field, const char *a, const char *b) {
  if (!a || !b)
    return a == b;
  return tr_same_name(a, b) || (field == TR_DTYPE && strstr(a, "16") && strstr(b, "16"));
}

static const tr_node *range_of(const tr_node *record, tr_field_id field) {
  return tr_node_get(tr_node_get(record, "range"), tr_fields[field].name);
}

/* True too if the record says nothing of the field, so that `measured` is NULL. */
static bool is_among(const tr_node *measured, tr_field_id field, const char *value) {
  for (int64_t i = 0; value && i < tr_node_length(measured); i++)
    if (are_alike(field, tr_node_text(tr_node_item(measured, i)), value))
      return true;
  return !measured || !value;
}

static bool has_value(const tr_node *record, tr_field_id field, const char *value) {
  return is_among(range_of(record, field), field, value);
}

static bool is_for(const tr_node *record, const char *schedule, int level) {
  return are_alike(TR_SCHEDULE, tr_node_text(tr_node_get(record, "schedule")), schedule) &&
         tr_record_level(record) == level;
}

bool tr_share_a_record(const tr_row *a, const tr_row *b) {
  bool alike =
      tr_is(a, TR_OP, tr_text(b, TR_OP)) &&
      are_alike(TR_SCHEDULE, tr_text(a, TR_CHOSEN_SCHEDULE), tr_text(b, TR_CHOSEN_SCHEDULE));
  for (const tr_field_id *field = kind_fields; field < kind_fields + TR_COUNT(kind_fields); field++)
    alike = alike && are_alike(*field, tr_named_value(a, *field), tr_named_value(b, *field));
  return alike;
}

static bool is_of_kind(const tr_node *record, const tr_row *answer) {
  for (int i = 0; i < TR_COUNT(kind_fields); i++)
    if (!has_value(record, kind_fields[i], tr_named_value(answer, kind_fields[i])))
      return false;
  return true;
}

const tr_node *tr_find_record(const tr_node *records, const tr_row *answer, int level) {
  const tr_node *other_kind = NULL;
  for (int64_t i = 0; i < tr_node_length(records); i++) {
    const tr_node *record = tr_node_item(records, i);
    if (!is_for(record, tr_text(answer, TR_CHOSEN_SCHEDULE), level))
      continue;
    if (is_of_kind(record, answer))
      return record;
    if (!other_kind || has_value(record, TR_DTYPE, tr_named_value(answer, TR_DTYPE)))
      other_kind = record;
  }
  return other_kind;
}

static bool share_a_value(const tr_node *a, const tr_node *b, tr_field_id field) {
  const tr_node *values = range_of(a, field);
  for (int64_t i = 0; i < tr_node_length(values); i++)
    if (has_value(b, field, tr_node_text(tr_node_item(values, i))))
      return true;
  return !tr_node_length(values);
}

bool tr_records_overlap(const tr_node *a, const tr_node *b) {
  bool overlap = is_for(a, tr_node_text(tr_node_get(b, "schedule")), tr_record_level(b));
  for (int i = 0; i < TR_COUNT(kind_fields); i++)
    overlap = overlap && share_a_value(a, b, kind_fields[i]);
  return overlap;
}

/* ---- What one record has measured */

static double end_of(const tr_node *pair, int end) {
  return tr_record_number(tr_node_item(pair, end));
}

static tr_coverage *read_coverage(tr_arena *arena, const tr_node *record) {
  const tr_node *interval = tr_node_get(record, "interval");
  tr_coverage *read = TR_NEW(arena, tr_coverage);
  *read = (tr_coverage){record, end_of(interval, 0), end_of(interval, 1)};
  TR_EACH_FIELD (field, TR_ROLE_SIZE) {
    const tr_node *ends = range_of(record, field);
    *TR_PUSH(arena, &read->sizes) =
        (tr_measured_size){field, ends, end_of(ends, 0), end_of(ends, 1)};
  }
  TR_EACH_FIELD (field, TR_ROLE_VARIANT)
    if (range_of(record, field))
      *TR_PUSH(arena, &read->names) = (tr_measured_names){field, range_of(record, field)};
  return read;
}

const tr_coverage *tr_coverage_of(tr_map *memo, const tr_node *record) {
  struct {
    char tag[8];
    const tr_node *record;
  } key = {"record", record};
  void **known = tr_map_at(memo, &key, sizeof key);
  if (!*known)
    *known = read_coverage(memo->arena, record);
  return *known;
}

static bool lists_answer(tr_measured_names names, const tr_row *answer) {
  return is_among(names.values, names.field, tr_named_value(answer, names.field));
}

bool tr_has_measured(const tr_coverage *coverage, tr_field_id field, const tr_row *answer) {
  for (int64_t i = 0; i < coverage->names.count; i++)
    if (coverage->names.items[i].field == field)
      return lists_answer(coverage->names.items[i], answer);
  return true;
}

tr_field_id tr_unmeasured_name(const tr_coverage *coverage, const tr_row *answer) {
  for (int64_t i = 0; i < coverage->names.count; i++)
    if (!lists_answer(coverage->names.items[i], answer))
      return coverage->names.items[i].field;
  return TR_OP;
}

tr_field_id tr_outside_field(const tr_machine *machine, const tr_coverage *coverage,
                             const tr_row *answer) {
  for (int64_t i = 0; i < coverage->sizes.count; i++) {
    const tr_measured_size *size = &coverage->sizes.items[i];
    tr_value value = tr_ranged_value(machine, answer, size->field);
    if (value.given && (size->is_listed || value.real != 0) &&
        !(value.real >= size->least && value.real <= size->most))
      return size->field;
  }
  return tr_has(answer, TR_MATRIX) ? TR_MATRIX : tr_has(answer, TR_PATTERN) ? TR_PATTERN : TR_OP;
}

/* A record without a list of placements vouches for the two ends of its range. */
bool tr_covers_placement(const tr_machine *machine, const tr_node *record, const tr_row *answer) {
  const tr_node *listed = tr_node_get(record, "placements");
  const tr_node *counts = listed ? listed : range_of(record, TR_RANKS_PER_NODE);
  tr_value own = tr_ranged_value(machine, answer, TR_RANKS_PER_NODE);
  for (int64_t i = 0; i < tr_node_length(counts); i++)
    if (tr_record_number(tr_node_item(counts, i)) == own.real)
      return true;
  return tr_record_level(record) < 1 || !own.given || !counts;
}

/* ---- Frameworks */

bool tr_has_experts(const tr_row *answer) {
  return tr_integer(answer, TR_EXPERTS) > 0;
}

const char *tr_kind_of_model(const tr_row *answer) {
  return tr_has_experts(answer) ? "experts" : "dense";
}

bool tr_is_of_model_kind(const tr_node *record, const tr_row *answer) {
  const char *kind = tr_node_text(tr_node_get(record, "kind"));
  return kind && tr_same_name(kind, tr_kind_of_model(answer));
}

const tr_node *tr_find_framework_record(const tr_node *calibration, const tr_row *answer) {
  const tr_node *records = tr_node_get(calibration, tr_text(answer, TR_OP));
  for (int64_t i = 0; i < tr_node_length(records); i++)
    if (tr_is_of_model_kind(tr_node_item(records, i), answer))
      return tr_node_item(records, i);
  return tr_node_item(records, 0);
}

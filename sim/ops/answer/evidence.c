#include "sim/ops/answer/evidence.h"

#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Reading records. Whatever is missing or malformed reads as nothing. */

static double number_of(const tr_node *node) {
  const char *text = tr_node_text(node);
  char *end = NULL;
  double number = text ? strtod(text, &end) : NAN;
  return end != text && !*end ? number : NAN;
}

static bool lists(const tr_node *list, const char *text) {
  for (int64_t i = 0; i < tr_node_length(list); i++)
    if (tr_node_text(tr_node_item(list, i)) &&
        strcmp(tr_node_text(tr_node_item(list, i)), text) == 0)
      return true;
  return false;
}

int tr_record_level(const tr_node *record) {
  const tr_node *node = tr_node_get(record, "level");
  double level = node ? number_of(node) : -1;
  return level >= -1 && level < TR_MAX_LEVELS ? (int)level : TR_MAX_LEVELS;
}

bool tr_record_is_for(const tr_node *record, const char *schedule, int level) {
  const char *own = tr_node_text(tr_node_get(record, "schedule"));
  return (own && schedule ? tr_same_name(own, schedule) : own == schedule) &&
         tr_record_level(record) == level;
}

static const tr_node *find_record(const tr_node *records, const char *schedule, int level) {
  for (int64_t i = 0; i < tr_node_length(records); i++)
    if (tr_record_is_for(tr_node_item(records, i), schedule, level))
      return tr_node_item(records, i);
  return NULL;
}

/* ---- What a record does not cover */

/* The first named field whose value was never measured, or TR_OP. The two 16-bit types run on the
 * same units at the same rate. */
static tr_field_id unmeasured_name(const tr_node *range, const tr_row *row) {
  TR_EACH_FIELD (field, TR_ROLE_VARIANT) {
    const char *value = tr_named_value(row, field);
    const tr_node *measured = value ? tr_node_get(range, tr_fields[field].name) : NULL;
    if (!measured || lists(measured, value))
      continue;
    if (field != TR_DTYPE || !strstr(value, "16") ||
        !(lists(measured, "bf16") || lists(measured, "fp16")))
      return field;
  }
  return TR_OP;
}

/* The first field that lies outside the record's range, or TR_OP. */
static tr_field_id outside_field(const tr_machine *machine, const tr_node *range,
                                 const tr_row *row) {
  TR_EACH_FIELD (field, TR_ROLE_SIZE) {
    tr_value value = tr_ranged_value(machine, row, field);
    const tr_node *ends = value.given ? tr_node_get(range, tr_fields[field].name) : NULL;
    if (value.given && (ends || value.real != 0) &&
        !(value.real >= number_of(tr_node_item(ends, 0)) &&
          value.real <= number_of(tr_node_item(ends, 1))))
      return field;
  }
  return tr_has(row, TR_MATRIX) ? TR_MATRIX : tr_has(row, TR_PATTERN) ? TR_PATTERN : TR_OP;
}

/* The machine that the record was measured on, or NULL if that is this one. */
static const char *lender(const tr_machine *machine, const tr_node *record) {
  const tr_node *measured_on = tr_node_get(record, "measured_on");
  const char *base = tr_node_text(tr_node_get(machine->calibration, "inherited_from"));
  if (lists(measured_on, machine->name))
    return base && strcmp(base, machine->name) == 0 ? base : NULL;
  const char *first = tr_node_text(tr_node_item(measured_on, 0));
  return first ? first : "another machine";
}

/* ---- The verdict */

typedef struct {
  tr_arena *arena;
  const tr_machine *machine;
  int level;
  bool explain;
  tr_answer *answer;
} inquiry;

static void add_note(const inquiry *q, const char *note) {
  *TR_PUSH(q->arena, &q->answer->notes) = note;
}

static void conclude_none(const inquiry *q, const char *evidence) {
  tr_set_text(&q->answer->row, TR_EVIDENCE, evidence);
  if (q->explain)
    add_note(q, tr_format(q->arena, "No interval on %s: %s. The time is the model's alone.",
                          q->machine->name, evidence + strlen("none: ")));
}

static const char *no_record(const inquiry *q, bool op_measured) {
  const tr_row *row = &q->answer->row;
  const char *op = tr_text(row, TR_OP), *schedule = tr_text(row, TR_CHOSEN_SCHEDULE);
  if (!q->machine->calibration)
    return "none: this machine has no measurements";
  if (!op_measured)
    return tr_format(q->arena, "none: no %s was measured", op);
  const char *level = q->level < 0 ? NULL : q->machine->levels[q->level].name;
  const char *place = q->level < 0 ? "on one chip"
                      : level      ? tr_format(q->arena, "over the %s", level)
                                   : tr_format(q->arena, "over fabric level %d", q->level);
  return tr_format(q->arena, "none: no %s%s%s was measured %s", schedule ? schedule : "",
                   schedule ? " " : "", op, place);
}

static void note_outside(const inquiry *q, const tr_node *range, tr_field_id field) {
  const tr_node *ends = tr_node_get(range, tr_fields[field].name);
  const char *least = tr_node_text(tr_node_item(ends, 0)),
             *most = tr_node_text(tr_node_item(ends, 1));
  const char *span = least && most ? tr_format(q->arena, " (%s to %s)", least, most) : "";
  add_note(q, tr_format(q->arena,
                        "Extrapolated: %s lies outside what was measured%s, so the error may "
                        "exceed the interval.",
                        tr_fields[field].name, span));
}

static void conclude_from(const inquiry *q, const tr_node *record) {
  tr_row *row = &q->answer->row;
  const tr_node *range = tr_node_get(record, "range"), *interval = tr_node_get(record, "interval");
  const char *data = tr_node_text(tr_node_get(record, "data")), *from = lender(q->machine, record);
  double low = number_of(tr_node_item(interval, 0)), high = number_of(tr_node_item(interval, 1));
  tr_field_id unmeasured = unmeasured_name(range, row);
  if (!data || (interval && !(low > 0 && low <= high && high < 1e6))) {
    conclude_none(q, tr_format(q->arena, "none: the calibration record at line %d is malformed",
                               record->line));
  } else if (!interval) {
    conclude_none(q, tr_format(q->arena, "none: too few measurements (%s)", data));
  } else if (unmeasured != TR_OP) {
    const char *name =
        tr_fields[unmeasured == TR_CHOSEN_ALGORITHM ? TR_ALGORITHM : unmeasured].name;
    conclude_none(q, tr_format(q->arena, "none: no %s with %s %s was measured", tr_text(row, TR_OP),
                               name, tr_named_value(row, unmeasured)));
  } else {
    tr_field_id outside = outside_field(q->machine, range, row);
    tr_set_real(row, TR_LOW_US, low * tr_real(row, TR_TIME_US));
    tr_set_real(row, TR_HIGH_US, high * tr_real(row, TR_TIME_US));
    tr_set_integer(row, TR_EXTRAPOLATED, from || outside != TR_OP);
    tr_set_text(row, TR_EVIDENCE,
                from ? tr_format(q->arena, "inherited from %s: %s", from, data) : data);
    if (q->explain && from)
      add_note(q, tr_format(q->arena,
                            "The interval is inherited from %s: this was not measured on %s.", from,
                            q->machine->name));
    if (q->explain && outside != TR_OP)
      note_outside(q, range, outside);
  }
}

void tr_add_evidence(tr_arena *arena, const tr_machine *machine, int level, bool explain,
                     tr_answer *answer) {
  inquiry q = {arena, machine, level, explain, answer};
  tr_set_integer(&answer->row, TR_EXTRAPOLATED, machine->chip.kind != TR_CHIP_IDEAL);
  if (machine->chip.kind == TR_CHIP_IDEAL)
    return;
  const char *op = tr_text(&answer->row, TR_OP), *changed = tr_bearing_setting(machine, op, level);
  const tr_node *records = tr_node_get(machine->calibration, op);
  const tr_node *record = find_record(records, tr_text(&answer->row, TR_CHOSEN_SCHEDULE), level);
  if (!record)
    conclude_none(&q, no_record(&q, tr_node_length(records) > 0));
  else if (changed)
    conclude_none(&q, tr_format(arena, "none: %s was changed after the calibration", changed));
  else
    conclude_from(&q, record);
}

double tr_recorded_error_pct(const tr_machine *machine, const tr_row *answer, int level,
                             const char *digest) {
  const tr_node *records = tr_node_get(machine->calibration, tr_text(answer, TR_OP));
  const tr_node *record = find_record(records, tr_text(answer, TR_CHOSEN_SCHEDULE), level);
  const tr_node *files = tr_node_get(record, "files");
  for (int64_t i = 0; i < tr_node_length(files); i++) {
    const char *own = tr_node_text(tr_node_get(tr_node_item(files, i), "digest"));
    if (own && strcmp(own, digest) == 0)
      return number_of(tr_node_get(tr_node_item(files, i), "held_out_error_pct"));
  }
  return NAN;
}

const tr_node *tr_calibration_after_settings(tr_arena *arena, const tr_machine *machine) {
  tr_node *calibration = tr_node_new(arena, TR_NODE_MAP);
  bool any = false;
  for (int64_t i = 0; machine->calibration && i < machine->calibration->children.count; i++) {
    const tr_node *records = machine->calibration->children.items[i];
    tr_node kept =
        tr_node_length(records) ? (tr_node){TR_NODE_LIST, .key = records->key} : *records;
    for (int64_t j = 0; j < tr_node_length(records); j++)
      if (!tr_bearing_setting(machine, records->key, tr_record_level(tr_node_item(records, j))))
        *TR_PUSH(arena, &kept.children) = records->children.items[j];
    if (tr_node_length(&kept) || kept.kind != TR_NODE_LIST)
      *tr_add_node(arena, calibration, NULL, kept.kind) = kept;
    any = any || tr_node_length(&kept);
  }
  return any ? calibration : NULL;
}

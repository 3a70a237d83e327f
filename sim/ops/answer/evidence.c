#include "sim/ops/answer/evidence.h"

#include "model/base/text.h"
#include "model/machine/framework.h"
#include "sim/ops/answer/bearing.h"
#include "sim/ops/answer/coverage.h"
#include "sim/ops/answer/job.h"

#include <math.h>
#include <string.h>

/* Well away from what was measured, the interval is this many times as wide in logarithms, and
 * spans at least the given factor either way. */
static const double WIDENING = 2, LEAST_WIDENED = 1.2;

/* The same for a step on a machine that none of the runs was on. docs/accuracy.md has the
 * test behind it. */
static const double WIDENING_ELSEWHERE = 1.5;

/* The machine that the record was measured on, or NULL if that is this one. */
static const char *lender(const tr_machine *machine, const tr_node *record) {
  const tr_node *measured_on = tr_node_get(record, "measured_on");
  const char *base = tr_node_text(tr_node_get(machine->calibration, "inherited_from"));
  if (tr_record_lists(measured_on, machine->name))
    return base && strcmp(base, machine->name) == 0 ? base : NULL;
  const char *first = tr_node_text(tr_node_item(measured_on, 0));
  return first ? first : "another machine";
}

typedef struct {
  tr_arena *arena;
  tr_map *memo;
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

static void set_interval(tr_row *row, const tr_coverage *coverage, double widening) {
  double low = coverage->low, high = coverage->high;
  low = widening > 1 ? fmin(pow(low, widening), 1 / LEAST_WIDENED) : low;
  high = widening > 1 ? fmax(pow(high, widening), LEAST_WIDENED) : high;
  tr_set_real(row, TR_LOW_US, low * tr_real(row, TR_TIME_US));
  tr_set_real(row, TR_HIGH_US, high * tr_real(row, TR_TIME_US));
}

static bool has_sound_interval(const tr_coverage *coverage) {
  return coverage->low > 0 && coverage->low <= coverage->high && coverage->high < 1e6;
}

static void conclude_malformed(const inquiry *q, const tr_node *record) {
  conclude_none(
      q, tr_format(q->arena, "none: the calibration record at line %d is malformed", record->line));
}

/* ---- From a machine's records */

static void conclude_with_interval(const inquiry *q, const tr_coverage *coverage,
                                   const char *data) {
  const tr_node *record = coverage->record;
  tr_row *row = &q->answer->row;
  const char *from = lender(q->machine, record);
  tr_field_id outside = tr_outside_field(q->machine, coverage, row);
  bool placed = tr_covers_placement(q->machine, record, row);
  set_interval(row, coverage, placed ? 1 : WIDENING);
  tr_set_integer(row, TR_EXTRAPOLATED, from || outside != TR_OP || !placed);
  tr_set_text(row, TR_EVIDENCE,
              from ? tr_format(q->arena, "inherited from %s: %s", from, data) : data);
  if (!q->explain)
    return;
  if (from)
    add_note(q,
             tr_format(q->arena, "The interval is inherited from %s: this was not measured on %s.",
                       from, q->machine->name));
  if (outside != TR_OP)
    note_outside(q, tr_node_get(record, "range"), outside);
  if (!placed)
    add_note(q, tr_format(q->arena,
                          "Extrapolated: no run with %.0f ranks on a node was measured, so the "
                          "interval is widened and may still not hold.",
                          tr_ranged_value(q->machine, row, TR_RANKS_PER_NODE).real));
}

static void conclude_from(const inquiry *q, const tr_node *record) {
  const tr_coverage *coverage = tr_coverage_of(q->memo, record);
  const tr_row *row = &q->answer->row;
  const tr_node *interval = tr_node_get(record, "interval");
  const char *data = tr_node_text(tr_node_get(record, "data"));
  tr_field_id unmeasured = tr_unmeasured_name(coverage, row);
  if (!data || (interval && !has_sound_interval(coverage))) {
    conclude_malformed(q, record);
  } else if (unmeasured != TR_OP) {
    const char *name =
        tr_fields[unmeasured == TR_CHOSEN_ALGORITHM ? TR_ALGORITHM : unmeasured].name;
    conclude_none(q, tr_format(q->arena, "none: no %s with %s %s was measured", tr_text(row, TR_OP),
                               name, tr_named_value(row, unmeasured)));
  } else if (!interval) {
    conclude_none(q, tr_format(q->arena, "none: too few measurements (%s)", data));
  } else {
    conclude_with_interval(q, coverage, data);
  }
}

/* Implementations of one schedule differ, so a machine's sources may say whose it describes. */
static void name_implementations(const inquiry *q) {
  const tr_row *row = &q->answer->row;
  if (!q->explain || !tr_has(row, TR_CHOSEN_SCHEDULE))
    return;
  const char *path =
      tr_format(q->arena, "%s.%s", tr_text(row, TR_OP), tr_text(row, TR_CHOSEN_SCHEDULE));
  const char *source = tr_node_text(tr_node_get(q->machine->sources, path));
  if (source)
    add_note(q, tr_format(q->arena, "This schedule's costs are %s.", source));
}

/* ---- From a framework's records */

static bool ran_here(const inquiry *q, const tr_node *record) {
  return tr_record_lists(tr_node_get(record, "measured_on"), q->machine->name);
}

/* How a step differs from those of a record, the gravest first. */
typedef enum {
  OTHER_MODEL_KIND,
  OTHER_MODE,
  UNMEASURED_MACHINE, /* up to here, the record's errors say little of the step */
  OTHER_MACHINE,
  CHANGED_MACHINE,
  OTHER_VARIANT,
  OUTSIDE_RANGE,
  ALIKE,
} difference;

static difference find_difference(const inquiry *q, const tr_coverage *coverage) {
  const tr_row *row = &q->answer->row;
  if (!tr_is_of_model_kind(coverage->record, row))
    return OTHER_MODEL_KIND;
  if (!tr_has_measured(coverage, TR_MODE, row))
    return OTHER_MODE;
  if (!ran_here(q, coverage->record))
    return q->machine->calibration ? OTHER_MACHINE : UNMEASURED_MACHINE;
  if (tr_bearing_setting(q->machine, tr_text(row, TR_OP), q->level))
    return CHANGED_MACHINE;
  if (tr_unmeasured_name(coverage, row) != TR_OP)
    return OTHER_VARIANT;
  return tr_outside_field(q->machine, coverage, row) != TR_OP ? OUTSIDE_RANGE : ALIKE;
}

static const char *difference_words(const inquiry *q, const tr_coverage *coverage, difference how) {
  const tr_row *row = &q->answer->row;
  tr_field_id name = how == OTHER_MODE ? TR_MODE : tr_unmeasured_name(coverage, row);
  switch (how) {
  case OTHER_MODEL_KIND:
    return tr_has_experts(row) ? "no model with experts was measured"
                               : "no dense model was measured";
  case UNMEASURED_MACHINE:
    return tr_format(q->arena, "nothing was measured on %s", q->machine->name);
  case OTHER_MACHINE:
    return tr_format(q->arena, "no run was on %s, for which the interval is widened",
                     q->machine->name);
  case CHANGED_MACHINE:
    return tr_format(q->arena, "%s was changed",
                     tr_bearing_setting(q->machine, tr_text(row, TR_OP), q->level));
  default:
    return tr_format(q->arena, "no step with %s %s was measured", tr_fields[name].name,
                     tr_named_value(row, name));
  }
}

static void note_difference(const inquiry *q, const tr_coverage *coverage, difference how) {
  if (how == OUTSIDE_RANGE)
    note_outside(q, tr_node_get(coverage->record, "range"),
                 tr_outside_field(q->machine, coverage, &q->answer->row));
  else
    add_note(q, tr_format(q->arena, "Extrapolated: %s%s", difference_words(q, coverage, how),
                          how <= UNMEASURED_MACHINE
                              ? ", so the interval is widened and may still not hold."
                              : ". The error may exceed the interval."));
}

static void conclude_from_runs(const inquiry *q, const tr_framework *framework,
                               const tr_coverage *coverage, const char *data) {
  tr_row *row = &q->answer->row;
  const char *base = tr_node_text(tr_node_get(framework->calibration, "inherited_from"));
  difference how = find_difference(q, coverage);
  bool inherited = base && !framework->is_built_in; /* a user's file may have changed the costs */
  set_interval(row, coverage,
               how <= UNMEASURED_MACHINE ? WIDENING
               : how == OTHER_MACHINE    ? WIDENING_ELSEWHERE
                                         : 1);
  tr_set_integer(row, TR_EXTRAPOLATED, inherited || how != ALIKE);
  tr_set_text(row, TR_EVIDENCE,
              tr_format(q->arena, "%s%s: %s", inherited ? "inherited from " : "",
                        base ? base : framework->name, data));
  if (q->explain && how != ALIKE)
    note_difference(q, coverage, how);
}

static void conclude_from_framework(const inquiry *q, const tr_framework *framework) {
  const tr_node *record = tr_find_framework_record(framework->calibration, &q->answer->row);
  const char *data = tr_node_text(tr_node_get(record, "data"));
  const tr_coverage *coverage = tr_coverage_of(q->memo, record);
  if (!record)
    conclude_none(q, tr_format(q->arena, "none: no step under %s was measured", framework->name));
  else if (!data || !has_sound_interval(coverage))
    conclude_malformed(q, record);
  else
    conclude_from_runs(q, framework, coverage, data);
}

/* A framework's runs were on GPUs. A machine that was itself fitted to steps speaks for those that
 * name no framework. */
static bool rests_on_framework(const tr_question *question, const tr_row *answer, int level) {
  const tr_machine *machine = question->machine;
  if (!question->framework || !tr_is(answer, TR_OP, "step") || machine->chip.kind != TR_CHIP_GPU)
    return false;
  return strcmp(question->framework->name, TR_DEFAULT_FRAMEWORK) != 0 ||
         !tr_find_record(tr_node_get(machine->calibration, "step"), answer, level);
}

/* ---- Either */

static void conclude_from_machine(const inquiry *q) {
  const char *op = tr_text(&q->answer->row, TR_OP);
  const char *changed = tr_bearing_setting(q->machine, op, q->level);
  const tr_node *records = tr_node_get(q->machine->calibration, op);
  const tr_node *record = tr_find_record(records, &q->answer->row, q->level);
  if (!record)
    conclude_none(q, no_record(q, tr_node_length(records) > 0));
  else if (changed)
    conclude_none(q, tr_format(q->arena, "none: %s was changed after the calibration", changed));
  else
    conclude_from(q, record);
}

void tr_add_evidence(tr_job *job) {
  const tr_question *question = job->question;
  const tr_machine *machine = question->machine;
  tr_answer *answer = job->answer;
  inquiry q = {job->arena, job->memo, machine, answer->level, job->options.explain, answer};
  tr_set_integer(&answer->row, TR_EXTRAPOLATED, machine->chip.kind != TR_CHIP_IDEAL);
  if (machine->chip.kind == TR_CHIP_IDEAL)
    return;
  if (rests_on_framework(question, &answer->row, answer->level))
    conclude_from_framework(&q, question->framework);
  else
    conclude_from_machine(&q);
  name_implementations(&q);
}

double tr_recorded_error_pct(const tr_question *question, const tr_row *answer, int level,
                             const char *digest) {
  const tr_node *records = tr_node_get(question->machine->calibration, tr_text(answer, TR_OP));
  const tr_node *record = rests_on_framework(question, answer, level)
                              ? tr_find_framework_record(question->framework->calibration, answer)
                              : tr_find_record(records, answer, level);
  const tr_node *files = tr_node_get(record, "files");
  for (int64_t i = 0; i < tr_node_length(files); i++) {
    const char *own = tr_node_text(tr_node_get(tr_node_item(files, i), "digest"));
    if (own && strcmp(own, digest) == 0)
      return tr_record_number(tr_node_get(tr_node_item(files, i), "held_out_error_pct"));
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

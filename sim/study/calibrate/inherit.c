#include "sim/study/calibrate/inherit.h"

#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"
#include "sim/ops/answer/coverage.h"
#include "sim/ops/question/op.h"

#include <math.h>
#include <string.h>

/* In logarithms: a shift that is small beside any interval, and one that a user should hear of. */
static const double UNMOVED = 0.01, NOTABLE = 0.1;

typedef struct {
  tr_arena *arena;
  tr_workspace *workspace;
  const tr_problem *problem;
  tr_machine *machine;
} comparison;

static const char *text_under(const tr_node *map, const char *key) {
  return tr_node_text(tr_node_get(map, key));
}

/* The question at the least (0) or the greatest (1) corner of the record's range. */
static tr_question corner_of(tr_arena *arena, const tr_op *op, const tr_node *record, int corner) {
  tr_question question = {0};
  tr_error unread;
  tr_set_text(&question.row, TR_OP, op->name);
  tr_set_text(&question.row, TR_FIDELITY, "estimate");
  if (text_under(record, "schedule"))
    tr_parse_value(arena, TR_SCHEDULE, text_under(record, "schedule"),
                   &question.row.values[TR_SCHEDULE], &unread);
  for (const tr_op_field *own = op->fields; own->field != TR_OP; own++) {
    const tr_node *ends = tr_node_get(tr_node_get(record, "range"), tr_fields[own->field].name);
    const char *end = tr_node_text(tr_node_item(ends, corner && tr_node_length(ends) > 1));
    if (end)
      tr_parse_value(arena, own->field, end, &question.row.values[own->field], &unread);
  }
  return question;
}

/* An empty row if the question has no answer. */
static tr_row answer_on(const comparison *c, const tr_machine *machine, tr_question question) {
  tr_answer answer;
  tr_error error;
  question.machine = machine;
  tr_set_text(&question.row, TR_MACHINE, machine->name);
  return tr_ask(c->workspace, &question, (tr_ask_options){0}, &answer, &error) ? answer.row
                                                                               : (tr_row){0};
}

typedef struct {
  double log_ratio; /* of the new time to the base's; NAN if either has none */
  bool covered;     /* by the new machine's records */
} shift;

static shift shift_at(const comparison *c, const tr_op *op, const tr_node *record, int corner) {
  tr_question question = corner_of(c->arena, op, record, corner);
  tr_row before = answer_on(c, c->problem->machines.items[0], question);
  tr_row after = answer_on(c, c->machine, question);
  if (!tr_has(&before, TR_TIME_US) || !tr_has(&after, TR_TIME_US))
    return (shift){NAN};
  return (shift){log(tr_real(&after, TR_TIME_US) / tr_real(&before, TR_TIME_US)),
                 !tr_flag(&after, TR_EXTRAPOLATED)};
}

static bool a_change_bears_on(const comparison *c, const char *op, int level) {
  tr_parameters now = tr_machine_parameters(c->arena, c->machine);
  for (int64_t i = 0; i < now.count; i++)
    if (*now.items[i].value != *c->problem->parameters.items[i].value &&
        tr_bears_on(now.items[i].path, op, level))
      return true;
  return false;
}

static bool still_holds(const comparison *c, const tr_op *op, const tr_node *record) {
  if (tr_bearing_setting(c->machine, op->name, tr_record_level(record)))
    return false;
  if (!a_change_bears_on(c, op->name, tr_record_level(record)))
    return true;
  return fabs(shift_at(c, op, record, 0).log_ratio) < UNMOVED &&
         fabs(shift_at(c, op, record, 1).log_ratio) < UNMOVED;
}

static bool is_replaced(const tr_node *records, const tr_node *record) {
  for (int64_t i = 0; i < tr_node_length(records); i++)
    if (tr_records_overlap(tr_node_item(records, i), record))
      return true;
  return false;
}

/* Such as "gemm", "tensorwise fp8 gemm" or "serial ag_matmul at level 0". */
static const char *name_of(tr_arena *arena, const char *op, const tr_node *record) {
  const tr_node *range = tr_node_get(record, "range");
  const char *schedule = text_under(record, "schedule"), *level = text_under(record, "level");
  const char *scaling = tr_node_text(tr_node_item(tr_node_get(range, "scaling"), 0));
  const char *dtype = tr_node_text(tr_node_item(tr_node_get(range, "dtype"), 0));
  const char *name = dtype && !strstr(dtype, "16") ? tr_format(arena, "%s %s", dtype, op) : op;
  if (scaling && strcmp(scaling, "none") != 0)
    name = tr_format(arena, "%s %s", scaling, name);
  if (schedule)
    name = tr_format(arena, "%s %s", schedule, name);
  return level ? tr_format(arena, "%s at level %s", name, level) : name;
}

static void adopt(const comparison *c, const char *op, const tr_node *record,
                  tr_node *calibration) {
  const char *base = c->problem->machines.items[0]->name;
  tr_node *records = tr_node_get(calibration, op);
  records = records ? records : tr_add_node(c->arena, calibration, op, TR_NODE_LIST);
  tr_node *copy = tr_add_node(c->arena, records, NULL, TR_NODE_MAP);
  for (int64_t i = 0; i < record->children.count; i++)
    *TR_PUSH(c->arena, &copy->children) = record->children.items[i];
  if (!tr_node_get(record, "inherited_from") && strcmp(base, c->machine->name) != 0)
    tr_add_text(c->arena, copy, "inherited_from", base);
}

typedef struct {
  const tr_op *op;
  const tr_node *record;
} base_record;

typedef TR_LIST(base_record) base_records;

/* Those that can be read. */
static base_records list_base_records(const comparison *c) {
  base_records list = {0};
  const tr_node *old = c->problem->machines.items[0]->calibration;
  for (int64_t i = 0; old && i < old->children.count; i++) {
    const tr_node *records = old->children.items[i];
    tr_error unknown;
    const tr_op *op = records->kind == TR_NODE_LIST ? tr_find_op(records->key, &unknown) : NULL;
    for (int64_t j = 0; op && j < records->children.count; j++)
      if (records->children.items[j]->kind == TR_NODE_MAP)
        *TR_PUSH(c->arena, &list) = (base_record){op, records->children.items[j]};
  }
  return list;
}

void tr_inherit_records(tr_arena *arena, tr_workspace *workspace, const tr_problem *problem,
                        tr_machine *machine, tr_node *calibration, tr_node *inherited,
                        tr_node *dropped) {
  comparison c = {arena, workspace, problem, machine};
  base_records list = list_base_records(&c);
  for (int64_t i = 0; i < list.count; i++) {
    base_record old = list.items[i];
    if (is_replaced(tr_node_get(calibration, old.op->name), old.record))
      continue;
    bool holds = still_holds(&c, old.op, old.record);
    if (holds)
      adopt(&c, old.op->name, old.record, calibration);
    tr_add_text(arena, holds ? inherited : dropped, NULL, name_of(arena, old.op->name, old.record));
  }
}

/* The larger shift at a corner of the record that no row covers; 0 if there is none. */
static double uncovered_shift(const comparison *c, base_record old) {
  double largest = 0;
  for (int corner = 0; corner < 2; corner++) {
    shift own = shift_at(c, old.op, old.record, corner);
    largest = !own.covered && fabs(own.log_ratio) > fabs(largest) ? own.log_ratio : largest;
  }
  return largest;
}

void tr_note_side_effects(tr_arena *arena, tr_workspace *workspace, tr_problem *problem,
                          tr_machine *machine, tr_node *effects) {
  comparison c = {arena, workspace, problem, machine};
  base_records list = list_base_records(&c);
  const char *note = NULL;
  for (int64_t i = 0; i < list.count; i++) {
    base_record old = list.items[i];
    bool may_move = a_change_bears_on(&c, old.op->name, tr_record_level(old.record));
    double log_ratio = may_move ? uncovered_shift(&c, old) : 0;
    if (fabs(log_ratio) < NOTABLE)
      continue;
    const char *name = name_of(arena, old.op->name, old.record);
    tr_node *row = tr_add_node(arena, effects, NULL, TR_NODE_MAP);
    tr_add_text(arena, row, "answers", name);
    tr_add_real(arena, row, "change_pct", round(100 * expm1(log_ratio)));
    note = tr_format(arena, "%s %s by up to %+.0f%%,",
                     note ? note : "the fit changes answers that it has no rows for:", name,
                     100 * expm1(log_ratio));
  }
  if (note)
    *TR_PUSH(arena, &problem->notes) =
        tr_format(arena, "%s so measure those too, or hold parameters with --keep", note);
}

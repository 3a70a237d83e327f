#include "sim/study/calibrate/inherit.h"

#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"
#include "sim/ops/answer/evidence.h"
#include "sim/ops/question/op.h"

#include <math.h>
#include <string.h>

/* A shift that is small beside any interval. */
static const double UNMOVED = 0.01;

typedef struct {
  tr_arena *arena;
  tr_workspace *workspace;
  const tr_problem *problem;
  tr_machine *machine;
} heir;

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
    const char *end = tr_node_text(tr_node_item(ends, corner));
    if (end)
      tr_parse_value(arena, own->field, end, &question.row.values[own->field], &unread);
  }
  return question;
}

/* NAN if the question has no answer. */
static double time_on(const heir *h, const tr_machine *machine, tr_question *question) {
  tr_answer answer;
  tr_error error;
  question->machine = machine;
  tr_set_text(&question->row, TR_MACHINE, machine->name);
  return tr_ask(h->workspace, question, (tr_ask_options){0}, &answer, &error)
             ? tr_real(&answer.row, TR_TIME_US)
             : NAN;
}

static bool a_change_bears_on(const heir *h, const char *op, int level) {
  tr_parameters now = tr_machine_parameters(h->arena, h->machine);
  for (int64_t i = 0; i < now.count; i++)
    if (*now.items[i].value != *h->problem->parameters.items[i].value &&
        tr_bears_on(now.items[i].path, op, level))
      return true;
  return false;
}

static bool still_holds(const heir *h, const tr_op *op, const tr_node *record) {
  if (tr_bearing_setting(h->machine, op->name, tr_record_level(record)))
    return false;
  if (!a_change_bears_on(h, op->name, tr_record_level(record)))
    return true;
  for (int corner = 0; corner < 2; corner++) {
    tr_question question = corner_of(h->arena, op, record, corner);
    double before_us = time_on(h, h->problem->machines.items[0], &question);
    if (!(fabs(time_on(h, h->machine, &question) / before_us - 1) < UNMOVED))
      return false;
  }
  return true;
}

static bool is_replaced(const tr_node *records, const tr_node *record) {
  for (int64_t i = 0; records && i < records->children.count; i++)
    if (tr_record_is_for(records->children.items[i], text_under(record, "schedule"),
                         tr_record_level(record)))
      return true;
  return false;
}

static const char *name_of(tr_arena *arena, const char *op, const tr_node *record) {
  const char *schedule = text_under(record, "schedule"), *level = text_under(record, "level");
  return tr_format(arena, "%s%s%s%s%s", schedule ? schedule : "", schedule ? " " : "", op,
                   level ? " at level " : "", level ? level : "");
}

static void adopt(const heir *h, const char *op, const tr_node *record, tr_node *calibration) {
  const char *base = h->problem->machines.items[0]->name;
  tr_node *records = tr_node_get(calibration, op);
  records = records ? records : tr_add_node(h->arena, calibration, op, TR_NODE_LIST);
  tr_node *copy = tr_add_node(h->arena, records, NULL, TR_NODE_MAP);
  for (int64_t i = 0; i < record->children.count; i++)
    *TR_PUSH(h->arena, &copy->children) = record->children.items[i];
  if (!tr_node_get(record, "inherited_from") && strcmp(base, h->machine->name) != 0)
    tr_add_text(h->arena, copy, "inherited_from", base);
}

void tr_inherit_records(tr_arena *arena, tr_workspace *workspace, const tr_problem *problem,
                        tr_machine *machine, tr_node *calibration, tr_node *inherited,
                        tr_node *dropped) {
  heir h = {arena, workspace, problem, machine};
  const tr_node *old = problem->machines.items[0]->calibration;
  for (int64_t i = 0; old && i < old->children.count; i++) {
    const tr_node *records = old->children.items[i];
    tr_error unknown;
    const tr_op *op = records->kind == TR_NODE_LIST ? tr_find_op(records->key, &unknown) : NULL;
    for (int64_t j = 0; op && j < records->children.count; j++) {
      const tr_node *record = records->children.items[j];
      if (record->kind != TR_NODE_MAP || is_replaced(tr_node_get(calibration, op->name), record))
        continue;
      bool holds = still_holds(&h, op, record);
      if (holds)
        adopt(&h, op->name, record, calibration);
      tr_add_text(arena, holds ? inherited : dropped, NULL, name_of(arena, op->name, record));
    }
  }
}

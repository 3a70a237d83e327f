#include "sim/study/calibrate/problem.h"

#include "model/base/text.h"

#include <string.h>

enum { MOST_LABELS = 100 }; /* machines that the rows name or make */

/* ---- Whose rows they are */

/* A machine column's value. */
typedef struct {
  const char *source;
  int machine; /* among the problem's; -1 if unrelated */
  int rows;
} label;

typedef struct {
  tr_arena *arena;
  tr_catalog *catalog;
  tr_problem_options options;
  tr_problem *problem;
  TR_LIST(label) labels;
} problem_builder;

static void add_note(const problem_builder *p, const char *note) {
  *TR_PUSH(p->arena, &p->problem->notes) = note;
}

static const tr_machine *load(const problem_builder *p, const char *source, tr_error *error) {
  return tr_catalog_machine(p->catalog, source, p->options.settings, p->options.setting_count,
                            error);
}

static bool shares_fit(tr_arena *arena, const tr_problem *problem, const tr_machine *other) {
  const char *parent = tr_node_text(tr_node_get(other->calibration, "inherited_from"));
  bool descends = parent && strcmp(parent, problem->machines.items[0]->name) == 0;
  tr_machine copy = *other;
  tr_parameters own = tr_machine_parameters(arena, &copy);
  bool same = own.count == problem->parameters.count;
  for (int64_t i = 0; same && i < own.count; i++)
    same = strcmp(own.items[i].path, problem->parameters.items[i].path) == 0 &&
           (descends || *own.items[i].value == *problem->parameters.items[i].value);
  return same;
}

static int machine_of(const problem_builder *p, const char *source) {
  tr_problem *problem = p->problem;
  tr_error unknown; /* a label need not be a machine that we can load */
  const tr_machine *machine = load(p, source, &unknown);
  if (tr_same_name(machine ? machine->name : source, problem->machines.items[0]->name))
    return 0;
  if (!machine || !shares_fit(p->arena, problem, machine))
    return -1;
  *TR_PUSH(p->arena, &problem->machines) = machine;
  add_note(
      p, tr_format(p->arena, "%s shares the fit, so its rows count, on its own datasheet", source));
  return (int)problem->machines.count - 1;
}

/* NULL if the rows name too many machines. */
static label *label_of(problem_builder *p, const tr_measurement *row) {
  const char *source = tr_text(&row->question.row, TR_MACHINE);
  source = source ? source : p->problem->machines.items[0]->name;
  for (int64_t i = 0; i < p->labels.count; i++)
    if (tr_same_name(p->labels.items[i].source, source))
      return &p->labels.items[i];
  if (p->labels.count == MOST_LABELS)
    return NULL;
  label added = {source, machine_of(p, source)};
  return memcpy(TR_PUSH(p->arena, &p->labels), &added, sizeof added);
}

static bool settle_unrelated(const problem_builder *p, label *other, tr_error *error) {
  const char *base = p->problem->machines.items[0]->name;
  if (p->options.only_related) {
    add_note(p, tr_format(p->arena, "left out the %d rows of %s", other->rows, other->source));
    return true;
  }
  if (p->labels.count > 1)
    return tr_refuse(error,
                     "the rows are of several machines, and %.100s (%d rows) does not share the "
                     "fit of %s; calibrate it apart, or leave it out with --only-related",
                     other->source, other->rows, base);
  other->machine = 0;
  add_note(p, tr_format(p->arena, "the rows name %s, but are fitted on the datasheet of %s",
                        other->source, base));
  return true;
}

static bool read_labels(problem_builder *p, const tr_measurements *all, tr_error *error) {
  for (int64_t i = 0; i < all->rows.count; i++) {
    label *own = label_of(p, all->rows.items[i]);
    if (!own)
      return tr_refuse(error, "the rows name too many machines: at most %d", MOST_LABELS);
    own->rows++;
  }
  for (int64_t i = 0; i < p->labels.count; i++)
    if (p->labels.items[i].machine < 0 && !settle_unrelated(p, &p->labels.items[i], error))
      return false;
  return true;
}

/* A row with settings of its own runs on one more variant. */
static bool add_own_variant(const problem_builder *p, const tr_measurement *row, int *machine,
                            tr_error *error) {
  tr_problem *problem = p->problem;
  for (*machine = 0; *machine < problem->machines.count; ++*machine)
    if (problem->machines.items[*machine] == row->question.machine)
      return true;
  *TR_PUSH(p->arena, &problem->machines) = row->question.machine;
  if (*machine == MOST_LABELS)
    tr_refuse(error, "the rows' settings make too many machines: at most %d", MOST_LABELS);
  else if (!shares_fit(p->arena, problem, row->question.machine))
    tr_refuse(error, "its settings change the fitted parameters; give those with --set");
  else
    return true;
  return tr_error_in(row, error);
}

/* Lists the rows that count in `own`, attached to their machines, and starts their samples. */
static bool choose_rows(problem_builder *p, const tr_measurements *all, tr_measurements *own,
                        tr_error *error) {
  for (int64_t i = 0; i < all->rows.count; i++) {
    tr_measurement *row = all->rows.items[i];
    int machine = label_of(p, row)->machine;
    if (machine < 0)
      continue;
    bool has_settings = row->settings.count;
    if (!tr_attach_measurement(p->catalog, row, machine ? NULL : p->options.base,
                               p->options.settings, p->options.setting_count, error) ||
        (has_settings && !add_own_variant(p, row, &machine, error)))
      return false;
    *TR_PUSH(p->arena, &own->rows) = row;
    *TR_PUSH(p->arena, &p->problem->samples) = (tr_sample){row, machine};
  }
  return true;
}

/* ---- The problem */

static void note_steps(const problem_builder *p, const tr_measurements *all) {
  bool any = false;
  for (int64_t i = 0; i < all->rows.count; i++)
    any = any || tr_is(&all->rows.items[i]->question.row, TR_OP, "step");
  if (any)
    add_note(p, "training steps mostly measure the software, so fitting the machine to them bends "
                "its hardware; calibrate --framework BASE learns from them and leaves it alone");
}

bool tr_pose_problem(tr_arena *arena, const tr_measurements *all, tr_problem_options options,
                     tr_problem *problem, tr_error *error) {
  *problem = (tr_problem){.fold_count = TR_FOLDS};
  problem_builder p = {arena, tr_catalog_new(arena), options, problem};
  note_steps(&p, all);
  const tr_machine *base = load(&p, options.base, error);
  if (!base)
    return false;
  *TR_PUSH(arena, &problem->machines) = base;
  problem->parameters =
      tr_machine_parameters(arena, memcpy(TR_NEW(arena, tr_machine), base, sizeof *base));
  if (!problem->parameters.count)
    return tr_refuse(error, "%s has no fitted parameters; start from the nearest real machine",
                     base->name);
  tr_measurements own = {0};
  if (!read_labels(&p, all, error) || !choose_rows(&p, all, &own, error))
    return false;
  const tr_prediction *predictions = tr_predict(arena, &own, error);
  if (!predictions || !tr_settle_samples(arena, problem, predictions, error))
    return false;
  tr_note_far_off(arena, problem, base->name);
  return true;
}

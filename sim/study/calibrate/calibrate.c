#include "sim/study/calibrate/calibrate.h"

#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"
#include "sim/study/calibrate/datasheet.h"
#include "sim/study/calibrate/disagreement.h"
#include "sim/study/calibrate/inherit.h"
#include "sim/study/calibrate/record.h"
#include "sim/study/calibrate/solution.h"

#include <string.h>

typedef struct {
  tr_arena *arena;
  const tr_calibration_options *options;
  tr_calibration *calibration;
  tr_workspace *workspace;
  tr_problem problem;
  bool *movable; /* for each parameter: the options let it move */
  tr_solution solution;
} calibrator;

static bool is_measured(const tr_problem *problem, const char *path) {
  for (const tr_sample *own = problem->samples.items;
       own < problem->samples.items + problem->samples.count; own++)
    if (tr_is_measured_by(path, &own->row->question.row, own->level))
      return true;
  return false;
}

/* Those that some row measures by itself, unless --fit has named them. */
static const bool *find_measured(calibrator *c) {
  bool *measured = TR_ARRAY(c->arena, bool, c->problem.parameters.count);
  for (int64_t i = 0; i < c->problem.parameters.count; i++)
    measured[i] = c->movable[i] && (c->options->fit.count ||
                                    is_measured(&c->problem, c->problem.parameters.items[i].path));
  return measured;
}

/* The base's source for a value does not vouch for a new one. A machine that is refitted under its
 * own name already says where its values come from. */
static const tr_node *new_sources(const calibrator *c) {
  const tr_machine *base = c->problem.machines.items[0];
  bool renamed = strcmp(c->options->name, base->name) != 0;
  tr_node *sources = tr_copy_sources(c->arena, base->sources);
  for (int64_t i = 0; i < base->overridden.count; i++) {
    const char *path = base->overridden.items[i];
    if (i >= c->options->rows.setting_count)
      tr_set_source(c->arena, sources, path, "raised by calibrate, to leave room for the data");
    else if (renamed || !strstr(path, "fitted."))
      tr_set_source(c->arena, sources, path, "given to calibrate with --set");
  }
  if (renamed)
    tr_credit_the_fit(c->arena, &c->problem, &c->solution, base->name, sources);
  return sources;
}

static tr_machine *with_fitted_values(const calibrator *c, const tr_machine *original) {
  tr_machine *machine = memcpy(TR_NEW(c->arena, tr_machine), original, sizeof *original);
  tr_apply_solution(&c->solution, tr_machine_parameters(c->arena, machine));
  return machine;
}

/* The engine's answers on the new machine and its variants. */
static const tr_prediction *predict_samples(const calibrator *c, tr_error *error) {
  const tr_problem *problem = &c->problem;
  tr_machine **machines = TR_ARRAY(c->arena, tr_machine *, problem->machines.count);
  for (int64_t i = 0; i < problem->machines.count; i++)
    machines[i] = with_fitted_values(c, problem->machines.items[i]);
  tr_measurements rows = {0};
  for (int64_t i = 0; i < problem->samples.count; i++) {
    tr_measurement *row = *TR_PUSH(c->arena, &rows.rows) = problem->samples.items[i].row;
    row->question.machine = machines[problem->samples.items[i].machine];
  }
  return tr_predict(c->arena, &rows, error);
}

static bool write_up(calibrator *c, tr_error *error) {
  tr_arena *arena = c->arena;
  const tr_machine *base = c->problem.machines.items[0];
  tr_machine *machine = with_fitted_values(c, base);
  machine->name = c->options->name;
  machine->sources = new_sources(c);
  if (strcmp(machine->name, base->name) != 0)
    machine->description = tr_format(arena, "%.400s, calibrated anew", base->name);
  tr_fit_outcome outcome = {&c->problem, machine, predict_samples(c, error),
                            c->solution.held_out_errors};
  if (!outcome.predictions)
    return false;

  tr_node *report = c->calibration->report = tr_node_new(arena, TR_NODE_MAP);
  tr_add_text(arena, report, "machine", machine->name);
  tr_add_text(arena, report, "base", base->name);
  tr_add_outcome_errors(arena, &outcome, report);
  tr_node *records =
      tr_record_outcome(arena, &outcome, tr_add_node(arena, report, "by_op", TR_NODE_LIST));
  tr_report_parameters(arena, &c->problem, &c->solution, c->movable, report);
  tr_node *inherited = tr_add_node(arena, report, "inherited", TR_NODE_LIST);
  tr_node *dropped = tr_add_node(arena, report, "dropped", TR_NODE_LIST);
  tr_inherit_records(arena, c->workspace, &c->problem, machine, records, inherited, dropped);
  machine->calibration = records;
  tr_note_side_effects(arena, c->workspace, &c->problem, machine,
                       tr_add_node(arena, report, "side_effects", TR_NODE_LIST));
  c->calibration->file = tr_machine_format(arena, machine);
  return tr_machine_parse(arena, "the new machine", c->calibration->file, error);
}

static bool fit_and_write_up(void *context, tr_error *error) {
  calibrator *c = context;
  tr_note_disagreements(c->arena, &c->problem);
  if (!tr_raise_datasheet(c->arena, c->workspace, &c->problem, error))
    return false;
  tr_start_solution(c->arena, &c->problem, &c->solution);
  if (!tr_solve(c->arena, c->workspace, &c->problem, find_measured(c), &c->solution, error))
    return false;
  if (!c->solution.unknown_count)
    *TR_PUSH(c->arena, &c->problem.notes) =
        "these rows measure no parameter that may move, so only their error is recorded; --fit "
        "can name some";
  return write_up(c, error);
}

bool tr_calibrate(tr_arena *arena, const tr_measurements *all,
                  const tr_calibration_options *options, tr_calibration *calibration,
                  tr_error *error) {
  calibrator c = {arena, options, calibration, tr_workspace_new()};
  *calibration = (tr_calibration){0};
  bool done = (c.workspace || tr_fail(error, "out of memory")) &&
              tr_pose_problem(arena, all, options->rows, &c.problem, error) &&
              tr_find_movable(arena, &c.problem, options, &c.movable, error) &&
              tr_guard(arena, fit_and_write_up, &c, error);
  tr_workspace_free(c.workspace);
  for (int64_t i = 0; i < c.problem.notes.count; i++)
    *TR_PUSH(arena, &calibration->notes) = c.problem.notes.items[i];
  return done;
}

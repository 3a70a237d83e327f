#include "sim/study/calibrate/calibrate.h"

#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"
#include "sim/study/calibrate/datasheet.h"
#include "sim/study/calibrate/disagreement.h"
#include "sim/study/calibrate/folds.h"
#include "sim/study/calibrate/inherit.h"
#include "sim/study/calibrate/record.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  const tr_calibration_options *options;
  tr_calibration *calibration;
  tr_workspace *workspace;
  tr_problem problem;
  bool *movable; /* for each parameter: the options let it move */
  tr_unknowns unknowns;
  tr_cross_validated fit;
} calibrator;

static bool mark_under(calibrator *c, const char *start, bool movable, tr_error *error) {
  tr_nearest nearest = {start};
  size_t length = strlen(start);
  bool found = false;
  for (int64_t i = 0; i < c->problem.parameters.count; i++) {
    const char *path = c->problem.parameters.items[i].path;
    tr_nearest_offer(&nearest, path);
    if (strncmp(path, start, length) == 0 && (!path[length] || path[length] == '.')) {
      c->movable[i] = movable;
      found = true;
    }
  }
  if (found)
    return true;
  tr_refuse(error, "--%s: no fitted parameter is under '%.100s'", movable ? "fit" : "keep", start);
  return tr_suggest(&nearest, "`tilerank machines NAME` shows them", error);
}

static bool find_movable(calibrator *c, tr_error *error) {
  const tr_paths *fit = &c->options->fit, *keep = &c->options->keep;
  c->movable = TR_ARRAY(c->arena, bool, c->problem.parameters.count);
  for (int64_t i = 0; i < c->problem.parameters.count; i++)
    c->movable[i] = !fit->count;
  for (int64_t i = 0; i < fit->count; i++)
    if (!mark_under(c, fit->items[i], true, error))
      return false;
  for (int64_t i = 0; i < keep->count; i++)
    if (!mark_under(c, keep->items[i], false, error))
      return false;
  return true;
}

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

/* Four digits are more than any fit determines. */
static double rounded(const tr_parameter *parameter, double value) {
  char text[32];
  snprintf(text, sizeof text, "%.3e", value);
  return fmin(parameter->most, fmax(parameter->least, strtod(text, NULL)));
}

/* NULL if the parameter keeps its base value. */
static const tr_fitted *fitted_of(const calibrator *c, int parameter) {
  for (int64_t i = 0; i < c->unknowns.count; i++)
    if (c->unknowns.items[i].parameter == parameter && c->fit.fitted[i].determined)
      return &c->fit.fitted[i];
  return NULL;
}

static void report_parameters(const calibrator *c, tr_node *report) {
  tr_arena *arena = c->arena;
  tr_node *fitted = tr_add_node(arena, report, "parameters", TR_NODE_LIST);
  tr_node *undetermined = tr_add_node(arena, report, "undetermined", TR_NODE_LIST);
  for (int i = 0; i < c->problem.parameters.count; i++) {
    const tr_parameter *base = &c->problem.parameters.items[i];
    const tr_fitted *own = fitted_of(c, i);
    if (!own && c->movable[i])
      tr_add_text(arena, undetermined, NULL, base->path);
    if (!own)
      continue;
    tr_node *row = tr_add_node(arena, fitted, NULL, TR_NODE_MAP);
    tr_add_text(arena, row, "parameter", base->path);
    tr_add_text(arena, row, "base", tr_format_quantity(arena, *base->value, base->dimension));
    tr_add_text(arena, row, "fitted",
                tr_format_quantity(arena, rounded(base, own->value), base->dimension));
    tr_add_real(arena, row, "uncertainty_pct", round(1000 * own->spread) / 10);
    tr_add_text(arena, row, "meaning", base->help);
  }
}

static void set_source(tr_arena *arena, tr_node *sources, const char *path, const char *text) {
  tr_node *source = tr_node_get(sources, path);
  source = source ? source : tr_add_node(arena, sources, path, TR_NODE_TEXT);
  *source = (tr_node){TR_NODE_TEXT, .key = path, .text = text};
}

/* The base's source for a value does not vouch for a new one. A machine that is refitted under its
 * own name already says where its values come from. */
static const tr_node *new_sources(const calibrator *c) {
  const tr_machine *base = c->problem.machines.items[0];
  bool renamed = strcmp(c->options->name, base->name) != 0;
  tr_node *sources = tr_node_new(c->arena, TR_NODE_MAP);
  for (int64_t i = 0; base->sources && i < base->sources->children.count; i++)
    *tr_add_node(c->arena, sources, NULL, TR_NODE_TEXT) = *base->sources->children.items[i];
  for (int64_t i = 0; i < base->overridden.count; i++) {
    const char *path = base->overridden.items[i];
    if (i >= c->options->rows.setting_count)
      set_source(c->arena, sources, path, "raised by calibrate, to leave room for the data");
    else if (renamed || !strstr(path, "fitted."))
      set_source(c->arena, sources, path, "given to calibrate with --set");
  }
  const char *fit =
      tr_format(c->arena, "fitted to the data under calibration, or else as on %s", base->name);
  for (int i = 0; i < c->problem.parameters.count; i++) {
    const char *path = c->problem.parameters.items[i].path;
    const char *section =
        tr_copy_text(c->arena, path, (size_t)(strstr(path, "fitted.") - path) + strlen("fitted"));
    if (renamed && fitted_of(c, i))
      set_source(c->arena, sources, tr_node_get(sources, path) ? path : section, fit);
  }
  return sources;
}

static tr_machine *with_fitted_values(const calibrator *c, const tr_machine *original) {
  tr_machine *machine = memcpy(TR_NEW(c->arena, tr_machine), original, sizeof *original);
  tr_parameters parameters = tr_machine_parameters(c->arena, machine);
  for (int i = 0; i < parameters.count; i++) {
    const tr_parameter *base = &c->problem.parameters.items[i];
    const tr_fitted *own = fitted_of(c, i);
    *parameters.items[i].value = own ? rounded(base, own->value) : *base->value;
  }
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
                            c->fit.held_out_errors};
  if (!outcome.predictions)
    return false;

  tr_node *report = c->calibration->report = tr_node_new(arena, TR_NODE_MAP);
  tr_add_text(arena, report, "machine", machine->name);
  tr_add_text(arena, report, "base", base->name);
  tr_add_outcome_errors(arena, &outcome, report);
  tr_node *records =
      tr_record_outcome(arena, &outcome, tr_add_node(arena, report, "by_op", TR_NODE_LIST));
  report_parameters(c, report);
  tr_node *inherited = tr_add_node(arena, report, "inherited", TR_NODE_LIST);
  tr_node *dropped = tr_add_node(arena, report, "dropped", TR_NODE_LIST);
  tr_inherit_records(arena, c->workspace, &c->problem, machine, records, inherited, dropped);
  machine->calibration = records;
  tr_note_side_effects(arena, c->workspace, &c->problem, machine,
                       tr_add_node(arena, report, "side_effects", TR_NODE_LIST));
  c->calibration->machine_file = tr_machine_format(arena, machine);
  return tr_machine_parse(arena, "the new machine", c->calibration->machine_file, error);
}

static bool fit_and_write_up(void *context, tr_error *error) {
  calibrator *c = context;
  tr_note_disagreements(c->arena, &c->problem);
  if (!tr_raise_datasheet(c->arena, c->workspace, &c->problem, error))
    return false;
  tr_trial *start = tr_trial_new(c->arena, &c->problem, c->workspace, NULL);
  for (int64_t i = 0; i < c->problem.samples.count; i++)
    if (!tr_trial_anchor(start, i, error))
      return false;
  c->unknowns = tr_find_unknowns(c->arena, &c->problem, find_measured(c), start);
  tr_workspace_forget(c->workspace);
  if (!c->unknowns.count)
    *TR_PUSH(c->arena, &c->problem.notes) =
        "these rows measure no parameter that may move, so only their error is recorded; --fit "
        "can name some";
  bool base_saw_rows = c->unknowns.count && tr_base_saw_rows(&c->problem);
  if (base_saw_rows)
    *TR_PUSH(c->arena, &c->problem.notes) =
        "the base was fitted to a file like one of these, so the folds loosen their prior";
  return tr_cross_validate(c->arena, &c->problem, &c->unknowns, start, base_saw_rows, &c->fit,
                           error) &&
         write_up(c, error);
}

bool tr_calibrate(tr_arena *arena, const tr_measurements *all,
                  const tr_calibration_options *options, tr_calibration *calibration,
                  tr_error *error) {
  calibrator c = {arena, options, calibration, tr_workspace_new()};
  *calibration = (tr_calibration){0};
  bool done = (c.workspace || tr_fail(error, "out of memory")) &&
              tr_pose_problem(arena, all, options->rows, &c.problem, error) &&
              find_movable(&c, error) && tr_guard(arena, fit_and_write_up, &c, error);
  tr_workspace_free(c.workspace);
  for (int64_t i = 0; i < c.problem.notes.count; i++)
    *TR_PUSH(arena, &calibration->notes) = c.problem.notes.items[i];
  return done;
}

/* The calibration of a framework: one fit of its costs to the runs' times, and one of its allocator
 * to their memory. */
#include "model/base/text.h"
#include "sim/study/calibrate/allocator.h"
#include "sim/study/calibrate/disagreement.h"
#include "sim/study/calibrate/record.h"

#include <assert.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  const tr_calibration_options *options;
  tr_calibration *calibration;
  tr_workspace *workspace;
  tr_measured_runs runs;
  tr_problem times, memory;
  bool *movable; /* for each parameter: the options let it move */
  tr_solution solution;
} calibrator;

static bool is_of_allocator(const tr_parameter *parameter) {
  return tr_starts_with(parameter->path, TR_ALLOCATOR_KEYS);
}

static bool is_one_question(const tr_problem *problem) {
  for (int64_t i = 1; i < problem->samples.count; i++)
    if (problem->samples.items[i].question != problem->samples.items[0].question)
      return false;
  return true;
}

/* One run cannot tell one cost from another, so unless --fit names some it moves the overall rate.
 */
static const bool *movable_in(const calibrator *c, const tr_problem *problem) {
  bool only_rate = !problem->of_memory && !c->options->fit.count && is_one_question(problem);
  bool *movable = TR_ARRAY(c->arena, bool, problem->parameters.count);
  for (int64_t i = 0; i < problem->parameters.count; i++) {
    const tr_parameter *parameter = &problem->parameters.items[i];
    movable[i] = c->movable[i] && is_of_allocator(parameter) == problem->of_memory &&
                 (!only_rate || strcmp(parameter->path, TR_OVERALL_RATE) == 0);
  }
  return movable;
}

/* With --fit on the allocator alone, the times and the base's record of them are left as they are.
 */
static bool takes_times(const calibrator *c) {
  bool any = !c->options->fit.count;
  for (int64_t i = 0; i < c->times.parameters.count; i++)
    any = any || (c->movable[i] && !is_of_allocator(&c->times.parameters.items[i]));
  return any && c->times.samples.count;
}

static bool solve(calibrator *c, tr_problem *problem, const double **held_out_errors,
                  tr_error *error) {
  if (!tr_solve(c->arena, c->workspace, problem, movable_in(c, problem), &c->solution, error))
    return false;
  *held_out_errors = c->solution.held_out_errors;
  return true;
}

static const tr_prediction *predict_runs(const calibrator *c, tr_framework *framework,
                                         tr_error *error) {
  tr_apply_solution(&c->solution, tr_framework_parameters(c->arena, framework));
  for (int64_t i = 0; i < c->runs.all.rows.count; i++)
    c->runs.all.rows.items[i]->question.framework = framework;
  return tr_predict(c->arena, &c->runs.all, error);
}

static const tr_node *record_times(calibrator *c, const tr_prediction *of_runs,
                                   const double *held_out_errors) {
  assert(c->times.samples.count);
  tr_node *report = c->calibration->report;
  tr_prediction *predictions = TR_ARRAY(c->arena, tr_prediction, c->times.samples.count);
  for (int64_t i = 0; i < c->times.samples.count; i++)
    predictions[i] = of_runs[c->times.samples.items[i].run];
  tr_fit_outcome outcome = {&c->times, NULL, predictions, held_out_errors};
  tr_add_outcome_errors(c->arena, &outcome, report);
  tr_add_errors_by_model(c->arena, &outcome,
                         tr_add_node(c->arena, report, "by_model", TR_NODE_LIST));
  if (!held_out_errors)
    *TR_PUSH(c->arena, &c->times.notes) = "the runs are of one model, so none can be held out, and "
                                          "the interval is a wide assumed one";
  return tr_record_outcome(c->arena, &outcome,
                           tr_add_node(c->arena, report, "by_op", TR_NODE_LIST));
}

static bool write_up(const calibrator *c, tr_framework *framework, tr_error *error) {
  tr_arena *arena = c->arena;
  const char *base = c->times.framework->name;
  tr_apply_solution(&c->solution, tr_framework_parameters(arena, framework));
  tr_report_parameters(arena, &c->times, &c->solution, c->movable, c->calibration->report);
  framework->name = c->options->name;
  if (strcmp(framework->name, base) != 0) {
    tr_node *sources = tr_copy_sources(arena, framework->sources);
    tr_credit_the_fit(arena, &c->times, &c->solution, base, sources);
    framework->sources = sources;
    framework->description = tr_format(arena, "%.400s, calibrated anew", base);
  }
  c->calibration->file = tr_framework_format(arena, framework);
  return tr_framework_parse(arena, "the new framework", c->calibration->file, error);
}

static bool fit_and_write_up(void *context, tr_error *error) {
  calibrator *c = context;
  tr_arena *arena = c->arena;
  tr_framework framework = *c->times.framework;
  tr_memory_outcome memory = {&c->runs, &c->memory};
  const double *held_out_times = NULL;
  c->memory = tr_pose_memory(arena, &c->times, &c->runs);
  tr_start_solution(arena, &c->times, &c->solution);
  if ((takes_times(c) && !solve(c, &c->times, &held_out_times, error)) ||
      (c->memory.samples.count && !solve(c, &c->memory, &memory.held_out_errors, error)))
    return false;
  memory.predictions = predict_runs(c, &framework, error);
  if (!memory.predictions)
    return false;

  tr_node *report = c->calibration->report = tr_node_new(arena, TR_NODE_MAP);
  tr_add_text(arena, report, "framework", c->options->name);
  tr_add_text(arena, report, "base", framework.name);
  if (takes_times(c)) {
    tr_note_disagreements(arena, &c->times);
    framework.calibration = record_times(c, memory.predictions, held_out_times);
  }
  tr_settle_margin(arena, &memory, c->movable, &c->solution);
  tr_report_memory(arena, &memory, report);
  return write_up(c, &framework, error);
}

static void add_notes(tr_arena *arena, const tr_problem *problem, tr_calibration *calibration) {
  for (int64_t i = 0; i < problem->notes.count; i++) {
    bool said = false;
    for (int64_t j = 0; j < calibration->notes.count; j++)
      said = said || strcmp(calibration->notes.items[j], problem->notes.items[i]) == 0;
    if (!said)
      *TR_PUSH(arena, &calibration->notes) = problem->notes.items[i];
  }
}

bool tr_calibrate_framework(tr_arena *arena, const tr_measurements *all, const char *base,
                            const tr_calibration_options *options, tr_calibration *calibration,
                            tr_error *error) {
  calibrator c = {arena, options, calibration, tr_workspace_new()};
  *calibration = (tr_calibration){0};
  bool done = (c.workspace || tr_fail(error, "out of memory")) &&
              tr_pose_runs(arena, all, base, options->rows, &c.runs, &c.times, error) &&
              tr_find_movable(arena, &c.times, options, &c.movable, error) &&
              tr_guard(arena, fit_and_write_up, &c, error);
  tr_workspace_free(c.workspace);
  add_notes(arena, &c.times, calibration);
  add_notes(arena, &c.memory, calibration);
  return done;
}

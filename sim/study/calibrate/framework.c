/* The calibration of a framework: one fit of its costs to the runs' times, and one of its allocator
 * to their memory. */
#include "model/base/text.h"
#include "sim/study/calibrate/allocator.h"
#include "sim/study/calibrate/disagreement.h"
#include "sim/study/calibrate/record.h"

#include <string.h>

typedef struct {
  tr_arena *arena;
  const tr_calibration_options *options;
  tr_calibration *calibration;
  tr_workspace *workspace;
  tr_runs runs;
  tr_problem times, memory;
  bool *movable; /* for each parameter: the options let it move */
  tr_solution solution;
} learner;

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
static const bool *movable_in(const learner *l, const tr_problem *problem) {
  bool only_rate = !problem->of_memory && !l->options->fit.count && is_one_question(problem);
  bool *movable = TR_ARRAY(l->arena, bool, problem->parameters.count);
  for (int64_t i = 0; i < problem->parameters.count; i++) {
    const tr_parameter *parameter = &problem->parameters.items[i];
    movable[i] = l->movable[i] && is_of_allocator(parameter) == problem->of_memory &&
                 (!only_rate || strcmp(parameter->path, TR_OVERALL_RATE) == 0);
  }
  return movable;
}

/* With --fit on the allocator alone, the times and the base's record of them are left as they are.
 */
static bool takes_times(const learner *l) {
  bool any = !l->options->fit.count;
  for (int64_t i = 0; i < l->times.parameters.count; i++)
    any = any || (l->movable[i] && !is_of_allocator(&l->times.parameters.items[i]));
  return any && l->times.samples.count;
}

static bool solve(learner *l, tr_problem *problem, const double **held_out_errors,
                  tr_error *error) {
  if (!tr_solve(l->arena, l->workspace, problem, movable_in(l, problem), &l->solution, error))
    return false;
  *held_out_errors = l->solution.held_out_errors;
  return true;
}

static const tr_prediction *predict_runs(const learner *l, tr_framework *framework,
                                         tr_error *error) {
  tr_apply_solution(&l->solution, tr_framework_parameters(l->arena, framework));
  for (int64_t i = 0; i < l->runs.all.rows.count; i++)
    l->runs.all.rows.items[i]->question.framework = framework;
  return tr_predict(l->arena, &l->runs.all, error);
}

static const tr_node *record_times(learner *l, const tr_prediction *of_runs,
                                   const double *held_out_errors) {
  tr_node *report = l->calibration->report;
  tr_prediction *predictions = TR_ARRAY(l->arena, tr_prediction, l->times.samples.count);
  for (int64_t i = 0; i < l->times.samples.count; i++)
    predictions[i] = of_runs[l->times.samples.items[i].run];
  tr_fit_outcome outcome = {&l->times, NULL, predictions, held_out_errors};
  tr_add_outcome_errors(l->arena, &outcome, report);
  tr_add_errors_by_model(l->arena, &outcome,
                         tr_add_node(l->arena, report, "by_model", TR_NODE_LIST));
  if (!held_out_errors)
    *TR_PUSH(l->arena, &l->times.notes) = "the runs are of one model, so none can be held out, and "
                                          "the interval is a wide assumed one";
  return tr_record_outcome(l->arena, &outcome,
                           tr_add_node(l->arena, report, "by_op", TR_NODE_LIST));
}

static bool write_up(const learner *l, tr_framework *framework, tr_error *error) {
  tr_arena *arena = l->arena;
  const char *base = l->times.framework->name;
  tr_apply_solution(&l->solution, tr_framework_parameters(arena, framework));
  tr_report_parameters(arena, &l->times, &l->solution, l->movable, l->calibration->report);
  framework->name = l->options->name;
  if (strcmp(framework->name, base) != 0) {
    tr_node *sources = tr_copy_sources(arena, framework->sources);
    tr_credit_the_fit(arena, &l->times, &l->solution, base, sources);
    framework->sources = sources;
    framework->description = tr_format(arena, "%.400s, calibrated anew", base);
  }
  l->calibration->file = tr_framework_format(arena, framework);
  return tr_framework_parse(arena, "the new framework", l->calibration->file, error);
}

static bool learn(void *context, tr_error *error) {
  learner *l = context;
  tr_arena *arena = l->arena;
  tr_framework framework = *l->times.framework;
  tr_memory_outcome memory = {&l->runs, &l->memory};
  const double *held_out_times = NULL;
  l->memory = tr_pose_memory(arena, &l->times, &l->runs);
  tr_start_solution(arena, &l->times, &l->solution);
  if ((takes_times(l) && !solve(l, &l->times, &held_out_times, error)) ||
      (l->memory.samples.count && !solve(l, &l->memory, &memory.held_out_errors, error)))
    return false;
  memory.predictions = predict_runs(l, &framework, error);
  if (!memory.predictions)
    return false;

  tr_node *report = l->calibration->report = tr_node_new(arena, TR_NODE_MAP);
  tr_add_text(arena, report, "framework", l->options->name);
  tr_add_text(arena, report, "base", framework.name);
  if (takes_times(l)) {
    tr_note_disagreements(arena, &l->times);
    framework.calibration = record_times(l, memory.predictions, held_out_times);
  }
  tr_settle_margin(arena, &memory, l->movable, &l->solution);
  tr_report_memory(arena, &memory, report);
  return write_up(l, &framework, error);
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
  learner l = {arena, options, calibration, tr_workspace_new()};
  *calibration = (tr_calibration){0};
  bool done = (l.workspace || tr_fail(error, "out of memory")) &&
              tr_pose_runs(arena, all, base, options->rows, &l.runs, &l.times, error) &&
              tr_find_movable(arena, &l.times, options, &l.movable, error) &&
              tr_guard(arena, learn, &l, error);
  tr_workspace_free(l.workspace);
  add_notes(arena, &l.times, calibration);
  add_notes(arena, &l.memory, calibration);
  return done;
}

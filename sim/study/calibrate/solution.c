#include "sim/study/calibrate/solution.h"

#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/calibrate/folds.h"
#include "sim/study/calibrate/record.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool mark_under(const tr_problem *problem, const char *start, bool mark, bool *movable,
                       tr_error *error) {
  tr_nearest nearest = {start};
  size_t length = strlen(start);
  bool found = false;
  for (int64_t i = 0; i < problem->parameters.count; i++) {
    const char *path = problem->parameters.items[i].path;
    tr_nearest_offer(&nearest, path);
    if (strncmp(path, start, length) == 0 && (!path[length] || path[length] == '.')) {
      movable[i] = mark;
      found = true;
    }
  }
  if (found)
    return true;
  tr_refuse(error, "--%s: no fitted parameter is under '%.100s'", mark ? "fit" : "keep", start);
  return tr_suggest(&nearest,
                    problem->framework ? "`tilerank frameworks NAME` shows them"
                                       : "`tilerank machines NAME` shows them",
                    error);
}

bool tr_find_movable(tr_arena *arena, const tr_problem *problem,
                     const tr_calibration_options *options, bool **movable, tr_error *error) {
  const tr_paths *fit = &options->fit, *keep = &options->keep;
  *movable = TR_ARRAY(arena, bool, problem->parameters.count);
  for (int64_t i = 0; i < problem->parameters.count; i++)
    (*movable)[i] = !fit->count;
  for (int64_t i = 0; i < fit->count; i++)
    if (!mark_under(problem, fit->items[i], true, *movable, error))
      return false;
  for (int64_t i = 0; i < keep->count; i++)
    if (!mark_under(problem, keep->items[i], false, *movable, error))
      return false;
  return true;
}

void tr_start_solution(tr_arena *arena, const tr_problem *problem, tr_solution *solution) {
  *solution = (tr_solution){TR_ARRAY(arena, tr_fitted, problem->parameters.count)};
  for (int64_t i = 0; i < problem->parameters.count; i++)
    solution->values[i].value = *problem->parameters.items[i].value;
}

/* Four digits are more than any fit determines. */
static double rounded(const tr_parameter *parameter, double value) {
  char text[32];
  snprintf(text, sizeof text, "%.3e", value);
  return fmin(parameter->most, fmax(parameter->least, strtod(text, NULL)));
}

static bool anchor_samples(tr_arena *arena, const tr_problem *problem, tr_trial *trial,
                           tr_error *error) {
  bool anchored = true;
  tr_begin_task(arena, "anchoring the estimates");
  for (int64_t i = 0; anchored && i < problem->samples.count; i++) {
    anchored = tr_trial_anchor(trial, i, error);
    tr_advance_task(arena, i + 1, problem->samples.count);
  }
  tr_end_task(arena);
  return anchored;
}

bool tr_solve(tr_arena *arena, tr_workspace *workspace, tr_problem *problem, const bool *movable,
              tr_solution *solution, tr_error *error) {
  tr_trial *start = tr_trial_new(arena, problem, workspace, NULL);
  if (!anchor_samples(arena, problem, start, error))
    return false;
  tr_unknowns unknowns = tr_find_unknowns(arena, problem, movable, start);
  tr_workspace_forget(workspace);
  bool base_saw_rows = unknowns.count && tr_base_saw_rows(problem);
  if (base_saw_rows)
    *TR_PUSH(arena, &problem->notes) =
        "the base was fitted to a file like one of these, so the folds loosen their prior";
  tr_cross_validated result;
  tr_begin_task(arena, "fitting the %s", problem->of_memory ? "memory" : "times");
  bool fitted = tr_cross_validate(arena, problem, &unknowns, start, base_saw_rows, &result, error);
  tr_end_task(arena);
  if (!fitted)
    return false;
  for (int64_t i = 0; i < unknowns.count; i++) {
    int parameter = unknowns.items[i].parameter;
    tr_fitted own = result.fitted[i];
    own.value = rounded(&problem->parameters.items[parameter], own.value);
    if (own.determined)
      solution->values[parameter] = own;
  }
  solution->unknown_count = unknowns.count;
  solution->held_out_errors = result.held_out_errors;
  return true;
}

void tr_apply_solution(const tr_solution *solution, tr_parameters parameters) {
  for (int64_t i = 0; i < parameters.count; i++)
    *parameters.items[i].value = solution->values[i].value;
}

void tr_report_parameters(tr_arena *arena, const tr_problem *problem, const tr_solution *solution,
                          const bool *movable, tr_node *report) {
  tr_node *fitted = tr_add_node(arena, report, "parameters", TR_NODE_LIST);
  tr_node *undetermined = tr_add_node(arena, report, "undetermined", TR_NODE_LIST);
  for (int i = 0; i < problem->parameters.count; i++) {
    const tr_parameter *base = &problem->parameters.items[i];
    const tr_fitted *own = &solution->values[i];
    if (!own->determined && movable[i])
      tr_add_text(arena, undetermined, NULL, base->path);
    if (!own->determined)
      continue;
    tr_node *row = tr_add_node(arena, fitted, NULL, TR_NODE_MAP);
    tr_add_text(arena, row, "parameter", base->path);
    tr_add_text(arena, row, "base", tr_format_quantity(arena, *base->value, base->dimension));
    tr_add_text(arena, row, "fitted", tr_format_quantity(arena, own->value, base->dimension));
    if (!isnan(own->spread))
      tr_add_real(arena, row, "uncertainty_pct", round(1000 * own->spread) / 10);
    tr_add_text(arena, row, "meaning", base->help);
  }
}

tr_node *tr_copy_sources(tr_arena *arena, const tr_node *sources) {
  tr_node *copy = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; sources && i < sources->children.count; i++)
    *tr_add_node(arena, copy, NULL, TR_NODE_TEXT) = *sources->children.items[i];
  return copy;
}

void tr_set_source(tr_arena *arena, tr_node *sources, const char *path, const char *text) {
  tr_node *source = tr_node_get(sources, path);
  source = source ? source : tr_add_node(arena, sources, path, TR_NODE_TEXT);
  *source = (tr_node){TR_NODE_TEXT, .key = path, .text = text};
}

void tr_credit_the_fit(tr_arena *arena, const tr_problem *problem, const tr_solution *solution,
                       const char *base, tr_node *sources) {
  const char *fit =
      tr_format(arena, "fitted to the data under calibration, or else as on %s", base);
  for (int i = 0; i < problem->parameters.count; i++) {
    const char *path = problem->parameters.items[i].path;
    const char *fitted = strstr(path, "fitted.");
    assert(fitted);
    const char *section = tr_copy_text(arena, path, (size_t)(fitted - path) + strlen("fitted"));
    if (solution->values[i].determined)
      tr_set_source(arena, sources, tr_node_get(sources, path) ? path : section, fit);
  }
}

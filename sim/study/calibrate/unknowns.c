#include "sim/study/calibrate/unknowns.h"

#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHIP, LIBRARY, FIRST_LEVEL };

/* Far enough to wake a term that a max() hides at the base value. */
static const double PROBE = 2;

/* The distance to the upper limit, in logarithms, is a softplus of this width. */
static const double SOFTNESS = 0.02;

/* Priors, in logarithms. A stack's overall rate, and the costs that another stack may lack
 * altogether, differ far more than one kind of kernel does from the rest. */
static const double USUAL_SCALE = 0.15, WIDE_SCALE = 0.7;

/* These divide a datasheet rate by 1 + their value, so the fit moves the efficiency 1 / (1 +
 * value). */
static bool is_rate_overhead(const tr_parameter *parameter) {
  return strstr(parameter->path, ".math_overhead") || strstr(parameter->path, ".memory_overhead");
}

static double scaled_below(double value, double most, double coordinate) {
  assert(value > 0 && most > 0);
  double room = fmax(log(most / value), SOFTNESS / 10);
  double left = room + SOFTNESS * log1p(-exp(-room / SOFTNESS)) - coordinate;
  double softened = fmax(left, 0) + SOFTNESS * log1p(exp(-fabs(left) / SOFTNESS));
  return most * exp(-softened);
}

double tr_value_at(const tr_parameter *base, double coordinate) {
  if (coordinate == 0)
    return *base->value;
  double value = is_rate_overhead(base)
                     ? 1 / scaled_below(1 / (1 + *base->value), 1, coordinate) - 1
                     : scaled_below(*base->value, base->most, coordinate);
  return fmin(base->most, fmax(base->least, value));
}

double tr_unknown_at(const tr_problem *problem, const tr_unknown *unknown, double coordinate) {
  const tr_parameter *base = &problem->parameters.items[unknown->parameter];
  if (unknown->offset == 0)
    return tr_value_at(base, coordinate);
  double value = *base->value + (*base->value + unknown->offset) * expm1(coordinate);
  return fmin(base->most, fmax(base->least, value));
}

static int section_of(const char *path) {
  if (tr_starts_with(path, "fabric."))
    return FIRST_LEVEL + (int)strtol(path + strlen("fabric."), NULL, 10);
  return tr_starts_with(path, "library.") ? LIBRARY : CHIP;
}

static int slowing_of(const tr_parameter *parameter) {
  switch (parameter->dimension) {
  case TR_IN_SECONDS:
  case TR_IN_CYCLES:
    return 1;
  case TR_IN_BYTES:
    return 0;
  case TR_UNITLESS: /* the library's efficiencies are relative to the fabric's */
    return -(is_rate_overhead(parameter) ||
             (strstr(parameter->path, "efficiency") && section_of(parameter->path) != LIBRARY));
  default:
    return -1;
  }
}

/* A value that just begins to matter in a step. It lets a framework's cost leave 0, and reach it.
 */
static double slight_value(tr_dimension dimension) {
  return dimension == TR_IN_SECONDS ? 5e-6 : dimension == TR_IN_BYTES ? 2e9 : 0.03;
}

static tr_unknown unknown_of(const tr_problem *problem, int index) {
  const tr_parameter *parameter = &problem->parameters.items[index];
  if (!problem->framework)
    return (tr_unknown){index, section_of(parameter->path), slowing_of(parameter), USUAL_SCALE};
  if (parameter->least == 0)
    return (tr_unknown){index, .scale = WIDE_SCALE, .offset = slight_value(parameter->dimension)};
  return (tr_unknown){index,
                      .scale = strcmp(parameter->path, TR_OVERALL_RATE) ? USUAL_SCALE : WIDE_SCALE};
}

/* Marks the groups in which some sample's residual has left its `resting` value. */
static bool mark_touched(const tr_problem *problem, tr_trial *trial, const double *resting,
                         tr_unknown *unknown) {
  const char *path = problem->parameters.items[unknown->parameter].path;
  bool any = false;
  for (int64_t i = 0; i < problem->samples.count; i++) {
    const tr_sample *sample = &problem->samples.items[i];
    if (!sample->only_tests && !unknown->touches[sample->group] &&
        (problem->framework ||
         tr_bears_on(path, tr_text(&sample->row->question.row, TR_OP), sample->level)))
      unknown->touches[sample->group] = fabs(tr_trial_residual(trial, i) - resting[i]) > 1e-4;
    any = any || unknown->touches[sample->group];
  }
  return any;
}

tr_unknowns tr_find_unknowns(tr_arena *arena, const tr_problem *problem, const bool *movable,
                             tr_trial *trial) {
  tr_unknowns unknowns = {0};
  tr_begin_task(arena, "probing the parameters");
  double *resting = TR_ARRAY(arena, double, problem->samples.count);
  for (int64_t i = 0; i < problem->samples.count; i++)
    resting[i] = tr_trial_residual(trial, i);
  for (int i = 0; i < problem->parameters.count; i++) {
    const tr_parameter *parameter = &problem->parameters.items[i];
    tr_unknown unknown = unknown_of(problem, i);
    tr_advance_task(arena, i, problem->parameters.count);
    if (!movable[i] || *parameter->value + unknown.offset <= 0)
      continue;
    unknown.touches = TR_ARRAY(arena, bool, problem->group_count);
    tr_trial_set(trial, i, tr_unknown_at(problem, &unknown, PROBE));
    mark_touched(problem, trial, resting, &unknown);
    tr_trial_set(trial, i, tr_unknown_at(problem, &unknown, -PROBE));
    if (mark_touched(problem, trial, resting, &unknown))
      *TR_PUSH(arena, &unknowns) = unknown;
    tr_trial_set(trial, i, *parameter->value);
  }
  tr_end_task(arena);
  return unknowns;
}

#include "sim/study/calibrate/datasheet.h"

#include "model/base/task.h"
#include "model/base/text.h"

#include <gsl/gsl_sort_double.h>

/* The fastest kernels and messages reach about this share of a datasheet's rate. */
static const double BEST_SHARE = 0.85;
static const double MOST_EXCESS = 100;

typedef struct {
  tr_arena *arena;
  tr_workspace *workspace;
  tr_problem *problem;
  tr_machine machine; /* the base, as raised so far */
} rate_check;

typedef struct {
  const char *path;
  tr_dimension dimension;
  double *value; /* in the check's machine */
  double original;
} rate;

typedef TR_LIST(rate) rates;

/* An IPU's rates follow from its clock. */
static rates list_rates(rate_check *s) {
  tr_arena *arena = s->arena;
  tr_chip *chip = &s->machine.chip;
  rates list = {0};
  for (int i = 0; chip->kind == TR_CHIP_GPU && i < TR_DTYPE_COUNT; i++)
    *TR_PUSH(arena, &list) = (rate){tr_format(arena, "chip.peak.%s", tr_dtype_names[i]),
                                    TR_IN_FLOPS_PER_S, &chip->peak_flops[i]};
  if (chip->kind == TR_CHIP_GPU)
    *TR_PUSH(arena, &list) =
        (rate){"chip.memory.bandwidth", TR_IN_BYTES_PER_S, &chip->memory_bandwidth};
  for (int i = 0; i < s->machine.level_count; i++)
    *TR_PUSH(arena, &list) = (rate){tr_format(arena, "fabric.%d.bandwidth", i), TR_IN_BYTES_PER_S,
                                    &s->machine.levels[i].bandwidth};
  for (int64_t i = 0; i < list.count; i++)
    list.items[i].original = *list.items[i].value;
  return list;
}

/* Each of the base's samples' bound over its measured time; 0 for the other samples. */
static double *excesses(rate_check *s) {
  double *excess = TR_ARRAY(s->arena, double, s->problem->samples.count);
  tr_workspace_forget(s->workspace);
  for (int64_t i = 0; i < s->problem->samples.count; i++) {
    const tr_sample *sample = &s->problem->samples.items[i];
    tr_question question = sample->row->question;
    tr_answer answer;
    tr_error ignored;
    question.machine = &s->machine;
    tr_set_text(&question.row, TR_FIDELITY, "estimate");
    if (!sample->machine && tr_ask(s->workspace, &question, (tr_ask_options){0}, &answer, &ignored))
      excess[i] = tr_real(&answer.row, TR_BOUND_US) / tr_measured_us(sample->row);
  }
  return excess;
}

/* The greatest excess among the rows whose bound this rate sets, a tenth aside as strays. */
static double excess_over(rate_check *s, const rate *tested) {
  double value = *tested->value, *now = excesses(s);
  *tested->value = 1.01 * value;
  double *after = excesses(s);
  *tested->value = value;
  size_t count = 0;
  for (int64_t i = 0; i < s->problem->samples.count; i++)
    if (after[i] < 0.995 * now[i])
      now[count++] = now[i];
  gsl_sort(now, 1, count);
  size_t strays = 1 + count / 10;
  return count > strays ? now[count - 1 - strays] : 0;
}

static bool raise_one(rate_check *s, const rate *raised, bool *changed, tr_error *error) {
  double excess = excess_over(s, raised);
  if (excess <= 1)
    return true;
  *changed = true;
  *raised->value *= excess / BEST_SHARE;
  return *raised->value <= MOST_EXCESS * raised->original ||
         tr_refuse(error,
                   "the rows are %.3g times as fast as the %s of %s allows; check the unit of "
                   "the time column, or correct the base with --set",
                   BEST_SHARE * *raised->value / raised->original, raised->path, s->machine.name);
}

static bool some_row_is_too_fast(rate_check *s) {
  const double *excess = excesses(s);
  for (int64_t i = 0; i < s->problem->samples.count; i++)
    if (excess[i] > 1)
      return true;
  return false;
}

/* Raising one rate hands some rows' bounds to another. */
static bool raise_all(rate_check *s, rates list, tr_error *error) {
  for (bool changed = some_row_is_too_fast(s); changed;) {
    changed = false;
    tr_begin_task(s->arena, "checking the datasheet");
    for (int64_t i = 0; i < list.count; i++) {
      tr_advance_task(s->arena, i, list.count);
      if (!raise_one(s, &list.items[i], &changed, error))
        return false;
    }
    tr_end_task(s->arena);
  }
  return true;
}

bool tr_raise_datasheet(tr_arena *arena, tr_workspace *workspace, tr_problem *problem,
                        tr_error *error) {
  const tr_machine *base = problem->machines.items[0];
  rate_check s = {arena, workspace, problem, *base};
  rates list = list_rates(&s);
  if (!raise_all(&s, list, error))
    return false;
  tr_workspace_forget(workspace);
  TR_LIST(tr_setting) settings = {0};
  for (const rate *r = list.items; r < list.items + list.count; r++) {
    if (*r->value == r->original)
      continue;
    const char *value = tr_format_rounded(arena, *r->value, r->dimension);
    *TR_PUSH(arena, &settings) = (tr_setting){r->path, value};
    *TR_PUSH(arena, &problem->notes) =
        tr_format(arena,
                  "the rows are faster than %s allows, so its %s is raised from %s to %s; give the "
                  "true value with --set",
                  base->name, r->path, tr_format_rounded(arena, r->original, r->dimension), value);
  }
  problem->machines.items[0] =
      tr_machine_with(arena, base, settings.items, (int)settings.count, error);
  return problem->machines.items[0];
}

#include "sim/study/calibrate/trial.h"

#include "model/base/integer.h"
#include "sim/ops/question/op.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* The library's choice of algorithm is left free: it is cheap, and the fit must move its
 * crossovers. */
static const struct {
  tr_field_id asked, chosen;
} searches[] = {
    {TR_SCHEDULE, TR_CHOSEN_SCHEDULE}, {TR_CHUNKS, TR_CHOSEN_CHUNKS}, {TR_MODE, TR_CHOSEN_MODE}};

/* Keeps the fit away from values at which a question has no answer. */
static const double NO_ANSWER = 50;

/* A change of an estimate, in logarithms, that is not worth a run of the engine. */
static const double SLIGHT = 0.02;

typedef struct {
  tr_value choices[TR_COUNT(searches)];
  double log_ratio; /* of the engine's time to the estimate */
  double residual;  /* the engine's */
  bool set;
} anchor;

struct tr_trial {
  tr_arena *arena;
  const tr_problem *problem;
  tr_workspace *workspace;
  tr_machine *machines;
  tr_framework framework;
  TR_LIST(tr_parameters) parameters; /* of each machine, or of the framework */
  anchor *anchors;                   /* of each sample */
  bool changed;                      /* since the workspace last forgot its estimates */
};

tr_trial *tr_trial_new(tr_arena *arena, const tr_problem *problem, tr_workspace *workspace,
                       const tr_trial *like) {
  tr_trial *trial = TR_NEW(arena, tr_trial);
  *trial = (tr_trial){
      arena,
      problem,
      workspace,
      TR_ARRAY(arena, tr_machine, problem->machines.count),
      .anchors = TR_ARRAY(arena, anchor, problem->samples.count),
  };
  for (int64_t i = 0; i < problem->machines.count; i++) {
    trial->machines[i] = *problem->machines.items[i];
    trial->machines[i].calibration = NULL;
    *TR_PUSH(arena, &trial->parameters) = tr_machine_parameters(arena, &trial->machines[i]);
  }
  if (problem->framework) {
    trial->framework = *problem->framework;
    trial->framework.calibration = NULL;
    *TR_PUSH(arena, &trial->parameters) = tr_framework_parameters(arena, &trial->framework);
  }
  for (int i = 0; i < problem->parameters.count; i++)
    tr_trial_set(trial, i, *problem->parameters.items[i].value);
  if (like)
    memcpy(trial->anchors, like->anchors, (size_t)problem->samples.count * sizeof(anchor));
  return trial;
}

void tr_trial_set(tr_trial *trial, int parameter, double value) {
  assert(parameter >= 0 && parameter < trial->problem->parameters.count);
  for (int64_t i = 0; i < trial->parameters.count; i++)
    *trial->parameters.items[i].items[parameter].value = value;
  trial->changed = !trial->problem->framework; /* whose costs are part of each estimate's key */
}

static bool ask(tr_trial *trial, int64_t index, bool estimate, tr_answer *answer, tr_error *error) {
  const tr_sample *sample = &trial->problem->samples.items[index];
  tr_question question = sample->row->question;
  if (trial->problem->framework)
    question.framework = &trial->framework;
  else
    question.machine = &trial->machines[sample->machine];
  if (estimate)
    tr_set_text(&question.row, TR_FIDELITY, "estimate");
  for (int i = 0; estimate && i < TR_COUNT(searches); i++)
    if (trial->anchors[index].choices[i].given)
      question.row.values[searches[i].asked] = trial->anchors[index].choices[i];
  if (trial->changed)
    tr_workspace_forget(trial->workspace);
  trial->changed = false;
  return tr_ask(trial->workspace, &question, (tr_ask_options){0}, answer, error);
}

static bool ask_as_given(tr_trial *trial, int64_t sample, tr_answer *answer, tr_error *error) {
  return ask(trial, sample, false, answer, error) ||
         tr_error_in(trial->problem->samples.items[sample].row, error);
}

static double residual_of(const tr_trial *trial, int64_t index, const tr_row *answer) {
  const tr_sample *sample = &trial->problem->samples.items[index];
  if (!trial->problem->of_memory)
    return log(tr_real(answer, TR_TIME_US) / tr_measured_us(sample->row));
  double residual = log((double)tr_integer(answer, TR_RESERVED_BYTES) / sample->bytes);
  return sample->relation == TR_AT_LEAST  ? fmin(residual, 0)
         : sample->relation == TR_AT_MOST ? fmax(residual, 0)
                                          : residual;
}

bool tr_trial_miss(tr_trial *trial, int64_t sample, double *miss, tr_error *error) {
  tr_answer answer;
  if (!ask_as_given(trial, sample, &answer, error))
    return false;
  *miss = expm1(residual_of(trial, sample, &answer.row));
  return true;
}

static void freeze(tr_trial *trial, const tr_row *answer, anchor *frozen) {
  tr_error unused;
  const tr_op *op = tr_find_op(tr_text(answer, TR_OP), &unused);
  for (int i = 0; i < TR_COUNT(searches); i++) {
    tr_value chosen = answer->values[searches[i].chosen];
    if (chosen.given && tr_op_field_of(op, searches[i].asked))
      tr_parse_value(trial->arena, searches[i].asked,
                     tr_format_value(trial->arena, searches[i].chosen, chosen), &frozen->choices[i],
                     &unused);
  }
}

bool tr_trial_anchor(tr_trial *trial, int64_t sample, tr_error *error) {
  anchor *own = &trial->anchors[sample];
  if (trial->problem->of_memory) /* which the estimate has exactly */
    return true;
  if (own->set && fabs(tr_trial_residual(trial, sample) - own->residual) < SLIGHT)
    return true;
  tr_answer answer;
  if (!ask_as_given(trial, sample, &answer, error))
    return false;
  double engine_us = tr_real(&answer.row, TR_TIME_US);
  *own = (anchor){0};
  freeze(trial, &answer.row, own);
  if (!ask(trial, sample, true, &answer, error)) {
    *own = (anchor){0}; /* a choice may need more than its name, as 2.5d does its depth */
    if (!ask(trial, sample, true, &answer, error))
      return tr_error_in(trial->problem->samples.items[sample].row, error);
  }
  own->log_ratio = log(engine_us / tr_real(&answer.row, TR_TIME_US));
  own->residual = log(engine_us / tr_measured_us(trial->problem->samples.items[sample].row));
  return own->set = true;
}

double tr_trial_residual(tr_trial *trial, int64_t sample) {
  tr_answer answer;
  tr_error error;
  if (!ask(trial, sample, true, &answer, &error))
    return NO_ANSWER;
  double residual = residual_of(trial, sample, &answer.row) + trial->anchors[sample].log_ratio;
  return isfinite(residual) ? residual : NO_ANSWER;
}

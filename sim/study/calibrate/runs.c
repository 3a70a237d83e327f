#include "sim/study/calibrate/runs.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/ops/answer/coverage.h"
#include "sim/ops/question/op.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Runs of one model err together. Beyond this many, n of them weigh as sqrt(n * this) would. */
static const double INDEPENDENT_RUNS = 4;

/* A model that is cut to fewer layers is still that model. */
static const tr_field_id model_sizes[] = {TR_HIDDEN, TR_FFN, TR_HEADS, TR_EXPERTS, TR_EXPERT_FFN};

typedef struct {
  tr_arena *arena;
  tr_catalog *catalog;
  const char *base;
  tr_problem_options options;
  TR_LIST(tr_setting) of_machines;
  tr_problem *problem;
} problem_builder;

/* ---- The base */

static bool correct(const tr_parameters *parameters, tr_setting setting, tr_error *error) {
  tr_nearest nearest = {setting.path};
  for (const tr_parameter *p = parameters->items; p < parameters->items + parameters->count; p++) {
    tr_nearest_offer(&nearest, p->path);
    if (!tr_same_name(p->path, setting.path))
      continue;
    if (!tr_parse_quantity(setting.value, p->dimension, p->value, error))
      return tr_error_at(error, "--set %s", p->path);
    return (*p->value >= p->least && *p->value <= p->most) ||
           tr_refuse(error, "--set %s: must be from %g to %g", p->path, p->least, p->most);
  }
  tr_refuse(error, "--set: a framework has no key '%.100s'", setting.path);
  return tr_suggest(&nearest, "`tilerank frameworks NAME` shows them", error);
}

static bool load_base(problem_builder *p, tr_error *error) {
  tr_question naming = {0};
  tr_set_text(&naming.row, TR_FRAMEWORK, p->base);
  if (!tr_catalog_attach_inputs(p->catalog, &naming, error))
    return false;
  tr_framework *base = memcpy(TR_NEW(p->arena, tr_framework), naming.framework, sizeof *base);
  p->problem->framework = base;
  p->problem->parameters = tr_framework_parameters(p->arena, base);
  for (int i = 0; i < p->options.setting_count; i++) {
    tr_setting setting = p->options.settings[i];
    if (!tr_starts_with(setting.path, "fitted."))
      *TR_PUSH(p->arena, &p->of_machines) = setting;
    else if (!correct(&p->problem->parameters, setting, error))
      return false;
  }
  return true;
}

/* ---- Whose rows they are */

/* NULL if the row names the base, or none. */
static const char *other_framework(const problem_builder *p, const tr_measurement *row) {
  const char *named = tr_text(&row->question.row, TR_FRAMEWORK);
  bool own =
      !named || tr_same_name(named, p->base) || tr_same_name(named, p->problem->framework->name);
  return own ? NULL : named;
}

static bool choose_steps(const problem_builder *p, const tr_measurements *all,
                         tr_measurements *steps, tr_error *error) {
  int64_t count = all->rows.count + all->untimed.count;
  for (int64_t i = 0; i < count; i++) {
    tr_measurement *row =
        i < all->rows.count ? all->rows.items[i] : all->untimed.items[i - all->rows.count];
    if (!tr_find_op(tr_text(&row->question.row, TR_OP), error))
      return tr_error_in(row, error);
    if (tr_is(&row->question.row, TR_OP, "step") &&
        !(p->options.only_related && other_framework(p, row)))
      *TR_PUSH(p->arena, &steps->rows) = row;
  }
  if (steps->rows.count < count)
    *TR_PUSH(p->arena, &p->problem->notes) =
        tr_format(p->arena, "rows left out as they are no steps%s: %" PRId64,
                  p->options.only_related ? " of this framework" : "", count - steps->rows.count);
  return steps->rows.count || tr_refuse(error,
                                        "no row is a step%s; kernels and collectives calibrate a "
                                        "machine, with --machine alone",
                                        p->options.only_related ? " of this framework" : "");
}

static bool check_one_stack(const problem_builder *p, const tr_measurements *steps,
                            tr_error *error) {
  const char *base = p->problem->framework->name, *first = other_framework(p, steps->rows.items[0]);
  for (int64_t i = 1; i < steps->rows.count; i++) {
    const char *own = other_framework(p, steps->rows.items[i]);
    if (first && own ? !tr_same_name(first, own) : first != own)
      return tr_refuse(error,
                       "the rows are of several frameworks, and %.100s is not %s; calibrate it "
                       "apart, or leave it out with --only-related",
                       own ? own : first, base);
  }
  if (first)
    *TR_PUSH(p->arena, &p->problem->notes) =
        tr_format(p->arena, "the rows name %s, but the fit starts from %s", first, base);
  return true;
}

static bool attach(const problem_builder *p, tr_measurement *row, tr_error *error) {
  tr_set_text(&row->question.row, TR_FRAMEWORK, p->base);
  if (!tr_has(&row->question.row, TR_FIDELITY) || !row->measured[0].given)
    tr_set_text(&row->question.row, TR_FIDELITY, "estimate");
  if (!tr_attach_measurement(p->catalog, row, p->options.base, p->of_machines.items,
                             (int)p->of_machines.count, error))
    return false;
  row->question.framework = p->problem->framework;
  return true;
}

/* ---- Samples */

tr_sample *tr_sample_run(tr_arena *arena, tr_problem *problem, const tr_measured_runs *runs,
                         int index) {
  const tr_prediction *prediction = &runs->predictions[index];
  tr_measurement *row = runs->all.rows.items[index];
  tr_sample *sample = TR_PUSH(arena, &problem->samples);
  *sample = (tr_sample){row, .run = index, .level = prediction->level,
                        .question = tr_hash_of_question(arena, &prediction->answer,
                                                        (uintptr_t)row->question.machine)};
  return sample;
}

typedef struct {
  int64_t key[1 + TR_COUNT(model_sizes)]; /* its kind, then its sizes */
  int rows, rank;
} model;

static int compare_models(const void *left, const void *right) {
  const model *a = *(model *const *)left, *b = *(model *const *)right;
  for (int i = 0; i < TR_COUNT(a->key); i++)
    if (a->key[i] != b->key[i])
      return a->key[i] < b->key[i] ? -1 : 1;
  return 0;
}

/* Dealt in the order of kind and size, so that each fold leaves models like its own in the fit. */
void tr_fold_by_model(tr_arena *arena, tr_problem *problem, const tr_measured_runs *runs) {
  tr_map known = {arena};
  TR_LIST(model *) models = {0};
  model **of_sample = TR_ARRAY(arena, model *, problem->samples.count);
  for (int64_t i = 0; i < problem->samples.count; i++) {
    const tr_row *answer = &runs->predictions[problem->samples.items[i].run].answer;
    model own = {{tr_has_experts(answer)}};
    for (int size = 0; size < TR_COUNT(model_sizes); size++)
      own.key[1 + size] = tr_integer(answer, model_sizes[size]);
    void **found = tr_map_at(&known, own.key, sizeof own.key);
    if (!*found)
      *found = *TR_PUSH(arena, &models) = memcpy(TR_NEW(arena, model), &own, sizeof own);
    of_sample[i] = *found;
    of_sample[i]->rows++;
  }
  if (models.count)
    qsort(models.items, (size_t)models.count, sizeof(model *), compare_models);
  for (int i = 0; i < models.count; i++)
    models.items[i]->rank = i;
  for (int64_t i = 0; i < problem->samples.count; i++) {
    tr_sample *sample = &problem->samples.items[i];
    sample->group = of_sample[i]->rank;
    sample->fold = sample->group % TR_FOLDS;
    sample->discount =
        1 - (1 - sample->discount) * fmin(1, sqrt(INDEPENDENT_RUNS / of_sample[i]->rows));
  }
  problem->group_count = (int)models.count;
  problem->fold_count = (int)tr_min(models.count, TR_FOLDS);
}

static bool pose_times(const problem_builder *p, const tr_measured_runs *runs, tr_error *error) {
  int left_out = 0;
  for (int i = 0; i < runs->all.rows.count; i++) {
    const tr_measurement *row = runs->all.rows.items[i];
    const tr_prediction *prediction = &runs->predictions[i];
    if (prediction->reason)
      tr_note_left_out(p->arena, p->problem, row, prediction->reason, left_out++);
    else if (row->measured[0].given)
      tr_sample_run(p->arena, p->problem, runs, i)->base_error =
          tr_real(&prediction->answer, TR_TIME_US) / tr_measured_us(row) - 1;
  }
  tr_fold_by_model(p->arena, p->problem, runs);
  tr_note_far_off(p->arena, p->problem, p->problem->framework->name);
  return left_out < runs->all.rows.count ||
         tr_refuse(error, "none of the steps can run as its row gives it");
}

bool tr_pose_runs(tr_arena *arena, const tr_measurements *all, const char *base,
                  tr_problem_options options, tr_measured_runs *runs, tr_problem *problem,
                  tr_error *error) {
  *problem = (tr_problem){0};
  *runs = (tr_measured_runs){0};
  problem_builder p = {arena, tr_catalog_new(arena), base, options, .problem = problem};
  if (!load_base(&p, error) || !choose_steps(&p, all, &runs->all, error) ||
      !check_one_stack(&p, &runs->all, error))
    return false;
  for (int64_t i = 0; i < runs->all.rows.count; i++)
    if (!attach(&p, runs->all.rows.items[i], error))
      return false;
  runs->predictions = tr_predict(arena, &runs->all, error);
  return runs->predictions && pose_times(&p, runs, error);
}

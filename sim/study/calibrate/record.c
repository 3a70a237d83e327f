#include "sim/study/calibrate/record.h"

#include "model/base/text.h"
#include "sim/ops/answer/bearing.h"
#include "sim/ops/answer/coverage.h"

#include <assert.h>
#include <gsl/gsl_cdf.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAMED_FILES = 2 };
/* The weight and the error of the prior in interval_by_model. */
static const double PRIOR_MODELS = 2, PRIOR_ERROR = 0.08;

typedef TR_LIST(int64_t) sample_list;

static tr_error_sets errors_of(tr_arena *arena, const tr_fit_outcome *outcome,
                               const sample_list *set) {
  tr_error_sets errors = {0};
  for (const int64_t *i = set->items; i < set->items + set->count; i++) {
    const tr_sample *sample = &outcome->problem->samples.items[*i];
    *TR_PUSH(arena, &errors.base) = sample->base_error;
    *TR_PUSH(arena, &errors.fitted) =
        tr_real(&outcome->predictions[*i].answer, TR_TIME_US) / tr_measured_us(sample->row) - 1;
    if (outcome->held_out_errors)
      *TR_PUSH(arena, &errors.held_out) = outcome->held_out_errors[*i];
  }
  return errors;
}

static void add_mean_error(tr_arena *arena, tr_node *map, const char *key,
                           const tr_errors *errors) {
  if (errors->count)
    tr_add_real(arena, map, key, round(100 * tr_mean_error_pct(errors)) / 100);
}

void tr_add_errors(tr_arena *arena, tr_node *map, const tr_error_sets *errors, bool with_base) {
  tr_add_integer(arena, map, "rows", errors->base.count);
  if (with_base)
    add_mean_error(arena, map, "base_error_pct", &errors->base);
  add_mean_error(arena, map, "fitted_error_pct", &errors->fitted);
  add_mean_error(arena, map, "held_out_error_pct", &errors->held_out);
}

static sample_list every_sample(tr_arena *arena, const tr_fit_outcome *outcome) {
  sample_list all = {0};
  for (int64_t i = 0; i < outcome->problem->samples.count; i++)
    *TR_PUSH(arena, &all) = i;
  return all;
}

void tr_add_outcome_errors(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *map) {
  sample_list all = every_sample(arena, outcome);
  tr_error_sets errors = errors_of(arena, outcome, &all);
  tr_add_errors(arena, map, &errors, true);
}

/* ---- Sets of samples */

typedef bool likeness(const tr_fit_outcome *outcome, int64_t a, int64_t b);

static bool same_file(const tr_fit_outcome *outcome, int64_t a, int64_t b) {
  const tr_sample *samples = outcome->problem->samples.items;
  return samples[a].row->file == samples[b].row->file;
}

static bool same_record(const tr_fit_outcome *outcome, int64_t a, int64_t b) {
  const tr_prediction *one = &outcome->predictions[a], *other = &outcome->predictions[b];
  if (outcome->problem->framework)
    return tr_has_experts(&one->answer) == tr_has_experts(&other->answer);
  return one->level == other->level && tr_share_a_record(&one->answer, &other->answer);
}

static bool same_model(const tr_fit_outcome *outcome, int64_t a, int64_t b) {
  return outcome->problem->samples.items[a].group == outcome->problem->samples.items[b].group;
}

/* Moves the first of `rest`, and all that are like it, into a set of their own. */
static sample_list take_alike(tr_arena *arena, const tr_fit_outcome *outcome, likeness *alike,
                              sample_list *rest) {
  assert(rest->count);
  sample_list taken = {0}, left = {0};
  *TR_PUSH(arena, &taken) = rest->items[0];
  for (int64_t i = 1; i < rest->count; i++) {
    sample_list *side = alike(outcome, rest->items[0], rest->items[i]) ? &taken : &left;
    *TR_PUSH(arena, side) = rest->items[i];
  }
  *rest = left;
  return taken;
}

/* ---- A record's parts */

static void add_once(tr_arena *arena, tr_node *map, const char *key, const char *text) {
  tr_node *list = tr_node_get(map, key);
  list = list ? list : tr_add_node(arena, map, key, TR_NODE_LIST);
  if (!tr_record_lists(list, text))
    tr_add_text(arena, list, NULL, text);
}

static const tr_machine *machine_of(const tr_fit_outcome *outcome, int64_t index) {
  const tr_sample *sample = &outcome->problem->samples.items[index];
  return outcome->machine && !sample->machine ? outcome->machine : sample->row->question.machine;
}

static void add_range(tr_arena *arena, const tr_fit_outcome *outcome, const sample_list *set,
                      tr_node *range) {
  TR_EACH_FIELD (field, TR_ROLE_SIZE) {
    double least = INFINITY, most = -INFINITY;
    for (const int64_t *i = set->items; i < set->items + set->count; i++) {
      tr_value value =
          tr_ranged_value(machine_of(outcome, *i), &outcome->predictions[*i].answer, field);
      least = value.given ? fmin(least, value.real) : least;
      most = value.given ? fmax(most, value.real) : most;
    }
    if (most <= 0)
      continue;
    tr_node *ends = tr_add_node(arena, range, tr_fields[field].name, TR_NODE_LIST);
    tr_add_text(arena, ends, NULL, tr_format(arena, "%.16g", least));
    tr_add_text(arena, ends, NULL, tr_format(arena, "%.16g", most));
  }
  TR_EACH_FIELD (field, TR_ROLE_VARIANT)
    for (const int64_t *i = set->items; i < set->items + set->count; i++) {
      const char *value = tr_named_value(&outcome->predictions[*i].answer, field);
      if (value)
        add_once(arena, range, tr_fields[field].name, value);
    }
}

static void add_placements(tr_arena *arena, const tr_fit_outcome *outcome, const sample_list *set,
                           tr_node *record) {
  for (const int64_t *i = set->items; i < set->items + set->count; i++) {
    const tr_prediction *own = &outcome->predictions[*i];
    tr_value count = tr_ranged_value(outcome->machine, &own->answer, TR_RANKS_PER_NODE);
    if (own->level > 0 && count.given)
      add_once(arena, record, "placements", tr_format(arena, "%.0f", count.real));
  }
}

/* Returns what answers quote, such as "120 rows of a.csv, b.csv". */
static const char *add_files(tr_arena *arena, const tr_fit_outcome *outcome, sample_list rest,
                             tr_node *files) {
  const char *summary =
      tr_format(arena, "%" PRId64 " row%s of", rest.count, rest.count > 1 ? "s" : "");
  while (rest.count) {
    sample_list own = take_alike(arena, outcome, same_file, &rest);
    const tr_measurement_file *file = outcome->problem->samples.items[own.items[0]].row->file;
    tr_error_sets errors = errors_of(arena, outcome, &own);
    int64_t earlier = files->children.count;
    tr_node *entry = tr_add_node(arena, files, NULL, TR_NODE_MAP);
    tr_add_text(arena, entry, "name", file->name);
    tr_add_text(arena, entry, "digest", file->digest);
    add_mean_error(arena, entry, "held_out_error_pct", &errors.held_out);
    if (earlier <= NAMED_FILES)
      summary = tr_format(arena, "%s%s %s", summary, earlier ? "," : "",
                          earlier < NAMED_FILES ? file->name : "and more");
  }
  return summary;
}

static void add_key(tr_arena *arena, const tr_fit_outcome *outcome, int64_t sample, tr_node *map) {
  const tr_prediction *prediction = &outcome->predictions[sample];
  if (outcome->problem->framework) {
    tr_add_text(arena, map, "kind", tr_kind_of_model(&prediction->answer));
    return;
  }
  if (tr_has(&prediction->answer, TR_CHOSEN_SCHEDULE))
    tr_add_text(arena, map, "schedule", tr_text(&prediction->answer, TR_CHOSEN_SCHEDULE));
  if (prediction->level >= 0)
    tr_add_text(arena, map, "level", tr_format(arena, "%d", prediction->level));
}

/* Runs of one model err together, so each model is one draw, however many rows it has. The variance
 * of a further model's log(measured / predicted) is their mean square, pooled with that of
 * PRIOR_MODELS which err by PRIOR_ERROR; Student's t then allows for how few they are. With none
 * held out, the fitted errors add to the prior's. */
static tr_interval interval_by_model(tr_arena *arena, const tr_fit_outcome *outcome,
                                     sample_list rest) {
  double draws = PRIOR_MODELS, squares = PRIOR_MODELS * PRIOR_ERROR * PRIOR_ERROR;
  while (rest.count) {
    sample_list own = take_alike(arena, outcome, same_model, &rest);
    tr_error_sets sets = errors_of(arena, outcome, &own);
    const tr_errors *errors = sets.held_out.count ? &sets.held_out : &sets.fitted;
    for (int64_t i = 0; i < errors->count; i++)
      squares += pow(log1p(errors->items[i]), 2) / (double)errors->count;
    draws += sets.held_out.count > 0;
  }
  double reach = gsl_cdf_tdist_Pinv(0.95, draws) * sqrt(squares / draws);
  return (tr_interval){exp(-reach), exp(reach)};
}

/* Rounded outwards. */
static void add_interval(tr_arena *arena, const tr_fit_outcome *outcome, const sample_list *set,
                         const tr_errors *held_out, tr_node *map) {
  tr_interval interval;
  if (outcome->problem->framework)
    interval = interval_by_model(arena, outcome, *set);
  else if (!tr_interval_of(arena, held_out, &interval))
    return;
  tr_node *ends = tr_add_node(arena, map, "interval", TR_NODE_LIST);
  tr_add_real(arena, ends, NULL, fmax(1, floor(1e4 * interval.low)) / 1e4);
  tr_add_real(arena, ends, NULL, ceil(1e4 * interval.high) / 1e4);
}

static void fill_record(tr_arena *arena, const tr_fit_outcome *outcome, const sample_list *set,
                        const tr_error_sets *errors, tr_node *record) {
  add_key(arena, outcome, set->items[0], record);
  tr_node *data = tr_add_text(arena, record, "data", "");
  add_interval(arena, outcome, set, &errors->held_out, record);
  for (const int64_t *i = set->items; i < set->items + set->count; i++)
    add_once(arena, record, "measured_on", machine_of(outcome, *i)->name);
  add_range(arena, outcome, set, tr_add_node(arena, record, "range", TR_NODE_MAP));
  if (outcome->machine)
    add_placements(arena, outcome, set, record);
  tr_add_errors(arena, record, errors, false);
  data->text = add_files(arena, outcome, *set, tr_add_node(arena, record, "files", TR_NODE_LIST));
}

tr_node *tr_record_outcome(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *by_op) {
  tr_node *calibration = tr_node_new(arena, TR_NODE_MAP);
  for (sample_list rest = every_sample(arena, outcome); rest.count;) {
    sample_list set = take_alike(arena, outcome, same_record, &rest);
    const tr_prediction *first = &outcome->predictions[set.items[0]];
    const char *op = tr_text(&first->answer, TR_OP);
    tr_error_sets errors = errors_of(arena, outcome, &set);
    tr_node *records = tr_node_get(calibration, op);
    records = records ? records : tr_add_node(arena, calibration, op, TR_NODE_LIST);
    fill_record(arena, outcome, &set, &errors, tr_add_node(arena, records, NULL, TR_NODE_MAP));

    tr_node *row = tr_add_node(arena, by_op, NULL, TR_NODE_MAP);
    tr_add_text(arena, row, "op", op);
    add_key(arena, outcome, set.items[0], row);
    if (outcome->machine && tr_has(&first->answer, TR_SCALING) &&
        !tr_is(&first->answer, TR_SCALING, "none"))
      tr_add_text(arena, row, "scaling", tr_text(&first->answer, TR_SCALING));
    tr_add_errors(arena, row, &errors, true);
    add_interval(arena, outcome, &set, &errors.held_out, row);
  }
  return calibration;
}

void tr_add_errors_by_model(tr_arena *arena, const tr_fit_outcome *outcome, tr_node *list) {
  for (sample_list rest = every_sample(arena, outcome); rest.count;) {
    sample_list set = take_alike(arena, outcome, same_model, &rest);
    const tr_row *answer = &outcome->predictions[set.items[0]].answer;
    tr_error_sets errors = errors_of(arena, outcome, &set);
    tr_node *row = tr_add_node(arena, list, NULL, TR_NODE_MAP);
    tr_add_integer(arena, row, "hidden", tr_integer(answer, TR_HIDDEN));
    tr_add_integer(arena, row, "ffn", tr_integer(answer, TR_FFN));
    tr_add_integer(arena, row, "experts", tr_integer(answer, TR_EXPERTS));
    tr_add_errors(arena, row, &errors, true);
  }
}

static bool mentions(const tr_node *node, const tr_measurement_file *file) {
  if (node->kind == TR_NODE_TEXT)
    return strcmp(node->text, file->digest) == 0 || strcmp(node->text, file->name) == 0;
  for (int64_t i = 0; i < node->children.count; i++)
    if (mentions(node->children.items[i], file))
      return true;
  return false;
}

bool tr_base_saw_rows(const tr_problem *problem) {
  const tr_node *calibration = problem->framework ? problem->framework->calibration
                                                  : problem->machines.items[0]->calibration;
  const tr_sample *samples = problem->samples.items;
  for (int64_t i = 0; calibration && i < problem->samples.count; i++)
    if ((!i || samples[i].row->file != samples[i - 1].row->file) &&
        mentions(calibration, samples[i].row->file))
      return true;
  return false;
}

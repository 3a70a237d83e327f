#include "sim/study/calibrate/allocator.h"

#include "model/base/text.h"
#include "sim/study/calibrate/record.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* A verdict is aimed this share beyond the edge of the memory, so that the fit turns it. */
static const double CLEARANCE = 0.01;

/* A run that finished may have had settings that its row lacks, so it counts for less, and a few
 * such runs may stay wrong. */
static const double FINISHED_DISCOUNT = 0.75, STRAY_SHARE = 0.02;

static const double FAR_INSIDE = 0.7; /* of the memory: a run so small says nothing by finishing */
static const double MOST_MARGIN = 0.15;
static const double PRIOR_RUNS = 4;      /* the weight of the base's margin */
static const double NINE_IN_TEN = 1.645; /* standard deviations */

static double reserved_bytes(const tr_row *answer) {
  return (double)tr_integer(answer, TR_RESERVED_BYTES);
}

static bool has_finished(const tr_measurement *row) {
  return row->outcome == TR_OUTCOME_OK && row->measured[0].given;
}

/* Sets the sample's relation, bytes and discount; the bytes stay 0 if the run tells nothing. A
 * measured peak lacks only what the base's allocator holds idle. A finished run whose predicted
 * peak alone overflows is wrong for another reason than the allocator. */
static tr_sample sample_of(const tr_measurement *row, const tr_row *answer) {
  double usable = row->question.machine->chip.memory_bytes,
         peak = (double)tr_integer(answer, TR_PEAK_MEMORY_BYTES);
  bool overflows = peak + (double)tr_integer(answer, TR_MEMORY_RESERVE) > usable;
  if (row->outcome == TR_OUTCOME_OOM)
    return (tr_sample){.relation = TR_AT_LEAST,
                       .bytes = overflows ? peak : usable * (1 + CLEARANCE)};
  if (row->reserved_bytes)
    return (tr_sample){.bytes = (double)row->reserved_bytes};
  if (row->peak_memory_bytes)
    return (tr_sample){.bytes = (double)row->peak_memory_bytes + reserved_bytes(answer) - peak};
  if (has_finished(row) && !overflows && reserved_bytes(answer) > FAR_INSIDE * usable)
    return (tr_sample){
        .relation = TR_AT_MOST, .bytes = usable * (1 - CLEARANCE), .discount = FINISHED_DISCOUNT};
  return (tr_sample){0};
}

tr_problem tr_pose_memory(tr_arena *arena, const tr_problem *times, const tr_measured_runs *runs) {
  tr_problem problem = {
      .framework = times->framework, .of_memory = true, .parameters = times->parameters};
  for (int i = 0; i < runs->all.rows.count; i++) {
    const tr_row *answer = &runs->predictions[i].answer;
    tr_sample told =
        runs->predictions[i].reason ? (tr_sample){0} : sample_of(runs->all.rows.items[i], answer);
    if (told.bytes <= 0)
      continue;
    tr_sample *sample = tr_sample_run(arena, &problem, runs, i);
    sample->relation = told.relation;
    sample->bytes = told.bytes;
    sample->discount = told.discount;
    sample->base_error = reserved_bytes(answer) / told.bytes - 1;
  }
  tr_fold_by_model(arena, &problem, runs);
  return problem;
}

/* ---- After the fit */

static tr_error_sets errors_of(tr_arena *arena, const tr_memory_outcome *outcome) {
  tr_error_sets errors = {0};
  for (int64_t i = 0; i < outcome->problem->samples.count; i++) {
    const tr_sample *sample = &outcome->problem->samples.items[i];
    if (sample->relation != TR_EXACTLY)
      continue;
    *TR_PUSH(arena, &errors.base) = sample->base_error;
    *TR_PUSH(arena, &errors.fitted) =
        reserved_bytes(&outcome->predictions[sample->run].answer) / sample->bytes - 1;
    if (outcome->held_out_errors)
      *TR_PUSH(arena, &errors.held_out) = outcome->held_out_errors[i];
  }
  return errors;
}

static double margin_of_errors(const tr_error_sets *sets, double base) {
  const tr_errors *errors = sets->held_out.count ? &sets->held_out : &sets->fitted;
  double squares = PRIOR_RUNS * base * base;
  for (int64_t i = 0; i < errors->count; i++)
    squares += pow(NINE_IN_TEN * errors->items[i], 2);
  return fmin(sqrt(squares / (PRIOR_RUNS + (double)errors->count)), fmax(base, MOST_MARGIN));
}

/* The least that makes the wrong verdicts tight, but for the strays and those beyond reach. */
static double margin_of_verdicts(tr_arena *arena, const tr_memory_outcome *outcome) {
  tr_errors excesses = {0}; /* of the finished runs, negated so that the largest sorts first */
  double margin = 0;
  int finished = 0, beyond = 0;
  for (int64_t i = 0; i < outcome->runs->all.rows.count; i++) {
    const tr_measurement *row = outcome->runs->all.rows.items[i];
    const tr_row *answer = &outcome->predictions[i].answer;
    bool failed = row->outcome == TR_OUTCOME_OOM;
    if (outcome->predictions[i].reason || !(failed || has_finished(row)))
      continue;
    double room = (double)tr_integer(answer, TR_HEADROOM_BYTES) / reserved_bytes(answer),
           miss = failed ? room : -room;
    finished += !failed;
    if (miss > MOST_MARGIN)
      beyond++;
    else if (failed)
      margin = fmax(margin, miss);
    else if (miss > 0)
      *TR_PUSH(arena, &excesses) = -miss;
  }
  int64_t strays = (int64_t)fmax(0, STRAY_SHARE * finished - beyond);
  if (excesses.items && excesses.count > strays) {
    gsl_sort(excesses.items, 1, (size_t)excesses.count);
    margin = fmax(margin, -excesses.items[strays]);
  }
  if (beyond)
    *TR_PUSH(arena, &outcome->problem->notes) =
        tr_format(arena,
                  "runs that stay over %.0f%% on the wrong side of the chip's memory: %d; check "
                  "their recompute, zero and machine",
                  100 * MOST_MARGIN, beyond);
  return margin;
}

void tr_settle_margin(tr_arena *arena, const tr_memory_outcome *outcome, const bool *movable,
                      tr_solution *solution) {
  tr_error_sets errors = errors_of(arena, outcome);
  double base = outcome->problem->framework->software.memory_margin;
  double margin = fmax(errors.fitted.count ? margin_of_errors(&errors, base) : base,
                       margin_of_verdicts(arena, outcome));
  for (int i = 0; margin != base && i < outcome->problem->parameters.count; i++)
    if (movable[i] && outcome->problem->parameters.items[i].value ==
                          &outcome->problem->framework->software.memory_margin)
      solution->values[i] = (tr_fitted){ceil(1000 * margin) / 1000, NAN, true};
}

void tr_report_memory(tr_arena *arena, const tr_memory_outcome *outcome, tr_node *report) {
  tr_error_sets errors = errors_of(arena, outcome);
  if (errors.base.count)
    tr_add_errors(arena, tr_add_node(arena, report, "memory", TR_NODE_MAP), &errors, true);
}

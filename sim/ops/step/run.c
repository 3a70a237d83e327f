/* Chips fail independently and at a constant rate, so the job fails every M = mtbf / ranks on
 * average. A failure loses the work since the last checkpoint. With checkpoints that take C and
 * restarts that take R, work of length T then takes M e^(R/M) (e^((T + C)/M) - 1) (Daly, 2006).
 * The best T solves -ln(1 - T/M) - T/M = C/M, and keeps (1 - T/M) e^(-R/M) of the time. For C far
 * below M it is Young's sqrt(2 C M). */
#include "sim/ops/step/run.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <float.h>
#include <math.h>

static const double least_goodput = 1e-6;

bool tr_check_run(const tr_row *row, tr_error *error) {
  if (tr_has(row, TR_MTBF) && !tr_has(row, TR_CHECKPOINT_TIME))
    return tr_refuse(error, "mtbf needs checkpoint_time: %s", tr_fields[TR_CHECKPOINT_TIME].help);
  if (tr_real(row, TR_PRICE) < 0 || tr_real(row, TR_PRICE) > 1e15)
    return tr_refuse(error, "price: it must be from 0 to 1e15, not %g", tr_real(row, TR_PRICE));
  return !tr_has(row, TR_MTBF) || tr_real(row, TR_MTBF) > 0 ||
         tr_refuse(error, "mtbf: it must be above 0; leave it out for chips that never fail");
}

/* T/M, by bisection: the left side of the equation rises from 0 without bound. */
static double best_interval(double checkpoint_share) {
  double low = 0, high = 1;
  for (int bit = 0; bit < DBL_MANT_DIG - 1; bit++) {
    double middle = (low + high) / 2;
    *(-log1p(-middle) - middle < checkpoint_share ? &low : &high) = middle;
  }
  return low;
}

static bool allow_for_failures(tr_job *job, tr_error *error) {
  tr_row *row = job->row;
  double between_s = tr_real(row, TR_MTBF) / job->cluster.ranks;
  double interval = best_interval(tr_real(row, TR_CHECKPOINT_TIME) / between_s);
  double goodput = (1 - interval) * exp(-tr_real(row, TR_RESTART_TIME) / between_s);
  if (!(goodput >= least_goodput))
    return tr_impossible(
        error,
        "mtbf: with ranks %d the job fails every %s, too often to restart and save a "
        "checkpoint; mtbf is that of one chip",
        job->cluster.ranks, tr_format_rounded(job->arena, between_s, TR_IN_SECONDS));
  tr_set_real(row, TR_CHECKPOINT_INTERVAL, interval * between_s);
  tr_set_real(row, TR_GOODPUT, goodput);
  if (interval * between_s * 1e6 < tr_real(row, TR_TIME_US))
    tr_job_note(job, "The best checkpoint interval is shorter than a step. A run that can save "
                     "only between steps has less goodput than this.");
  return true;
}

const char *tr_idle_run_field(tr_arena *arena, const tr_row *row) {
  static const tr_field_id needs[][2] = {
      {TR_PRICE, TR_TRAIN_TOKENS}, {TR_CHECKPOINT_TIME, TR_MTBF}, {TR_RESTART_TIME, TR_MTBF}};
  for (int i = 0; i < TR_COUNT(needs); i++)
    if (tr_has(row, needs[i][0]) && !tr_has(row, needs[i][1]))
      return tr_format(arena, "%s has no effect without %s.", tr_fields[needs[i][0]].name,
                       tr_fields[needs[i][1]].name);
  return NULL;
}

bool tr_plan_run(tr_job *job, tr_error *error) {
  tr_row *row = job->row;
  const char *idle = job->options.explain ? tr_idle_run_field(job->arena, row) : NULL;
  if (idle)
    tr_job_note(job, "%s", idle);
  if (tr_has(row, TR_MTBF) && !allow_for_failures(job, error))
    return false;
  if (!tr_has(row, TR_TRAIN_TOKENS))
    return true;
  if (!tr_has(row, TR_GOODPUT))
    tr_set_real(row, TR_GOODPUT, 1);
  double hours = (double)tr_integer(row, TR_TRAIN_TOKENS) /
                 (tr_real(row, TR_TOKENS_PER_S) * tr_real(row, TR_GOODPUT) * 3600);
  tr_set_real(row, TR_DAYS, hours / 24);
  tr_set_real(row, TR_CHIP_HOURS, hours * job->cluster.ranks);
  if (tr_has(row, TR_PRICE))
    tr_set_real(row, TR_COST, tr_real(row, TR_CHIP_HOURS) * tr_real(row, TR_PRICE));
  return true;
}

static void scale_with_time(tr_row *row, tr_field_id from, tr_field_id time, tr_field_id to) {
  if (tr_has(row, from) && tr_has(row, time))
    tr_set_real(row, to, tr_real(row, from) * tr_real(row, time) / tr_real(row, TR_TIME_US));
}

void tr_add_run_intervals(tr_row *row) {
  scale_with_time(row, TR_DAYS, TR_LOW_US, TR_LOW_DAYS);
  scale_with_time(row, TR_DAYS, TR_HIGH_US, TR_HIGH_DAYS);
  scale_with_time(row, TR_COST, TR_LOW_US, TR_LOW_COST);
  scale_with_time(row, TR_COST, TR_HIGH_US, TR_HIGH_COST);
}

/* A step in the engine, within its limits. */
#include "sim/ops/step/step.h"
#include "sim/schedule/estimate.h"
#include "sim/schedule/step/read/plan.h"

/* About a minute of the engine's time. */
static const double most_kernels = 2e8;

/* About ten seconds. SUMMA does not fold, so a large model in 2d or 2.5d would take minutes. */
static const double most_summa_messages = 2e7;

/* About a second. Beyond it, a collective that does not fold gives way to a stand-in. */
static const double most_unfolded_events = 5e6;

static int simulated_ranks(const tr_job *job, const tr_plan *plan) {
  return tr_is(job->row, TR_FOLD, "auto") ? tr_count_representatives(tr_job_site(job), plan)
                                          : plan->ranks;
}

static bool check_effort(const tr_job *job, const tr_step *step, int ranks, const tr_work *work,
                         tr_error *error) {
  bool summa = step->sharded.mode == TR_MODE_2D || step->sharded.mode == TR_MODE_2_5D;
  if (summa && work->messages * ranks > most_summa_messages)
    return tr_impossible(error,
                         "mode %s does not fold, so this would simulate %.2g messages, and the "
                         "limit is %.0g; use fidelity estimate",
                         tr_tensor_mode_names[step->sharded.mode], work->messages * ranks,
                         most_summa_messages);
  return work->kernels * ranks <= most_kernels ||
         tr_impossible(error, "this would simulate %.2g kernels, and the limit is %.0g; use %s",
                       work->kernels * ranks, most_kernels,
                       tr_is(job->row, TR_FOLD, "auto") ? "fidelity estimate"
                                                        : "fold auto or fidelity estimate");
}

static tr_plan *plan_step(tr_job *job, const tr_lowering *lowering, const tr_work *work,
                          tr_error *error) {
  tr_step_plan_options options = {.marks = job->options.trace};
  tr_plan *plan = tr_plan_step(tr_job_site(job), lowering, options, error);
  if (!plan || !tr_is(job->row, TR_FOLD, "auto"))
    return plan;
  int ranks = simulated_ranks(job, plan), stand_ins = 0;
  if (ranks == lowering->order->stage_count ||
      (work->kernels + work->messages) * ranks <= most_unfolded_events)
    return plan;
  options.stand_ins = &stand_ins;
  plan = tr_plan_step(tr_job_site(job), lowering, options, error);
  if (stand_ins)
    tr_job_note(
        job, "The library runs a tree here, which does not fold. It was simulated by itself, and "
             "enters the step with that time; fold off simulates it in place.");
  return plan;
}

bool tr_simulate_step(tr_job *job, const tr_step *step, tr_step_estimate *figures,
                      tr_timing *timing, tr_error *error) {
  tr_work *work = &figures->work;
  tr_pieces *pieces = tr_open_pieces(tr_job_site(job), &step->sharded, error);
  const tr_lowering *lowering = pieces ? tr_lower_step(step, pieces, error) : NULL;
  tr_plan *plan = lowering ? plan_step(job, lowering, work, error) : NULL;
  if (!plan)
    return false;
  plan->estimate = timing->summary;
  if (!check_effort(job, step, simulated_ranks(job, plan), work, error) ||
      !tr_job_time(job, plan, timing, error))
    return false;
  for (int account = 0; account < TR_ACCOUNT_COUNT; account++)
    work->spent_s[account] = (double)timing->outcome->spent_ps[account] / 1e12;
  /* A rank that has only its last message to finish has no other account open. */
  work->spent_s[TR_PIPELINE_TRAFFIC_TIME] += work->spent_s[TR_TRAFFIC_TIME];
  tr_step_memory *memory = &figures->memory;
  memory->bytes[TR_BUFFER_MEMORY] += (double)timing->peak_bytes - memory->total_bytes;
  memory->total_bytes = (double)timing->peak_bytes;
  return true;
}

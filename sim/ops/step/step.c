/* The op `step`: one training step of a dense transformer. */
#include "sim/ops/step/step.h"
#include "sim/schedule/estimate.h"
#include "sim/schedule/step/step_plan.h"

#include <math.h>

/* About a minute of the engine's time. */
static const double most_kernels = 2e8;

/* About ten seconds. SUMMA does not fold, so a large model in 2d or 2.5d would take minutes. */
static const double most_summa_messages = 2e7;

static double usable_bytes(const tr_job *job) {
  return job->machine->chip.memory_bytes - (double)tr_integer(job->row, TR_MEMORY_RESERVE);
}

/* ---- Mode best */

static bool is_better(const tr_job *job, const tr_step_figures *a, const tr_step_figures *b) {
  bool a_fits = a->memory.total_bytes <= usable_bytes(job);
  bool b_fits = b->memory.total_bytes <= usable_bytes(job);
  return a_fits != b_fits ? a_fits : a->work.time_s < b->work.time_s;
}

/* The layout with the least estimate, among those that fit if any does. The settings that only 1d
 * has apply to 1d alone. If none can run, the step stays in 1d, which will say why. */
static void choose_mode(tr_job *job, tr_step *step) {
  const tr_step asked = *step;
  tr_step_figures best = {{INFINITY}, {.total_bytes = INFINITY}}, figures;
  tr_error declined;
  step->slice.depth = 0;
  for (tr_tensor_mode mode = TR_MODE_1D; mode <= TR_MODE_3D; mode++)
    for (int side = 1; side == 1 || (mode == TR_MODE_2_5D && side * side < asked.slice.tp);
         side++) {
      tr_step tried = asked;
      tr_model_slice *slice = &tried.slice;
      slice->mode = mode;
      slice->depth = mode != TR_MODE_2_5D ? 0
                     : asked.slice.depth  ? asked.slice.depth
                                          : slice->tp / (side * side);
      if (mode != TR_MODE_1D) {
        slice->sequence_parallel = false;
        slice->schedule = TR_SCHEDULE_SERIAL;
      }
      bool only_replicates = mode == TR_MODE_2_5D && slice->depth == slice->tp;
      if (!only_replicates && tr_figure_step(job, &tried, &figures, &declined) &&
          is_better(job, &figures, &best)) {
        best = figures;
        *step = tried;
      }
    }
}

/* ---- The answer */

static bool check_effort(const tr_job *job, const tr_step *step, const tr_plan *plan,
                         const tr_work *work, tr_error *error) {
  bool folds = tr_is(job->row, TR_FOLD, "auto");
  bool summa = step->slice.mode == TR_MODE_2D || step->slice.mode == TR_MODE_2_5D;
  int ranks = folds ? tr_count_representatives(tr_job_site(job), plan) : plan->ranks;
  if (summa && work->messages * ranks > most_summa_messages)
    return tr_impossible(error,
                         "mode %s does not fold, so this would simulate %.2g messages, and the "
                         "limit is %.0g; use fidelity estimate",
                         tr_tensor_mode_names[step->slice.mode], work->messages * ranks,
                         most_summa_messages);
  return work->kernels * ranks <= most_kernels ||
         tr_impossible(error, "this would simulate %.2g kernels, and the limit is %.0g; use %s",
                       work->kernels * ranks, most_kernels,
                       folds ? "fidelity estimate" : "fold auto or fidelity estimate");
}

static bool simulate(tr_job *job, const tr_step *step, tr_work *work, tr_timing *timing,
                     tr_error *error) {
  tr_site site = tr_job_site(job);
  tr_step_parts parts;
  tr_plan *plan = tr_plan_step_parts(site, step, &parts, error)
                      ? tr_plan_step(site, step, &parts, error)
                      : NULL;
  if (!plan)
    return false;
  plan->estimate = timing->summary;
  if (!check_effort(job, step, plan, work, error) || !tr_job_time(job, plan, timing, error))
    return false;
  for (int account = 0; account < TR_ACCOUNT_COUNT; account++)
    work->spent_s[account] = (double)timing->outcome->spent_ps[account] / 1e12;
  /* A rank that has only its last message to finish has no other account open. */
  work->spent_s[TR_PIPELINE_TRAFFIC_TIME] += work->spent_s[TR_TRAFFIC_TIME];
  return true;
}

static int64_t whole_bytes(double bytes) {
  return (int64_t)fmax(fmin(bytes, 9e18), -9e18);
}

static void report(tr_job *job, const tr_step_figures *figures, tr_timing timing) {
  tr_row *row = job->row;
  double tokens = (double)tr_integer(row, TR_GLOBAL_BATCH) * (double)tr_integer(row, TR_SEQ);
  double rank_flops = tokens * figures->model.flops_per_token / job->cluster.ranks;
  double bound_s = rank_flops / job->machine->chip.peak_flops[tr_job_dtype(job)];
  double time_s = timing.summary.time_s, headroom = usable_bytes(job) - figures->memory.total_bytes;
  timing.peak_bytes = whole_bytes(figures->memory.total_bytes);
  tr_job_report(job, &timing, bound_s);
  tr_set_integer(row, TR_PARAMETERS, llround(figures->model.parameters));
  tr_set_real(row, TR_TOKENS_PER_S, tokens / time_s);
  tr_set_real(row, TR_TFLOPS, rank_flops / time_s / 1e12);
  tr_set_real(row, TR_MFU, bound_s / time_s);
  TR_EACH_FIELD (kind, TR_ROLE_TIME_KIND)
    tr_set_real(row, kind,
                tr_microseconds(fmax(figures->work.spent_s[tr_fields[kind].account], 0)));
  for (tr_memory_kind kind = 0; kind < TR_MEMORY_KINDS; kind++)
    tr_set_integer(row, TR_WEIGHTS_BYTES + kind, whole_bytes(figures->memory.bytes[kind]));
  tr_set_integer(row, TR_HEADROOM_BYTES, whole_bytes(headroom));
  tr_set_integer(row, TR_FITS, headroom >= 0);
}

static bool answer(tr_job *job, tr_error *error) {
  tr_step step;
  tr_step_figures figures;
  job->sustained = true;
  if (!tr_has(job->row, TR_MEMORY_RESERVE))
    tr_set_integer(job->row, TR_MEMORY_RESERVE, whole_bytes(job->machine->chip.reserve_bytes));
  if (!tr_read_step(job, &step, error) || !tr_job_place(job, error))
    return false;
  if (tr_is(job->row, TR_MODE, "best")) {
    choose_mode(job, &step);
    if (step.slice.depth)
      tr_set_integer(job->row, TR_DEPTH, step.slice.depth);
  }
  tr_set_text(job->row, TR_CHOSEN_MODE, tr_tensor_mode_names[step.slice.mode]);
  if (!tr_figure_step(job, &step, &figures, error))
    return false;
  tr_timing timing = {.summary = tr_work_summary(&figures.work)};
  if (!tr_job_estimates(job) && !simulate(job, &step, &figures.work, &timing, error))
    return false;
  report(job, &figures, timing);
  return (!job->options.explain || tr_explain_step(job, &step, &figures, error)) &&
         (!job->options.verify || tr_verify_step(job, &step, error));
}

const tr_op tr_step_op = {
    .name = "step",
    .summary = "one training step of a dense transformer, with its memory",
    .example = "--machine h100-sxm --model llama3-70b --seq 8192 --global-batch 256 --ranks 256 "
               "--tp 8 --pp 4 --zero 1 --sequence-parallel true",
    .fields =
        (const tr_op_field[]){
            {TR_MODEL},
            {TR_LAYERS},
            {TR_HIDDEN},
            {TR_FFN},
            {TR_HEADS},
            {TR_KV_HEADS},
            {TR_HEAD_DIM},
            {TR_VOCAB},
            {TR_MLP},
            {TR_ATTENTION, "flash"},
            {TR_SEQ, .required = true},
            {TR_GLOBAL_BATCH, .required = true},
            {TR_MICROBATCH, "1"},
            {TR_RANKS, .required = true},
            {TR_TP, "1"},
            {TR_PP, "1"},
            {TR_DP},
            {TR_INTERLEAVE, "1"},
            {TR_ORDER, "tp-dp-pp"},
            {TR_MODE, "1d"},
            {TR_DEPTH},
            {TR_SEQUENCE_PARALLEL, "false"},
            {TR_TP_OVERLAP, "serial"},
            {TR_RECOMPUTE, "none"},
            {TR_ZERO, "0"},
            {TR_GRAD_DTYPE},
            {TR_MEMORY_RESERVE},
            TR_PLACEMENT_FIELDS,
            {0},
        },
    .answer = answer,
    .all_values = tr_list_step_values,
};

/* The op `sparse`: a matmul with dynamically sparse weights on one IPU. The planner
 * ranks the partitions, the best few are simulated on the pattern, and the fastest answers. */
#include "sim/ops/sparse/sparse.h"

#include "sim/schedule/gemm.h"

/* The same passes as dense matmuls, one after the other; 0 if the chip cannot run them. */
static double time_dense_s(tr_job *job, const tr_sparse_linear *linear) {
  double time_s = 0;
  bool fits = true;
  for (tr_sparse_pass pass = TR_FORWARD; pass < TR_SPARSE_PASSES; pass++) {
    if (!linear->options.passes[pass])
      continue;
    tr_error why;
    const tr_plan *plan =
        tr_plan_gemm(tr_job_site(job), tr_dense_equivalent(linear, linear->size, pass), &why);
    if (!plan) {
      tr_job_note(job, "There is no dense matmul to compare with: %s.", why.message);
      return 0;
    }
    time_s += plan->estimate.time_s;
    fits &= tr_job_fits(job, tr_estimate_memory(plan));
  }
  if (!fits)
    tr_job_note(job, "The dense matmul does not fit the chip; its time is as if it did.");
  return time_s;
}

static void report(tr_job *job, const tr_candidate *winner, const tr_sparse_schedule *schedule,
                   double dense_s) {
  const tr_sparse_layout *layout = &schedule->buckets->layout;
  const tr_sparse_linear *linear = layout->linear;
  const bool *passes = linear->options.passes;
  tr_xyz size = linear->size, split = layout->choice.split;
  const tr_pattern *pattern = schedule->buckets->pattern;
  double share = (double)pattern->nonzeros / (double)(pattern->rows * pattern->cols);
  double flops = 2 * share * (double)tr_volume(size) * (1 + passes[TR_GRAD_A] + passes[TR_GRAD_W]);
  double time_s = winner->timing.summary.time_s;
  tr_job_report(job, &winner->timing, flops / job->machine->chip.peak_flops[linear->dtype]);
  tr_set_text(job->row, TR_CHOSEN_PLAN, winner->name);
  tr_set_integer(job->row, TR_PLAN_X, split.x);
  tr_set_integer(job->row, TR_PLAN_Y, split.y);
  tr_set_integer(job->row, TR_PLAN_Z, split.z);
  tr_set_integer(job->row, TR_CYCLES, schedule->phases->cycles);
  tr_set_real(job->row, TR_TFLOPS, flops / time_s / 1e12);
  if (dense_s > 0) {
    tr_set_real(job->row, TR_DENSE_US, tr_microseconds(dense_s));
    tr_set_real(job->row, TR_SPEEDUP, dense_s / time_s);
  }
}

static bool answer(tr_job *job, tr_error *error) {
  tr_sparse_linear *linear = TR_NEW(job->arena, tr_sparse_linear);
  const tr_pattern *pattern;
  tr_ranking ranking;
  tr_sparse_trial trial = {{job, "plan"}};
  if (!tr_read_sparse_linear(job, linear, &pattern, error) || !tr_job_place(job, error) ||
      !tr_rank_plans(job->arena, linear, &ranking, error) ||
      !tr_try_sparse_plans(&trial, linear, pattern, &ranking, error))
    return false;
  double dense_s = time_dense_s(job, linear);
  const tr_candidate *winner = tr_search_finish(&trial.search, dense_s, error);
  if (!winner)
    return false;
  tr_tried_plan won = trial.plans[winner - trial.search.candidates.items];
  report(job, winner, won.schedule, dense_s);
  tr_set_integer(job->row, TR_PLANNER_CYCLES, won.planned->cycles);
  if (job->options.explain)
    tr_explain_sparse(job, won.schedule, &ranking, won.planned);
  return !job->options.verify || tr_verify_sparse(job, won.schedule, error);
}

const tr_op tr_sparse_op = {
    .name = "sparse",
    .summary = "a sparse matmul on one IPU, as PopSparse runs it: Q (m x n) = R (m x k) S (k x n)",
    .example = "--machine ipu-bow --m 4096 --k 4096 --n 1024 --density 0.0625 --block 16",
    .fields =
        (const tr_op_field[]){
            {TR_M},
            {TR_K},
            {TR_N, .required = true},
            {TR_DENSITY},
            {TR_BLOCK, "1"},
            {TR_PATTERN},
            {TR_SEED, "1"},
            {TR_AVAILABLE_MEMORY_PROPORTION, "0.6"},
            {TR_BUCKET_OVERSIZE, "0.3"},
            {TR_DO_GRAD_A_PASS, "false"},
            {TR_DO_GRAD_W_PASS, "false"},
            {TR_PARTIALS_TYPE, "float"},
            {TR_SHARED_BUCKETS, "true"},
            {TR_STRUCTURED_REARRANGEMENTS, "true"},
            {TR_OPTIMISE_FOR_SPEED, "true"},
            {TR_FORCE_BUCKET_SPILLS, "false"},
            {TR_USE_ACTUAL_WORKER_SPLIT_COSTS, "false"},
            {TR_PARTITION_X},
            {TR_PARTITION_Y},
            {TR_PARTITION_Z},
            {TR_GRAD_W_EXCHANGE_BUCKETS},
            {TR_USE_DENSE, "false"},
            {0},
        },
    .answer = answer,
};

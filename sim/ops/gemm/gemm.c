/* The op `gemm`: one matrix product on one chip. */
#include "sim/schedule/gemm.h"

#include "model/base/text.h"
#include "model/cost/ipu_gemm.h"
#include "sim/ops/answer/job.h"
#include "sim/schedule/ipu/phases.h"

#include <inttypes.h>

static tr_gemm read_gemm(const tr_job *job) {
  const tr_row *row = job->row;
  return (tr_gemm){tr_integer(row, TR_M),
                   tr_integer(row, TR_N),
                   tr_integer(row, TR_K),
                   tr_job_dtype(job),
                   tr_flag(row, TR_TRANS_A),
                   tr_flag(row, TR_TRANS_B),
                   .half_partials = tr_is(row, TR_PARTIALS, "fp16"),
                   .scaling = (tr_scaling)tr_choice(row, TR_SCALING)};
}

static bool is_provable(tr_gemm gemm) {
  return tr_gemm_flops(gemm) <= TR_PROOF_FLOPS &&
         gemm.m * gemm.k + gemm.k * gemm.n + gemm.m * gemm.n <= TR_PROOF_CELLS;
}

static bool verify(tr_job *job, tr_gemm timed, tr_error *error) {
  tr_gemm gemm = timed;
  while (!is_provable(gemm)) {
    int64_t *longest = gemm.m >= tr_max(gemm.n, gemm.k) ? &gemm.m
                       : gemm.n >= gemm.k               ? &gemm.n
                                                        : &gemm.k;
    *longest = tr_ceil_div(*longest, 2);
  }
  const tr_plan *plan = tr_plan_cast_gemm(tr_job_site(job), gemm, error);
  if (!plan)
    return false;
  tr_matrix x = tr_random_matrix(job->arena, gemm.m, gemm.k, 1);
  tr_matrix w = tr_random_matrix(job->arena, gemm.k, gemm.n, 2);
  tr_proof *proof = tr_proof_new(job->arena, plan);
  tr_proof_give(proof, 0, TR_X, 0, gemm.trans_a ? tr_transposed(x) : x);
  tr_proof_give(proof, 0, TR_W, 0, gemm.trans_b ? tr_transposed(w) : w);
  tr_proof_expect(proof, 0, TR_Y, 0, tr_matrix_product(job->arena, x, w));
  const char *shape =
      tr_format(job->arena, "m=%" PRId64 " n=%" PRId64 " k=%" PRId64, gemm.m, gemm.n, gemm.k);
  return tr_job_prove(job, proof, is_provable(timed) ? NULL : shape, error);
}

static void describe_split(tr_job *job, const tr_ipu_gemm *cost) {
  tr_arena *arena = job->arena;
  tr_tile_split split = cost->split;
  tr_node *map = tr_add_node(arena, job->answer->details, "plan", TR_NODE_MAP);
  tr_add_integer(arena, map, "m_parts", split.holds_x ? split.outputs : split.rows);
  tr_add_integer(arena, map, "n_parts", split.holds_x ? split.rows : split.outputs);
  tr_add_integer(arena, map, "k_parts", split.inputs);
  tr_add_integer(arena, map, "serial_steps", split.steps);
  tr_add_text(arena, map, "amp_holds", split.holds_x ? "X" : "W");
  tr_add_integer(arena, map, "tiles_used", cost->tiles);
  tr_add_integer(arena, map, "tile_temporary_bytes", cost->temporary_bytes);
}

/* What the product's own phases leave of `cycles` went to the transposes. */
static void describe_phases(tr_job *job, const tr_ipu_gemm *cost, int64_t cycles) {
  int64_t steps = cost->split.steps;
  double syncs = job->machine->chip.ipu.sync_cycles * ((cost->spread > 0) + (cost->gather > 0));
  const struct {
    const char *name;
    double cycles;
    int64_t times;
  } phases[] = {{"regroup", cost->regroup, 1},   {"spread", cost->spread, steps},
                {"amp", cost->amp, steps},       {"gather", cost->gather, steps},
                {"reduce", cost->reduce, steps}, {"sync", syncs, steps}};
  tr_node *map = tr_add_node(job->arena, job->answer->details, "phase_cycles", TR_NODE_MAP);
  for (int i = 0; i < TR_COUNT(phases); i++) {
    int64_t own = tr_product(tr_whole_cycles(phases[i].cycles), phases[i].times);
    tr_add_integer(job->arena, map, phases[i].name, own);
    cycles -= tr_min(own, cycles);
  }
  tr_add_integer(job->arena, map, "transpose", cycles);
}

static void report_tiles(tr_job *job, tr_gemm gemm, const tr_plan *plan) {
  int64_t cycles = tr_plan_cycles(tr_job_site(job), plan);
  tr_set_integer(job->row, TR_CYCLES, cycles);
  if (!job->options.explain)
    return;
  tr_ipu_gemm cost = tr_plan_ipu_gemm(&job->machine->chip.ipu, &gemm);
  describe_split(job, &cost);
  describe_phases(job, &cost, cycles);
  if (gemm.half_partials && gemm.dtype == TR_FP32)
    tr_job_note(job, "partials has no effect here: fp32 is always summed in fp32.");
}

/* A plan's buffers give each element a whole byte. */
static int64_t saved_by_packing(tr_gemm gemm) {
  int64_t narrow = gemm.m * gemm.k + gemm.k * gemm.n;
  narrow += tr_result_dtype(&gemm) == TR_FP4 ? gemm.m * gemm.n : 0;
  return gemm.dtype == TR_FP4 ? narrow / 2 : 0;
}

static bool answer(tr_job *job, tr_error *error) {
  tr_gemm gemm = read_gemm(job);
  if (!tr_job_place(job, error))
    return false;
  const tr_plan *plan = tr_plan_cast_gemm(tr_job_site(job), gemm, error);
  tr_timing timing;
  if (!plan || !tr_job_time(job, plan, &timing, error))
    return false;
  timing.peak_bytes -= saved_by_packing(gemm);
  tr_job_report(job, &timing, tr_gemm_bound_s(&job->machine->chip, gemm));
  tr_set_real(job->row, TR_TFLOPS, tr_gemm_flops(gemm) / timing.summary.time_s / 1e12);
  if (job->machine->chip.kind == TR_CHIP_IPU)
    report_tiles(job, gemm, plan);
  else if (gemm.half_partials)
    tr_job_note(job, "partials has no effect here: only an IPU's rate depends on it.");
  return !job->options.verify || verify(job, gemm, error);
}

const tr_op tr_gemm_op = {
    .name = "gemm",
    .summary = "one matrix product on one chip: Y (m x n) = X (m x k) W (k x n)",
    .example = "--machine h100-sxm --m 4096 --n 8192 --k 1024",
    .fields =
        (const tr_op_field[]){
            {TR_M, .required = true},
            {TR_N, .required = true},
            {TR_K, .required = true},
            {TR_TRANS_A, "false"},
            {TR_TRANS_B, "false"},
            {TR_PARTIALS, "fp32"},
            {TR_SCALING, "none"},
            {0},
        },
    .answer = answer,
    .packs_fp4 = true,
};

#include "model/cost/gpu_gemm.h"

#include "model/base/integer.h"
#include "model/cost/power.h"

#include <assert.h>
#include <math.h>

enum { LEAST_SPLIT_DEPTH = 256, STAGE_BYTES = 128, PARTIAL_BYTES = 4 };

/* A whole kernel, fused or not, on one chip. */
typedef struct {
  const tr_gpu *gpu;
  const tr_gemm_fit *fit;
  double m, n, k, batch;
  double element_bytes;   /* of X and W */
  double output_bytes;    /* of Y's elements, twice if they are read as well as written */
  double flops_per_s;     /* that the whole chip's cores reach */
  double memory_slowdown; /* the datasheet's bandwidth over what it reaches */
  double block_start_s, wave_s;
  double chain_s; /* the least that a block takes to go through k */
  double hbm_bytes;
  double w_reads; /* of all of W, in a collective matmul */
  bool fused, may_split, throttles;
} problem;

typedef struct {
  double m, n;
  double split; /* parts of k */
  double blocks;
} tiling;

static double square(double x) {
  return x * x;
}

/* Rises from 0 to 1, through a half where x is `half`. */
static double saturate(double x, double half) {
  return x / (x + half);
}

/* The share of an operand that is not in L2: a steep step where `bytes` pass `share` of it. */
static double miss_share(const problem *p, double bytes, double share) {
  return saturate(square(square(bytes)), square(square(share * p->gpu->l2_bytes)));
}

/* X may still be in L2 from its producer, and a small W from its last use. A large L2 also keeps Y
 * for its consumer. */
static double count_hbm_bytes(const problem *p) {
  double bytes = p->batch * p->element_bytes, x = bytes * p->m * p->k, w = bytes * p->k * p->n;
  double y = p->batch * p->output_bytes * p->m * p->n, kept = p->fit->l2_output_share;
  return x * miss_share(p, x + w, p->fit->l2_activation_share) +
         w * miss_share(p, x + w, p->fit->l2_weight_share) +
         (kept > 0 ? y * miss_share(p, x + w + y, kept) : y);
}

/* A chip without fp4 has no matrix cores that apply microscales. */
static double narrow_slowdown(const tr_chip *chip, const tr_gemm *gemm) {
  const tr_cast_fit *fit = &chip->gpu.cast;
  bool by_vector_units = gemm->scaling == TR_SCALING_BLOCKWISE ||
                         (gemm->scaling == TR_SCALING_MX && chip->peak_flops[TR_FP4] <= 0);
  double overhead = gemm->dtype == TR_FP4          ? fit->fp4_overhead
                    : gemm->scaling != TR_UNSCALED ? fit->fp8_overhead
                                                   : 0;
  return (1 + overhead) * (by_vector_units ? 1 + fit->block_overhead : 1);
}

/* A grouped kernel stays resident and does not split k. The measured ones ran unthrottled, and
 * nearer the peak than any plain GEMM, which a long run will not. */
static void make_grouped(problem *p, tr_dtype dtype, bool sustained) {
  const tr_experts_fit *fit = &p->gpu->experts;
  double own = tr_is_narrow(dtype) ? fit->narrow_overhead : fit->math_overhead;
  double plain = p->fit->math_overhead;
  p->flops_per_s *= (1 + plain) / (1 + (sustained ? fmax(own, plain) : own));
  p->memory_slowdown *= 1 + fit->memory_overhead;
  p->block_start_s = fit->wave_s;
  p->wave_s = 0;
  p->may_split = false;
  p->throttles = sustained || tr_power_slowdown(p->gpu) > 1;
}

static problem pose(const tr_chip *chip, const tr_gemm *gemm, bool sustained) {
  const tr_gpu *gpu = &chip->gpu;
  bool has_blocks = gemm->scaling == TR_SCALING_BLOCKWISE || gemm->scaling == TR_SCALING_MX;
  problem p = {
      .gpu = gpu,
      .fit = &gpu->gemm,
      .m = (double)(gemm->fused_m ? gemm->fused_m : gemm->m),
      .n = (double)gemm->n,
      .k = (double)gemm->k,
      .batch = (double)tr_max(gemm->batch, 1),
      .element_bytes = tr_scaled_bytes(gemm->dtype, gemm->scaling),
      .output_bytes = tr_packed_bytes(tr_result_dtype(gemm)) * (gemm->accumulate ? 2 : 1),
      .flops_per_s = chip->peak_flops[gemm->dtype] / (1 + gpu->gemm.math_overhead) /
                     narrow_slowdown(chip, gemm),
      .memory_slowdown = 1 + gpu->gemm.memory_overhead,
      .wave_s = gpu->gemm.wave_s,
      .chain_s = has_blocks ? gpu->cast.block_depth_s * (double)gemm->k : 0,
      .w_reads = (double)gemm->w_reads,
      .fused = gemm->fused_m,
      .may_split = !has_blocks,
      .throttles = true,
  };
  if (gemm->grouped)
    make_grouped(&p, gemm->dtype, sustained);
  p.hbm_bytes = count_hbm_bytes(&p);
  return p;
}

static tiling tiling_numbered(const problem *p, int number) {
  int shape = number % TR_MAX_TILE_SHAPES, split = 1 + number / TR_MAX_TILE_SHAPES;
  tiling t = {p->gpu->tiles.items[shape].m, p->gpu->tiles.items[shape].n, split};
  t.blocks = p->batch * ceil(p->m / t.m) * ceil(p->n / t.n) * t.split;
  return t;
}

/* Whole waves, less the idle part of the last one that a long k lets the library share out. */
static double count_waves(const problem *p, const tiling *t, double sms) {
  if (t->blocks <= sms)
    return 1;
  double exact = t->blocks / sms, whole = ceil(exact);
  return whole - (whole - exact) * saturate(p->k, p->fit->tail_depth);
}

/* One block on its SM: the main loop, a soft maximum of math and latency, then the store. */
static double block_s(const problem *p, const tiling *t) {
  double math_s = 2 * t->m * t->n * p->gpu->sms / p->flops_per_s;
  double latency_s = p->fit->stage_s * p->element_bytes / STAGE_BYTES;
  double loop_s = p->k / t->split * sqrt(square(math_s) + square(latency_s));
  return p->block_start_s + loop_s + t->m * t->n * p->output_bytes / p->fit->store_bandwidth;
}

/* What nothing hides: dispatch, the pipeline's fill, wave turn-overs and split-K's reduction. */
static double serial_s(const problem *p, const tiling *t, double waves) {
  const tr_gemm_fit *fit = p->fit;
  double strip_bytes = fmin(p->m, t->m) * p->k * p->element_bytes;
  double time_s = fit->dispatch_s * fmin(t->blocks, p->gpu->sms) +
                  fit->fill_s * saturate(strip_bytes, fit->fill_bytes) + p->wave_s * (waves - 1);
  if (t->split == 1)
    return time_s;
  double partial_bytes = t->split * p->batch * p->m * p->n * PARTIAL_BYTES;
  return time_s + fit->split_s + 2 * partial_bytes / fit->split_bandwidth;
}

/* The SMs, L2 and HBM work at once. L2 and HBM share a path and overlap poorly (a 2-norm); the SMs
 * overlap them well (a 4-norm). */
static double full_clock_s(const problem *p, const tiling *t, double waves, double l2_sms,
                           double bandwidth) {
  const tr_gemm_fit *fit = p->fit;
  double strip_bytes = t->blocks / t->split * (t->m + t->n) * p->k * p->element_bytes;
  double l2_s = strip_bytes / (fit->l2_bandwidth * l2_sms);
  /* A tiling that leaves SMs idle keeps too few loads in flight. */
  double idle = 1 - t->blocks / (ceil(t->blocks / p->gpu->sms) * p->gpu->sms);
  double hbm_s = p->hbm_bytes / bandwidth * p->memory_slowdown * (1 + fit->idle_overhead * idle);
  double compute_s = fmax(waves * block_s(p, t), p->chain_s);
  return sqrt(sqrt(square(square(compute_s)) + square(square(l2_s) + square(hbm_s)))) +
         serial_s(p, t, waves);
}

/* Each later sub-GEMM of a collective matmul reads W again, as far as L2 does not hold it. Separate
 * kernels share that equally. In a fused one, those that lie in one row of tiles are one. */
static double count_reread_bytes(const problem *p, const tiling *t) {
  if (p->w_reads < 2)
    return 0;
  double w_bytes = p->k * p->n * p->element_bytes;
  double rereads =
      p->fused ? fmin(p->w_reads, ceil(p->m / t->m)) - 1 : (p->w_reads - 1) / p->w_reads;
  return rereads * w_bytes * miss_share(p, w_bytes, p->gpu->overlap.l2_reuse_share);
}

static double with_rereads_s(const problem *p, const tiling *t, double time_s, double bandwidth) {
  double reread_s = count_reread_bytes(p, t) / bandwidth * (1 + p->gpu->overlap.reread_overhead);
  return reread_s > 0 ? hypot(time_s, reread_s) : time_s;
}

/* Each tile is tried whole, and with k split enough to fill one wave. */
static int fastest_tiling(const problem *p, double bandwidth) {
  double sms = p->gpu->sms, best_s = INFINITY;
  int best = 0;
  for (int shape = 0; shape < p->gpu->tiles.count; shape++) {
    int split = (int)fmin(sms / tiling_numbered(p, shape).blocks, p->k / LEAST_SPLIT_DEPTH);
    int numbers[] = {shape, shape + (split - 1) * TR_MAX_TILE_SHAPES};
    for (int i = 0; i < (split > 1 && p->may_split ? 2 : 1); i++) {
      tiling t = tiling_numbered(p, numbers[i]);
      double time_s = full_clock_s(p, &t, count_waves(p, &t, sms), sms, bandwidth);
      time_s = with_rereads_s(p, &t, time_s, bandwidth);
      if (time_s < best_s) {
        best_s = time_s;
        best = numbers[i];
      }
    }
  }
  return best;
}

tr_demand tr_gpu_gemm_demand(const tr_chip *chip, const tr_gemm *gemm) {
  assert(gemm->m > 0 && gemm->n > 0 && gemm->k > 0 && chip->gpu.tiles.count > 0);
  problem p = pose(chip, gemm, false);
  int number = fastest_tiling(&p, chip->memory_bandwidth);
  tiling t = tiling_numbered(&p, number);
  double busy_sms = ceil(t.blocks / count_waves(&p, &t, chip->gpu.sms));
  return (tr_demand){gemm->fused_m ? 0 : chip->gpu.launch_s, (int64_t)fmin(busy_sms, chip->gpu.sms),
                     1, number};
}

/* Power follows the useful math. */
static double throttling_s(const problem *p, double time_s, bool sustained) {
  double math_s = 2 * p->batch * p->m * p->n * p->k / p->flops_per_s;
  return p->throttles ? math_s * tr_throttle_share(p->gpu, time_s, sustained) : 0;
}

static double least_bytes(const problem *p, const tr_gemm *gemm) {
  double all = p->batch * tr_gemm_bytes(gemm, p->m);
  return p->fit->l2_output_share > 0 ? fmin(p->hbm_bytes, all) : all;
}

double tr_gpu_gemm_least_bytes(const tr_chip *chip, const tr_gemm *gemm) {
  problem p = pose(chip, gemm, false);
  return least_bytes(&p, gemm);
}

double tr_gpu_gemm_body_s(const tr_chip *chip, const tr_gemm *gemm, const tr_demand *demand,
                          tr_grant grant) {
  problem p = pose(chip, gemm, grant.sustained);
  tiling t = tiling_numbered(&p, demand->tiling);
  /* The SMs that it keeps busy serve it as well as the whole chip would. */
  double granted = fmin((double)grant.units / (double)demand->units, 1);
  double waves = count_waves(&p, &t, granted < 1 ? (double)grant.units : chip->gpu.sms);
  double time_s = full_clock_s(&p, &t, waves, granted * chip->gpu.sms, grant.memory_bandwidth);
  time_s += throttling_s(&p, time_s, grant.sustained);
  double operand_bytes = least_bytes(&p, gemm);
  time_s = fmax(time_s, operand_bytes / grant.memory_bandwidth);
  time_s = with_rereads_s(&p, &t, time_s, grant.memory_bandwidth);
  if (!p.fused)
    return time_s;
  time_s = fmax(time_s, (operand_bytes + count_reread_bytes(&p, &t)) / grant.memory_bandwidth);
  return time_s * (1 + chip->gpu.overlap.fused_overhead) * (double)gemm->m / p.m;
}

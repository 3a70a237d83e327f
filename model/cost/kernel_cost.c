#include "model/cost/kernel_cost.h"

#include "model/base/integer.h"
#include "model/cost/gpu_attention.h"
#include "model/cost/gpu_exchange.h"
#include "model/cost/gpu_gemm.h"
#include "model/cost/ipu_gemm.h"
#include "model/cost/power.h"

#include <assert.h>
#include <math.h>

/* An element-wise kernel takes one SM for this much data, and half the SMs saturate the memory. */
enum { STREAM_BYTES_PER_SM = 32 << 10 };
static const double saturating_share = 0.5;

int64_t tr_chip_units(const tr_chip *chip) {
  if (chip->kind == TR_CHIP_IPU)
    return (int64_t)chip->ipu.tiles * chip->ipu.workers;
  return chip->kind == TR_CHIP_GPU ? chip->gpu.sms : 1;
}

static bool is_empty(const tr_kernel *kernel) {
  const tr_gemm *gemm = &kernel->gemm;
  return kernel->kind == TR_KERNEL_GEMM && (!gemm->m || !gemm->n || !gemm->k);
}

/* The least that a kernel which is bound by memory moves. A router's scores are floats. */
static double stream_bytes(const tr_kernel *kernel) {
  if (kernel->kind == TR_KERNEL_ROUTING)
    return (double)(kernel->routing.tokens * kernel->routing.experts * tr_dtype_bytes(TR_FP32));
  return kernel->kind == TR_KERNEL_CAST ? tr_cast_bytes(&kernel->cast) : (double)kernel->bytes;
}

/* 0 unless the machine gives one in place of the model of tiles. */
static double flat_efficiency(const tr_gpu *gpu, const tr_attention *attention) {
  return attention->backward ? gpu->attention.flat_backward_efficiency
                             : gpu->attention.flat_efficiency;
}

static double stream_launch_s(const tr_gpu *gpu, const tr_kernel *kernel) {
  if (kernel->kind == TR_KERNEL_CAST)
    return gpu->cast.launch_s + (tr_needs_maximum(&kernel->cast) ? gpu->cast.maximum_launch_s : 0);
  return kernel->kind == TR_KERNEL_ROUTING ? gpu->experts.launch_s : gpu->launch_s;
}

static tr_demand gpu_demand(const tr_chip *chip, const tr_kernel *kernel) {
  const tr_gpu *gpu = &chip->gpu;
  switch (kernel->kind) {
  case TR_KERNEL_GEMM:
    return tr_gpu_gemm_demand(chip, &kernel->gemm);
  case TR_KERNEL_ATTENTION:
    return flat_efficiency(gpu, &kernel->attention) > 0
               ? (tr_demand){gpu->launch_s, gpu->sms, 1}
               : tr_gpu_attention_demand(chip, &kernel->attention);
  case TR_KERNEL_EXCHANGE:
    return (tr_demand){gpu->launch_s, kernel->exchange.sms, 1};
  default:
    return (tr_demand){
        stream_launch_s(gpu, kernel),
        (int64_t)fmin(fmax(ceil(stream_bytes(kernel) / STREAM_BYTES_PER_SM), 1), gpu->sms), 1};
  }
}

tr_demand tr_kernel_demand(const tr_chip *chip, const tr_kernel *kernel) {
  if (kernel->kind == TR_KERNEL_TILES) {
    assert(chip->kind == TR_CHIP_IPU);
    int64_t workers = kernel->tiles.worker == TR_ALL_WORKERS ? chip->ipu.workers : 1;
    return (tr_demand){0, kernel->tiles.count * workers, kernel->tiles.count * workers};
  }
  if (chip->kind == TR_CHIP_GPU && !is_empty(kernel))
    return gpu_demand(chip, kernel);
  return (tr_demand){0, chip->kind == TR_CHIP_IPU ? tr_chip_units(chip) : 1, 1};
}

/* max(2mnk / peak, the three matrices / bandwidth), of which a fused sub-GEMM pays its share. */
static double roofline_gemm_s(const tr_gemm *gemm, double flops_per_s, double bandwidth) {
  double m = (double)(gemm->fused_m ? gemm->fused_m : gemm->m);
  double n = (double)gemm->n, k = (double)gemm->k;
  return fmax(2 * m * n * k / flops_per_s, tr_gemm_bytes(gemm, m) / bandwidth) *
         (double)tr_max(gemm->batch, 1) * ((double)gemm->m / m);
}

/* Tiles on the mask's edge are computed whole. */
static double roofline_attention_s(const tr_attention *a, double flops_per_s, double bandwidth) {
  double edge =
      a->causal ? (double)a->queries * (double)tr_min(a->queries, TR_ATTENTION_TILE) / 2 : 0;
  double pairs = (double)(a->batch * a->heads) * (tr_attended_pairs(a) + edge);
  return fmax(pairs * tr_flops_per_pair(a) / flops_per_s, tr_attention_bytes(a) / bandwidth);
}

/* An IPU is assumed to run fused attention as products of square blocks, each on one tile. */
static double attention_flops_per_s(const tr_chip *chip, tr_dtype dtype) {
  enum { SIDE = 128 };
  if (chip->kind != TR_CHIP_IPU || chip->peak_flops[dtype] <= 0)
    return chip->peak_flops[dtype];
  const tr_ipu *ipu = &chip->ipu;
  tr_amp amp = tr_ipu_amp(ipu, dtype, false);
  double cycles = tr_amp_cycles(ipu, amp, SIDE, SIDE / amp.inputs, tr_ceil_div(SIDE, amp.outputs));
  return 2.0 * SIDE * SIDE * SIDE / cycles * ipu->tiles * ipu->clock_hz;
}

/* `share` is the part of the chip that the kernel has. */
static double roofline_s(const tr_chip *chip, const tr_kernel *kernel, double share,
                         double bandwidth) {
  if (kernel->kind == TR_KERNEL_GEMM)
    return roofline_gemm_s(&kernel->gemm, share * chip->peak_flops[kernel->gemm.dtype], bandwidth);
  if (kernel->kind == TR_KERNEL_ATTENTION)
    return roofline_attention_s(&kernel->attention,
                                share * attention_flops_per_s(chip, kernel->attention.dtype),
                                bandwidth);
  bool is_free = kernel->kind == TR_KERNEL_EXCHANGE ||
                 (kernel->kind == TR_KERNEL_STAGING && chip->kind == TR_CHIP_IDEAL);
  return is_free ? 0 : stream_bytes(kernel) / bandwidth;
}

/* An eager library finds a maximum in several kernels. */
static double cast_s(const tr_cast_fit *fit, const tr_cast *cast, double bandwidth) {
  double further_trips = tr_needs_maximum(cast) ? fmax(fit->maximum_passes - 1, 0) : 0;
  double further_bytes = further_trips * cast->elements * (double)tr_dtype_bytes(TR_BF16);
  return (tr_cast_bytes(cast) + further_bytes) / (fit->efficiency * bandwidth);
}

static double gpu_attention_s(const tr_chip *chip, const tr_attention *attention, double share,
                              double stream_bandwidth, tr_grant grant) {
  double efficiency = flat_efficiency(&chip->gpu, attention);
  if (efficiency <= 0)
    return tr_gpu_attention_body_s(chip, attention, grant);
  efficiency /= grant.sustained ? tr_power_slowdown(&chip->gpu) : 1;
  return roofline_attention_s(attention, efficiency * share * chip->peak_flops[attention->dtype],
                              stream_bandwidth);
}

static double gpu_body_s(const tr_chip *chip, const tr_kernel *kernel, double share,
                         tr_grant grant) {
  const tr_gpu *gpu = &chip->gpu;
  double bandwidth =
      gpu->stream_efficiency *
      fmin(grant.memory_bandwidth, chip->memory_bandwidth * share / saturating_share);
  switch (kernel->kind) {
  case TR_KERNEL_ATTENTION:
    return gpu_attention_s(chip, &kernel->attention, share, bandwidth, grant);
  case TR_KERNEL_CAST:
    return cast_s(&gpu->cast, &kernel->cast, bandwidth);
  case TR_KERNEL_ROUTING:
    return stream_bytes(kernel) / bandwidth +
           gpu->experts.choice_s * (double)(kernel->routing.tokens * kernel->routing.top_k) +
           gpu->experts.column_s * (double)kernel->routing.hidden;
  case TR_KERNEL_EXCHANGE:
    return tr_gpu_exchange_body_s(&gpu->dispatch, &kernel->exchange, grant.units);
  default:
    return stream_bytes(kernel) / bandwidth;
  }
}

static double own_body_s(const tr_chip *chip, const tr_kernel *kernel, const tr_demand *demand,
                         tr_grant grant) {
  if (kernel->kind == TR_KERNEL_TILES)
    return (double)kernel->tiles.cycles / chip->ipu.clock_hz;
  if (is_empty(kernel))
    return 0;
  grant.units = tr_min(grant.units, demand->units);
  double share = (double)grant.units / (double)tr_chip_units(chip);
  if (chip->kind != TR_CHIP_GPU) /* an IPU's memory is in its tiles, so it comes with them */
    return roofline_s(chip, kernel, share,
                      fmin(grant.memory_bandwidth, share * chip->memory_bandwidth));
  if (kernel->kind == TR_KERNEL_GEMM)
    return tr_gpu_gemm_body_s(chip, &kernel->gemm, demand, grant);
  return gpu_body_s(chip, kernel, share, grant);
}

static double pace_of(const tr_pace *pace, const tr_kernel *kernel) {
  switch (kernel->kind) {
  case TR_KERNEL_GEMM:
    return kernel->gemm.grouped ? pace->grouped_gemm : pace->gemm;
  case TR_KERNEL_TILES:
    return pace->gemm;
  case TR_KERNEL_ATTENTION:
    return pace->attention;
  case TR_KERNEL_CAST:
  case TR_KERNEL_STEP_CAST:
    return pace->cast;
  case TR_KERNEL_UPDATE:
    return pace->update;
  case TR_KERNEL_STAGING:
  case TR_KERNEL_EXCHANGE:
    return pace->traffic;
  default:
    return pace->stream;
  }
}

double tr_kernel_body_s(const tr_chip *chip, const tr_kernel *kernel, const tr_demand *demand,
                        tr_grant grant) {
  return own_body_s(chip, kernel, demand, grant) * (1 + pace_of(&chip->pace, kernel));
}

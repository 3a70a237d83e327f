#include "model/cost/kernel_cost.h"

#include "model/base/integer.h"
#include "model/cost/gpu_gemm.h"
#include "model/cost/ipu_gemm.h"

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

static bool is_stream(const tr_kernel *kernel) {
  return kernel->kind == TR_KERNEL_STREAM || kernel->kind == TR_KERNEL_STAGING;
}

static tr_demand gpu_demand(const tr_chip *chip, const tr_kernel *kernel) {
  if (kernel->kind == TR_KERNEL_GEMM)
    return tr_gpu_gemm_demand(chip, &kernel->gemm);
  int64_t sms = chip->gpu.sms;
  if (is_stream(kernel))
    sms = tr_min(sms, tr_max(tr_ceil_div(kernel->bytes, STREAM_BYTES_PER_SM), 1));
  return (tr_demand){chip->gpu.launch_s, sms, 1};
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

/* max(2mnk / peak, the three matrices / bandwidth), of which a fused slice pays its share. */
static double roofline_gemm_s(const tr_gemm *gemm, double flops_per_s, double bandwidth) {
  double m = (double)(gemm->fused_m ? gemm->fused_m : gemm->m);
  double n = (double)gemm->n, k = (double)gemm->k;
  double bytes = (m * k + k * n + m * n) * (double)tr_dtype_bytes(gemm->dtype);
  return fmax(2 * m * n * k / flops_per_s, bytes / bandwidth) * (double)tr_max(gemm->batch, 1) *
         ((double)gemm->m / m);
}

/* Tiles on the mask's edge are computed whole. The backward pass has five products for the forward
 * pass's two, and moves twice the bytes. */
static double attention_s(const tr_kernel *kernel, double flops_per_s, double bandwidth) {
  enum { TILE = 128 };
  const tr_attention *a = &kernel->attention;
  double width = (double)(a->batch * (a->head_dim + a->v_head_dim));
  double edge = a->causal ? (double)a->queries * (double)tr_min(a->queries, TILE) / 2 : 0;
  double flops = 2 * width * (double)a->heads * (tr_attended_pairs(a) + edge);
  double bytes = width * (double)(a->queries * a->heads + a->keys * a->kv_heads) *
                 (double)tr_dtype_bytes(a->dtype);
  return a->backward ? fmax(2.5 * flops / flops_per_s, 2 * bytes / bandwidth)
                     : fmax(flops / flops_per_s, bytes / bandwidth);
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
    return attention_s(kernel, share * attention_flops_per_s(chip, kernel->attention.dtype),
                       bandwidth);
  bool is_free = kernel->kind == TR_KERNEL_STAGING && chip->kind == TR_CHIP_IDEAL;
  return is_free ? 0 : (double)kernel->bytes / bandwidth;
}

static double gpu_body_s(const tr_chip *chip, const tr_kernel *kernel, double share,
                         double granted_bandwidth) {
  const tr_gpu *gpu = &chip->gpu;
  double bandwidth = gpu->stream_efficiency *
                     fmin(granted_bandwidth, chip->memory_bandwidth * share / saturating_share);
  if (is_stream(kernel))
    return (double)kernel->bytes / bandwidth;
  double efficiency =
      kernel->attention.backward ? gpu->attention_backward_efficiency : gpu->attention_efficiency;
  return attention_s(kernel, efficiency * share * chip->peak_flops[kernel->attention.dtype],
                     bandwidth);
}

double tr_kernel_body_s(const tr_chip *chip, const tr_kernel *kernel, const tr_demand *demand,
                        tr_grant grant) {
  if (kernel->kind == TR_KERNEL_TILES)
    return (double)kernel->tiles.cycles / chip->ipu.clock_hz;
  if (is_empty(kernel))
    return 0;
  double share = (double)tr_min(grant.units, demand->units) / (double)tr_chip_units(chip);
  if (chip->kind != TR_CHIP_GPU) /* an IPU's memory is in its tiles, so it comes with them */
    return roofline_s(chip, kernel, share,
                      fmin(grant.memory_bandwidth, share * chip->memory_bandwidth));
  if (kernel->kind == TR_KERNEL_GEMM)
    return tr_gpu_gemm_body_s(chip, &kernel->gemm, demand, grant);
  return gpu_body_s(chip, kernel, share, grant.memory_bandwidth);
}

#include "sim/schedule/overlap/sub_gemm.h"

#include "model/cost/kernel_cost.h"

#include <math.h>

tr_gemm tr_separate_gemm(const tr_overlap_builder *builder, int64_t rows, int64_t w_reads) {
  tr_gemm gemm = builder->local;
  gemm.m = rows;
  gemm.w_reads = w_reads;
  return gemm;
}

tr_gemm tr_fused_gemm(const tr_overlap_builder *builder, int64_t rows, int64_t w_reads) {
  tr_gemm gemm = tr_separate_gemm(builder, rows, w_reads);
  if (tr_site_machine(builder->site)->chip.kind != TR_CHIP_IPU)
    gemm.fused_m = builder->local.m;
  return gemm;
}

bool tr_add_sub_gemm(const tr_overlap_builder *builder, tr_plan *loop, tr_gemm gemm,
                     tr_sub_gemm *sub_gemm, tr_error *error) {
  *sub_gemm = (tr_sub_gemm){gemm, tr_add_gemm(builder->site, loop, gemm, error)};
  return sub_gemm->callee;
}

tr_action *tr_call_sub_gemm(tr_batch *batch, const tr_plan *loop, const tr_sub_gemm *sub_gemm,
                            int64_t first, const tr_row_order *order, tr_region y) {
  const tr_gemm *gemm = &sub_gemm->gemm;
  tr_region x = gemm->trans_a ? (tr_region){TR_X, 0, first, gemm->k, gemm->m}
                              : (tr_region){TR_X, first, 0, gemm->m, gemm->k, order};
  return tr_call(batch, sub_gemm->callee, TR_ON(x, tr_whole(loop, TR_W), y));
}

/* ---- Estimates */

tr_summary tr_sub_gemm_beside(tr_site site, const tr_sub_gemm *sub_gemm, tr_neighbour transfer) {
  const tr_kernel *kernel = tr_only_kernel(sub_gemm->callee->plan);
  return tr_then(tr_sub_gemm_alone(sub_gemm),
                 tr_kernel_loss(site, kernel, transfer, transfer.summary.time_s));
}

double tr_sub_gemm_interval_s(tr_site site, const tr_sub_gemm *sub_gemm) {
  const tr_chip *chip = &tr_site_machine(site)->chip;
  if (chip->kind != TR_CHIP_GPU)
    return tr_sub_gemm_alone(sub_gemm).time_s;
  tr_kernel kernel = tr_gemm_kernel(sub_gemm->gemm);
  tr_demand demand = tr_kernel_demand(chip, &kernel);
  double share = fmax((double)demand.units / chip->gpu.sms, 0.5);
  tr_grant grant = {demand.units, share * chip->memory_bandwidth, site.sustained};
  double shared_s = tr_kernel_body_s(chip, &kernel, &demand, grant);
  return fmax(share * shared_s, (demand.launch_s + shared_s) / 2);
}

/* A sub-GEMM is the GEMM on some of the rank's rows. With it come the parts of a loop's estimate.
 */
#pragma once

#include "sim/schedule/overlap/builder.h"

typedef struct {
  tr_gemm gemm;
  const tr_callee *callee;
} tr_sub_gemm;

/* A kernel of its own, one of `w_reads` that each read all of W. */
tr_gemm tr_separate_gemm(const tr_overlap_builder *builder, int64_t rows, int64_t w_reads);

/* A part of one kernel. An IPU has no such kernel, and runs a program for each part. */
tr_gemm tr_fused_gemm(const tr_overlap_builder *builder, int64_t rows, int64_t w_reads);

bool tr_add_sub_gemm(const tr_overlap_builder *builder, tr_plan *loop, tr_gemm gemm,
                     tr_sub_gemm *sub_gemm, tr_error *error);

/* Multiplies the rows of X from `first` on, counted in `order` unless that is NULL, into `y`. */
tr_action *tr_call_sub_gemm(tr_batch *batch, const tr_plan *loop, const tr_sub_gemm *sub_gemm,
                            int64_t first, const tr_row_order *order, tr_region y);

static inline tr_summary tr_sub_gemm_alone(const tr_sub_gemm *sub_gemm) {
  return sub_gemm->callee->plan->estimate;
}

/* The sub-GEMM if the transfer starts with it. */
tr_summary tr_sub_gemm_beside(tr_site site, const tr_sub_gemm *sub_gemm, tr_neighbour transfer);

/* What each of many sub-GEMMs adds when they alternate between two streams: launches are hidden,
 * and one fills the cores that the other leaves idle. */
double tr_sub_gemm_interval_s(tr_site site, const tr_sub_gemm *sub_gemm);

/* A matrix product on one chip. Larger plans call it, and so run on every kind of chip. */
#pragma once

#include "sim/schedule/site.h"

/* The arguments of this plan, and of the collective matmuls. */
enum { TR_X, TR_W, TR_Y };

const tr_plan *tr_plan_gemm(tr_site site, tr_gemm gemm, tr_error *error);

/* Builds that plan as a callee of `plan`, which each rank runs by itself. */
const tr_callee *tr_add_gemm(tr_site site, tr_plan *plan, tr_gemm gemm, tr_error *error);

/* The same product, but under a scaling recipe X arrives in 16 bits and is cast first. */
const tr_plan *tr_plan_cast_gemm(tr_site site, tr_gemm gemm, tr_error *error);

/* These decline a type that the chip cannot multiply, and a recipe for a type that needs none. */
bool tr_check_peak(const tr_machine *machine, tr_dtype dtype, tr_error *error);
bool tr_check_scaling(tr_dtype dtype, tr_scaling scaling, tr_error *error);

/* Declares X, W and Y as they are stored. */
void tr_add_gemm_arguments(tr_plan *plan, tr_gemm gemm);

/* The roofline at the datasheet's rates, which no kernel beats. */
double tr_gemm_bound_s(const tr_chip *chip, tr_gemm gemm);

static inline double tr_gemm_flops(tr_gemm gemm) {
  return 2 * (double)gemm.m * (double)gemm.n * (double)gemm.k * (double)tr_max(gemm.batch, 1);
}

/* The schedule of a sparse product's passes on filled buckets.
 *
 * Sparse times dense (forward and gradA) has three parts. Distribution gives each tile its part of
 * the dense operand and its partition's buckets. Propagation takes the buckets round the rings
 * until every spilled row has been home. Reduction sums the partials of the tiles that share an
 * output. gradW takes the buckets, or the operands, once round z, and then propagates likewise. */
#pragma once

#include "sim/schedule/ipu/phases.h"
#include "sim/schedule/sparse/nonzero_buckets.h"

/* The plan's arguments, padded to whole grains. Values have a row for each bucket. */
enum {
  TR_INPUT,
  TR_VALUES,
  TR_DENSE_WEIGHTS, /* for useDense */
  TR_OUTPUT,
  TR_OUTPUT_GRADIENT,
  TR_INPUT_GRADIENT,
  TR_VALUE_GRADIENTS,
};

typedef struct {
  tr_phases *phases;
  const tr_nonzero_buckets *buckets;
  int64_t pass_cycles[TR_SPARSE_PASSES];
  int64_t propagation_steps; /* of all passes */
} tr_sparse_schedule;

/* Fills the buckets of a planned layout, and schedules the enabled passes. The plan's memory is
 * that of the fullest tile times the chip's tiles, so it fits the chip only if that tile does. */
const tr_sparse_schedule *tr_schedule_sparse(tr_site site, tr_sparse_layout planned,
                                             const tr_pattern *pattern, tr_error *error);

/* The dense product that does the same pass, at this size. */
tr_gemm tr_dense_equivalent(const tr_sparse_linear *linear, tr_xyz size, tr_sparse_pass pass);

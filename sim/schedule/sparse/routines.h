/* What the phases of a sparse product compute, for a proof. Each routine does the work of all
 * tiles.
 *
 * A bucket travels as its number: a column of "visitors" says which bucket each tile has before
 * it, and a tile multiplies only what that bucket holds of the tile's own partition. So a step that
 * is missing, or goes the wrong way, shows in the result. */
#pragma once

#include "model/program/kernel.h"
#include "sim/schedule/sparse/nonzero_buckets.h"

/* The data of the routines that multiply. */
typedef struct {
  const tr_nonzero_buckets *buckets;
  tr_sparse_pass pass;
} tr_sparse_task;

/* Operands: the partials, which become zero, and the visitors, each tile's own bucket. */
void tr_start_routine(const tr_kernel *kernel, tr_kernel_io *io);

typedef struct {
  tr_xyz split, by;
} tr_ring_shift;

/* The data are a tr_ring_shift. Operand: the visitors. */
void tr_shift_routine(const tr_kernel *kernel, tr_kernel_io *io);

/* Operands: the two factors and the partials; for the second routine also the visitors. The factors
 * are the values and a dense matrix; in gradW, the output's gradient and the input. */
void tr_distribution_routine(const tr_kernel *kernel, tr_kernel_io *io);
void tr_one_bucket_routine(const tr_kernel *kernel, tr_kernel_io *io);

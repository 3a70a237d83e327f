/* A sparse product Q (x by z) = R (x by y) S (y by z) on one IPU, with PopSparse's options, and the
 * ways to lay it out on the tiles.
 *
 * Sizes are cut in grains: a block of R along x and y, a vector of the kernel along z. R is cut
 * into split.x by split.y partitions. Each has split.z tiles, and each tile has one bucket of a
 * fixed size for non-zeros and their meta-info. */
#pragma once

#include "model/base/integer.h"
#include "model/cost/sparse_kernel.h"

typedef struct {
  int64_t x, y, z;
} tr_xyz;

typedef enum { TR_FORWARD, TR_GRAD_A, TR_GRAD_W, TR_SPARSE_PASSES } tr_sparse_pass;

/* What circulates in the weight gradient. */
typedef enum { TR_EITHER_MOVES, TR_BUCKETS_MOVE, TR_OPERANDS_MOVE } tr_mover;

typedef struct {
  double memory_proportion, oversize;
  bool passes[TR_SPARSE_PASSES];
  bool half_partials, shared_buckets, structured_rearrangements;
  bool spill_nearest, force_spills, actual_worker_costs;
  tr_xyz pinned; /* 0 leaves a split free */
  tr_mover mover;
  bool use_dense;
} tr_sparse_options;

static inline bool tr_runs_sparse(const tr_sparse_options *options, tr_sparse_pass pass) {
  return options->passes[pass] && (!options->use_dense || pass == TR_GRAD_W);
}

typedef struct {
  const tr_ipu *ipu;
  tr_xyz size;
  double density; /* that the buckets are sized for */
  int block;      /* of the kernel */
  tr_dtype dtype; /* fp16 or fp32 */
  tr_sparse_options options;
} tr_sparse_linear;

/* What the planner chooses. */
typedef struct {
  tr_xyz split;
  bool amp_grad_w; /* the weight gradient runs on the AMP, which takes a coarser grain along z */
  tr_mover mover;
} tr_sparse_choice;

typedef struct {
  const tr_sparse_linear *linear;
  tr_sparse_choice choice;
  tr_sparse_kernel kernel;
  int64_t element_bytes, partial_bytes;
  tr_xyz grain;
  tr_xyz grains, per_tile;  /* of the whole, and on the fullest tile */
  int64_t values, words;    /* the non-zeros that a bucket holds, and its 16-bit meta-info */
  int64_t transposed_words; /* the input gradient's own meta-info; 0 if it has none */
} tr_sparse_layout;

/* The largest block with a kernel that divides `block`; 0 if there is none. */
int tr_kernel_block(int block, tr_dtype dtype);

tr_xyz tr_sparse_grain(const tr_sparse_linear *linear, bool amp_grad_w);
tr_xyz tr_sparse_grains(const tr_sparse_linear *linear, bool amp_grad_w);

tr_sparse_layout tr_lay_out(const tr_sparse_linear *linear, tr_sparse_choice choice);

/* The device widens partials that are narrower than the input, and always for single elements. */
tr_sparse_layout tr_as_executed(tr_sparse_layout planned);

static inline int64_t tr_volume(tr_xyz sides) {
  return sides.x * sides.y * sides.z;
}

static inline int64_t tr_block_elements(const tr_sparse_layout *layout) {
  return layout->grain.x * layout->grain.y;
}

/* ceil(cells x density), whatever the rounding of the density. */
int64_t tr_count_nonzeros(int64_t cells, double density);

/* The expected rows that are not empty, and the non-zeros in each, of a uniform pattern. */
typedef struct {
  int64_t rows, per_row;
} tr_occupancy;
tr_occupancy tr_expected_occupancy(int64_t rows, int64_t cols, double density);

/* The meta-info of what one bucket holds of one partition. */
int64_t tr_subgroup_words(const tr_sparse_layout *layout, int64_t rows, int64_t nonzeros);

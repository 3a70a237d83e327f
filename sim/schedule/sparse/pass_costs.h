/* What a pass costs whatever the pattern: the cycles of all but its sparse kernel, and its memory,
 * on the fullest tile. The planner and the simulation both start from these. */
#pragma once

#include "sim/schedule/sparse/layout.h"

typedef struct {
  int64_t spread;    /* exchange: each tile gets its parts of the dense operands */
  int64_t rearrange; /* the transposes of gradA's blocks, or of gradW's operands for the AMP */
  int64_t share;     /* exchange: each tile gets all the buckets of its partition; not in gradW */
  int64_t zero;      /* of the partials */
  tr_xyz shift;      /* exchange: one place round the ring along each axis */
  int64_t gather;    /* exchange: the partials of one output meet */
  int64_t finish;    /* their sum, or their cast */
  int64_t temporary_bytes;

  /* A tile's share of the dense operands, and of the dense result. The planner takes them to be
   * laid out as its kernel wants them. */
  int64_t operand_bytes, result_bytes;
  int64_t operand_rows, result_rows; /* of its parts of them, each of which is a copy of its own */
} tr_pass_costs;

tr_pass_costs tr_cost_pass(const tr_sparse_layout *layout, tr_sparse_pass pass);

/* The buckets, and a tile's share of the dense operands and results. The planner ignores them. */
int64_t tr_resident_bytes(const tr_sparse_layout *layout);

/* Those, and the most that an enabled sparse pass adds to them. */
int64_t tr_tile_peak_bytes(const tr_sparse_layout *layout);

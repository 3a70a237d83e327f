/* The buffers of a step's plan. They take no memory and only stand for the data, so that a proof
 * can follow it: a tensor is a cell, and a bucket's weights are a row for each rank that holds a
 * copy, with a column for those that the tensor group has copies of too. */
#pragma once

#include "sim/schedule/step/lowering.h"

enum {
  TR_STEP_VALUES,  /* row: the position of the unit that it enters; column: the microbatch */
  TR_STEP_ERRORS,  /* their gradients */
  TR_STEP_WEIGHTS, /* by family, as are the next. Rows: those of the stage's buckets in turn. */
  /* Where sums follow every pass, each microbatch has its own columns. */
  TR_STEP_GRADIENTS = TR_STEP_WEIGHTS + TR_FAMILIES,
  TR_STEP_GATHERED = TR_STEP_GRADIENTS + TR_FAMILIES, /* the room for weights that do not stay */
  TR_STEP_TENSORS =
      TR_STEP_GATHERED + TR_FAMILIES, /* row: a unit and a microbatch; column: a slot */
};

enum { TR_WEIGHT_COLUMNS = 2 };

/* The operands of an operation's kernel. */
enum {
  TR_UNIT_TENSORS,
  TR_UNIT_VALUES,
  TR_UNIT_ERRORS,
  TR_UNIT_WEIGHTS,
  TR_UNIT_GRADIENTS,
  TR_UNIT_OPERANDS
};

/* One half of a visit. */
typedef struct {
  int chunk, bucket, microbatch;
  int room; /* in which its weights are gathered */
} tr_bucket_place;

void tr_add_step_buffers(tr_plan *plan, const tr_lowering *lowering);

static inline int tr_weight_column(tr_weight_kind kind) {
  return kind == TR_COPIED_WEIGHTS;
}

tr_region tr_held_weights(const tr_lowering *lowering, tr_weight_family family, tr_bucket_place at);
tr_region tr_whole_weights(const tr_lowering *lowering, tr_weight_family family,
                           tr_bucket_place at);
tr_region tr_bucket_gradients(const tr_lowering *lowering, tr_weight_family family,
                              tr_bucket_place at);

/* The rank's rows of a bucket's. */
tr_region tr_own_shard(const tr_lowering *lowering, tr_weight_family family, int rank,
                       tr_region of);

/* What a transfer moves of a bucket's rows. */
tr_region tr_part_of(const tr_lowering *lowering, const tr_transfer *transfer, int rank,
                     tr_region of);

/* What leaves the pass's chunk for the next one. */
tr_region tr_result_cell(const tr_lowering *lowering, tr_chunk_pass pass, int microbatch);

/* `offset` is the unit's in its bucket. */
void tr_unit_operands(const tr_plan *plan, const tr_lowering *lowering, tr_bucket_place at,
                      int offset, tr_weight_kind kind, tr_region *operands);

/* The rank's own weights of each family, then its gradients of each. */
void tr_update_operands(const tr_plan *plan, const tr_lowering *lowering, tr_bucket_place at,
                        int rank, tr_region *operands);

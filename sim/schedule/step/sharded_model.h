/* A sharded model is what one rank runs of a unit on one microbatch: the model, and every choice
 * that bears on its kernels. It says nothing of the pipeline or the replicas, so its costs serve
 * them all. */
#pragma once

#include "model/machine/software.h"
#include "sim/schedule/experts/dispatch.h"
#include "sim/schedule/layout/layout.h"
#include "sim/schedule/step/model.h"

typedef enum { TR_CP_RING, TR_CP_ALL_GATHER, TR_CP_ALL_TO_ALL } tr_cp_mode;

extern const char *const tr_cp_mode_names[]; /* by mode, then NULL */

/* It has no padding, so that it can be a key. */
typedef struct {
  tr_transformer model;
  int seq, microbatch;
  tr_dtype dtype;
  tr_tensor_mode mode;
  int tp, depth;
  tr_schedule schedule; /* of 1d's collective matmuls */
  tr_group context;     /* of the world */
  tr_cp_mode cp_mode;
  unsigned recomputed; /* the tags of what a recomputed layer runs again */
  bool sequence_parallel, unfused;
  bool casts_both_ways; /* a narrow GEMM's operands need a transposed copy too */
  bool narrow_weights;  /* those of the narrow GEMMs have no 16-bit copy */
  tr_scaling scaling;
  tr_attention_generation generation;

  tr_group expert, expert_tensor; /* of the world */
  tr_dispatcher dispatcher;
  int node_limit;   /* as in tr_dispatch */
  double imbalance; /* at least 1 */
  tr_software software;
} tr_sharded_model;

/* TR_IMPOSSIBLE if the tensor group has no such grid, or the sizes are beyond all limits. The
 * blocks check what they cut. */
bool tr_check_sharded_model(const tr_sharded_model *sharded, tr_tensor_grid *grid, tr_error *error);

/* From k to n columns. A column projection is always followed by a row projection, or the loss. */
tr_linear tr_projection(const tr_sharded_model *sharded, tr_style style, int64_t n, int64_t k);

/* fp8 is for the projections of the layers; all else stays in 16 bits. */
static inline tr_dtype tr_activation_dtype(const tr_sharded_model *sharded) {
  return tr_is_narrow(sharded->dtype) ? TR_BF16 : sharded->dtype;
}

/* Of each sequence, on one rank of the context group. */
static inline int tr_local_seq(const tr_sharded_model *sharded) {
  return sharded->seq / sharded->context.size;
}

/* Does each rank of the tensor group hold all of the residual stream? */
static inline bool tr_copies_residual(const tr_sharded_model *sharded) {
  return sharded->mode == TR_MODE_1D && !sharded->sequence_parallel;
}

/* One rank's even share of the residual stream. */
static inline double tr_residual_share_bytes(const tr_sharded_model *sharded) {
  return (double)sharded->microbatch * tr_local_seq(sharded) * sharded->model.hidden / sharded->tp *
         (double)tr_dtype_bytes(tr_activation_dtype(sharded));
}

/* What a rank holds of it. */
static inline double tr_residual_bytes(const tr_sharded_model *sharded) {
  return tr_residual_share_bytes(sharded) * (tr_copies_residual(sharded) ? sharded->tp : 1);
}

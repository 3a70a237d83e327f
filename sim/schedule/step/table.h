/* A dense transformer as tables: the operations of its embedding, of one layer and of its head, as
 * one rank of a tensor group runs them on one microbatch. The plan, the estimate, the memory and
 * the count of parameters are all read from these. */
#pragma once

#include "sim/schedule/layout/layout.h"

/* This and the next have no padding, so that they can be keys. */
typedef struct {
  int layers, hidden, ffn, heads, kv_heads, head_dim, vocab;
  int positions; /* rows of a learned position table; 0 for rotary positions */
  int window;    /* keys that a query sees at most; 0 for all before it */
  bool gated;    /* the MLP has a gate, as in SwiGLU */
  bool tied;     /* the head multiplies by the embedding's own table */
  bool dropout;
  bool qk_norm; /* each head's queries and keys are normalised */
  bool norm_bias, qkv_bias, output_bias, mlp_bias;
} tr_transformer;

/* What one tensor group is given to do. */
typedef struct {
  tr_transformer model;
  int seq, microbatch;
  tr_dtype dtype;
  tr_tensor_mode mode;
  int tp, depth;
  tr_schedule schedule;
  bool sequence_parallel, unfused;
  char zeroes[2];
} tr_model_slice;

typedef enum {
  TR_PART_ELEMENTWISE,
  TR_PART_PROJECTION,
  TR_PART_PRODUCT, /* of two activations, for each head */
  TR_PART_FLASH,
  TR_PART_EXCHANGE, /* a collective */
} tr_part_kind;

/* One operation. Each pair is of the forward pass, then the backward pass. */
typedef struct {
  const char *name;
  tr_part_kind kind;
  bool is_attention;    /* which selective recomputation repeats */
  double bytes[2];      /* read and written, or the collective's size; 0 if the pass skips it */
  double kept_bytes;    /* from the forward pass until the backward pass */
  double working_bytes; /* only while it runs */
  double parameters;
  union {
    tr_layer projection;
    tr_gemm product;
    tr_attention flash;
    struct {
      tr_group group; /* of the tensor group's members */
      tr_collective_kind kinds[2];
    } exchange;
  };
} tr_table_row;

typedef enum { TR_EMBEDDING, TR_LAYER, TR_HEAD, TR_TABLE_COUNT } tr_table_id;

typedef struct {
  TR_LIST(tr_table_row) rows; /* in forward order */
} tr_kernel_table;

/* TR_IMPOSSIBLE if the tensor group cannot share this model and microbatch. Quick. */
bool tr_check_slice(const tr_model_slice *slice, tr_tensor_grid *grid, tr_error *error);

/* For a slice that has passed that check. The head always counts its own copy of the vocabulary. */
bool tr_make_table(tr_arena *arena, const tr_model_slice *slice, const tr_tensor_grid *grid,
                   tr_table_id id, tr_kernel_table *table, tr_error *error);

/* A table's totals on one rank. */
typedef struct {
  double parameters, kept_bytes, attention_kept_bytes;
  double working_bytes; /* the most of any row, with the scratch of its plan */
} tr_footprint;

tr_footprint tr_add_up_table(const tr_kernel_table *table);

typedef struct {
  double parameters;      /* without padding or copies */
  double flops_per_token; /* that the model needs: no recomputation, and nothing that is masked */
} tr_model_size;

/* Of the slice's whole model, however the slice cuts it. */
bool tr_size_model(tr_arena *arena, const tr_model_slice *slice, tr_model_size *size,
                   tr_error *error);

/* From k to n columns. A column projection is always followed by a row projection, or the loss. */
tr_layer tr_projection(const tr_model_slice *slice, tr_style style, int64_t n, int64_t k);

/* fp8 is for the projections of the layers; all else stays in 16 bits. */
static inline tr_dtype tr_activation_dtype(const tr_model_slice *slice) {
  return slice->dtype == TR_FP8 ? TR_BF16 : slice->dtype;
}

/* Does each rank hold all of the residual stream? */
static inline bool tr_copies_residual(const tr_model_slice *slice) {
  return slice->mode == TR_MODE_1D && !slice->sequence_parallel;
}

/* One rank's even share of the residual stream, which is what it sends to the next stage. */
static inline double tr_boundary_bytes(const tr_model_slice *slice) {
  return (double)slice->microbatch * slice->seq * slice->model.hidden / slice->tp *
         (double)tr_dtype_bytes(tr_activation_dtype(slice));
}

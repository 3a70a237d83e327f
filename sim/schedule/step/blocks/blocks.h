/* The blocks that units are made of, one a file. Each takes tensors, adds nodes to a graph, and
 * returns its result. The framework says which kernels are fused. Their traffic is counted in
 * trips: a trip reads or writes a tensor once. A block that cannot be cut notes that and goes on,
 * so that blocks need no error paths. */
#pragma once

#include "sim/schedule/step/graph.h"
#include "sim/schedule/step/recompute.h"

enum { TR_FP32_BYTES = 4, TR_MASK_BYTES = 1 };

typedef struct {
  tr_arena *arena;
  tr_site site; /* whose group is the world; only experts need to know how ranks lie on nodes */
  const tr_sharded_model *sharded;
  const tr_transformer *model;
  tr_tensor_grid grid;
  tr_graph *graph;
  tr_error *error;
  bool failed;

  unsigned tags;                /* of the nodes that are being added */
  tr_account account;           /* of their element-wise kernels */
  int matmuls;                  /* of the layer so far, for TR_TAG_CHEAP */
  tr_tensor cast_from, cast_to; /* the latest cast of a GEMM's input */

  double element_bytes;
  int64_t sequences;    /* that the rank's attention sees */
  double tokens;        /* of those, on this rank of the context group */
  double residual;      /* the rank's elements of the residual stream */
  double hidden;        /* and its columns */
  tr_group rows_cut_by; /* the ranks that share a token's residual; alone in 1d */
} tr_graph_writer;

/* ---- nodes.c */

tr_tensor tr_add_tensor(tr_graph_writer *w, double elements);
tr_graph_node *tr_add_graph_node(tr_graph_writer *w, tr_graph_node node);

/* Notes the first failure. */
#define tr_decline(w, ...)                                                                         \
  ((void)((w)->failed || tr_impossible((w)->error, __VA_ARGS__)), (void)((w)->failed = true))

/* Declines a tensor layout other than 1d. */
void tr_need_1d(tr_graph_writer *w, const char *what);

/* Those of the node that made the tensor. */
unsigned tr_writer_tags(const tr_graph_writer *w, tr_tensor tensor);

/* Of which the rank holds the residual stream, in 1d. */
static inline int64_t tr_own_tokens(const tr_graph_writer *w) {
  return (int64_t)(w->residual / w->hidden);
}

/* What is left of `size` when the tensor grid cuts it into `parts`, which must divide it. */
int64_t tr_cut_by_grid(tr_graph_writer *w, const char *what, int64_t size, int parts);

/* A kernel that reads and writes so many bytes; no task for 0. */
tr_step_task tr_stream_task(tr_graph_writer *w, tr_kernel_kind kind, const char *name,
                            double bytes);

/* A node from `x` to `y` that is one such kernel in each direction. */
tr_graph_node *tr_add_streaming(tr_graph_writer *w, tr_kernel_kind kind, const char *name,
                                tr_tensor x, tr_tensor y, double forward_bytes,
                                double backward_bytes);

/* An element-wise node from `x` to `y`, with the trips of each direction over `elements`. */
tr_graph_node *tr_add_elementwise(tr_graph_writer *w, const char *name, tr_tensor x, tr_tensor y,
                                  double elements, double forward, double backward);

/* A collective each way; `group` is of the world. */
typedef struct {
  tr_group group;
  tr_account account;
  tr_collective_kind forward, backward;
  double forward_bytes, backward_bytes;
} tr_both_ways;
tr_graph_node *tr_add_collective_node(tr_graph_writer *w, const char *name, tr_tensor x,
                                      tr_tensor y, tr_both_ways exchange);

/* Of weights that act on a whole token of the residual stream. */
tr_weight_kind tr_residual_weight_kind(const tr_graph_writer *w);

/* ---- casts.c */

/* Adds the node, with `x` as its input, between the casts that it needs. */
tr_graph_node *tr_add_linear(tr_graph_writer *w, tr_tensor x, tr_graph_node linear);

/* ---- projection.c */

typedef struct {
  const char *name;
  tr_style style;
  int64_t n, k;
  bool has_bias;
  bool stays_wide;  /* it is never narrower than the activations, and has no adapter */
  bool follows;     /* another column projection of the same input does the gathering and summing */
  bool borrows;     /* its weights are counted elsewhere */
  int64_t own_rows; /* unless 0, a rank multiplies so many rows by itself, with a copy of W */
  bool sharded;     /* or with a W of its own */
  bool adapts;      /* it is half of an adapter */
} tr_projection_spec;

tr_tensor tr_project(tr_graph_writer *w, tr_tensor x, tr_projection_spec spec);

/* Does each of q, k and v, and of the MLP's gate and up, have a GEMM of its own? */
static inline bool tr_projects_apart(const tr_graph_writer *w) {
  return !w->sharded->software.joins_projections || w->sharded->recomputed & TR_TAG_CHEAP;
}

/* ---- residual.c */

tr_graph_node *tr_add_norm(tr_graph_writer *w, const char *name, tr_tensor x, double elements);
tr_tensor tr_normalise(tr_graph_writer *w, tr_tensor x);
tr_tensor tr_add_to_residual(tr_graph_writer *w, tr_tensor residual, tr_tensor branch);

/* ---- attention_core.c: `shape` is that of the rank's own heads, on whole sequences */

typedef struct {
  tr_tensor q, k, v;
} tr_qkv;

tr_tensor tr_attend(tr_graph_writer *w, tr_qkv in, tr_attention shape);

/* ---- The rest, each in the file of its name */

tr_tensor tr_layer_block(tr_graph_writer *w, tr_tensor x, tr_unit kind);
tr_tensor tr_attention_block(tr_graph_writer *w, tr_tensor x, int window);
tr_tensor tr_latent_attention_block(tr_graph_writer *w, tr_tensor x, int window);
tr_tensor tr_mlp_block(tr_graph_writer *w, tr_tensor x, bool shared);
tr_tensor tr_experts_block(tr_graph_writer *w, tr_tensor x);
tr_tensor tr_prediction_block(tr_graph_writer *w, tr_tensor x);
tr_tensor tr_embedding_block(tr_graph_writer *w, tr_tensor tokens);

/* attention.c: the core and the output projection. `heads` gives only the heads and the window. */
tr_tensor tr_attend_and_project(tr_graph_writer *w, tr_qkv in, tr_attention heads);

/* mlp.c: `elements` are those of the result. */
tr_graph_node *tr_activate(tr_graph_writer *w, tr_tensor up, double elements);

/* head.c: if it `borrows`, the matrix of the logits is counted elsewhere. */
tr_tensor tr_add_loss(tr_graph_writer *w, tr_tensor x, bool borrows);

/* The ranks that hold the same columns of the residual stream for different tokens. */
tr_group tr_vocabulary_group(const tr_tensor_grid *grid);
int64_t tr_padded_vocab(const tr_sharded_model *sharded, const tr_tensor_grid *grid);

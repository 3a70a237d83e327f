/* Multi-head and grouped-query attention. With fewer key heads than the tensor grid has parts, each
 * is held by several ranks. */
#include "sim/schedule/step/blocks/blocks.h"

typedef struct {
  int64_t q_cols, k_cols, v_cols; /* of the whole projections, copies included */
  double queries, keys, values;   /* elements on a rank */
} sizes;

static tr_tensor project(tr_graph_writer *w, tr_tensor x, const char *name, int64_t cols,
                         bool follows) {
  return tr_project(w, x,
                    (tr_projection_spec){name, TR_STYLE_COLUMN, cols, w->model->hidden,
                                         w->model->qkv_bias, .follows = follows});
}

/* The parts are views of the whole; their gradients are joined again by a kernel. */
static tr_qkv project_together(tr_graph_writer *w, tr_tensor x, sizes size) {
  tr_tensor all = project(w, x, "qkv", size.q_cols + size.k_cols + size.v_cols, false);
  tr_qkv parts;
  parts.q = tr_add_tensor(w, size.queries);
  parts.k = tr_add_tensor(w, size.keys);
  parts.v = tr_add_tensor(w, size.values);
  tr_add_elementwise(w, "split qkv", all, parts.q, size.queries + size.keys + size.values, 0, 2);
  tr_add_elementwise(w, "split qkv", all, parts.k, 0, 0, 0);
  tr_add_elementwise(w, "split qkv", all, parts.v, 0, 0, 0);
  return parts;
}

/* The keys' projection gathers the input, since it is the one that per_op runs again. */
static tr_qkv project_apart(tr_graph_writer *w, tr_tensor x, sizes size) {
  tr_qkv parts;
  parts.q = project(w, x, "q", size.q_cols, true);
  parts.k = project(w, x, "k", size.k_cols, false);
  parts.v = project(w, x, "v", size.v_cols, true);
  return parts;
}

/* One kernel for the queries and the keys. Returns the queries' node. */
static tr_graph_node *transform(tr_graph_writer *w, const char *name, tr_qkv *in, sizes size,
                                double forward, double backward) {
  tr_tensor q = tr_add_tensor(w, size.queries), k = tr_add_tensor(w, size.keys);
  tr_graph_node *node =
      tr_add_elementwise(w, name, in->q, q, size.queries + size.keys, forward, backward);
  tr_add_elementwise(w, name, in->k, k, 0, 0, 0);
  *in = (tr_qkv){q, k, in->v};
  return node;
}

/* A scale for each element of a head serves all heads; else each head has its own. */
static tr_tensor normalise_heads(tr_graph_writer *w, tr_tensor x, double elements) {
  bool whole = w->model->qk_norm == TR_WHOLE_QK_NORM;
  tr_graph_node *norm = tr_add_norm(w, "qk norm", x, elements);
  norm->parameters = whole ? elements / w->tokens : w->model->head_dim;
  norm->weight_kind = !whole && w->grid.mode == TR_MODE_1D ? TR_COPIED_WEIGHTS : TR_SHARDED_WEIGHTS;
  return norm->output;
}

/* Unfused, it casts to fp32, multiplies and casts back. */
static void rotate(tr_graph_writer *w, tr_qkv *in, sizes size) {
  bool fused = w->sharded->software.fuses_rotary;
  double trips = fused ? 2 : 10;
  transform(w, "rotary", in, size, trips, trips)->further_launches = fused ? 1 : 5;
}

tr_tensor tr_attend_and_project(tr_graph_writer *w, tr_qkv in, tr_attention heads) {
  const tr_transformer *model = w->model;
  heads.batch = w->sequences;
  heads.queries = heads.keys = w->sharded->seq;
  heads.dtype = tr_activation_dtype(w->sharded);
  heads.causal = true;
  heads.generation = w->sharded->generation;
  if (model->sinks)
    tr_add_elementwise(w, "sinks", in.q, in.q, 0, 0, 0)->parameters = (double)heads.heads;
  return tr_project(w, tr_attend(w, in, heads),
                    (tr_projection_spec){"attention out", TR_STYLE_ROW, model->hidden,
                                         model->heads * heads.v_head_dim, model->output_bias});
}

tr_tensor tr_attention_block(tr_graph_writer *w, tr_tensor x, int window) {
  const tr_transformer *model = w->model;
  int side = w->grid.side;
  int64_t width = model->head_dim, v_width = model->v_head_dim;
  int64_t heads = tr_cut_by_grid(w, "heads", model->heads, side);
  int64_t kv_heads =
      side % model->kv_heads ? tr_cut_by_grid(w, "kv_heads", model->kv_heads, side) : 1;
  sizes size = {heads * width * side,
                kv_heads * width * side,
                kv_heads * v_width * side,
                w->tokens * (double)(heads * width),
                w->tokens * (double)(kv_heads * width),
                w->tokens * (double)(kv_heads * v_width)};
  tr_qkv in = (tr_projects_apart(w) ? project_apart : project_together)(w, x, size);
  if (model->qk_norm) {
    in.q = normalise_heads(w, in.q, size.queries);
    in.k = normalise_heads(w, in.k, size.keys);
  }
  if (!model->positions)
    rotate(w, &in, size);
  return tr_attend_and_project(
      w, in, (tr_attention){.heads = heads, kv_heads, .head_dim = width, v_width, window});
}

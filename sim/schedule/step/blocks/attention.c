/* Multi-head and grouped-query attention. With fewer key heads than the tensor grid has parts, each
 * is held by several ranks. */
#include "sim/schedule/step/blocks/blocks.h"

typedef struct {
  int64_t q_cols, kv_cols; /* of the whole projections, copies included */
  double queries, keys;    /* elements on a rank */
} sizes;

static tr_tensor project(tr_graph_writer *w, tr_tensor x, const char *name, int64_t cols,
                         bool follows) {
  return tr_project(w, x,
                    (tr_projection_spec){name, TR_STYLE_COLUMN, cols, w->model->hidden,
                                         w->model->qkv_bias, .follows = follows});
}

/* The parts are views of the whole; their gradients are joined again by a kernel. */
static tr_qkv project_together(tr_graph_writer *w, tr_tensor x, sizes size) {
  tr_tensor all = project(w, x, "qkv", size.q_cols + 2 * size.kv_cols, false);
  tr_qkv parts;
  parts.q = tr_add_tensor(w, size.queries);
  parts.k = tr_add_tensor(w, size.keys);
  parts.v = tr_add_tensor(w, size.keys);
  tr_add_passes(w, "split qkv", all, parts.q, size.queries + 2 * size.keys, 0, 2);
  tr_add_passes(w, "split qkv", all, parts.k, 0, 0, 0);
  tr_add_passes(w, "split qkv", all, parts.v, 0, 0, 0);
  return parts;
}

/* The keys' projection gathers the input, since it is the one that per_op runs again. */
static tr_qkv project_apart(tr_graph_writer *w, tr_tensor x, sizes size) {
  tr_qkv parts;
  parts.q = project(w, x, "q", size.q_cols, true);
  parts.k = project(w, x, "k", size.kv_cols, false);
  parts.v = project(w, x, "v", size.kv_cols, true);
  return parts;
}

/* One kernel for the queries and the keys. Returns the queries' node. */
static tr_graph_node *transform(tr_graph_writer *w, const char *name, tr_qkv *in, sizes size,
                                double backward_passes, unsigned saves) {
  tr_tensor q = tr_add_tensor(w, size.queries), k = tr_add_tensor(w, size.keys);
  tr_graph_node *node =
      tr_add_passes(w, name, in->q, q, size.queries + size.keys, 2, backward_passes);
  node->saves = tr_add_passes(w, name, in->k, k, 0, 0, 0)->saves = saves;
  *in = (tr_qkv){q, k, in->v};
  return node;
}

tr_tensor tr_attention_block(tr_graph_writer *w, tr_tensor x) {
  const tr_transformer *model = w->model;
  int side = w->grid.side;
  int64_t width = model->head_dim, heads = tr_cut_by_grid(w, "heads", model->heads, side);
  int64_t kv_heads =
      side % model->kv_heads ? tr_cut_by_grid(w, "kv_heads", model->kv_heads, side) : 1;
  sizes size = {heads * width * side, kv_heads * width * side, w->tokens * (double)(heads * width),
                w->tokens * (double)(kv_heads * width)};
  tr_qkv in = (tr_projects_apart(w) ? project_apart : project_together)(w, x, size);
  if (model->qk_norm) {
    tr_graph_node *norm = transform(w, "qk norm", &in, size, 5, TR_SAVES_INPUTS);
    norm->parameters = 2 * (double)width;
    norm->weight_kind = w->grid.mode == TR_MODE_1D ? TR_COPIED_WEIGHTS : TR_SHARDED_WEIGHTS;
  }
  if (!model->positions)
    transform(w, "rotary", &in, size, 2, 0);
  tr_tensor context = tr_attend(w, in,
                                (tr_attention){w->sequences, heads, kv_heads, w->slice->seq,
                                               w->slice->seq, width, width, model->window,
                                               tr_activation_dtype(w->slice), .causal = true});
  return tr_project(w, context,
                    (tr_projection_spec){"attention out", TR_STYLE_ROW, model->hidden,
                                         model->heads * width, model->output_bias});
}

/* Multi-head latent attention. Each rank compresses its own tokens with a copy of the down
 * projections, and the up projections are cut by heads. Training expands keys and values to all
 * heads, so the core is ordinary attention with wider queries and keys than values. */
#include "sim/schedule/step/blocks/blocks.h"

/* To `rank` columns that are normalised, and `beside` that are not. */
static tr_tensor compress(tr_graph_writer *w, tr_tensor x, const char *name, int rank, int beside) {
  int64_t rows = tr_own_tokens(w);
  tr_tensor low =
      tr_project(w, x,
                 (tr_projection_spec){name, .n = rank + beside, .k = w->model->hidden,
                                      .has_bias = w->model->qkv_bias, .own_rows = rows});
  tr_graph_node *norm = tr_add_norm(w, "latent norm", low, (double)rows * rank);
  norm->parameters = rank;
  norm->weight_kind = tr_residual_weight_kind(w);
  return norm->output;
}

static tr_tensor expand(tr_graph_writer *w, tr_tensor x, const char *name, int64_t width, int k) {
  return tr_project(w, x, (tr_projection_spec){name, TR_STYLE_COLUMN, w->model->heads * width, k});
}

/* A kernel that rotates a part of each head, and lays the heads out as the core reads them. */
static tr_tensor arrange(tr_graph_writer *w, tr_tensor x, double elements) {
  return tr_add_elementwise(w, "rotary", x, tr_add_tensor(w, elements), elements, 2, 2)->output;
}

tr_tensor tr_latent_attention_block(tr_graph_writer *w, tr_tensor x, int window) {
  const tr_transformer *model = w->model;
  tr_need_1d(w, "latent attention");
  int64_t heads = tr_cut_by_grid(w, "heads", model->heads, w->grid.side);
  int64_t width = model->head_dim + model->rope_dim, v_width = model->v_head_dim;
  double rows = w->tokens * (double)heads;
  tr_tensor q = model->q_rank ? compress(w, x, "q down", model->q_rank, 0) : x;
  tr_tensor kv = compress(w, x, "kv down", model->kv_rank, model->rope_dim);
  w->tags |= TR_TAG_LATENT_UP;
  q = expand(w, q, "q up", width, model->q_rank ? model->q_rank : model->hidden);
  kv = expand(w, kv, "kv up", model->head_dim + v_width, model->kv_rank);
  tr_qkv in;
  in.q = arrange(w, q, rows * (double)width);
  in.k = arrange(w, kv, rows * (double)width);
  in.v = arrange(w, kv, rows * (double)v_width);
  w->tags &= ~(unsigned)TR_TAG_LATENT_UP;
  return tr_attend_and_project(
      w, in, (tr_attention){.heads = heads, heads, .head_dim = width, v_width, window});
}

/* A transformer layer: attention and an MLP or experts, each a branch of the residual stream. */
#include "sim/schedule/step/blocks/blocks.h"

#include <assert.h>
#include <math.h>

static_assert(TR_WINDOW_LAYER_UNIT == TR_LAYER_UNIT + 1 &&
                  TR_EXPERT_LAYER_UNIT == TR_LAYER_UNIT + 2 &&
                  TR_EXPERT_WINDOW_LAYER_UNIT == TR_LAYER_UNIT + 3,
              "a kind of layer has one bit for a window, and one for experts");

/* Attention within chunks is timed as the sliding window w that leaves as many pairs p:
 * seq w - w^2 / 2 = p. */
static int window_of(const tr_graph_writer *w) {
  int chunk = w->model->window, chunks = w->sharded->seq / chunk;
  double seq = w->sharded->seq, rest = w->sharded->seq % chunk;
  double pairs = ((double)chunks * chunk * chunk + rest * rest) / 2;
  return w->model->chunked ? (int)ceil(seq - sqrt(seq * seq - 2 * pairs)) : chunk;
}

static tr_tensor end_branch(tr_graph_writer *w, tr_tensor x, tr_tensor branch) {
  return tr_add_to_residual(w, x, w->model->post_norms ? tr_normalise(w, branch) : branch);
}

tr_tensor tr_layer_block(tr_graph_writer *w, tr_tensor x, tr_unit kind) {
  assert(tr_is_layer(kind));
  bool routes = kind >= TR_EXPERT_LAYER_UNIT;
  int window = (kind - TR_LAYER_UNIT) % 2 ? window_of(w) : 0;
  unsigned tags = w->tags = TR_TAG_LAYER | TR_TAG_CHEAP;
  w->matmuls = 0;
  x = end_branch(w, x,
                 (w->model->kv_rank ? tr_latent_attention_block
                                    : tr_attention_block)(w, tr_normalise(w, x), window));
  tr_tensor normal = tr_normalise(w, x);
  w->tags |= routes ? TR_TAG_EXPERTS : TR_TAG_MLP;
  tr_tensor branch = routes ? tr_experts_block(w, normal) : tr_mlp_block(w, normal, false);
  w->tags = tags;
  x = end_branch(w, x, branch);
  w->tags = 0;
  return x;
}

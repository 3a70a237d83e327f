/* One depth of multi-token prediction: the next token's embedding joins the stream, which passes
 * through one more layer, and the shared head and the loss run again. */
#include "sim/schedule/step/blocks/blocks.h"

static tr_tensor embed_next(tr_graph_writer *w, tr_tensor x) {
  int64_t first = w->graph->nodes.count;
  tr_tensor tokens = tr_add_elementwise(w, "shift", x, tr_add_tensor(w, 0), 0, 0, 0)->output;
  tr_tensor embedded = tr_embedding_block(w, tokens);
  for (int64_t i = first; i < w->graph->nodes.count; i++)
    w->graph->nodes.items[i]->parameters = 0; /* they are the embedding's own */
  return embedded;
}

/* The projection's columns are traded or gathered back into the residual stream's layout. */
static tr_tensor join(tr_graph_writer *w, tr_tensor x, tr_tensor embedded) {
  int64_t hidden = w->model->hidden;
  tr_graph_node *both = tr_add_elementwise(w, "concatenate", x, tr_add_tensor(w, 2 * w->residual),
                                           2 * w->residual, 2, 2);
  both->inputs[1] = embedded;
  tr_tensor y = tr_project(w, both->output,
                           (tr_projection_spec){"prediction", TR_STYLE_COLUMN, hidden, 2 * hidden});
  double bytes = w->tokens * (double)hidden * w->element_bytes;
  return tr_add_collective_node(w, "gather columns", y, tr_add_tensor(w, w->residual),
                                (tr_both_ways){{1, w->sharded->tp},
                                               TR_TENSOR_TRAFFIC_TIME,
                                               TR_ALL_GATHER,
                                               TR_REDUCE_SCATTER,
                                               bytes,
                                               bytes})
      ->output;
}

tr_tensor tr_prediction_block(tr_graph_writer *w, tr_tensor x) {
  tr_need_1d(w, "multi-token prediction");
  tr_tensor embedded = tr_normalise(w, embed_next(w, x));
  x = join(w, tr_normalise(w, x), embedded);
  x = tr_layer_block(w, x, tr_unit_at(w->model, w->model->layers));
  tr_tensor loss = tr_add_loss(w, x, true), out = tr_add_tensor(w, w->residual);
  tr_add_elementwise(w, "attach loss", x, out, 0, 0, 0)->inputs[1] = loss;
  return out;
}

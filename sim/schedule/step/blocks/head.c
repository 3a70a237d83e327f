/* The last norm, the logits and the cross entropy. Unfused, the loss casts to fp32, makes eight
 * trips (maximum, shift, exponential, sum, division) and keeps the softmax; its backward pass
 * scales that and casts back. Fused, it reads the logits twice and keeps nothing else. */
#include "sim/schedule/step/blocks/blocks.h"

static tr_tensor cross_entropy(tr_graph_writer *w, tr_tensor y, double logits) {
  bool fused = w->sharded->software.fuses_loss;
  double wide = TR_FP32_BYTES / w->element_bytes;
  tr_graph_node *loss = tr_add_elementwise(w, "loss", y, tr_add_tensor(w, 0), logits,
                                           fused ? 2 : 1 + 9 * wide, fused ? 2 : 1 + 3 * wide);
  if (fused)
    loss->saves = TR_SAVES_INPUTS;
  else
    loss->extra = tr_add_tensor(w, wide * logits);
  return loss->output;
}

tr_tensor tr_add_loss(tr_graph_writer *w, tr_tensor x, bool borrows) {
  static const char *const sums[] = {"loss maximum", "loss target", "loss sum"};
  int64_t vocab = tr_padded_vocab(w->sharded, &w->grid);
  tr_tensor y = tr_project(w, tr_normalise(w, x),
                           (tr_projection_spec){"logits", TR_STYLE_COLUMN, vocab, w->model->hidden,
                                                .stays_wide = true, .borrows = borrows});
  tr_tensor loss = cross_entropy(w, y, w->tokens * (double)vocab / w->grid.side);
  tr_group group = w->grid.row.size > 1 ? w->grid.row : tr_vocabulary_group(&w->grid);
  for (int i = 0; group.size > 1 && i < TR_COUNT(sums); i++)
    tr_add_collective_node(w, sums[i], loss, loss,
                           (tr_both_ways){group, TR_TENSOR_TRAFFIC_TIME, TR_ALL_REDUCE,
                                          .forward_bytes = w->tokens * TR_FP32_BYTES});
  return loss;
}

/* The last norm, the logits and the cross entropy, in fp32. After the cast, the loss makes eight
 * passes (maximum, shift, exponential, sum, division) and keeps the softmax; its backward pass
 * scales that and casts back. */
#include "sim/schedule/step/blocks/blocks.h"

tr_tensor tr_head_block(tr_graph_writer *w, tr_tensor x) {
  static const char *const sums[] = {"loss maximum", "loss target", "loss sum"};
  int64_t vocab = tr_padded_vocab(w->slice, &w->grid);
  tr_tensor y = tr_project(w, tr_normalise(w, x),
                           (tr_projection_spec){"logits", TR_STYLE_COLUMN, vocab, w->model->hidden,
                                                .stays_wide = true, .borrows = w->model->tied});
  double wide = TR_FP32_BYTES / w->element_bytes, logits = w->tokens * (double)vocab / w->grid.side;
  tr_tensor loss = tr_add_tensor(w, 0), softmax = tr_add_tensor(w, wide * logits);
  tr_add_passes(w, "loss", y, loss, logits, 1 + 9 * wide, 1 + 3 * wide)->extra = softmax;
  tr_group group = w->grid.row.size > 1 ? w->grid.row : tr_vocabulary_group(&w->grid);
  for (int i = 0; group.size > 1 && i < TR_COUNT(sums); i++)
    tr_add_collective_node(w, sums[i], loss, loss,
                           (tr_both_ways){group, TR_TENSOR_TRAFFIC_TIME, TR_ALL_REDUCE,
                                          .forward_bytes = w->tokens * TR_FP32_BYTES});
  return loss;
}

/* What a layer does on the residual stream: the norm before each branch, and the sum after it. */
#include "sim/schedule/step/blocks/blocks.h"

/* The backward pass reads the input and the gradient twice: for the input's gradient, and for the
 * scale's. Ranks that share a token add up two sums of it. */
tr_tensor tr_normalise(tr_graph_writer *w, tr_tensor x) {
  tr_tensor y = tr_add_tensor(w, w->residual);
  tr_graph_node *norm = tr_add_passes(w, "norm", x, y, w->residual, 2, 5);
  norm->saves = TR_SAVES_INPUTS;
  norm->tags |= TR_TAG_NORM;
  norm->parameters = w->hidden * (1 + w->model->norm_bias);
  norm->weight_kind = tr_residual_weight_kind(w);
  double sums_bytes = 2 * w->tokens * TR_FP32_BYTES;
  if (w->rows_cut_by.size > 1)
    tr_add_collective_node(w, "norm sums", y, y,
                           (tr_both_ways){w->rows_cut_by, TR_TENSOR_TRAFFIC_TIME, TR_ALL_REDUCE,
                                          TR_ALL_REDUCE, sums_bytes, sums_bytes});
  return y;
}

/* Dropout is fused with the forward sum, and has its own backward kernel. */
tr_tensor tr_add_to_residual(tr_graph_writer *w, tr_tensor residual, tr_tensor branch) {
  double mask = w->model->dropout ? TR_MASK_BYTES / w->element_bytes : 0;
  if (w->model->dropout) {
    tr_graph_node *dropout = tr_add_passes(w, "dropout", branch, branch, w->residual, 0, 2 + mask);
    dropout->extra = tr_add_tensor(w, mask * w->residual);
  }
  tr_tensor sum = tr_add_tensor(w, w->residual);
  tr_add_passes(w, "residual", branch, sum, w->residual, 3 + mask, 3)->inputs[1] = residual;
  return sum;
}

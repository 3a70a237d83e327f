/* What a layer does on the residual stream: the norm before each branch, and the sum after it. */
#include "sim/schedule/step/blocks/blocks.h"

/* The backward pass reads the input and the gradient twice: for the input's gradient, and for the
 * scale's. Unfused, a norm is a cast to fp32, a square, a mean, a product, a cast back and a second
 * product, and keeps the fp32 input and its own result before the scale. */
tr_graph_node *tr_add_norm(tr_graph_writer *w, const char *name, tr_tensor x, double elements) {
  bool fused = w->sharded->software.fuses_norm;
  tr_graph_node *norm = tr_add_elementwise(w, name, x, tr_add_tensor(w, elements), elements,
                                           fused ? 2 : 18, fused ? 5 : 36);
  norm->saves = fused ? TR_SAVES_INPUTS : 0;
  norm->extra = fused ? TR_NO_TENSOR : tr_add_tensor(w, 3 * elements);
  norm->further_launches = fused ? 0 : 8;
  return norm;
}

/* Ranks that share a token add up two sums of it. */
tr_tensor tr_normalise(tr_graph_writer *w, tr_tensor x) {
  tr_graph_node *norm = tr_add_norm(w, "norm", x, w->residual);
  tr_tensor y = norm->output;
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
    tr_graph_node *dropout =
        tr_add_elementwise(w, "dropout", branch, branch, w->residual, 0, 2 + mask);
    dropout->extra = tr_add_tensor(w, mask * w->residual);
  }
  tr_tensor sum = tr_add_tensor(w, w->residual);
  tr_add_elementwise(w, "residual", branch, sum, w->residual, 3 + mask, 3)->inputs[1] = residual;
  return sum;
}

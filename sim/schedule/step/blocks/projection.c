/* A projection in the sharded model's tensor-parallel layout, with its casts, bias and adapter. */
#include "sim/schedule/step/blocks/blocks.h"

static double elements_of(tr_buffer buffer) {
  return (double)buffer.rows * (double)buffer.cols;
}

static tr_step_task backward_task(tr_graph_writer *w, tr_linear linear, int ranks,
                                  tr_gradients made) {
  linear.backward = true;
  linear.gradients = made;
  return tr_projection_task(w->arena, linear, ranks);
}

/* The backward pass takes X as it came, unless it was gathered on the way. */
static void train(tr_graph_writer *w, tr_graph_node *node, const tr_linear *linear, int ranks,
                  const tr_shards *shards) {
  double bytes = (double)tr_dtype_bytes(linear->dtype);
  double kept = elements_of(shards->kept[TR_X]) + elements_of(shards->kept[TR_W]) -
                elements_of(shards->held[TR_W]);
  if (kept == elements_of(shards->held[TR_X]))
    node->saves = TR_SAVES_INPUTS;
  else
    node->extra = tr_add_tensor(w, kept * bytes / w->element_bytes);
  node->handed_bytes = elements_of(shards->handed) * bytes;
  if (!(w->tags & TR_TAG_LAYER)) /* it has no lasting stand-in for dW */
    node->scratch_bytes[1] = node->matrix_bytes;
  node->input_gradient = backward_task(w, *linear, ranks, TR_DX_FIRST);
  node->weight_gradient = backward_task(w, *linear, ranks, TR_DW_AFTER);
  node->both_gradients = backward_task(w, *linear, ranks, TR_BOTH_GRADIENTS);
}

/* A bias is added by a neighbouring kernel, but its gradient takes a kernel of its own. */
static void add_bias(tr_graph_writer *w, tr_tensor y, tr_weight_kind kind, tr_buffer held) {
  tr_graph_node *bias =
      tr_add_elementwise(w, "bias", y, y, elements_of(held), 0, !w->model->lora_rank);
  bias->parameters = (double)held.cols;
  bias->weight_kind = kind;
}

/* The ranks that a matrix's rows or columns lie across sum what each has made of its part. */
static void add_adapter(tr_graph_writer *w, tr_tensor x, tr_tensor y, tr_style style,
                        const tr_shards *shards) {
  tr_buffer in = shards->held[TR_X], out = shards->held[TR_Y];
  int64_t rank = w->model->lora_rank;
  tr_projection_spec down = {"adapter down", .n = rank, .k = in.cols, .own_rows = in.rows};
  tr_projection_spec up = {"adapter up", .n = out.cols, .k = rank, .own_rows = out.rows};
  down.stays_wide = down.adapts = up.stays_wide = up.adapts = true;
  down.sharded = style == TR_STYLE_ROW;
  up.sharded = style == TR_STYLE_COLUMN;
  tr_tensor low = tr_project(w, x, down);
  double bytes = w->tokens * (double)rank * w->element_bytes;
  tr_add_collective_node(w, "adapter sum", low, low,
                         (tr_both_ways){{1, shards->grid.size},
                                        TR_TENSOR_TRAFFIC_TIME,
                                        TR_ALL_REDUCE,
                                        TR_ALL_REDUCE,
                                        bytes,
                                        bytes});
  tr_tensor change = tr_project(w, low, up);
  tr_add_elementwise(w, "adapter", y, y, elements_of(out), 3, 0)->inputs[1] = change;
}

/* In 1d, one that follows another is a GEMM by itself. */
static tr_linear lay_out(const tr_graph_writer *w, tr_projection_spec spec, int *ranks) {
  tr_linear linear = tr_projection(w->sharded, spec.style, spec.n, spec.k);
  if (spec.stays_wide) {
    linear.dtype = tr_activation_dtype(w->sharded);
    linear.scaling = TR_UNSCALED;
  }
  *ranks = spec.own_rows || (spec.follows && linear.mode == TR_MODE_1D) ? 1 : w->sharded->tp;
  if (spec.own_rows) {
    linear.m = spec.own_rows;
    linear.mode = TR_MODE_1D;
    linear.depth = linear.swapped = 0;
  } else {
    linear.n /= w->sharded->tp / *ranks;
  }
  if (*ranks == 1) {
    linear.sequence_parallel = false;
    linear.schedule = TR_SCHEDULE_SERIAL;
  }
  return linear;
}

tr_tensor tr_project(tr_graph_writer *w, tr_tensor x, tr_projection_spec spec) {
  int ranks;
  tr_linear linear = lay_out(w, spec, &ranks);
  tr_shards shards;
  if (w->failed)
    return x;
  if (!tr_shard_linear(&linear, ranks, &shards, w->error)) {
    w->failed = !tr_error_at(w->error, "%s", spec.name);
    return x;
  }
  bool copied = spec.own_rows && !spec.sharded;
  tr_graph_node *node = tr_add_linear(
      w, x,
      (tr_graph_node){spec.name, .output = tr_add_tensor(w, elements_of(shards.held[TR_Y])),
                      .forward = tr_projection_task(w->arena, linear, ranks),
                      .parameters = spec.borrows ? 0 : elements_of(shards.held[TR_W]),
                      .weight_kind = copied ? tr_residual_weight_kind(w) : TR_SHARDED_WEIGHTS,
                      .matrix_bytes = elements_of(shards.held[TR_W]) * w->element_bytes,
                      .is_narrow = tr_is_narrow(linear.dtype), .adapts = spec.adapts,
                      .flops = tr_gemm_flops(tr_linear_gemm(&linear, &shards.grid))});
  if (node->is_frozen)
    node->input_gradient = backward_task(w, linear, ranks, TR_DX_ONLY);
  else
    train(w, node, &linear, ranks, &shards);
  if (spec.has_bias)
    add_bias(w, node->output,
             copied || spec.style == TR_STYLE_ROW ? tr_residual_weight_kind(w) : TR_SHARDED_WEIGHTS,
             shards.held[TR_Y]);
  if (w->model->lora_rank && !spec.stays_wide)
    add_adapter(w, x, node->output, spec.style, &shards);
  return node->output;
}

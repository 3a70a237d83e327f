/* A linear layer in the slice's tensor-parallel layout, with its bias. */
#include "sim/schedule/step/blocks/blocks.h"

static double elements_of(tr_buffer buffer) {
  return (double)buffer.rows * (double)buffer.cols;
}

static tr_step_task backward_task(tr_graph_writer *w, tr_layer layer, int ranks,
                                  tr_gradients made) {
  layer.backward = true;
  layer.gradients = made;
  return tr_projection_task(w->arena, layer, ranks);
}

/* The backward pass takes X as it came, unless it was gathered or narrowed on the way. */
static void keep_operands(tr_graph_writer *w, tr_graph_node *node, const tr_layer *layer,
                          const tr_shards *shards) {
  double bytes = (double)tr_dtype_bytes(layer->dtype);
  double kept = elements_of(shards->kept[TR_X]) + elements_of(shards->kept[TR_W]) -
                elements_of(shards->held[TR_W]);
  if (kept == elements_of(shards->held[TR_X]) && bytes == w->element_bytes)
    node->saves = TR_SAVES_INPUTS;
  else
    node->extra = tr_add_tensor(w, kept * bytes / w->element_bytes);
  node->handed_bytes = elements_of(shards->handed) * bytes;
}

/* A bias is added by a neighbouring kernel, but its gradient takes a pass of its own. */
static void add_bias(tr_graph_writer *w, tr_tensor y, tr_style style, tr_buffer held) {
  tr_graph_node *bias = tr_add_passes(w, "bias", y, y, elements_of(held), 0, 1);
  bias->parameters = (double)held.cols;
  bias->weight_kind = style == TR_STYLE_ROW ? tr_residual_weight_kind(w) : TR_SHARDED_WEIGHTS;
}

/* In 1d, one that follows another is a GEMM by itself. */
static tr_layer lay_out(const tr_graph_writer *w, tr_projection_spec spec, int *ranks) {
  tr_layer layer = tr_projection(w->slice, spec.style, spec.n, spec.k);
  if (spec.stays_wide)
    layer.dtype = tr_activation_dtype(w->slice);
  *ranks = spec.follows && layer.mode == TR_MODE_1D ? 1 : w->slice->tp;
  layer.n /= w->slice->tp / *ranks;
  if (*ranks == 1) {
    layer.sequence_parallel = false;
    layer.schedule = TR_SCHEDULE_SERIAL;
  }
  return layer;
}

tr_tensor tr_project(tr_graph_writer *w, tr_tensor x, tr_projection_spec spec) {
  int ranks;
  tr_layer layer = lay_out(w, spec, &ranks);
  tr_shards shards;
  if (w->failed)
    return x;
  if (!tr_shard_layer(&layer, ranks, &shards, w->error)) {
    w->failed = !tr_error_at(w->error, "%s", spec.name);
    return x;
  }
  tr_gemm gemm = tr_layer_gemm(&layer, &shards.grid);
  tr_graph_node *node = tr_add_graph_node(
      w, (tr_graph_node){spec.name,
                         {x},
                         tr_add_tensor(w, elements_of(shards.held[TR_Y])),
                         .forward = tr_projection_task(w->arena, layer, ranks),
                         .input_gradient = backward_task(w, layer, ranks, TR_DX_FIRST),
                         .weight_gradient = backward_task(w, layer, ranks, TR_DW_AFTER),
                         .both_gradients = backward_task(w, layer, ranks, TR_BOTH_GRADIENTS),
                         .parameters = spec.borrows ? 0 : elements_of(shards.held[TR_W]),
                         .flops = tr_gemm_flops(gemm)});
  if (w->matmuls++ % 2 == 0)
    node->tags &= ~(unsigned)TR_TAG_CHEAP;
  keep_operands(w, node, &layer, &shards);
  if (spec.has_bias)
    add_bias(w, node->output, spec.style, shards.held[TR_Y]);
  return node->output;
}

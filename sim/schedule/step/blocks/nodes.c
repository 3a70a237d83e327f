/* The plain nodes that every block uses. */
#include "sim/schedule/step/blocks/blocks.h"

#include "sim/schedule/step/memo.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

tr_tensor tr_add_tensor(tr_graph_writer *w, double elements) {
  *TR_PUSH(w->arena, &w->graph->bytes) = ceil(elements * w->element_bytes);
  return (tr_tensor)w->graph->bytes.count - 1;
}

tr_graph_node *tr_add_graph_node(tr_graph_writer *w, tr_graph_node node) {
  assert(node.inputs[0] < w->graph->bytes.count && node.output < w->graph->bytes.count);
  node.tags |= w->tags;
  node.is_frozen = w->model->lora_rank && !node.adapts;
  return *TR_PUSH(w->arena, &w->graph->nodes) = tr_keep(w->arena, &node, sizeof node);
}

void tr_need_1d(tr_graph_writer *w, const char *what) {
  if (w->sharded->mode != TR_MODE_1D)
    tr_decline(w, "mode %s has no layout for %s; use mode 1d",
               tr_tensor_mode_names[w->sharded->mode], what);
}

unsigned tr_writer_tags(const tr_graph_writer *w, tr_tensor tensor) {
  for (int64_t i = 0; i < w->graph->nodes.count; i++)
    if (w->graph->nodes.items[i]->output == tensor)
      return w->graph->nodes.items[i]->tags;
  return 0;
}

int64_t tr_cut_by_grid(tr_graph_writer *w, const char *what, int64_t size, int parts) {
  assert(parts >= 1);
  if (size % parts)
    tr_decline(w,
               "tp %d in mode %s cuts %s into %d parts, which does not divide %" PRId64
               "; change tp or %s",
               w->sharded->tp, tr_tensor_mode_names[w->sharded->mode], what, parts, size, what);
  return tr_ceil_div(size, parts);
}

tr_step_task tr_stream_task(tr_graph_writer *w, tr_kernel_kind kind, const char *name,
                            double bytes) {
  tr_kernel kernel = {kind, name, w->account, .bytes = llround(bytes)};
  return kernel.bytes ? tr_kernel_task(w->arena, kernel) : (tr_step_task){0};
}

tr_graph_node *tr_add_streaming(tr_graph_writer *w, tr_kernel_kind kind, const char *name,
                                tr_tensor x, tr_tensor y, double forward_bytes,
                                double backward_bytes) {
  return tr_add_graph_node(
      w, (tr_graph_node){name,
                         {x},
                         y,
                         .forward = tr_stream_task(w, kind, name, forward_bytes),
                         .input_gradient = tr_stream_task(w, kind, name, backward_bytes)});
}

tr_graph_node *tr_add_elementwise(tr_graph_writer *w, const char *name, tr_tensor x, tr_tensor y,
                                  double elements, double forward, double backward) {
  double bytes = elements * w->element_bytes;
  return tr_add_streaming(w, TR_KERNEL_STREAM, name, x, y, bytes * forward, bytes * backward);
}

tr_graph_node *tr_add_collective_node(tr_graph_writer *w, const char *name, tr_tensor x,
                                      tr_tensor y, tr_both_ways e) {
  return tr_add_graph_node(
      w, (tr_graph_node){name,
                         {x},
                         y,
                         .forward = tr_collective_task(w->arena, e.forward, e.group,
                                                       e.forward_bytes, e.account),
                         .input_gradient = tr_collective_task(w->arena, e.backward, e.group,
                                                              e.backward_bytes, e.account)});
}

tr_weight_kind tr_residual_weight_kind(const tr_graph_writer *w) {
  return w->sharded->sequence_parallel ? TR_COPIED_WEIGHTS : TR_SHARDED_WEIGHTS;
}

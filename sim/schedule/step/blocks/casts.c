/* What surrounds the GEMMs of any projection. Under fp8 and fp4, X is cast before the forward
 * pass and dY before the backward pass, and only the narrow X is kept. Each feeds two GEMMs that
 * sum along different axes, so most recipes write it twice. */
#include "sim/schedule/step/blocks/blocks.h"

static double elements_in(const tr_graph_writer *w, tr_tensor tensor) {
  return w->graph->bytes.items[tensor] / w->element_bytes;
}

/* A node that casts so many elements in each direction. */
static tr_graph_node *add_cast(tr_graph_writer *w, const char *name, tr_tensor x, tr_tensor y,
                               double forward, double backward) {
  const tr_sharded_model *sharded = w->sharded;
  tr_cast one = {1, sharded->dtype, sharded->scaling, sharded->casts_both_ways,
                 sharded->software.fuses_casts};
  double bytes = tr_cast_bytes(&one);
  return tr_add_streaming(w, TR_KERNEL_STEP_CAST, name, x, y, forward * bytes, backward * bytes);
}

/* Projections of one input share its cast. */
static tr_tensor cast_input(tr_graph_writer *w, tr_tensor x) {
  if (w->cast_from != x) {
    double elements = elements_in(w, x);
    double share = tr_scaled_bytes(w->sharded->dtype, w->sharded->scaling) / w->element_bytes;
    w->cast_from = x;
    w->cast_to = tr_add_tensor(w, share * elements);
    tr_graph_node *cast = add_cast(w, "cast", x, w->cast_to, elements, 0);
    cast->tags |= tr_writer_tags(w, x) & (TR_TAG_NORM | TR_TAG_EXPERT_GATE);
  }
  return w->cast_to;
}

/* A stack that casts its weights anew does so in both passes. */
static void cast_weights(tr_graph_writer *w, tr_tensor y, double parameters) {
  if (!w->sharded->software.caches_narrow_weights && !w->sharded->narrow_weights)
    add_cast(w, "cast weights", y, y, parameters, parameters);
}

tr_graph_node *tr_add_linear(tr_graph_writer *w, tr_tensor x, tr_graph_node linear) {
  tr_tensor y = linear.output;
  linear.inputs[0] = linear.is_narrow ? cast_input(w, x) : x;
  tr_graph_node *node = tr_add_graph_node(w, linear);
  if (!linear.adapts && w->matmuls++ % 2 == 0)
    node->tags &= ~(unsigned)TR_TAG_CHEAP;
  if (linear.is_narrow) {
    cast_weights(w, y, linear.parameters);
    add_cast(w, "cast", y, y, 0, elements_in(w, y));
  }
  return node;
}

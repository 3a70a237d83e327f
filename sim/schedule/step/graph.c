/* The table of units, and what their graphs add up to. What a GPT layer keeps comes to
 * sbh (34 + 5as/h) / t with sequence parallelism (arXiv 2205.05198). */
#include "sim/schedule/step/blocks/blocks.h"

static tr_tensor write_layer(tr_graph_writer *w, tr_tensor x) {
  w->tags = TR_TAG_LAYER | TR_TAG_CHEAP;
  x = tr_add_to_residual(w, x, tr_attention_block(w, tr_normalise(w, x)));
  tr_tensor normal = tr_normalise(w, x);
  w->tags |= TR_TAG_MLP;
  tr_tensor branch = tr_mlp_block(w, normal);
  w->tags &= ~(unsigned)TR_TAG_MLP;
  return tr_add_to_residual(w, x, branch);
}

static tr_tensor (*const writers[TR_UNIT_KINDS])(tr_graph_writer *, tr_tensor) = {
    [TR_EMBEDDING_UNIT] = tr_embedding_block,
    [TR_LAYER_UNIT] = write_layer,
    [TR_WINDOW_LAYER_UNIT] = write_layer,
    [TR_HEAD_UNIT] = tr_head_block,
};

/* Attention needs whole sequences, so what a grid has beyond its side cuts the microbatch. */
static void cut_residual(tr_graph_writer *w) {
  const tr_model_slice *slice = w->slice;
  w->element_bytes = (double)tr_dtype_bytes(tr_activation_dtype(slice));
  w->rows_cut_by = slice->mode == TR_MODE_3D ? w->grid.output : w->grid.row;
  w->hidden = (double)tr_cut_by_grid(w, "hidden", slice->model.hidden, w->rows_cut_by.size);
  w->sequences = tr_cut_by_grid(w, "microbatch", slice->microbatch, slice->tp / w->grid.side);
  w->tokens = (double)w->sequences * tr_local_seq(slice);
  int64_t own_seq = tr_cut_by_grid(w, slice->context.size > 1 ? "seq / cp" : "seq",
                                   tr_local_seq(slice), slice->sequence_parallel ? slice->tp : 1);
  w->residual = (double)(w->sequences * own_seq) * w->hidden;
}

const tr_graph *tr_write_graph(tr_arena *arena, const tr_model_slice *slice, tr_unit unit,
                               tr_error *error) {
  tr_graph_writer w = {arena,         slice,
                       &slice->model, .graph = TR_NEW(arena, tr_graph),
                       error,         .account = TR_OTHER_KERNEL_TIME};
  if (!tr_check_slice(slice, &w.grid, error))
    return NULL;
  cut_residual(&w);
  tr_add_tensor(&w, 0); /* TR_NO_TENSOR */
  w.graph->output =
      writers[unit](&w, tr_add_tensor(&w, unit == TR_EMBEDDING_UNIT ? 0 : w.residual));
  return w.failed ? NULL : w.graph;
}

/* The model as one rank would hold it. A backward pass has twice the forward pass's flops. */
bool tr_size_model(tr_arena *arena, const tr_model_slice *slice, tr_model_size *size,
                   tr_error *error) {
  tr_model_slice whole = {slice->model, slice->seq, 1, slice->dtype, .tp = 1, .context = TR_ALONE};
  int counts[TR_UNIT_KINDS] = {0};
  for (int position = 0; position < tr_count_units(&whole.model); position++)
    counts[tr_unit_at(&whole.model, position)]++;
  *size = (tr_model_size){0};
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++) {
    const tr_graph *graph = counts[unit] ? tr_write_graph(arena, &whole, unit, error) : NULL;
    if (counts[unit] && !graph)
      return false;
    for (int64_t i = 0; graph && i < graph->nodes.count; i++) {
      const tr_graph_node *node = graph->nodes.items[i];
      size->parameters += counts[unit] * node->parameters;
      size->flops_per_token += counts[unit] * 3 * node->flops / whole.seq;
    }
  }
  return true;
}

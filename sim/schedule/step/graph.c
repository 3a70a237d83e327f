/* The table of units, and what their graphs add up to. What a GPT layer keeps comes to
 * sbh (34 + 5as/h) / t with sequence parallelism (arXiv 2205.05198). */
#include "sim/schedule/step/blocks/blocks.h"

static tr_tensor write_unit(tr_graph_writer *w, tr_unit unit) {
  tr_tensor x = tr_add_tensor(w, unit == TR_EMBEDDING_UNIT ? 0 : w->residual);
  switch (unit) {
  case TR_EMBEDDING_UNIT:
    return tr_embedding_block(w, x);
  case TR_PREDICTION_UNIT:
    return tr_prediction_block(w, x);
  case TR_HEAD_UNIT:
    return tr_add_loss(w, x, w->model->tied);
  default:
    return tr_layer_block(w, x, unit);
  }
}

/* Attention needs whole sequences, so what a grid has beyond its side cuts the microbatch. */
static void cut_residual(tr_graph_writer *w) {
  const tr_sharded_model *sharded = w->sharded;
  w->element_bytes = (double)tr_dtype_bytes(tr_activation_dtype(sharded));
  w->rows_cut_by = sharded->mode == TR_MODE_3D ? w->grid.output : w->grid.row;
  w->hidden = (double)tr_cut_by_grid(w, "hidden", sharded->model.hidden, w->rows_cut_by.size);
  w->sequences = tr_cut_by_grid(w, "microbatch", sharded->microbatch, sharded->tp / w->grid.side);
  w->tokens = (double)w->sequences * tr_local_seq(sharded);
  int64_t own_seq =
      tr_cut_by_grid(w, sharded->context.size > 1 ? "seq / cp" : "seq", tr_local_seq(sharded),
                     sharded->sequence_parallel ? sharded->tp : 1);
  w->residual = (double)(w->sequences * own_seq) * w->hidden;
}

const tr_graph *tr_write_graph(tr_site site, const tr_sharded_model *sharded, tr_unit unit,
                               tr_error *error) {
  tr_graph_writer w = {site.arena,
                       site,
                       sharded,
                       &sharded->model,
                       .graph = TR_NEW(site.arena, tr_graph),
                       error,
                       .account = TR_OTHER_KERNEL_TIME};
  if (!tr_check_sharded_model(sharded, &w.grid, error))
    return NULL;
  cut_residual(&w);
  tr_add_tensor(&w, 0); /* TR_NO_TENSOR */
  w.graph->output = write_unit(&w, unit);
  return w.failed ? NULL : w.graph;
}

/* A backward pass has twice the forward pass's flops, or as many where the weights are frozen. */
static void add_node(tr_model_size *size, const tr_sharded_model *whole, const tr_graph_node *node,
                     int times) {
  const tr_transformer *model = &whole->model;
  double all = times * node->parameters;
  bool routed = node->weight_kind == TR_EXPERT_WEIGHTS;
  bool one_gradient = node->is_frozen && (routed || tr_projection_of(&node->forward));
  size->parameters += all;
  size->active_parameters += routed ? all / model->experts * model->top_k : all;
  size->flops_per_token += times * (one_gradient ? 2 : 3) * node->flops / whole->seq;
}

/* The model as one rank would hold it. */
bool tr_size_model(tr_arena *arena, const tr_sharded_model *sharded, tr_model_size *size,
                   tr_error *error) {
  tr_sharded_model whole = {sharded->model,
                            sharded->seq,
                            1,
                            TR_BF16,
                            .tp = 1,
                            .context = TR_ALONE,
                            .expert = TR_ALONE,
                            .expert_tensor = TR_ALONE,
                            .imbalance = 1,
                            .software.joins_projections = sharded->software.joins_projections};
  int counts[TR_UNIT_KINDS] = {0};
  for (int position = 0; position < tr_count_units(&whole.model); position++)
    counts[tr_unit_at(&whole.model, position)]++;
  *size = (tr_model_size){0};
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++) {
    const tr_graph *graph =
        counts[unit] ? tr_write_graph((tr_site){arena}, &whole, unit, error) : NULL;
    if (counts[unit] && !graph)
      return false;
    for (int64_t i = 0; graph && i < graph->nodes.count; i++)
      add_node(size, &whole, graph->nodes.items[i], counts[unit]);
  }
  return true;
}

/* The embedding. Each rank looks the group's tokens up in its part of the vocabulary, and the parts
 * are summed. The backward pass fills a dense gradient and adds it to the step's. */
#include "sim/schedule/step/blocks/blocks.h"

tr_group tr_vocabulary_group(const tr_tensor_grid *grid) {
  return grid->mode == TR_MODE_1D   ? (tr_group){1, grid->size}
         : grid->mode == TR_MODE_3D ? grid->input
                                    : grid->col;
}

int64_t tr_padded_vocab(const tr_sharded_model *sharded, const tr_tensor_grid *grid) {
  int64_t side = grid->side;
  int64_t multiple = tr_max(sharded->software.vocab_multiple, 1);
  return tr_round_up(sharded->model.vocab,
                     multiple * (grid->mode == TR_MODE_3D ? side * side : side));
}

double tr_table_parameters(const tr_sharded_model *sharded) {
  tr_tensor_grid grid;
  tr_error none;
  tr_make_tensor_grid(sharded->mode, sharded->tp, sharded->depth, &grid, &none);
  return (double)tr_padded_vocab(sharded, &grid) * sharded->model.hidden * grid.depth / sharded->tp;
}

tr_tensor tr_embedding_block(tr_graph_writer *w, tr_tensor tokens) {
  tr_group group = tr_vocabulary_group(&w->grid);
  bool copied = tr_copies_residual(w->sharded);
  double looked_up = copied ? w->residual : w->residual * group.size;
  double bytes = looked_up * w->element_bytes, table = tr_table_parameters(w->sharded);
  if (!w->model->lora_rank)
    tr_add_elementwise(w, "embedding gradient", tokens, tokens, table, 0, 4)->scratch_bytes[1] =
        table * w->element_bytes;
  tr_graph_node *lookup =
      tr_add_elementwise(w, "embedding", tokens, tr_add_tensor(w, looked_up), looked_up, 2, 2);
  lookup->parameters = table;
  tr_tensor x = copied ? lookup->output : tr_add_tensor(w, w->residual);
  tr_add_collective_node(w, "embedding sum", lookup->output, x,
                         (tr_both_ways){group, TR_TENSOR_TRAFFIC_TIME,
                                        copied ? TR_ALL_REDUCE : TR_REDUCE_SCATTER, TR_ALL_GATHER,
                                        bytes, copied ? 0 : bytes});
  if (w->model->positions) {
    tr_graph_node *positions = tr_add_elementwise(w, "positions", x, x, w->residual, 3, 2);
    positions->parameters = w->model->positions * w->hidden;
    positions->weight_kind = tr_residual_weight_kind(w);
  }
  return x;
}

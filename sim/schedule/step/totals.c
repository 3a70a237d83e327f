/* What the tables add up to. */
#include "sim/schedule/step/table.h"

#include <math.h>

tr_footprint tr_add_up_table(const tr_kernel_table *table) {
  tr_footprint sum = {0};
  for (int64_t i = 0; i < table->rows.count; i++) {
    const tr_table_row *row = &table->rows.items[i];
    sum.parameters += row->parameters;
    sum.kept_bytes += row->kept_bytes;
    sum.attention_kept_bytes += row->is_attention ? row->kept_bytes : 0;
    sum.working_bytes = fmax(sum.working_bytes, row->working_bytes);
  }
  return sum;
}

/* The model as one rank would hold it. Training takes 6 flops for each weight that multiplies a
 * token, and 12 for each element of a query that meets a key. */
bool tr_size_model(tr_arena *arena, const tr_model_slice *slice, tr_model_size *size,
                   tr_error *error) {
  const tr_transformer *model = &slice->model;
  tr_model_slice whole = {*model, slice->seq, 1, slice->dtype, TR_MODE_1D, .tp = 1};
  tr_tensor_grid grid;
  if (!tr_check_slice(&whole, &grid, error))
    return false;
  size->parameters = model->tied ? -(double)model->vocab * model->hidden : 0;
  size->flops_per_token =
      12.0 * model->layers * model->heads * model->head_dim *
      tr_attended_pairs(&(tr_attention){
          .queries = whole.seq, .keys = whole.seq, .window = model->window, .causal = true}) /
      whole.seq;
  for (tr_table_id id = 0; id < TR_TABLE_COUNT; id++) {
    tr_kernel_table table;
    if (!tr_make_table(arena, &whole, &grid, id, &table, error))
      return false;
    for (int64_t i = 0; i < table.rows.count; i++) {
      const tr_table_row *row = &table.rows.items[i];
      double parameters = row->parameters * (id == TR_LAYER ? model->layers : 1);
      size->parameters += parameters;
      size->flops_per_token += row->kind == TR_PART_PROJECTION ? 6 * parameters : 0;
    }
  }
  return true;
}

#include "sim/schedule/step/read/cells.h"

static int64_t bucket_rows(const tr_lowering *lowering, tr_weight_family family) {
  return tr_axis_size(&lowering->step.mesh,
                      family == TR_DENSE_FAMILY ? TR_CONTEXT_DATA_AXIS : TR_EXPERT_DATA_AXIS);
}

static bool sums_every_pass(const tr_lowering *lowering) {
  return lowering->policy.sums == TR_EVERY_PASS;
}

static void add_by_family(tr_plan *plan, const tr_lowering *lowering, const char *name,
                          int64_t buckets, int64_t copies) {
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++)
    tr_add_argument(plan, (tr_buffer){name, buckets * bucket_rows(lowering, family),
                                      copies * TR_WEIGHT_COLUMNS});
}

void tr_add_step_buffers(tr_plan *plan, const tr_lowering *lowering) {
  int64_t units = 0, buckets = 0, tensors = 0, microbatches = lowering->order->microbatches;
  for (int stage = 0; stage < lowering->order->stage_count; stage++) {
    units = tr_max(units, lowering->stages[stage].unit_count);
    buckets = tr_max(buckets, lowering->stages[stage].bucket_count);
  }
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++)
    if (lowering->pieces->units[unit].count)
      tensors = tr_max(tensors, tr_graph_of(lowering->pieces, unit)->bytes.count);
  int64_t borders = tr_count_units(&lowering->step.sharded.model) + 1;
  tr_add_argument(plan, (tr_buffer){"values", borders, microbatches});
  tr_add_argument(plan, (tr_buffer){"errors", borders, microbatches});
  add_by_family(plan, lowering, "weights", buckets, 1);
  add_by_family(plan, lowering, "gradients", buckets, sums_every_pass(lowering) ? microbatches : 1);
  add_by_family(plan, lowering, "gathered weights", 2 * (int64_t)lowering->policy.lead, 1);
  tr_add_argument(plan, (tr_buffer){"tensors", units * microbatches, tensors * TR_VERSIONS});
}

static tr_region rows_of(const tr_lowering *lowering, int buffer, tr_weight_family family,
                         int64_t bucket) {
  int64_t rows = bucket_rows(lowering, family);
  return (tr_region){buffer + (int)family, bucket * rows, 0, rows, TR_WEIGHT_COLUMNS};
}

tr_region tr_held_weights(const tr_lowering *lowering, tr_weight_family family,
                          tr_bucket_place at) {
  return rows_of(lowering, TR_STEP_WEIGHTS, family,
                 lowering->chunks[at.chunk].held_buckets + at.bucket);
}

tr_region tr_whole_weights(const tr_lowering *lowering, tr_weight_family family,
                           tr_bucket_place at) {
  bool leave = lowering->policy.gathers == TR_EVERY_PASS &&
               tr_copies_of(&lowering->step, family).shards.size > 1;
  return leave ? rows_of(lowering, TR_STEP_GATHERED, family, at.room)
               : tr_held_weights(lowering, family, at);
}

tr_region tr_bucket_gradients(const tr_lowering *lowering, tr_weight_family family,
                              tr_bucket_place at) {
  tr_region rows = rows_of(lowering, TR_STEP_GRADIENTS, family,
                           lowering->chunks[at.chunk].held_buckets + at.bucket);
  rows.col = sums_every_pass(lowering) ? (int64_t)at.microbatch * TR_WEIGHT_COLUMNS : 0;
  return rows;
}

tr_region tr_own_shard(const tr_lowering *lowering, tr_weight_family family, int rank,
                       tr_region of) {
  tr_group shards = tr_copies_of(&lowering->step, family).shards;
  of.rows /= shards.size;
  of.row += of.rows * tr_group_index(shards, rank);
  return of;
}

static tr_region column_of(tr_region of, int column) {
  of.col += column;
  of.cols = 1;
  return of;
}

tr_region tr_part_of(const tr_lowering *lowering, const tr_transfer *transfer, int rank,
                     tr_region of) {
  if (transfer->part == TR_OWN_SHARD)
    return tr_own_shard(lowering, transfer->family, rank, of);
  return transfer->part == TR_COPIED_PART ? column_of(of, tr_weight_column(TR_COPIED_WEIGHTS)) : of;
}

tr_region tr_result_cell(const tr_lowering *lowering, tr_chunk_pass pass, int microbatch) {
  const tr_chunk *chunk = &lowering->chunks[pass.chunk];
  bool forward = pass.phase == TR_FORWARD_PHASE;
  return (tr_region){forward ? TR_STEP_VALUES : TR_STEP_ERRORS,
                     chunk->first_unit + (forward ? chunk->shape->unit_count : 0), microbatch, 1,
                     1};
}

void tr_unit_operands(const tr_plan *plan, const tr_lowering *lowering, tr_bucket_place at,
                      int offset, tr_weight_kind kind, tr_region *operands) {
  const tr_chunk *chunk = &lowering->chunks[at.chunk];
  int64_t unit = chunk->shape->offsets[at.bucket] + offset;
  int64_t row = (chunk->held_units + unit) * lowering->order->microbatches + at.microbatch;
  operands[TR_UNIT_TENSORS] = tr_rows(plan, TR_STEP_TENSORS, (tr_piece){row, 1});
  operands[TR_UNIT_VALUES] =
      (tr_region){TR_STEP_VALUES, chunk->first_unit + unit, at.microbatch, 2, 1};
  operands[TR_UNIT_ERRORS] =
      (tr_region){TR_STEP_ERRORS, chunk->first_unit + unit, at.microbatch, 2, 1};
  operands[TR_UNIT_WEIGHTS] =
      column_of(tr_whole_weights(lowering, tr_family_of(kind), at), tr_weight_column(kind));
  operands[TR_UNIT_GRADIENTS] =
      column_of(tr_bucket_gradients(lowering, tr_family_of(kind), at), tr_weight_column(kind));
}

void tr_update_operands(const tr_plan *plan, const tr_lowering *lowering, tr_bucket_place at,
                        int rank, tr_region *operands) {
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++) {
    tr_region gradients = tr_bucket_gradients(lowering, family, at);
    gradients.cols = plan->buffers[gradients.buffer].cols;
    operands[family] = tr_own_shard(lowering, family, rank, tr_held_weights(lowering, family, at));
    operands[TR_FAMILIES + family] = tr_own_shard(lowering, family, rank, gradients);
  }
}

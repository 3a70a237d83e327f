/* All-gather and reduce-scatter in ceil(log2 P) rounds on any count of ranks, as in NCCL's parallel
 * aggregated trees. In the round of distance d = 1, 2, 4 and so on, rank r passes its last d blocks
 * to rank r + d, or as many as that still lacks. A reduce-scatter runs the rounds backwards.
 * Costs ceil(log2 P) latency + (P - 1) bytes / (P bandwidth). */
#include "sim/schedule/collective/algorithm.h"

/* The buffer from its middle block on, round its end. A message has at most half of the blocks, so
 * those that wrap round are one region in this order. */
typedef struct {
  tr_row_order order;
  int64_t rows, middle;
} rotation;

typedef struct {
  tr_collective_plan base;
  rotation rotated;
} pat;

static int64_t row_at(const tr_row_order *order, int64_t position) {
  const rotation *rotated = (const rotation *)order;
  return (position + rotated->middle) % rotated->rows;
}

static tr_region blocks_up_to(const pat *self, int last, int count) {
  const tr_plan *plan = &self->base.plan;
  int first = tr_wrap(last - count + 1, plan->ranks);
  tr_region blocks = tr_block_of(plan, first), end = tr_block_of(plan, last);
  blocks.rows = end.row + end.rows - blocks.row;
  if (first > last) {
    blocks.rows += self->rotated.rows;
    blocks.row -= self->rotated.middle;
    blocks.order = &self->rotated.order;
  }
  return blocks;
}

/* The round's number is also its counter. */
static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const pat *self = (const pat *)plan;
  int rounds = plan->counters, round = (int)at.step;
  if (round >= rounds)
    return false;
  bool reduces = self->base.spec.kind == TR_REDUCE_SCATTER;
  int distance = 1 << (reduces ? rounds - 1 - round : round);
  int count = (int)tr_min(distance, plan->ranks - distance);
  int peer = tr_wrap(at.rank + (reduces ? -distance : distance), plan->ranks);
  tr_region blocks = blocks_up_to(self, reduces ? peer : at.rank, count);
  tr_put(batch, peer, round, plan->transport.piece_bytes * count, blocks, blocks)->accumulate =
      reduces;
  return tr_await(batch, round, 1);
}

const tr_collective_plan *tr_build_pat(tr_site site, const tr_collective_plan *start,
                                       tr_error *error) {
  if (start->spec.kind != TR_ALL_GATHER && start->spec.kind != TR_REDUCE_SCATTER)
    return tr_decline_kind(start, error);
  pat *self = TR_NEW(site.arena, pat);
  int64_t middle = tr_block_of(&start->plan, start->plan.ranks / 2).row;
  *self = (pat){*start, {{row_at}, start->spec.rows, middle}};
  tr_plan *plan = &self->base.plan;
  plan->streams = 1;
  plan->counters = tr_log2(2 * plan->ranks - 1);
  plan->emit = emit;
  plan->preserved_by = tr_any_rotation;
  plan->transport.succession = TR_AGGREGATED;
  plan->transport.piece_bytes = start->spec.bytes / plan->ranks;
  plan->estimate =
      tr_then(tr_estimate_launch(site, plan), tr_estimate_rounds(site, plan, plan->counters));
  return &self->base;
}

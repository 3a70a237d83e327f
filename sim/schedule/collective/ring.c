/* Ring reduce-scatter and all-gather, and all-reduce as one after the other. In step s of a
 * reduce-scatter, rank r adds block r - s - 1 into rank r + 1; in an all-gather it passes on block
 * r - s. Each of several rings carries its own part of every block, on its own stream.
 * Costs (P - 1)(latency + bytes / (P bandwidth)) for each half on an idle fabric. */
#include "sim/schedule/collective/algorithm.h"
#include "sim/schedule/collective/ring_order.h"

typedef struct {
  tr_collective_plan base;
  const tr_ring_order *orders;
  int64_t reducing_steps, steps;
  int spacing; /* of the ranks at which the rings enter a node, if it is even; else 0 */
} ring;

/* With an even spacing, each rank numbers its streams from the ring that enters the node nearest
 * before it. Ranks that lie a spacing apart then do the same, so the node folds too. */
static int first_lane(const ring *self, int rank) {
  return rank / self->spacing;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const ring *self = (const ring *)plan;
  int lane = self->spacing ? tr_wrap_near(at.stream + first_lane(self, at.rank), plan->streams)
                           : at.stream;
  const tr_ring_order *order = &self->orders[lane];
  if (at.step >= self->steps)
    return at.step == self->steps && tr_await(batch, at.stream, self->steps);
  int block = tr_ring_walk(order, at.rank, -at.step - (self->reducing_steps > 0));
  int next = tr_ring_walk(order, at.rank, 1);
  int next_stream =
      self->spacing ? tr_wrap_near(lane - first_lane(self, next), plan->streams) : lane;
  tr_region piece = tr_part(tr_block_of(plan, block), plan->streams, lane);
  tr_action *put = tr_put(batch, next, next_stream, plan->transport.piece_bytes, piece, piece);
  tr_after(put, at.stream, at.step)->accumulate = at.step < self->reducing_steps;
  if (at.step > 0)
    put->repeats = (int)((put->accumulate ? self->reducing_steps : self->steps) - at.step - 1);
  return true;
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  const ring *self = (const ring *)plan;
  return tr_turns_node(axis, self->spacing, plan->transport.ranks_per_node) ||
         tr_rings_allow(self->orders, plan->streams, axis);
}

const tr_collective_plan *tr_build_ring(tr_site site, const tr_collective_plan *start,
                                        tr_error *error) {
  tr_collective_kind kind = start->spec.kind;
  if (tr_is_rooted(kind))
    return tr_build_chain(site, start, error);
  if (kind == TR_ALL_TO_ALL || kind == TR_SENDRECV)
    return tr_build_pairwise(site, start, error);
  int ranks = start->plan.ranks, rings = tr_count_rings(site, start);
  int node_ranks = start->plan.transport.ranks_per_node;
  int reducing = tr_reduces_blocks(kind) ? ranks - 1 : 0;
  int steps = reducing + (tr_gathers_blocks(kind) ? ranks - 1 : 0);
  ring *self = TR_NEW(site.arena, ring);
  *self = (ring){*start, tr_order_rings(site, node_ranks, rings), reducing, steps};
  self->spacing = self->orders[rings - 1].turn ? tr_even_spacing(start, rings) : 0;
  tr_plan *plan = &self->base.plan;
  plan->streams = plan->counters = plan->transport.lanes = self->base.spec.rings = rings;
  plan->emit = emit;
  plan->preserved_by = preserved_by;
  plan->transport.succession = TR_ROUND_A_RING;
  plan->transport.piece_bytes = start->spec.bytes / ranks / rings;
  plan->estimate = tr_then(tr_estimate_launch(site, plan),
                           tr_repeated(tr_estimate_round(site, plan, 0).summary, steps));
  return &self->base;
}

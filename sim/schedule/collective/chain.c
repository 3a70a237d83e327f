/* Ring broadcast and reduce: a pipeline along each ring, starting at the root.
 * Costs (segments + P - 2)(latency + bytes / (segments bandwidth)) on an idle fabric. */
#include "sim/schedule/collective/pipeline.h"
#include "sim/schedule/collective/ring_order.h"

enum { MOST_SEGMENTS = 512 };

typedef struct {
  tr_pipeline pipeline;
  const tr_ring_order *orders;
} chain;

static tr_family family(const tr_pipeline *pipeline, int ring, int rank) {
  const tr_ring_order *order = &((const chain *)pipeline)->orders[ring];
  int way = pipeline->base.spec.kind == TR_REDUCE ? -1 : 1; /* data always flows with the ring */
  int root = pipeline->base.spec.root, next = tr_ring_walk(order, rank, way);
  return (tr_family){rank == root ? TR_NOBODY : tr_ring_walk(order, rank, -way),
                     0,
                     {next == root ? TR_NOBODY : next}};
}

const tr_collective_plan *tr_build_chain(tr_site site, const tr_collective_plan *start,
                                         tr_error *error) {
  (void)error;
  int ranks = start->plan.ranks, node_ranks = start->plan.transport.ranks_per_node;
  int rings = tr_count_rings(site, start), nodes = (int)tr_ceil_div(ranks, node_ranks);
  double bytes = start->spec.bytes / rings;
  int segments = tr_count_segments(site, bytes, ranks - 2, MOST_SEGMENTS);
  chain *self = TR_NEW(site.arena, chain);
  *self = (chain){{*start, rings, 1, segments, family}, tr_order_rings(site, node_ranks, rings)};
  tr_collective_plan *base = &self->pipeline.base;
  base->plan.transport.lanes = base->spec.rings = rings;
  base->plan.transport.succession = TR_ALONG_A_CHAIN;
  base->plan.transport.piece_bytes = bytes / segments;
  return tr_finish_pipeline(site, &self->pipeline, ranks - nodes, nodes - 1);
}

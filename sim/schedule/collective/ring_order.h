/* The order in which one of several rings visits a group's ranks, so that the rings take different
 * ports or links. Between nodes each starts at another rank of the node, and so leaves by another
 * port; where the node is a full mesh they zigzag through it, so that no two share a link. Within
 * a full mesh each takes another stride. On other links every second one runs backwards.
 * On whole rungs of a ladder they go up one rail and down the other. */
#pragma once

#include "sim/schedule/collective/arithmetic.h"
#include "sim/schedule/site.h"

typedef struct {
  int ranks, node_ranks;
  int turn;      /* of the ranks within each node */
  int stride;    /* from a position to the next; coprime with the ranks */
  bool on_rails; /* the even ranks come first, and then the odd ones backwards */
  bool zigzags;  /* through each node, from its first rank on: 0, +1, -1, +2, -2 and so on */
} tr_ring_order;

tr_ring_order *tr_order_rings(tr_site site, int node_ranks, int rings);

/* Does the axis' shift preserve all these rings? */
bool tr_rings_allow(const tr_ring_order *orders, int rings, tr_group axis);

/* The ranks of the node that starts at `first`; the last may be part filled. */
static inline int tr_node_members(const tr_ring_order *order, int first) {
  return (int)tr_min(order->node_ranks, order->ranks - first);
}

static inline int tr_ring_position(const tr_ring_order *order, int rank) {
  if (order->on_rails)
    return rank % 2 ? order->ranks - 1 - rank / 2 : rank / 2;
  if (!order->turn && !order->zigzags)
    return rank;
  int first = rank - rank % order->node_ranks, members = tr_node_members(order, first);
  int ahead = tr_wrap_near(rank - first - order->turn, members);
  if (!order->zigzags || !ahead)
    return first + ahead;
  return first + (2 * ahead <= members ? 2 * ahead - 1 : 2 * (members - ahead));
}

static inline int tr_ring_rank(const tr_ring_order *order, int position) {
  if (order->on_rails)
    return 2 * position < order->ranks ? 2 * position : 2 * (order->ranks - position) - 1;
  if (!order->turn && !order->zigzags)
    return position;
  int visit = position % order->node_ranks, first = position - visit;
  int ahead = !order->zigzags ? visit : visit % 2 ? (visit + 1) / 2 : -visit / 2;
  return first + tr_wrap_near(order->turn + ahead, tr_node_members(order, first));
}

/* The rank that lies `steps` further round the ring; they may be negative. */
static inline int tr_ring_walk(const tr_ring_order *order, int rank, int64_t steps) {
  return tr_ring_rank(
      order, tr_wrap_near(tr_ring_position(order, rank) + steps * order->stride, order->ranks));
}

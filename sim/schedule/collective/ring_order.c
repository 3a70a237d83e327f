#include "sim/schedule/collective/ring_order.h"

#include "sim/schedule/collective/algorithm.h"

static int next_coprime(int stride, int ranks) {
  do
    stride = stride % ranks + 1;
  while (tr_gcd(stride, ranks) != 1);
  return stride;
}

tr_ring_order *tr_order_rings(tr_site site, int node_ranks, int rings) {
  int ranks = site.group.size;
  tr_topology topology = ranks > 1 ? tr_site_tier(site)->level->topology : TR_SWITCH;
  bool on_rails =
      topology == TR_LADDER && ranks % 2 == 0 && site.group.stride == tr_site_tier(site)->span;
  bool between_nodes = topology == TR_SWITCH && node_ranks < ranks;
  bool zigzags = between_nodes && rings > 1 && site.cluster->tiers->level->topology == TR_FULL_MESH;
  tr_ring_order *orders = TR_ARRAY(site.arena, tr_ring_order, rings);
  for (int ring = 0; ring < rings; ring++) {
    orders[ring] = (tr_ring_order){ranks, node_ranks, 0, 1, on_rails, zigzags};
    if (between_nodes)
      orders[ring].turn = rings < node_ranks ? ring * node_ranks / rings : ring % node_ranks;
    else if (topology == TR_FULL_MESH && ring > 0)
      orders[ring].stride = next_coprime(orders[ring - 1].stride, ranks);
    else if (topology != TR_SWITCH && ring % 2)
      orders[ring].stride = -1;
  }
  return orders;
}

bool tr_rings_allow(const tr_ring_order *orders, int rings, tr_group axis) {
  for (int ring = 0; ring < rings; ring++)
    if ((orders[ring].turn || orders[ring].zigzags) && axis.stride % orders[ring].node_ranks)
      return false;
  return !orders->on_rails && axis.stride * axis.size == orders->ranks;
}

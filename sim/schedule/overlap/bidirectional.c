/* XLA's bidirectional collective matmul: the ring schedule with half of every shard going each way
 * round. That halves a transfer's drain time where the two directions have links of their own. */
#include "sim/schedule/overlap/peers.h"
#include "sim/schedule/overlap/ring.h"

bool tr_build_bidirectional(tr_overlap_builder *builder, tr_error *error) {
  int rings = (int)tr_round_up(tr_max(builder->base.spec.rings, 1), 2);
  tr_ring_order *orders = tr_order_rings(builder->site, tr_count_per_node(builder->site), rings);
  for (int ring = 1; ring < rings; ring += 2)
    orders[ring].stride = -orders[ring - 1].stride;
  return tr_build_on_rings(builder, orders, rings, error);
}

#include "sim/schedule/overlap/peers.h"

#include "sim/schedule/estimate.h"

#include <assert.h>

int tr_count_per_node(tr_site site) {
  tr_digits digits = tr_group_digits(site.cluster, site.group);
  if (digits.count > 1 || tr_outermost_tier(site.cluster, site.group) == 0)
    return digits.sizes[0];
  int span = site.cluster->tiers[1].span;
  return span % site.group.stride ? 1 : (int)tr_gcd(span / site.group.stride, site.group.size);
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  int per_node = ((const tr_peer_plan *)plan)->per_node;
  return axis.stride * axis.size == per_node ||
         (axis.stride % per_node == 0 && tr_any_rotation(plan, axis));
}

tr_peer_plan tr_among_peers(tr_plan loop, int per_node, int64_t block_rows, int64_t block_bytes) {
  assert(per_node >= 1 && loop.ranks % per_node == 0);
  loop.preserved_by = preserved_by;
  return (tr_peer_plan){loop, per_node, loop.ranks / per_node, block_rows, block_bytes};
}

/* The step is the peer's number. */
static bool emit_one_put(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *self = (const tr_peer_plan *)plan;
  return tr_put(batch, tr_peer(self, at.rank, at.step), TR_NO_COUNTER, (double)self->block_bytes,
                (tr_region){0}, (tr_region){0});
}

tr_summary tr_estimate_put(tr_site site, const tr_peer_plan *of, int first, int stride, int end,
                           int64_t bytes) {
  enum { MOST_SAMPLES = 7 };
  tr_peer_plan probe = *of;
  probe.plan.streams = 1;
  probe.plan.emit = emit_one_put;
  probe.plan.callees = NULL;
  probe.block_bytes = bytes;
  int64_t peers = tr_ceil_div(end - first, stride), samples = tr_min(peers, MOST_SAMPLES);
  double time_s = 0;
  for (int64_t i = 0; i < samples; i++) {
    int64_t number = first + (2 * i + 1) * peers / (2 * samples) * stride;
    time_s += tr_estimate_round(site, &probe.plan, number).summary.time_s / (double)samples;
  }
  return (tr_summary){time_s, .messages_per_rank = peers > 0,
                      .bytes_per_rank = peers > 0 ? (double)bytes : 0};
}

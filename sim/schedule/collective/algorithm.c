#include "sim/schedule/collective/algorithm.h"

#include <math.h>

const tr_collective_plan *tr_decline_kind(const tr_collective_plan *start, tr_error *error) {
  tr_impossible(error, "algorithm: %s has no %s form", start->plan.name,
                tr_algorithm_names[start->spec.algorithm]);
  return NULL;
}

const tr_tier *tr_site_tier(tr_site site) {
  return &site.cluster->tiers[tr_max(tr_outermost_tier(site.cluster, site.group), 0)];
}

/* Where fewer ports still carry all that a rank can send, as in a rack, it takes a count that
 * divides the node's ranks, so that the rings share them evenly. */
static int rings_between_nodes(const tr_level *inner, const tr_level *outer,
                               const tr_collective_plan *start, int most) {
  double port_bandwidth = outer->bandwidth / outer->ranks_per_port;
  double enough = inner->bandwidth * inner->fitted.efficiency;
  for (int rings = most;
       inner->topology == TR_SWITCH && rings > 0 && rings * port_bandwidth >= enough; rings--)
    if (tr_even_spacing(start, rings))
      return rings;
  return most;
}

/* More rings help only if they take other ports or links: one for each rank of a node between
 * nodes, and none more within one switch. */
int tr_count_rings(tr_site site, const tr_collective_plan *start) {
  if (start->spec.rings || site.group.size == 1)
    return (int)tr_max(start->spec.rings, 1);
  int rings = (int)tr_max(tr_site_machine(site)->library.rings, 1);
  int node_ranks = start->plan.transport.ranks_per_node;
  const tr_tier *tier = tr_site_tier(site), *innermost = site.cluster->tiers;
  if (tier->level->topology != TR_SWITCH)
    return rings;
  return tier == innermost ? 1
                           : rings_between_nodes(innermost->level, tier->level, start,
                                                 (int)tr_min(rings, node_ranks));
}

int tr_count_segments(tr_site site, double bytes, int depth, int most) {
  if (depth < 1 || bytes <= 0)
    return 1;
  const tr_level *level = tr_site_tier(site)->level;
  return (int)fmin(ceil(sqrt(depth * bytes / level->bandwidth / level->latency_s)), most);
}

tr_action *tr_put_exchanged(const tr_collective_plan *of, int rank, int peer, tr_batch *batch) {
  const tr_plan *plan = &of->plan;
  tr_region from = tr_block_of(plan, peer);
  tr_piece landing = {rank * (plan->buffers[TR_RECEIVED].rows / plan->ranks), from.rows};
  return tr_put(batch, peer, 0, of->spec.bytes / plan->ranks, from,
                tr_rows(plan, TR_RECEIVED, landing));
}

/* The algorithms among which `auto` chooses. On switches they are NCCL's; on direct links a library
 * follows the topology. */
#include "sim/schedule/collective/tuning.h"

/* A library that does not pipeline pays so much for a ring's steps that on two nodes a tree would
 * win at every size, so there it too is held to NCCL's choice, unless the nodes' switches reduce.
 */
static bool would_try_tree(tr_site site, const tr_collective_plan *start, tr_algorithm tree) {
  const tr_machine *machine = tr_site_machine(site);
  const tr_transport *transport = &start->plan.transport;
  if (start->spec.kind != TR_ALL_REDUCE || !transport->level || !machine->library.protocol_count)
    return false;
  bool on_two_nodes = transport->ranks <= 2 * transport->ranks_per_node;
  bool follows_nccl = machine->library.nccl_tuning ||
                      (on_two_nodes && !machine->library.pipelines && !machine->levels[0].reduces);
  return !follows_nccl || tr_rates_above_ring(site, start, tree);
}

bool tr_library_has(tr_site site, const tr_collective_plan *start, tr_algorithm algorithm) {
  tr_collective_kind kind = start->spec.kind;
  if (kind == TR_ALL_TO_ALL || kind == TR_SENDRECV)
    return algorithm == TR_ALGORITHM_DIRECT;
  if (algorithm == TR_ALGORITHM_RING || site.group.size == 1)
    return algorithm == TR_ALGORITHM_RING;
  bool crosses_nodes = tr_outermost_tier(site.cluster, site.group) > 0;
  tr_topology inside = site.cluster->tiers[0].level->topology;
  const tr_library *library = &tr_site_machine(site)->library;
  int node_ranks = start->plan.transport.ranks_per_node;
  switch (algorithm) {
  case TR_ALGORITHM_DIRECT:
    return inside == TR_FULL_MESH && !crosses_nodes;
  case TR_ALGORITHM_HIERARCHICAL:
    return inside != TR_SWITCH;
  case TR_ALGORITHM_IN_SWITCH:
    return kind == TR_ALL_REDUCE && site.group.size > 2;
  case TR_ALGORITHM_TREE:
    return would_try_tree(site, start, algorithm);
  case TR_ALGORITHM_NVLS_TREE:
    return library->nvls_tree && node_ranks > 2 && would_try_tree(site, start, algorithm);
  case TR_ALGORITHM_PAT:
    return library->pat && crosses_nodes && node_ranks == 1;
  default:
    return false;
  }
}

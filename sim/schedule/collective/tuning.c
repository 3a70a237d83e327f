/* The figures are those of NCCL 2.30's graph/tuning.cc, for the protocols that decide where the
 * trees end: ll128, and simple for the ring. They choose, and never enter a time. */
#include "sim/schedule/collective/tuning.h"

#include <math.h>

typedef struct {
  double ranks, node_ranks, nodes;
  double bytes;
  double bus_us; /* for the bytes to pass all the ports of a node that the group uses */
} job_shape;

typedef struct {
  double base_us, node_hop_us, network_hop_us;
  double bus_share;
} rating;

static const rating ring_ll128 = {14, 1.9, 4, 0.92}, ring_simple = {8.4, 3.4, 14, 1};
static const rating tree_ll128 = {14, 1.25, 8.5, 0.92 * 120 / 128}, nvls_tree = {25, 0, 20.9, 0.92};
static const double simple_ring_plateau = 1.4;

static double latency_us(rating of, double node_hops, double network_hops) {
  return of.base_us + node_hops * of.node_hop_us + network_hops * of.network_hop_us;
}

static double ring_us(job_shape job, rating of, double plateau) {
  double steps = 2 * (job.ranks - 1), network_steps = 2 * (job.nodes - 1);
  if (job.node_ranks == 1)
    of.network_hop_us = fmax(of.network_hop_us, tree_ll128.network_hop_us);
  return plateau * latency_us(of, steps - network_steps, network_steps) +
         job.bus_us * steps / job.ranks / of.bus_share;
}

static double tree_us(job_shape job, rating of, double correction) {
  return latency_us(of, 2 * (job.node_ranks - 1), 2 * floor(log2(job.nodes))) +
         2 * job.bus_us / (of.bus_share * correction);
}

/* It expects a tree to fall short of its rate at middling sizes. */
static double tree_correction(double bytes) {
  double mebibytes = bytes / (1 << 20);
  return mebibytes < 4 ? 0.6 : mebibytes < 8 ? 0.8 : mebibytes < 128 ? 0.9 : 1;
}

bool tr_rates_above_ring(tr_site site, const tr_collective_plan *start, tr_algorithm tree) {
  const tr_level *network = tr_site_tier(site)->level;
  int ranks = start->plan.ranks, node_ranks = start->plan.transport.ranks_per_node;
  double ports =
      fmin(tr_count_rings(site, start), ceil((double)node_ranks / network->ranks_per_port));
  job_shape job = {ranks, node_ranks, ceil((double)ranks / node_ranks), start->spec.bytes,
                   1e6 * start->spec.bytes / (ports * network->bandwidth)};
  double best_ring_us =
      fmin(ring_us(job, ring_ll128, 1), ring_us(job, ring_simple, simple_ring_plateau));
  if (tree == TR_ALGORITHM_NVLS_TREE) /* two nodes trade each byte only once */
    return tree_us(job, nvls_tree, job.nodes == 2 ? 2 : 1) < best_ring_us;
  return tree_us(job, tree_ll128, tree_correction(job.bytes)) < best_ring_us;
}

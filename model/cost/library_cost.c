#include "model/cost/library_cost.h"

#include "model/base/integer.h"

#include <math.h>

/* The library fills one slot of a channel's buffer at a time, and start-up costs that are due to
 * data stop growing at one slot. */
static const double slot_bytes = 32768;

static tr_protocol_kind protocol_of(const tr_library *library, const tr_transport *transport) {
  return library->protocols[transport->protocol].kind;
}

/* The protocol's rate over that of simple. */
static double payload_share(const tr_library *library, const tr_transport *transport) {
  tr_protocol_kind kind = protocol_of(library, transport);
  return kind == TR_LL      ? library->fitted.ll_efficiency
         : kind == TR_LL128 ? library->fitted.ll128_efficiency
                            : 1;
}

static double share_of_slot(double bytes) {
  return fmin(bytes / slot_bytes, 1);
}

/* What a rank can send over all its links of a level, which the library's kernels are sized for. */
static double injection_bandwidth(const tr_level *level) {
  const double links[] = {
      [TR_SWITCH] = 1, [TR_FULL_MESH] = level->size - 1,
      [TR_RING] = 2,   [TR_TORUS] = 2 * level->dim_count,
      [TR_LADDER] = 3, [TR_LINKS] = 2 * (double)level->cables.count / level->size,
  };
  return level->bandwidth * fmax(links[level->topology], 1);
}

/* The network that the group crosses, or NULL. */
static const tr_level *network_of(const tr_machine *machine, const tr_transport *transport) {
  const tr_level *outermost = &machine->levels[transport->level];
  return outermost->network ? outermost : NULL;
}

static double ranks_on_a_node(const tr_transport *transport) {
  return (double)tr_max(transport->ranks_per_node, 1);
}

/* 0 while one or at most half of a node's chips take part, and 1 when all do. */
static double fullness(const tr_machine *machine, int chips) {
  return chips > 1 ? fmin(fmax(2.0 * chips / machine->levels[0].size - 1, 0), 1) : 0;
}

/* ---- Sends and receives */

static const double p2p_channels = 32;

/* Within a node NCCL deals its channels out to the peers in powers of two, and gives more to a
 * message that would put over 16 MiB on each. Where they do not go round, the peers take turns. */
static double share_of_channels(const tr_transport *transport, double bytes) {
  const double channel_bytes = 16 << 20;
  double dealt = fmax(p2p_channels / exp2(ceil(log2(transport->ranks))), 1);
  double channels = fmin(fmax(dealt, bytes / channel_bytes), p2p_channels);
  return channels / p2p_channels / ceil(channels * fmax(transport->lanes, 1) / p2p_channels);
}

/* A channel serves 8 peers in a batch, and a message waits while each batch before its own passes a
 * chunk of up to 512 KiB. */
static double switched_rate(const tr_library *library, const tr_level *level,
                            const tr_transport *transport, double bytes) {
  const double batch_peers = 8, chunk_bytes = 512 << 10;
  double earlier_batches = floor(transport->lanes / batch_peers);
  double wait_s = earlier_batches * library->fitted.p2p_batch_s * fmin(bytes / chunk_bytes, 1);
  double rate =
      level->bandwidth * library->fitted.p2p_channels * share_of_channels(transport, bytes);
  return wait_s > 0 ? fmin(rate, bytes / wait_s) : rate;
}

/* A rank posts its sends to other nodes one by one, and they end together. */
static tr_message_cost p2p_message(const tr_machine *machine, const tr_transport *transport,
                                   tr_message message) {
  const tr_level *level = &machine->levels[message.level];
  const tr_level_fit *fit = &level->fitted;
  tr_message_cost cost = {level->latency_s * message.hops + fit->handshake_s,
                          message.bytes / fit->p2p_efficiency, INFINITY};
  if (level->network) {
    double far_peers = fmin(transport->lanes, transport->ranks - ranks_on_a_node(transport));
    double share = fit->p2p_cap + (fit->shared_p2p_cap - fit->p2p_cap) *
                                      fullness(machine, transport->ranks_per_node);
    cost.latency_s += fit->p2p_gap_s * fmax(far_peers, 1);
    cost.rate_cap = level->bandwidth * share / fit->p2p_efficiency;
  } else if (level->topology == TR_SWITCH && transport->ranks_per_node >= transport->ranks &&
             transport->ranks > 1) {
    cost.rate_cap =
        switched_rate(&machine->library, level, transport, message.bytes) / fit->p2p_efficiency;
  }
  return cost;
}

/* ---- Collectives */

/* A port also carries the rank's own shard back. */
static double switch_efficiency(const tr_level *level, double ranks) {
  return level->fitted.switch_efficiency * ranks / (ranks + 1);
}

/* In an NVLS tree only the switch of each node reduces. */
static double ranks_on_the_switch(const tr_transport *transport) {
  return transport->succession == TR_THROUGH_A_TREE ? ranks_on_a_node(transport) : transport->ranks;
}

static double efficiency_on(const tr_machine *machine, const tr_transport *transport,
                            const tr_level *level) {
  const tr_level *network = network_of(machine, transport);
  bool in_tree = transport->succession == TR_THROUGH_A_TREE;
  if (transport->in_switch && level->reduces && (!in_tree || level == machine->levels))
    return switch_efficiency(level, ranks_on_the_switch(transport));
  double efficiency = level->fitted.efficiency * payload_share(&machine->library, transport);
  if (network && in_tree && !transport->in_switch)
    efficiency *= network->fitted.tree_efficiency;
  if (network && transport->succession == TR_AGGREGATED)
    efficiency *= network->fitted.pat_efficiency;
  double further_rings = level->network ? (double)tr_max(transport->lanes - 1, 0) : 0;
  return efficiency /
         (1 + level->fitted.crowding * further_rings * fullness(machine, transport->lanes));
}

static bool fences(const tr_machine *machine, const tr_transport *transport) {
  return protocol_of(&machine->library, transport) == TR_SIMPLE && !transport->in_switch;
}

/* From a sender's store to the receiver seeing its flag. */
static double flight_s(const tr_machine *machine, const tr_transport *transport,
                       const tr_level *level, int hops) {
  bool flushes = level->network && fences(machine, transport);
  return level->latency_s * hops + level->fitted.handshake_s +
         (flushes ? level->fitted.simple_latency_s : 0);
}

/* What a rank does between receiving `bytes` and passing them on. Within a node, a chain's fences
 * overlap. */
static double turnaround_s(const tr_machine *machine, const tr_transport *transport,
                           const tr_level *level, double bytes) {
  double fence_s = fences(machine, transport) ? machine->library.fitted.simple_hop_s : 0;
  if (!level->network)
    return transport->succession == TR_ALONG_A_CHAIN ? 0 : fence_s;
  return fence_s + level->fitted.gap_s + level->fitted.staging_s * share_of_slot(bytes);
}

/* What one step of all the rings needs on the level that limits them. */
static double step_drain_s(const tr_machine *machine, const tr_transport *transport, double bytes) {
  const tr_level *inner = machine->levels, *outer = &machine->levels[transport->level];
  double outer_s = bytes / (outer->bandwidth * efficiency_on(machine, transport, outer));
  double inner_s = bytes * (double)tr_max(transport->lanes, 1) /
                   (injection_bandwidth(inner) * efficiency_on(machine, transport, inner));
  return transport->level && transport->ranks_per_node <= 1 ? outer_s : fmax(outer_s, inner_s);
}

/* With several steps in flight a ring moves at the mean of its hops' latencies, not the worst, or
 * at the rate of its links if that is slower. A step takes the hypotenuse of the two, so a message
 * waits what its drain leaves of that. */
static double ring_step_s(const tr_machine *machine, const tr_transport *transport,
                          tr_message message) {
  const tr_level *outer = &machine->levels[transport->level];
  double node_ranks = transport->level ? ranks_on_a_node(transport) : 1;
  double flights_s = flight_s(machine, transport, outer, message.hops) +
                     (node_ranks - 1) * flight_s(machine, transport, machine->levels, 1);
  double block_bytes = transport->piece_bytes * (double)tr_max(transport->lanes, 1);
  double delay_s = flights_s / node_ranks + turnaround_s(machine, transport, outer, block_bytes);
  double drain_s = step_drain_s(machine, transport, message.bytes);
  return hypot(delay_s, drain_s) - drain_s;
}

/* A tree's channels each run at the rate of one port, and their chunks grow with the collective. */
static double chunk_s(const tr_level *network, const tr_transport *transport) {
  const double full_chunks_bytes = 32 << 20;
  const tr_level_fit *fit = &network->fitted;
  double full_bytes = transport->in_switch ? fit->nvls_chunk_bytes : fit->tree_chunk_bytes;
  double bytes = full_bytes * sqrt(fmin(transport->bytes / full_chunks_bytes, 1));
  return fmin(bytes, transport->bytes / ranks_on_a_node(transport)) / network->bandwidth;
}

static double latency_s(const tr_machine *machine, const tr_transport *transport,
                        tr_message message) {
  const tr_level *level = &machine->levels[message.level];
  const tr_level *network = network_of(machine, transport);
  bool pipelines = machine->library.pipelines;
  tr_succession succession = transport->succession;
  if (succession == TR_ROUND_A_RING && pipelines)
    return ring_step_s(machine, transport, message);
  if ((succession == TR_ALONG_A_CHAIN || succession == TR_THROUGH_A_TREE) && message.follows)
    return pipelines ? 0 : level->latency_s * message.hops + level->fitted.handshake_s;
  /* A small tree runs on one channel, however the plan spreads it. */
  bool whole = pipelines && succession == TR_THROUGH_A_TREE;
  double time_s =
      flight_s(machine, transport, level, message.hops) +
      turnaround_s(machine, transport, level, whole ? transport->bytes : transport->piece_bytes);
  if (network && succession == TR_THROUGH_A_TREE)
    time_s += chunk_s(network, transport);
  if (network && succession == TR_AGGREGATED && message.bytes > 0)
    time_s += network->fitted.pat_block_s * message.bytes / transport->own_bytes;
  return time_s;
}

tr_message_cost tr_library_message(const tr_machine *machine, const tr_transport *transport,
                                   tr_message message) {
  if (transport->point_to_point)
    return p2p_message(machine, transport, message);
  double efficiency = efficiency_on(machine, transport, &machine->levels[message.level]);
  return (tr_message_cost){latency_s(machine, transport, message), message.bytes / efficiency,
                           INFINITY};
}

/* ---- Launches */

/* A pipeline whose chunks each cost c, cut at its best, loses about sqrt(c x its drain time). */
static double p2p_launch_s(const tr_machine *machine, const tr_transport *transport) {
  const tr_library_fit *fit = &machine->library.fitted;
  double bandwidth = injection_bandwidth(&machine->levels[0]);
  double own_s = transport->own_bytes / (bandwidth * machine->levels[0].fitted.p2p_efficiency);
  double peers = fmax(transport->lanes, 1), near_peers = fmin(peers, ranks_on_a_node(transport));
  double further_turns =
      machine->levels[0].topology == TR_SWITCH ? ceil(near_peers / p2p_channels) - 1 : 0;
  return fit->p2p_launch_s + fit->p2p_peer_s * peers +
         fit->p2p_turn_s * near_peers * further_turns +
         fit->p2p_staging_s * share_of_slot(transport->piece_bytes) +
         sqrt(fit->p2p_fill_s * transport->bytes / bandwidth) + fit->p2p_copy * own_s;
}

/* Its chunks lose time as p2p_launch_s says, and each waits for all the ranks. */
static double switch_launch_s(const tr_machine *machine, const tr_transport *transport) {
  for (const tr_level *own = machine->levels; own < machine->levels + machine->level_count; own++)
    if (own->reduces)
      return own->fitted.switch_launch_s +
             sqrt(own->fitted.switch_fill_s * ranks_on_the_switch(transport) * transport->bytes /
                  own->bandwidth);
  return 0;
}

static double collective_launch_s(const tr_machine *machine, const tr_transport *transport) {
  const tr_library *library = &machine->library;
  const tr_library_fit *fit = &library->fitted;
  double time_s = fit->launch_s + fit->launch_ramp_s * share_of_slot(transport->bytes);
  if (transport->in_switch)
    return time_s + switch_launch_s(machine, transport);
  if (protocol_of(library, transport) == TR_LL128)
    time_s += fit->ll128_launch_s;
  if (protocol_of(library, transport) == TR_SIMPLE)
    time_s += fit->simple_launch_s;
  double bandwidth = injection_bandwidth(&machine->levels[0]) *
                     machine->levels[0].fitted.efficiency * payload_share(library, transport);
  double copy = transport->reduces ? fit->reduce_copy : fit->gather_copy;
  return time_s + copy * transport->own_bytes / bandwidth;
}

/* A channel is one block on one SM. As NCCL does, it drops those whose threads would lack data, and
 * across a network runs two for each ring, but at least four (github.com/NVIDIA/nccl/issues/524).
 */
static int64_t count_channels(const tr_library *library, const tr_transport *transport) {
  const double least_bytes[] = {
      [TR_SIMPLE] = 512 * 64, [TR_LL] = 512.0 * 8 * transport->ranks, [TR_LL128] = 640 * 8};
  bool simple = transport->point_to_point || transport->in_switch;
  double channels =
      transport->bytes / least_bytes[simple ? TR_SIMPLE : protocol_of(library, transport)];
  if (transport->level > 0 && !transport->point_to_point)
    channels = fmin(channels, fmax(4, 2 * transport->lanes));
  return (int64_t)fmin(fmax(channels, 1), library->sms);
}

tr_launch_cost tr_library_launch(const tr_machine *machine, const tr_transport *transport) {
  bool on_gpu = machine->chip.kind == TR_CHIP_GPU;
  return (tr_launch_cost){transport->point_to_point ? p2p_launch_s(machine, transport)
                                                    : collective_launch_s(machine, transport),
                          on_gpu ? count_channels(&machine->library, transport) : 0};
}

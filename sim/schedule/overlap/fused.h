/* What the fused ag_matmul and matmul_rs share. Within a node a rank sends straight to each peer.
 * Between nodes it talks only to the ranks in its own place, so that a block crosses the network
 * once for each node, and every port carries an equal share. */
#pragma once

#include "sim/schedule/overlap/peers.h"
#include "sim/schedule/overlap/sub_gemm.h"

enum { TR_BETWEEN_NODES, TR_WITHIN_NODE, TR_SUB_GEMMS, TR_FUSED_STREAMS };

/* How blocks travel within a node. */
typedef enum {
  TR_IN_TURN, /* on a switch, one put after the other */
  TR_AT_ONCE, /* on a full mesh, each over its own link */
  TR_RELAYED, /* where peers are several hops apart, round a ring */
} tr_delivery;

typedef struct {
  int per_node; /* ranks */
  tr_delivery delivery;
} tr_fused_node;

/* Nodes whose rank counts have no common factor count as one, with a ring through all. */
tr_fused_node tr_describe_node(tr_site site);

/* Appends the barrier and the launch that come before the kernel, and starts the loop. */
tr_peer_plan tr_start_fused(tr_overlap_builder *builder, int per_node, tr_carrier carrier);

static inline tr_summary tr_put_between_nodes(tr_site site, const tr_peer_plan *of) {
  return tr_estimate_put(site, of, of->per_node, of->per_node, of->plan.ranks, of->block_bytes);
}

tr_schedule_function tr_build_fused_gather, tr_build_fused_scatter;

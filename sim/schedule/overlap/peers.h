/* A rank's peers, for the schedules that send straight to them. With L ranks on a node, peer number
 * a L + b lies a nodes and b places further on. So all ranks cross the network in the same steps,
 * and no two send to the same one. On a torus a line stands for a node. */
#pragma once

#include "sim/schedule/site.h"

typedef struct {
  tr_plan plan;
  int per_node, nodes; /* L, and the ranks over L */
  int64_t block_rows;  /* of what one rank holds or is owed */
  int64_t block_bytes;
} tr_peer_plan;

/* L. Where the nodes are unevenly filled, the largest count that divides them all. */
int tr_count_per_node(tr_site site);

/* Completes a loop with the digits of its ranks and their symmetry. */
tr_peer_plan tr_among_peers(tr_plan loop, int per_node, int64_t block_rows, int64_t block_bytes);

/* A negative number leads back by as many nodes and places. */
static inline int tr_peer(const tr_peer_plan *of, int rank, int64_t number) {
  int node = tr_wrap(rank / of->per_node + number / of->per_node, of->nodes);
  return node * of->per_node + tr_wrap(rank + number, of->per_node);
}

/* One put on every rank, as a mean over the peers `first`, `first` + `stride`, ... below `end`. */
tr_summary tr_estimate_put(tr_site site, const tr_peer_plan *of, int first, int stride, int end,
                           int64_t bytes);

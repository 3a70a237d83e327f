/* How far a token goes. It picks top_k different experts one after the other, each uniformly among
 * those left; once it has reached as many nodes as it may, only among those on these nodes. */
#pragma once

#include "model/base/arena.h"

/* The experts lie in order on the ranks, and the ranks in order on the nodes. */
typedef struct {
  int experts, top_k;
  int nodes, ranks_per_node;
  int node_limit; /* from 1 to `nodes`, and with room for top_k experts */
} tr_router_shape;

typedef struct {
  double nodes, ranks;
} tr_reach;

/* The expected count of different nodes and ranks. Without a limit, a token reaches
 * n (1 - C(E - E/n, k) / C(E, k)) of n equal places. */
tr_reach tr_expected_reach(tr_arena *arena, tr_router_shape shape);

/* One token's choice, as the rank of each of its top_k experts. */
void tr_draw_ranks(tr_router_shape shape, uint64_t *seed, int *ranks);

/* Max-min fair rates by progressive filling. Each round finds the tightest limit, a link's equal
 * share or a flow's own cap, and fixes the flows under it at that rate.
 *
 * The shares are the leaves of a tree in which each node holds the lesser of its children. A share
 * only grows as flows are fixed, so a leaf is brought up to date only when it reaches the root.
 * Costs O(hops of all flows + links log links), unless many leaves get there too early. */
#include "model/base/integer.h"
#include "sim/engine/network.h"

#define FILLED INT64_MAX /* the share of a link whose flows are all fixed */

static int64_t share_of(const tr_link_state *link) {
  return link->unfixed ? tr_equal_share(link->spare, link->unfixed) : FILLED;
}

/* Node i has the children 2i and 2i + 1, and coupled link i is node `count` + i. */
static void plant_tree(tr_network *network) {
  int64_t count = network->coupled.count;
  while (network->shares.count < 2 * count)
    *TR_PUSH(network->queue->arena, &network->shares) = 0;
  int64_t *tree = network->shares.items;
  for (int64_t i = 0; i < count; i++) {
    tr_link_state *link = network->coupled.items[i];
    link->level = TR_NO_LEVEL;
    link->spare = link->capacity;
    link->unfixed = link->weight;
    network->work += link->user_count;
    tree[count + i] = share_of(link);
  }
  for (int64_t node = count - 1; node > 0; node--)
    tree[node] = tr_min(tree[2 * node], tree[2 * node + 1]);
}

static void set_leaf(int64_t *tree, int64_t node, int64_t share) {
  for (tree[node] = share; node > 1; node /= 2)
    tree[node / 2] = share = tr_min(share, tree[node ^ 1]);
}

static int64_t least_leaf(const int64_t *tree, int64_t count) {
  int64_t node = 1;
  while (node < count)
    node = 2 * node + (tree[2 * node] != tree[1]);
  return node;
}

/* Takes the links with the least share out of the tree, if it is at most `most`, and returns it. */
static int64_t take_tightest(tr_network *network, int64_t most) {
  int64_t *tree = network->shares.items, count = network->coupled.count;
  network->tight.count = 0;
  while (tree[1] <= most) {
    int64_t leaf = least_leaf(tree, count);
    tr_link_state *link = network->coupled.items[leaf - count];
    int64_t share = share_of(link);
    if (share == tree[1]) {
      *TR_PUSH(network->queue->arena, &network->tight) = link;
      most = link->level = share;
      share = FILLED;
    }
    set_leaf(tree, leaf, share);
  }
  return most;
}

static void note_departure(tr_network *network, tr_flow *flow) {
  *TR_PUSH(network->queue->arena, &network->leaving) = flow;
  int64_t first_ps = network->first_departure_ps =
      tr_min(network->first_departure_ps, flow->finish_ps);
  network->horizon_ps =
      first_ps + (int64_t)(TR_DEFERRAL_SHARE * (double)(first_ps - network->last_arrival_ps));
}

__attribute__((always_inline)) static inline void fix(tr_network *network, tr_flow *flow,
                                                      int64_t rate) {
  int64_t weight = flow->weight;
  flow->visit = network->visit;
  for (const tr_crossing *at = flow->crossings.items, *end = at + flow->crossings.count; at < end;
       at++) {
    at->link->spare -= rate * weight;
    at->link->unfixed -= weight;
  }
  if (rate != flow->rate) {
    tr_serve(network, flow);
    tr_set_rate(network, flow, rate);
    network->moved_count++;
  }
  tr_queue_cancel(&flow->event);
  network->flow_count++;
  if (flow->finish_ps <= network->horizon_ps)
    note_departure(network, flow);
}

/* The loop has no branch on a flow, so that the processor can fetch many of them at once. */
int64_t tr_list_unvisited(tr_network *network, const tr_link_state *link) {
  while (network->unvisited.count < link->user_count)
    *TR_PUSH(network->queue->arena, &network->unvisited) = NULL;
  tr_flow **unvisited = network->unvisited.items;
  int64_t count = 0, visit = network->visit;
  for (int64_t user = 0; user < link->user_count; user++) {
    tr_flow *flow = unvisited[count] = link->users[user].flow;
    count += flow->visit != visit;
  }
  return count;
}

static void fill_link(tr_network *network, const tr_link_state *link, int64_t share) {
  int64_t count = tr_list_unvisited(network, link);
  tr_flow **unfixed = network->unvisited.items;
  for (int64_t i = 0; i < count; i++) {
    if (i + TR_FLOWS_AHEAD < count) {
      __builtin_prefetch(unfixed[i + TR_FLOWS_AHEAD]);
      __builtin_prefetch(unfixed[i + TR_FLOWS_AHEAD]->crossings.items);
    }
    if (unfixed[i]->visit != network->visit) /* a folded flow may cross a link twice */
      fix(network, unfixed[i], share);
  }
}

/* Fixes the flows whose cap is at most `rate`, and returns the least cap among the rest. */
static int64_t fix_capped(tr_network *network, int64_t rate) {
  int64_t least_cap = FILLED - 1;
  for (int64_t i = 0; i < network->coupled.count; i++) {
    const tr_link_state *link = network->coupled.items[i];
    for (int64_t user = 0; link->unfixed && user < link->user_count; user++) {
      tr_flow *flow = link->users[user].flow;
      if (flow->visit != network->visit && flow->rate_cap <= rate)
        fix(network, flow, flow->rate_cap);
      else if (flow->visit != network->visit)
        least_cap = tr_min(least_cap, flow->rate_cap);
    }
  }
  return least_cap;
}

void tr_share_fairly(tr_network *network) {
  network->visit++;
  network->leaving.count = network->flow_count = network->moved_count = 0;
  network->first_departure_ps = network->horizon_ps = TR_END_OF_TIME_PS;
  plant_tree(network);
  for (int64_t least_cap = network->least_cap; network->shares.items[1] != FILLED;) {
    int64_t share = take_tightest(network, least_cap);
    for (int64_t i = 0; i < network->tight.count; i++)
      fill_link(network, network->tight.items[i], share);
    if (!network->tight.count)
      least_cap = fix_capped(network, least_cap);
  }
}

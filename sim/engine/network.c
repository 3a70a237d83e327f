#include "sim/engine/network.h"

#include "model/base/integer.h"
#include "sim/engine/state.h"

/* Links stay dense while a solve moves one rate in this many, or deferral pays. */
enum { FLOWS_TO_A_MOVED_ONE = 16 };

static void end_deferral(void *engine, tr_event *event) {
  tr_mark_changed(&((tr_engine *)engine)->network, (tr_link_state *)event);
}

tr_route *tr_network_route(tr_network *network, tr_trip trip) {
  tr_arena *arena = network->queue->arena;
  void **known = tr_map_at(&network->routes, &trip, sizeof trip);
  if (!*known)
    *known = tr_links_route(network->links, trip);
  while (network->states.count < network->links->list.count) {
    const tr_link *link = &network->links->list.items[network->states.count];
    tr_link_state *state = *TR_PUSH(arena, &network->states) = TR_LINES(arena, tr_link_state, 1);
    *state = (tr_link_state){{.fire = end_deferral},
                             .capacity = tr_whole_rate(link->hop.bandwidth) / link->weight,
                             .users = &state->first_user,
                             .user_room = 1};
  }
  return *known;
}

static void couple_link(tr_network *network, tr_link_state *link) {
  link->visit = network->visit;
  tr_queue_cancel(&link->event);
  *TR_PUSH(network->queue->arena, &network->coupled) = link;
  *TR_PUSH(network->queue->arena, &network->unexplored) = link;
}

static void couple_flow(tr_network *network, tr_flow *flow) {
  flow->visit = network->visit;
  for (int64_t hop = 0; hop < flow->crossings.count; hop++)
    if (flow->crossings.items[hop].link->visit != network->visit)
      couple_link(network, flow->crossings.items[hop].link);
}

/* Finds every link that a chain of flows ties to `start`. In dense traffic that is all the busy
 * ones, and by going depth first it stops long before it has seen all the flows. */
static void find_coupled(tr_network *network, tr_link_state *start) {
  tr_link_list *coupled = &network->coupled, *unexplored = &network->unexplored;
  network->visit++;
  coupled->count = unexplored->count = 0;
  couple_link(network, start);
  while (unexplored->count && coupled->count < network->busy_links) {
    int64_t count = tr_list_unvisited(network, unexplored->items[--unexplored->count]);
    tr_flow **flows = network->unvisited.items;
    for (int64_t i = 0; i < count; i++) {
      if (i + TR_FLOWS_AHEAD < count)
        __builtin_prefetch(flows[i + TR_FLOWS_AHEAD]->crossings.items);
      couple_flow(network, flows[i]);
    }
  }
}

/* Only the flows that end before the next solve need an event: that solve sees to the others. */
static void queue_first_departures(tr_network *network, int64_t next_solve_ps) {
  for (int64_t i = 0; i < network->leaving.count; i++) {
    tr_flow *flow = network->leaving.items[i];
    if (flow->finish_ps <= next_solve_ps)
      tr_queue_push(network->queue, &flow->event, flow->finish_ps);
  }
  for (int64_t i = 0; i < network->coupled.count; i++) {
    network->coupled.items[i]->dense = true;
    network->coupled.items[i]->resolve_by_ps = next_solve_ps;
  }
}

static void queue_all_departures(tr_network *network) {
  for (int64_t i = 0; i < network->coupled.count; i++) {
    tr_link_state *link = network->coupled.items[i];
    link->dense = false;
    for (int64_t user = 0; user < link->user_count; user++) {
      tr_flow *flow = link->users[user].flow;
      if (!tr_is_queued(&flow->event))
        tr_queue_push(network->queue, &flow->event, flow->finish_ps);
    }
  }
}

static void solve_afresh(tr_network *network, tr_link_state *start) {
  find_coupled(network, start);
  tr_share_fairly(network);
  bool defers = network->may_defer && network->flow_count > TR_DEFERRAL_FLOWS;
  bool draining = network->last_arrival_ps < network->queue->now_ps;
  if ((defers && draining) || network->moved_count * FLOWS_TO_A_MOVED_ONE >= network->flow_count)
    queue_first_departures(network, defers ? network->horizon_ps : network->first_departure_ps);
  else
    queue_all_departures(network);
}

/* Solves the changed links that are dense, or all of them, and leaves the others in the list. */
static void solve_changed(tr_network *network, bool all) {
  tr_link_list *changed = &network->changed;
  int64_t earlier_visit = network->visit, kept = 0;
  for (int64_t i = 0; i < changed->count; i++) {
    tr_link_state *link = changed->items[i];
    if (link->user_count && link->visit <= earlier_visit && (all || link->dense))
      solve_afresh(network, link);
  }
  for (int64_t i = 0; i < changed->count; i++) {
    tr_link_state *link = changed->items[i];
    link->changed = link->user_count && link->visit <= earlier_visit;
    if (link->changed)
      changed->items[kept++] = link;
  }
  changed->count = kept;
}

int64_t tr_settle_links(tr_network *network) {
  network->work = 0;
  if (!network->may_defer || network->flows <= TR_DEFERRAL_FLOWS)
    network->ripple_work = 0; /* one solve could not stand for many ripples */
  solve_changed(network, false);
  if (!tr_follow_ripple(network))
    solve_changed(network, true);
  network->changed.count = 0;
  return network->work;
}

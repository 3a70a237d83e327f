#include "sim/engine/network.h"

#include "model/base/integer.h"
#include "sim/engine/state.h"

/* Links stay dense while a solve moves one rate in this many, or deferral pays. */
enum { FLOWS_TO_A_MOVED_ONE = 16 };

static void end_deferral(void *engine, tr_event *event) {
  tr_mark_changed(&((tr_engine *)engine)->network, (tr_link_state *)event);
}

const tr_route *tr_network_route(tr_network *network, tr_trip trip) {
  tr_arena *arena = network->queue->arena;
  void **known = tr_map_at(&network->routes, &trip, sizeof trip);
  if (!*known)
    *known = (void *)tr_links_route(network->links, trip);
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

/* Returns the flow's place among the link's users. */
static int64_t join_link(tr_network *network, tr_link_state *link, tr_link_user user) {
  if (link->user_count) {
    if (link->user_count == link->user_room)
      link->users = tr_grow(network->queue->arena, link->users, &link->user_room, sizeof user);
    link->users[link->user_count] = user;
    tr_mark_changed(network, link);
    return link->user_count++;
  }
  link->users[link->user_count++] = user;
  link->level = link->capacity;
  link->dense = false;
  network->busy_links++;
  return 0;
}

static tr_crossing *make_crossings(tr_arena *arena, tr_flow *flow, int count) {
  if (count > flow->crossings.capacity) {
    bool few = count <= TR_COUNT(flow->few);
    flow->crossings.capacity =
        few ? TR_COUNT(flow->few) : tr_max(count, 2 * flow->crossings.capacity);
    flow->crossings.items =
        few ? flow->few : TR_ARRAY(arena, tr_crossing, flow->crossings.capacity);
  }
  flow->crossings.count = count;
  return flow->crossings.items;
}

void tr_network_add(tr_network *network, tr_flow *flow, const tr_route *route, double wire_bytes) {
  int hops = route->link_count;
  tr_crossing *crossings = make_crossings(network->queue->arena, flow, hops);
  tr_link_state *const *states = network->states.items;
  int64_t lone_rate = flow->rate_cap, users_ahead = 0;
  for (int hop = 0; hop < hops; hop++) {
    tr_link_state *link = states[route->links[hop]];
    int64_t place = join_link(network, link, (tr_link_user){flow, hop});
    crossings[hop] = (tr_crossing){link, place};
    users_ahead += place;
    link->carried_bytes += wire_bytes;
    lone_rate = tr_min(lone_rate, link->capacity);
  }
  network->last_arrival_ps = network->queue->now_ps;
  network->ripple_work = 0;
  network->flows++;
  network->crossings += hops;
  network->least_cap = tr_min(network->least_cap, flow->rate_cap);
  flow->rate = 0;
  flow->left_bytes = wire_bytes;
  if (!users_ahead) {
    tr_set_rate(network, flow, tr_max(lone_rate, 1));
    tr_queue_push(network->queue, &flow->event, flow->finish_ps);
  }
}

void tr_network_remove(tr_network *network, tr_flow *flow) {
  tr_load_memories(network, flow, -flow->rate);
  network->flows--;
  network->crossings -= flow->crossings.count;
  for (int64_t hop = 0; hop < flow->crossings.count; hop++) {
    tr_crossing crossing = flow->crossings.items[hop];
    tr_link_state *link = crossing.link;
    if (!--link->user_count) {
      network->busy_links--;
      continue;
    }
    tr_link_user last = link->users[crossing.place] = link->users[link->user_count];
    last.flow->crossings.items[last.hop].place = crossing.place;
    if (!link->dense || link->resolve_by_ps <= network->queue->now_ps)
      tr_mark_changed(network, link);
    else if (!link->event.link)
      tr_queue_push(network->queue, &link->event, link->resolve_by_ps);
  }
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
    const tr_link_state *link = unexplored->items[--unexplored->count];
    for (int64_t user = 0; user < link->user_count; user++)
      if (link->users[user].flow->visit != network->visit)
        couple_flow(network, link->users[user].flow);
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
      if (!flow->event.link)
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

int64_t tr_network_settle(tr_network *network) {
  network->work = 0;
  if (!network->may_defer || network->flows <= TR_DEFERRAL_FLOWS)
    network->ripple_work = 0; /* one solve could not stand for many ripples */
  if (!network->changed.count)
    return 0;
  solve_changed(network, false);
  if (!tr_follow_ripple(network))
    solve_changed(network, true);
  network->changed.count = 0;
  return network->work;
}

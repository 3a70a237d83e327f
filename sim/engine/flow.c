/* A flow's transfers, and its place on its links.
 *
 * A flow that is alone stays on its links when it falls idle, so that a stream of messages never
 * touches them. The next flow that needs one of those links moves it off. */
#include "sim/engine/network.h"

#include <assert.h>

static tr_flow *new_flow(tr_network *network, tr_route *route, int64_t rate_cap) {
  tr_flow *flow =
      network->spare_flows ? network->spare_flows : TR_LINES(network->queue->arena, tr_flow, 1);
  tr_chip_state *chips = network->chips->states;
  tr_trip trip = route->trip;
  network->spare_flows = flow->sibling;
  network->least_cap = tr_min(network->least_cap, rate_cap);
  flow->event.fire = network->on_drained;
  flow->rate_cap = rate_cap;
  if (!flow->room) {
    flow->transfers = &flow->only;
    flow->room = 1;
  }
  flow->source = trip.leg == TR_FROM_SWITCH ? NULL : &chips[network->slots[trip.from]];
  flow->target = trip.leg == TR_TO_SWITCH ? NULL : &chips[network->slots[trip.to]];
  flow->route = route;
  flow->sibling = route->flows;
  return route->flows = flow;
}

tr_flow *tr_hold_flow(tr_network *network, tr_route *route, int64_t rate_cap) {
  tr_flow *flow = route->flows;
  while (flow && flow->rate_cap != rate_cap)
    flow = flow->sibling;
  flow = flow ? flow : new_flow(network, route, rate_cap);
  flow->holders++;
  return flow;
}

void tr_start_loading_memories(tr_network *network) {
  network->loads_memory = true;
  for (int64_t i = 0; i < network->states.count; i++)
    for (int user = 0; user < network->states.items[i]->user_count; user++)
      tr_load_memories(network, network->states.items[i]->users[user].flow);
}

static void recycle(tr_network *network, tr_flow *flow) {
  assert(!flow->count && !flow->drained && !flow->load && !flow->changed);
  tr_flow **place = &flow->route->flows;
  while (*place != flow)
    place = &(*place)->sibling;
  *place = flow->sibling;
  flow->sibling = network->spare_flows;
  network->spare_flows = flow;
}

/* The transfers that are left with under half a picosecond end with the first. */
static void drain_first(tr_flow *flow) {
  double done_bytes = flow->served_bytes + 0.5e-12 * (double)flow->rate;
  done_bytes = done_bytes > flow->first_done_bytes ? done_bytes : flow->first_done_bytes;
  do
    flow->drained++;
  while (flow->drained < flow->count &&
         tr_transfer_at(flow, flow->drained)->done_bytes <= done_bytes);
  flow->first = (flow->first + flow->drained) & (flow->room - 1);
  flow->count -= flow->drained;
}

void tr_catch_up(tr_network *network, tr_flow *flow) {
  *TR_PUSH(network->queue->arena, &network->changed_flows) = flow;
  flow->changed = true;
  tr_serve(network, flow);
  if (flow->count && flow->finish_ps == flow->since_ps)
    drain_first(flow);
  if (flow->count)
    flow->first_done_bytes = tr_transfer_at(flow, 0)->done_bytes;
  else
    flow->served_bytes = 0;
}

static void make_room(tr_arena *arena, tr_flow *flow) {
  tr_transfer *grown = TR_LINES(arena, tr_transfer, 2 * (int64_t)flow->room);
  for (int i = 0; i < flow->room; i++)
    grown[i] = *tr_transfer_at(flow, i - flow->drained);
  flow->transfers = grown;
  flow->first = flow->drained;
  flow->room *= 2;
}

/* Transfers of one size end in the order of their arrival, which costs constant time. */
void tr_add_transfer(tr_network *network, tr_flow *flow, struct tr_message_state *message,
                     double wire_bytes) {
  if (!flow->changed)
    tr_catch_up(network, flow);
  if (flow->drained + flow->count == flow->room)
    make_room(network->queue->arena, flow);
  double done_bytes = flow->served_bytes + wire_bytes;
  int place = flow->count++;
  for (; place > 0 && tr_transfer_at(flow, place - 1)->done_bytes > done_bytes; place--)
    *tr_transfer_at(flow, place) = *tr_transfer_at(flow, place - 1);
  *tr_transfer_at(flow, place) = (tr_transfer){done_bytes, message};
  if (!place)
    flow->first_done_bytes = done_bytes;
  flow->carried_bytes += wire_bytes;
  network->last_arrival_ps = network->queue->now_ps;
  network->ripple_work = 0;
}

/* Some of the link's capacity has come free. A dense link may notice that late. */
static void relieve(tr_network *network, tr_link_state *link) {
  if (!link->dense || link->resolve_by_ps <= network->queue->now_ps)
    tr_mark_changed(network, link);
  else if (!tr_is_queued(&link->event))
    tr_queue_push(network->queue, &link->event, link->resolve_by_ps);
}

static void leave_link(tr_network *network, const tr_flow *flow, tr_crossing crossing) {
  tr_link_state *link = crossing.link;
  link->carried_bytes += flow->carried_bytes;
  link->weight -= flow->weight;
  if (--link->user_count) {
    tr_link_user last = link->users[crossing.place] = link->users[link->user_count];
    last.flow->crossings.items[last.hop].place = crossing.place;
    relieve(network, link);
  } else {
    tr_queue_cancel(&link->event);
    network->busy_links--;
  }
}

static void fall_idle(tr_network *network, tr_flow *flow) {
  flow->rate = flow->weight = 0;
  tr_load_memories(network, flow);
}

static void leave_links(tr_network *network, tr_flow *flow) {
  for (int64_t hop = 0; hop < flow->crossings.count; hop++)
    leave_link(network, flow, flow->crossings.items[hop]);
  network->flows--;
  network->crossings -= flow->crossings.count;
  flow->crossings.count = 0;
  flow->carried_bytes = 0;
  flow->alone = false;
  fall_idle(network, flow);
  if (!flow->holders)
    recycle(network, flow);
}

/* Another flow is about to join one of its links. */
static void end_solitude(tr_network *network, tr_flow *flow) {
  flow->alone = false;
  if (!flow->weight)
    leave_links(network, flow);
  for (int64_t hop = 0; hop < flow->crossings.count; hop++) {
    tr_link_state *link = flow->crossings.items[hop].link;
    link->weight = flow->weight;
    link->level = tr_equal_share(link->capacity, link->weight);
  }
}

/* Returns the flow's place among the link's users. */
static int64_t join_link(tr_network *network, tr_link_state *link, tr_link_user user) {
  if (link->user_count == 1 && link->users->flow->alone)
    end_solitude(network, link->users->flow);
  if (!link->user_count) {
    link->weight = 0;
    link->dense = false;
    network->busy_links++;
  } else if (link->user_count == link->user_room) {
    link->users = tr_grow(network->queue->arena, link->users, &link->user_room, sizeof user);
  }
  link->users[link->user_count] = user;
  return link->user_count++;
}

static void make_crossings(tr_arena *arena, tr_flow *flow, int count) {
  if (count > flow->crossings.capacity) {
    bool few = count <= TR_COUNT(flow->few);
    flow->crossings.capacity =
        few ? TR_COUNT(flow->few) : tr_max(count, 2 * flow->crossings.capacity);
    flow->crossings.items =
        few ? flow->few : TR_ARRAY(arena, tr_crossing, flow->crossings.capacity);
  }
  flow->crossings.count = count;
}

static void join_links(tr_network *network, tr_flow *flow) {
  const tr_route *route = flow->route;
  make_crossings(network->queue->arena, flow, route->link_count);
  flow->least_capacity = INT64_MAX;
  for (int hop = 0; hop < route->link_count; hop++) {
    tr_link_state *link = network->states.items[route->links[hop]];
    flow->crossings.items[hop] =
        (tr_crossing){link, join_link(network, link, (tr_link_user){flow, hop})};
    flow->least_capacity = tr_min(flow->least_capacity, link->capacity);
  }
  network->flows++;
  network->crossings += route->link_count;
}

/* Tells a shared link that the flow's weight has grown by this much, and returns whether the link
 * will be shared out again. On a dense link, each departure must lead to the next solve. */
static bool reweigh_shared(tr_network *network, tr_link_state *link, int growth) {
  if (growth < 0)
    relieve(network, link);
  else if (growth > 0 || link->dense)
    tr_mark_changed(network, link);
  return link->changed;
}

__attribute__((always_inline)) static inline void run_at(tr_network *network, tr_flow *flow,
                                                         int64_t rate) {
  tr_set_rate(network, flow, rate);
  tr_queue_push(network->queue, &flow->event, flow->finish_ps);
}

__attribute__((always_inline)) static inline void run_alone(tr_network *network, tr_flow *flow) {
  flow->weight = flow->count;
  if (flow->weight)
    run_at(network, flow,
           tr_min(flow->rate_cap, tr_equal_share(flow->least_capacity, flow->weight)));
  else
    fall_idle(network, flow);
}

__attribute__((noinline)) static void run_on_links(tr_network *network, tr_flow *flow) {
  int growth = flow->count - flow->weight;
  bool alone = true, awaits_rate = false;
  flow->weight = flow->count;
  for (int64_t hop = 0; hop < flow->crossings.count; hop++) {
    tr_link_state *link = flow->crossings.items[hop].link;
    link->weight += growth;
    if (link->user_count == 1 && !link->changed && !link->dense) {
      link->level = tr_equal_share(link->capacity, link->weight);
    } else {
      alone = false;
      awaits_rate |= reweigh_shared(network, link, growth);
    }
  }
  flow->alone = alone;
  if (alone)
    run_alone(network, flow);
  else if (awaits_rate)
    flow->rate = 0;
  else
    run_at(network, flow, flow->rate);
}

static void settle_flow(tr_network *network, tr_flow *flow) {
  flow->changed = false;
  tr_queue_cancel(&flow->event);
  if (flow->alone) {
    run_alone(network, flow);
  } else if (!flow->count) {
    leave_links(network, flow);
  } else {
    if (!flow->crossings.count)
      join_links(network, flow);
    run_on_links(network, flow);
  }
}

void tr_settle_flows(tr_network *network) {
  for (int64_t i = 0; i < network->changed_flows.count; i++)
    settle_flow(network, network->changed_flows.items[i]);
  network->changed_flows.count = 0;
}

double tr_carried_bytes(const tr_link_state *link) {
  assert(link->user_count <= 1); /* an idle flow is alone */
  return link->carried_bytes + (link->user_count ? link->users->flow->carried_bytes : 0);
}

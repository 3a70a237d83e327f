/* Messages that share links with max-min fairness.
 *
 * A full link has a level, which no message on it exceeds, and a message runs at the least of its
 * links' levels and its own cap. Rates are whole bytes a second, and links that are equally tight
 * fill together, so the result does not depend on the order of the messages. That makes folding
 * exact.
 *
 * The messages on one route with one cap always run at one rate, so they form one flow. It keeps
 * count of the bytes that each has been served, and only the first to end has an event. A message
 * that follows another in the same instant therefore disturbs nothing.
 *
 * There are three ways to the same rates. A flow alone on its links costs constant time (flow.c). A
 * change among shared links is followed as far as it reaches (ripple.c). Where changes reach most
 * flows, all that are coupled are solved afresh (fair_share.c); such links are called dense.
 *
 * The engine's one approximation: among more than 1,000 coupled flows, the share that a departure
 * frees may lie unused for 0.3% of the time since the last arrival. No link ever carries more than
 * its capacity. */
#pragma once

#include "model/base/cache_line.h"
#include "model/machine/links.h"
#include "sim/engine/chips.h"
#include "sim/engine/queue.h"

enum { TR_FLOWS_AHEAD = 6 }; /* how far a loop over flows fetches ahead */
enum { TR_DEFERRAL_FLOWS = 1000 };
#define TR_DEFERRAL_SHARE 0.003
#define TR_NO_LEVEL INT64_MAX /* of a link that is not full */

typedef struct tr_link_state tr_link_state;

/* A message's part in a flow. */
typedef struct {
  double done_bytes; /* what the flow will have served when it ends */
  struct tr_message_state *message;
} tr_transfer;

typedef struct {
  tr_link_state *link;
  int64_t place; /* among the link's users */
} tr_crossing;

/* Its members lie in the order of their use: a flow that is alone needs only two cache lines. */
typedef struct tr_flow {
  _Alignas(TR_CACHE_LINE) tr_event event; /* fires when the first transfer has drained */
  int64_t rate, since_ps, finish_ps;      /* each transfer's rate; the first one's end */
  double served_bytes, first_done_bytes;  /* the former at `since_ps` */
  int weight;                             /* its transfers, as its links count them */
  bool changed;                           /* transfers came or went in this instant */
  bool alone; /* on all its links, which are then not told of its changes */

  /* A circular buffer, in the order in which they end. Before `first` lie those that end in this
   * instant and have yet to land. */
  tr_transfer *transfers;
  int room, first, count, drained; /* the room is a power of two */
  int64_t rate_cap, least_capacity;
  double carried_bytes; /* not yet added to its links' */
  tr_transfer only;     /* holds a buffer of one */

  int64_t visit;                  /* the latest search or solve that dealt with it */
  TR_LIST(tr_crossing) crossings; /* none while it is off its links */
  tr_crossing few[2];             /* holds a short list */

  tr_chip_state *source, *target; /* NULL for an end whose memory it does not load */
  int64_t load;                   /* the rate of all its transfers, as those chips count it */
  tr_route *route;
  int holders;             /* the messages that point to it */
  struct tr_flow *sibling; /* the route's next flow, or the next spare */
} tr_flow;

typedef struct {
  tr_flow *flow;
  int64_t hop;
} tr_link_user;

/* Its capacity and its load are for the representatives' flows: the real ones over its weight. */
struct tr_link_state {
  tr_event event;        /* a deferred solve */
  int64_t resolve_by_ps; /* how long a departure may go unnoticed */
  int64_t visit;
  int64_t spare, unfixed; /* the solver's */
  double carried_bytes;

  /* All that a ripple touches is in this one line. */
  _Alignas(TR_CACHE_LINE) int64_t capacity;
  int64_t level;
  int64_t weight; /* of all its users */
  tr_link_user *users;
  int64_t user_room;
  int user_count;
  bool changed, dense;
  tr_link_user first_user; /* holds a list of one */
};

typedef TR_LIST(tr_link_state *) tr_link_list;

typedef TR_LIST(tr_flow *) tr_flow_list;

/* A user's share of a link, before the link's own limit. */
typedef struct {
  int64_t limit, weight;
} tr_claim;

typedef struct {
  tr_queue *queue;
  tr_chips *chips;
  tr_links *links;
  const int *slots;                                 /* by rank */
  void (*on_drained)(void *engine, tr_event *flow); /* it must call tr_take_drained */
  tr_map routes;                                    /* by trip */
  bool may_defer;
  bool loads_memory; /* the chips are told of the flows' rates */
  int64_t last_arrival_ps;
  int64_t least_cap;        /* of any flow so far */
  int64_t work;             /* crossings looked at in this instant */
  int64_t ripple_work;      /* and by the ripples that one solve could have stood for */
  int64_t flows, crossings; /* on links */
  int64_t busy_links;       /* those with users */
  tr_link_list states;      /* by the links' numbers */
  tr_link_list changed;
  tr_flow_list changed_flows;
  tr_flow *spare_flows;

  /* One solve. */
  int64_t visit;
  tr_link_list coupled, unexplored, tight, moved;
  TR_LIST(int64_t) shares;
  TR_LIST(tr_claim) claims;
  tr_flow_list unvisited;
  int64_t flow_count, moved_count;        /* the latter have new rates */
  int64_t first_departure_ps, horizon_ps; /* the latter is as far as a deferral could reach */
  tr_flow_list leaving;                   /* all that finish by the horizon, and a few others */
} tr_network;

tr_route *tr_network_route(tr_network *network, tr_trip trip);

/* The route's flow for this cap. The caller holds it until it takes one off `holders`, which it may
 * do once its transfers have drained. */
tr_flow *tr_hold_flow(tr_network *network, tr_route *route, int64_t rate_cap);

/* From now on the flows load the memory of their ends. Until a kernel runs, that slows nothing. */
void tr_start_loading_memories(tr_network *network);

/* Brings the flow up to the present, before the first change of an instant. */
void tr_catch_up(tr_network *network, tr_flow *flow);

void tr_add_transfer(tr_network *network, tr_flow *flow, struct tr_message_state *message,
                     double wire_bytes);

/* Brings the flows that have changed in this instant up to date, and marks the links that this
 * changes for other flows. */
void tr_settle_flows(tr_network *network);

/* Shares out the links that have changed in this instant. Returns the work that it took. */
int64_t tr_settle_links(tr_network *network);

/* All that has crossed the link, once no transfer is left. */
double tr_carried_bytes(const tr_link_state *link);

/* Gives new rates and departures to the flows that the changed links affect, none of them dense.
 * If that is taking too long, it returns false with only the levels of `changed` links touched. */
bool tr_follow_ripple(tr_network *network);

/* Fills `unvisited` with the link's users that this search or solve has yet to deal with, and
 * returns how many they are. */
int64_t tr_list_unvisited(tr_network *network, const tr_link_state *link);

/* Gives the users of the coupled links their rates, and takes their events off the queue. */
void tr_share_fairly(tr_network *network);

static inline void tr_mark_changed(tr_network *network, tr_link_state *link) {
  if (!link->changed)
    *TR_PUSH(network->queue->arena, &network->changed) = link;
  link->changed = true;
}

/* Counting from the first that is still draining; the drained ones have negative places. */
static inline tr_transfer *tr_transfer_at(const tr_flow *flow, int place) {
  return &flow->transfers[(flow->first + place) & (flow->room - 1)];
}

/* Takes a message that has drained off the flow, or returns NULL. */
static inline struct tr_message_state *tr_take_drained(tr_network *network, tr_flow *flow) {
  if (!flow->changed)
    tr_catch_up(network, flow);
  return flow->drained ? tr_transfer_at(flow, -flow->drained--)->message : NULL;
}

/* Counts the bytes that the flow has served up to now. */
static inline void tr_serve(const tr_network *network, tr_flow *flow) {
  int64_t now_ps = network->queue->now_ps;
  flow->served_bytes += (double)flow->rate * (double)(now_ps - flow->since_ps) * 1e-12;
  flow->since_ps = now_ps;
}

static inline void tr_load_memories(tr_network *network, tr_flow *flow) {
  if (!network->loads_memory)
    return;
  int64_t change = flow->rate * flow->weight - flow->load;
  flow->load += change;
  if (flow->source)
    tr_chips_add_traffic(network->chips, flow->source, change);
  if (flow->target)
    tr_chips_add_traffic(network->chips, flow->target, change);
}

/* The flow has been served up to now. */
static inline void tr_set_rate(tr_network *network, tr_flow *flow, int64_t rate) {
  flow->rate = rate;
  tr_load_memories(network, flow);
  flow->finish_ps = tr_queue_after(network->queue, (flow->first_done_bytes - flow->served_bytes) *
                                                       1e12 / (double)rate);
}

/* A rate as the solver holds it. */
static inline int64_t tr_whole_rate(double bytes_per_s) {
  return bytes_per_s < 1 ? 1 : bytes_per_s < 1e18 ? (int64_t)bytes_per_s : (int64_t)1e18;
}

/* What each of `count` gets, rounded down but at least 1. Below 2^53 a division of doubles gives
 * the same whole part, several times sooner. */
static inline int64_t tr_equal_share(int64_t rate, int64_t count) {
  return tr_max(rate >> 53 ? rate / count : (int64_t)((double)rate / (double)count), 1);
}

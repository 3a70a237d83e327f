/* Flows that share links with max-min fairness.
 *
 * A full link has a level, which no flow on it exceeds, and a flow runs at the least of its links'
 * levels and its own cap. Rates are whole bytes a second, and links that are equally tight fill
 * together, so the result does not depend on the order of the flows. That makes folding exact.
 *
 * There are three ways to the same rates. A flow alone on its links costs constant time. A change
 * among shared links is followed as far as it reaches (ripple.c). Where changes reach most flows,
 * all that are coupled are solved afresh (fair_share.c); such links are called dense.
 *
 * The engine's one approximation: among more than 1,000 coupled flows, the share that a departure
 * frees may lie unused for 0.3% of the time since the last arrival. No link ever carries more than
 * its capacity. */
#pragma once

#include "model/base/cache_line.h"
#include "model/machine/links.h"
#include "sim/engine/chips.h"
#include "sim/engine/queue.h"

enum { TR_DEFERRAL_FLOWS = 1000 };
#define TR_DEFERRAL_SHARE 0.003
#define TR_NO_LEVEL INT64_MAX /* of a link that is not full */

typedef struct tr_link_state tr_link_state;

typedef struct {
  tr_link_state *link;
  int64_t place; /* among the link's users */
} tr_crossing;

/* Zero it before its first use. The owner sets the event's handler, which must call
 * tr_network_remove, and the next three. */
typedef struct {
  tr_event event; /* fires when it has drained */
  int64_t rate_cap;
  tr_chip_state *source, *target; /* whose memory it loads; NULL if it does not */

  int64_t visit; /* the latest search or solve that dealt with it */
  int64_t rate, since_ps, finish_ps;
  double left_bytes; /* at `since_ps` */
  TR_LIST(tr_crossing) crossings;
  tr_crossing few[2]; /* holds a short list in the same cache lines */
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

  /* All that a lone flow or a ripple touches is in this one line. */
  _Alignas(TR_CACHE_LINE) int64_t capacity;
  int64_t level;
  double carried_bytes;
  tr_link_user *users;
  int64_t user_room;
  int user_count;
  bool changed, dense;
  tr_link_user first_user; /* holds a list of one */
};

typedef TR_LIST(tr_link_state *) tr_link_list;

typedef TR_LIST(tr_flow *) tr_flow_list;

typedef struct {
  tr_queue *queue;
  tr_chips *chips;
  tr_links *links;
  tr_map routes; /* by trip */
  bool may_defer;
  int64_t last_arrival_ps;
  int64_t least_cap;   /* of any flow so far */
  int64_t work;        /* crossings looked at in this instant */
  int64_t ripple_work; /* and by the ripples that one solve could have stood for */
  int64_t flows, crossings;
  int64_t busy_links;  /* those with users */
  tr_link_list states; /* by the links' numbers */
  tr_link_list changed;

  /* One solve. */
  int64_t visit;
  tr_link_list coupled, unexplored, tight, moved;
  TR_LIST(int64_t) shares;
  tr_flow_list unfixed;
  int64_t flow_count, moved_count;        /* the latter have new rates */
  int64_t first_departure_ps, horizon_ps; /* the latter is as far as a deferral could reach */
  tr_flow_list leaving;                   /* all that finish by the horizon, and a few others */
} tr_network;

const tr_route *tr_network_route(tr_network *network, tr_trip trip);
void tr_network_add(tr_network *network, tr_flow *flow, const tr_route *route, double wire_bytes);
void tr_network_remove(tr_network *network, tr_flow *flow);

/* Shares out the links that have changed in this instant. Returns the work that it took. */
int64_t tr_network_settle(tr_network *network);

/* Gives new rates and departures to the flows that the changed links affect, none of them dense.
 * If that is taking too long, it returns false with only the levels of `changed` links touched. */
bool tr_follow_ripple(tr_network *network);

/* Gives the users of the coupled links their rates, and takes their events off the queue. */
void tr_share_fairly(tr_network *network);

static inline void tr_mark_changed(tr_network *network, tr_link_state *link) {
  if (!link->changed)
    *TR_PUSH(network->queue->arena, &network->changed) = link;
  link->changed = true;
}

static inline void tr_load_memories(tr_network *network, const tr_flow *flow, int64_t rate_change) {
  if (flow->source)
    tr_chips_add_traffic(network->chips, flow->source, rate_change);
  if (flow->target)
    tr_chips_add_traffic(network->chips, flow->target, rate_change);
}

static inline void tr_set_rate(tr_network *network, tr_flow *flow, int64_t rate) {
  int64_t now_ps = network->queue->now_ps;
  flow->left_bytes -= (double)flow->rate * (double)(now_ps - flow->since_ps) * 1e-12;
  tr_load_memories(network, flow, rate - flow->rate);
  flow->since_ps = now_ps;
  flow->rate = rate;
  flow->finish_ps = tr_queue_after(network->queue, flow->left_bytes * 1e12 / (double)rate);
}

/* A rate as the solver holds it. */
static inline int64_t tr_whole_rate(double bytes_per_s) {
  return bytes_per_s < 1 ? 1 : bytes_per_s < 1e18 ? (int64_t)bytes_per_s : (int64_t)1e18;
}

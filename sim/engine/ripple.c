/* Follows a change outwards from link to link, for as long as it moves their levels.
 *
 * Each link's level follows from what its flows' other links allow. Only one set of levels is
 * consistent in that way, by induction from the lowest, and it is the one that progressive filling
 * finds. So a ripple that dies out gives the very same rates, at a cost that does not grow with the
 * flows that it never reaches. */
#include "model/base/integer.h"
#include "sim/engine/network.h"

/* The most that the flow's cap and its links allow it, one link aside if that is not NULL. */
static int64_t limit_of(const tr_flow *flow, const tr_link_state *aside) {
  int64_t limit = flow->rate_cap;
  for (int64_t hop = 0; hop < flow->crossings.count; hop++) {
    const tr_link_state *link = flow->crossings.items[hop].link;
    limit = tr_min(limit, link->level | (link == aside) * TR_NO_LEVEL); /* with no branch */
  }
  return limit;
}

/* Starts from an equal share, and hands on what the flows below it leave. */
static int64_t find_level(tr_network *network, const tr_link_state *link) {
  network->claims.count = 0;
  for (int64_t user = 0; user < link->user_count; user++) {
    const tr_flow *flow = link->users[user].flow;
    *TR_PUSH(network->queue->arena, &network->claims) =
        (tr_claim){limit_of(flow, link), flow->weight};
  }
  tr_claim *claims = network->claims.items;
  int64_t spare = link->capacity, weight = link->weight;
  for (int64_t count = link->user_count; count > 0;) {
    int64_t level = tr_equal_share(spare, weight), kept = 0;
    for (int64_t i = 0; i < count; i++) {
      tr_claim claim = claims[kept] = claims[i];
      bool is_below = claim.limit < level;
      spare -= is_below * claim.weight * claim.limit;
      weight -= is_below * claim.weight;
      kept += !is_below;
    }
    if (kept == count)
      return level;
    count = kept;
  }
  return TR_NO_LEVEL;
}

/* A flow passes the move on, unless something else held it lower both before and after. */
static void move_level(tr_network *network, tr_link_state *link, int64_t level) {
  int64_t lower = tr_min(level, link->level);
  link->level = level;
  for (int64_t user = 0; user < link->user_count; user++) {
    const tr_flow *flow = link->users[user].flow;
    if (limit_of(flow, link) < lower)
      continue;
    for (int64_t hop = 0; hop < flow->crossings.count; hop++)
      if (flow->crossings.items[hop].link != link)
        tr_mark_changed(network, flow->crossings.items[hop].link);
  }
}

static void adopt_levels(tr_network *network, const tr_link_state *link) {
  for (int64_t user = 0; user < link->user_count; user++) {
    tr_flow *flow = link->users[user].flow;
    int64_t rate = tr_max(limit_of(flow, NULL), 1);
    if (rate == flow->rate)
      continue;
    tr_serve(network, flow);
    tr_set_rate(network, flow, rate);
    tr_queue_push(network->queue, &flow->event, flow->finish_ps);
  }
}

/* Ripples give up once they would cost several passes over all flows. */
static bool affords(tr_network *network, const tr_link_state *link) {
  enum { PASSES = 4 };
  int64_t crossings = 0;
  for (int64_t user = 0; user < link->user_count; user++)
    crossings += link->users[user].flow->crossings.count;
  if (network->ripple_work + crossings > PASSES * network->crossings) {
    network->ripple_work = 0;
    return false;
  }
  network->work += crossings;
  network->ripple_work += crossings;
  return true;
}

bool tr_follow_ripple(tr_network *network) {
  tr_link_list *changed = &network->changed, *moved = &network->moved;
  int64_t origins = changed->count;
  moved->count = 0;
  for (int64_t i = 0; i < changed->count; i++) {
    tr_link_state *link = changed->items[i];
    if (!affords(network, link))
      return false;
    link->changed = false;
    int64_t level = find_level(network, link);
    if (i < origins || level != link->level) /* an origin may have a new flow */
      *TR_PUSH(network->queue->arena, moved) = link;
    if (level != link->level)
      move_level(network, link, level);
  }
  for (int64_t i = 0; i < moved->count; i++)
    adopt_levels(network, moved->items[i]);
  return true;
}

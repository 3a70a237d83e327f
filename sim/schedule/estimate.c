#include "sim/schedule/estimate.h"

#include "model/cost/kernel_cost.h"
#include "model/cost/message_cost.h"

#include <assert.h>
#include <math.h>

tr_summary tr_estimate_kernel(tr_site site, const tr_kernel *kernel) {
  const tr_chip *chip = &tr_site_machine(site)->chip;
  tr_demand demand = tr_kernel_demand(chip, kernel);
  tr_grant grant = {demand.units, chip->memory_bandwidth, site.sustained};
  double body_s = tr_kernel_body_s(chip, kernel, &demand, grant);
  return (tr_summary){demand.launch_s + body_s, body_s, demand.launch_s};
}

tr_summary tr_estimate_launch(tr_site site, const tr_plan *plan) {
  double time_s = plan->launch
                      ? tr_cost_launch(tr_site_machine(site), plan->launch, &plan->transport).time_s
                      : 0;
  return (tr_summary){time_s, .overhead_s = time_s};
}

typedef struct {
  const tr_route *route;
  tr_message_cost cost;
} routed;

typedef struct {
  const tr_machine *machine;
  tr_links *links;
  TR_LIST(routed) messages;
  TR_LIST(double) wire_bytes; /* by link */
  tr_summary totals;
  int64_t step;
} traffic;

static void add_put(traffic *t, const tr_plan *plan, tr_trip trip, const tr_action *put) {
  tr_arena *arena = t->links->arena;
  const tr_route *route = tr_links_route(t->links, trip);
  tr_message message = {route->tier, route->hops, put->bytes, put->accumulate, t->step > 0};
  tr_message_cost cost = tr_cost_message(t->machine, &plan->transport, message);
  *TR_PUSH(arena, &t->messages) = (routed){route, cost};
  while (t->wire_bytes.count < t->links->list.count)
    *TR_PUSH(arena, &t->wire_bytes) = 0;
  for (int i = 0; i < route->link_count; i++)
    t->wire_bytes.items[route->links[i]] +=
        cost.wire_bytes * t->links->list.items[route->links[i]].weight;
  t->totals.messages_per_rank += put->bytes > 0;
  t->totals.bytes_per_rank += put->leg == TR_TO_SWITCH ? 0 : put->bytes;
}

static void add_rank(traffic *t, tr_group group, const tr_plan *plan, int rank, tr_batch *batch) {
  tr_cursor at = {tr_group_index(group, rank), 0, t->step};
  for (batch->actions.count = 0; at.stream < plan->streams; at.stream++)
    plan->emit(plan, at, batch);
  for (int64_t i = 0; i < batch->actions.count; i++) {
    const tr_action *action = &batch->actions.items[i];
    if (action->kind == TR_DO_PUT && action->peer != at.rank)
      add_put(t, plan,
              (tr_trip){rank, tr_group_member(group, rank, action->peer), action->leg,
                        plan->transport.carrier == TR_BY_COPY_ENGINE},
              action);
  }
}

static double message_s(const traffic *t, routed message, bool alone) {
  double drain_s = message.cost.wire_bytes / message.cost.rate_cap;
  for (int i = 0; message.cost.wire_bytes > 0 && i < message.route->link_count; i++) {
    int link = message.route->links[i];
    double wire_bytes = alone ? message.cost.wire_bytes : t->wire_bytes.items[link];
    drain_s = fmax(drain_s, wire_bytes / t->links->list.items[link].hop.bandwidth);
  }
  return message.cost.latency_s + drain_s;
}

tr_round tr_estimate_round(tr_site site, const tr_plan *plan, int64_t step) {
  assert(plan->ranks == site.group.size);
  if (site.unrated)
    return (tr_round){0};
  tr_arena *arena = tr_arena_new(site.arena);
  bool all_call = site.one_of.size <= 1;
  tr_fold fold =
      all_call ? tr_fold_plan(site.cluster, &(tr_callee){plan, site.group}) : TR_UNFOLDED;
  traffic t = {tr_site_machine(site), tr_links_new(arena, site.cluster, &fold), .step = step};
  tr_batch batch = {arena};
  int representatives = site.cluster->ranks / fold.factor;
  for (int slot = 0; slot < representatives; slot++)
    if (all_call || tr_group_index(site.one_of, slot) == site.caller)
      add_rank(&t, site.group, plan, tr_fold_rank(&fold, slot), &batch);
  tr_round round = {tr_repeated(t.totals, 1.0 / representatives)};
  int64_t counts[TR_MAX_LEVELS] = {0};
  for (int64_t i = 0; i < t.messages.count; i++) {
    int tier = t.messages.items[i].route->tier;
    double lone_s = message_s(&t, t.messages.items[i], true);
    round.lone_s[tier] += (lone_s - round.lone_s[tier]) / (double)++counts[tier];
    round.summary.time_s = fmax(round.summary.time_s, message_s(&t, t.messages.items[i], false));
  }
  tr_arena_free(arena);
  return round;
}

tr_summary tr_estimate_rounds(tr_site site, const tr_plan *plan, int64_t steps) {
  tr_summary sum = {0};
  for (int64_t step = 0; step < steps; step++)
    sum = tr_then(sum, tr_estimate_round(site, plan, step).summary);
  return sum;
}

int tr_count_representatives(tr_site site, const tr_plan *plan) {
  return site.cluster->ranks / tr_fold_plan(site.cluster, &(tr_callee){plan, site.group}).factor;
}

double tr_exposed_s(tr_summary summary) {
  return fmax(summary.time_s - summary.compute_s - summary.overhead_s, 0);
}

tr_summary tr_repeated(tr_summary once, double times) {
  return (tr_summary){once.time_s * times, once.compute_s * times, once.overhead_s * times,
                      once.messages_per_rank * times, once.bytes_per_rank * times};
}

tr_summary tr_beside(tr_summary a, tr_summary b) {
  tr_summary both = tr_then(a, b);
  both.time_s = fmax(a.time_s, b.time_s);
  both.overhead_s = fmin(fmax(a.overhead_s, b.overhead_s), both.time_s - both.compute_s);
  return both;
}

tr_summary tr_overlapped(tr_summary in_sequence, double time_s) {
  tr_summary summary = in_sequence;
  summary.time_s = time_s;
  summary.compute_s = fmin(summary.compute_s, time_s);
  summary.overhead_s = fmin(summary.overhead_s, time_s - summary.compute_s);
  return summary;
}

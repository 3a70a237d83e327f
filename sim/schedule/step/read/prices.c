#include "sim/schedule/step/read/prices.h"

#include "model/cost/message_cost.h"
#include "sim/schedule/step/memo.h"

#include <math.h>

typedef struct {
  const tr_lowering *lowering;
  tr_site site;
  tr_error *error;
  tr_group pipeline, data;
  int data_tier; /* the outermost that a data group crosses */
  int period;    /* after so many stages, they lie across the nodes in the same way again */
} pricing;

/* ---- Collectives */

typedef struct {
  tr_neighbour run;
  double lone_s[TR_MAX_LEVELS]; /* between stages: a lone message on each tier */
  double *stage_s;              /* its time on each stage of a period, if that has several */
} transfer_price;

/* The plan is the same on every stage, and its first round shows how the stages' links compare. */
static double *time_on_stages(const pricing *p, tr_site site, const tr_plan *plan) {
  double *stage_s = TR_ARRAY(site.memo->arena, double, p->period);
  double all_s = tr_estimate_round(site, plan, 0).summary.time_s;
  tr_summary whole = plan->estimate;
  site.one_of = p->pipeline;
  for (site.caller = 0; site.caller < p->period; site.caller++) {
    double own_s = tr_estimate_round(site, plan, 0).summary.time_s;
    double saved_s = own_s > 0 ? (whole.time_s - whole.overhead_s) * (1 - own_s / all_s) : 0;
    stage_s[site.caller] = whole.time_s - saved_s;
  }
  return stage_s;
}

const tr_plan *tr_plan_stage_message(tr_site world, tr_group pipeline, double bytes,
                                     tr_error *error) {
  tr_collective spec = tr_step_collective(TR_SENDRECV, pipeline.size, ceil(bytes));
  spec.without_launch = true;
  const tr_collective_plan *built =
      tr_plan_collective(tr_site_within(world, pipeline), spec, error);
  return built ? &built->plan : NULL;
}

static const transfer_price *work_out_price(const pricing *p, const tr_transfer *t) {
  tr_site site = tr_site_within(p->site, t->group);
  tr_step_task task = tr_collective_task(site.arena, t->kind, t->group, t->bytes, TR_NO_ACCOUNT);
  const tr_plan *plan = t->kind == TR_SENDRECV
                            ? tr_plan_stage_message(p->site, t->group, t->bytes, p->error)
                            : task.planner(site, task.spec, p->error);
  if (!plan)
    return NULL;
  transfer_price price = {
      {plan->estimate,
       tr_cost_launch(tr_site_machine(site), plan->launch, &plan->transport).units}};
  if (t->kind == TR_SENDRECV)
    memcpy(price.lone_s, tr_estimate_round(site, plan, 0).lone_s, sizeof price.lone_s);
  else if (p->period > 1)
    price.stage_s = time_on_stages(p, site, plan);
  return tr_keep(site.memo->arena, &price, sizeof price);
}

/* NULL after an error. */
static const transfer_price *price_transfer(const pricing *p, const tr_transfer *t) {
  struct {
    tr_group group, pipeline;
    int period, kind;
    double bytes;
  } key = {t->group, p->period > 1 ? p->pipeline : TR_ALONE, p->period, (int)t->kind, t->bytes};
  void **known = tr_recall(p->site, "move", &key, sizeof key);
  if (!*known)
    *known = (void *)work_out_price(p, t);
  return *known;
}

/* One after the other. The longest says how many units they hold. */
static bool price_transfers(const pricing *p, int stage, const tr_transfers *list,
                            tr_neighbour *sum) {
  double longest_s = 0;
  *sum = (tr_neighbour){0};
  for (int i = 0; i < list->count; i++) {
    const transfer_price *price = price_transfer(p, &list->items[i]);
    if (!price)
      return false;
    tr_summary own = price->run.summary;
    own.time_s = price->stage_s ? price->stage_s[stage] : own.time_s;
    sum->summary = tr_then(sum->summary, own);
    if (own.time_s > longest_s) {
      longest_s = own.time_s;
      sum->units = price->run.units;
    }
  }
  return true;
}

/* ---- Stages */

static int stage_period(const pricing *p) {
  if (p->data_tier < 1 || p->pipeline.size == 1)
    return 1;
  int64_t node = p->site.cluster->tiers[1].span, block = tr_max(p->pipeline.stride, p->data.stride);
  if (node % block == 0 || block % node == 0)
    return 1;
  return (int)tr_min(node / tr_gcd(node, p->pipeline.stride), p->pipeline.size);
}

/* The outermost that the stage's data groups cross. */
static int data_tier_of(const pricing *p, int stage) {
  if (p->data_tier < 1)
    return p->data_tier;
  return tr_joining_tier(p->site.cluster, tr_group_member(p->pipeline, 0, stage),
                         tr_group_member(p->pipeline, p->site.group.size - 1, stage));
}

static double busy_share(const tr_work *work, int tier) {
  return tier >= 0 && work->time_s > 0 ? fmin(work->link_s[tier] / work->time_s, 1) : 0;
}

/* The data stream takes cores, memory bandwidth and perhaps links, but not while it launches. Where
 * two flows share a link, each runs at half its rate: exposed traffic then takes twice as long, and
 * hidden traffic starts to show. */
static tr_visit_price price_visit(const pricing *p, const tr_work *work, tr_neighbour data,
                                  int tier) {
  double flowing = tr_flowing_share(data), share = busy_share(work, tier);
  double exposed_s = share > 0 ? work->exposed_link_s[tier] : 0;
  double halved_s = share > 0 ? exposed_s + (work->link_s[tier] - exposed_s) * share : 0;
  tr_visit_price price = {work->time_s, tr_work_summary(work).compute_s,
                          tr_slower_kernels_s(tr_site_machine(p->site), work, data),
                          flowing * halved_s};
  double crowded_s = work->time_s + price.slower_kernels_s + price.slower_links_s;
  price.data_done_s = crowded_s - fmin(flowing * share * work->time_s, crowded_s / 2);
  return price;
}

static void add_transfers(const tr_bucket_visit *visit, const tr_bucket_price *buckets,
                          tr_visit_price *price) {
  for (int half = 0; half < 2; half++)
    for (unsigned halves = 1; visit->buckets[half] && halves <= TR_BOTH_HALVES; halves++)
      if (halves >> half & 1) {
        price->gather_s[halves] += buckets[visit->buckets[half]->index].gather.time_s;
        price->sum_s[halves] += buckets[visit->buckets[half]->index].sum.time_s;
      }
}

static bool price_stage(const pricing *p, int stage, tr_stage_prices *prices) {
  const struct tr_lowered_parts *parts = p->lowering->parts;
  tr_arena *arena = p->site.arena;
  tr_neighbour *streams = TR_ARRAY(arena, tr_neighbour, parts->buckets.count), gather;
  *prices = (tr_stage_prices){TR_ARRAY(arena, tr_bucket_price, parts->buckets.count),
                              TR_ARRAY(arena, tr_visit_price, parts->visits.count)};
  for (int64_t i = 0; i < parts->buckets.count; i++) {
    const tr_gradient_bucket *bucket = parts->buckets.items[i];
    if (!price_transfers(p, stage, &bucket->sums, &streams[i]) ||
        !price_transfers(p, stage, &bucket->gathers, &gather))
      return false;
    prices->buckets[i] = (tr_bucket_price){streams[i].summary, gather.summary};
    if (bucket->update.bytes)
      prices->buckets[i].update = tr_estimate_kernel(p->site, &bucket->update);
    if (p->lowering->policy.gathers == TR_EVERY_PASS)
      streams[i].summary = tr_then(streams[i].summary, gather.summary);
  }
  int tier = data_tier_of(p, stage);
  for (int64_t i = 0; i < parts->visits.count; i++) {
    const tr_bucket_visit *visit = parts->visits.items[i];
    const tr_gradient_bucket *bucket = visit->buckets[visit->buckets[1] != NULL];
    prices->visits[i] = price_visit(p, &visit->cost.work, streams[bucket->index], tier);
    add_transfers(visit, prices->buckets, &prices->visits[i]);
  }
  return true;
}

static void add_up_buckets(const tr_lowering *lowering, tr_stage_prices *stages) {
  for (int chunk = 0; chunk < lowering->order->chunk_count; chunk++) {
    tr_stage_prices *stage = &stages[tr_stage_of_chunk(lowering, chunk)];
    const tr_chunk_shape *shape = lowering->chunks[chunk].shape;
    tr_bucket_price all = stage->all;
    for (int i = 0; i < shape->bucket_count; i++) {
      const tr_bucket_price *own = &stage->buckets[shape->buckets[i]->index];
      all = (tr_bucket_price){tr_then(all.sum, own->sum), tr_then(all.gather, own->gather),
                              tr_then(all.update, own->update)};
    }
    stage->all = all;
  }
}

tr_summary tr_data_traffic(const tr_lowering *lowering, const tr_step_prices *prices, int stage) {
  const tr_bucket_price *all = &prices->stages[stage].all;
  double microbatches = lowering->order->microbatches;
  return tr_then(
      tr_repeated(all->gather, lowering->policy.gathers == TR_EVERY_PASS ? 2 * microbatches : 1),
      tr_repeated(all->sum, lowering->policy.sums == TR_EVERY_PASS ? microbatches : 1));
}

/* ---- Messages between stages */

/* The outermost tier between the two stages, in the first and the last pipeline. */
static int tier_between(const pricing *p, int a, int b) {
  const int ranks[] = {0, p->site.group.size - 1};
  int tier = 0;
  for (int i = 0; i < TR_COUNT(ranks); i++)
    tier = (int)tr_max(tier,
                       tr_joining_tier(p->site.cluster, tr_group_member(p->pipeline, ranks[i], a),
                                       tr_group_member(p->pipeline, ranks[i], b)));
  return tier;
}

/* All the pipelines send at once, so they may crowd each other on the outermost tier. */
static double message_s(const pricing *p, const transfer_price *price, int tier) {
  return tier == tr_outermost_tier(p->site.cluster, p->pipeline) ? price->run.summary.time_s
                                                                 : price->lone_s[tier];
}

static tr_hop_price price_hop(const pricing *p, const transfer_price *price, int from, int to,
                              const tr_work *beside) {
  int tier = tier_between(p, from, to);
  double wire_s = p->lowering->message_bytes / tr_tier_bandwidth(p->site.cluster, tier);
  tr_hop_price hop = {message_s(p, price, tier), .layers_s = wire_s * busy_share(beside, tier)};
  if (hop.layers_s > 0)
    hop.time_s = fmax(hop.time_s, wire_s + hop.layers_s);
  hop.data_s = tier == data_tier_of(p, from) ? wire_s : 0;
  hop.crowded_s = fmax(hop.time_s, wire_s + hop.layers_s + hop.data_s);
  return hop;
}

/* The longest forward visit stands for the layers. */
static const tr_work *typical_work(const tr_lowering *lowering) {
  const tr_tour *most = lowering->parts->tours.items[0];
  for (int64_t i = 1; i < lowering->parts->tours.count; i++) {
    const tr_tour *tour = lowering->parts->tours.items[i];
    if (tour->phases[0] == TR_FORWARD_PHASE && tour->cost.work.time_s > most->cost.work.time_s)
      most = tour;
  }
  return &most->cost.work;
}

static bool price_hops(const pricing *p, tr_step_prices *prices) {
  const tr_lowering *lowering = p->lowering;
  const transfer_price *message =
      price_transfer(p, &(tr_transfer){p->pipeline, TR_SENDRECV, lowering->message_bytes});
  tr_task_price receiving;
  if (!message || !tr_price_task(p->site, &lowering->receiving, &receiving, p->error))
    return false;
  const tr_work *beside = typical_work(lowering);
  prices->receiving = receiving.work;
  prices->receiving.time_s += lowering->step.sharded.software.host_message_s;
  prices->receiving.spent_s[TR_LAUNCH_TIME] += lowering->step.sharded.software.host_message_s;
  prices->hops = TR_ARRAY(p->site.arena, tr_hop_price, lowering->order->chunk_count);
  for (int chunk = 0, lap = p->pipeline.size; chunk + 1 < lowering->order->chunk_count; chunk++) {
    int from = tr_stage_of_chunk(lowering, chunk), to = tr_stage_of_chunk(lowering, chunk + 1);
    if (chunk >= lap && from == tr_stage_of_chunk(lowering, chunk - lap) &&
        to == tr_stage_of_chunk(lowering, chunk + 1 - lap))
      prices->hops[chunk] = prices->hops[chunk - lap];
    else if (from != to)
      prices->hops[chunk] = price_hop(p, message, from, to, beside);
  }
  return true;
}

static bool price_trade(const pricing *p, tr_step_prices *prices) {
  int first = tr_stage_of_chunk(p->lowering, 0), last = tr_trading_partner(p->lowering, first);
  if (last < 0)
    return true;
  const transfer_price *trade =
      price_transfer(p, &(tr_transfer){p->pipeline, TR_SENDRECV, p->lowering->traded_bytes});
  if (trade)
    prices->trade_s = message_s(p, trade, tier_between(p, first, last));
  return trade;
}

bool tr_price_step(const tr_lowering *lowering, tr_step_prices *prices, tr_error *error) {
  const tr_group *groups = lowering->step.mesh.groups;
  pricing p = {lowering, lowering->pieces->site, error, groups[TR_PIPELINE_AXIS],
               groups[TR_CONTEXT_DATA_AXIS]};
  p.data_tier = tr_outermost_tier(p.site.cluster, p.data);
  *prices = (tr_step_prices){TR_ARRAY(p.site.arena, tr_stage_prices, p.pipeline.size)};
  p.period = stage_period(&p);
  for (int stage = 0; stage < p.pipeline.size; stage++)
    if (stage >= p.period)
      prices->stages[stage] = prices->stages[stage - p.period];
    else if (!price_stage(&p, stage, &prices->stages[stage]))
      return false;
  add_up_buckets(lowering, prices->stages);
  return p.pipeline.size == 1 || (price_hops(&p, prices) && price_trade(&p, prices));
}

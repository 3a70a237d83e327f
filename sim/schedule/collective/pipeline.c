#include "sim/schedule/collective/pipeline.h"

#include "model/cost/message_cost.h"

#include <assert.h>
#include <math.h>

/* Each tree has a stream and a counter for the edge to each child, then one for the parent's. */
typedef struct {
  const tr_pipeline *pipeline;
  int rank, tree, edge;
  tr_family family;
} lane;

static int first_tree(const tr_pipeline *self, int rank) {
  return self->spacing ? rank / self->spacing * 2 : 0;
}

static int in_upper_half(const tr_pipeline *self, int rank) {
  return self->half && rank >= self->half;
}

/* The tree that the rank's streams at this place serve. */
static int tree_at(const tr_pipeline *self, int rank, int place) {
  return tr_wrap_near(place + first_tree(self, rank), self->trees) ^ in_upper_half(self, rank);
}

static int counter_on(const lane *l, int rank, int edge) {
  const tr_pipeline *self = l->pipeline;
  int place = (l->tree ^ in_upper_half(self, rank)) - first_tree(self, rank);
  return tr_wrap_near(place, self->trees) * (self->width + 1) + edge;
}

/* Counters of the lane's rank, each of which counts segments. */
typedef struct {
  int count, counters[TR_MAX_WAITS];
} sources;

/* What the rank adds up before it passes a segment to its parent. */
static sources summands(const lane *l) {
  sources all = {0};
  assert(l->pipeline->width + (l->pipeline->columns > 0) <= TR_MAX_WAITS);
  if (l->pipeline->columns)
    all.counters[all.count++] = tr_tree_streams(l->pipeline);
  for (int child = 0, first = counter_on(l, l->rank, 0); child < l->pipeline->width; child++)
    if (l->family.children[child] != TR_NOBODY)
      all.counters[all.count++] = first + child;
  return all;
}

/* What gives the rank the final value of a segment. */
static sources results(const lane *l) {
  tr_collective_kind kind = l->pipeline->base.spec.kind;
  if (l->family.parent != TR_NOBODY && kind != TR_REDUCE)
    return (sources){1, {counter_on(l, l->rank, l->pipeline->width)}};
  return l->family.parent == TR_NOBODY && kind != TR_BROADCAST ? summands(l) : (sources){0};
}

static void await_sources(sources of, int64_t segments, tr_batch *batch) {
  for (int i = 0; i < of.count; i++)
    tr_await(batch, of.counters[i], segments);
}

tr_region tr_segment_of(const tr_pipeline *self, int rank, int64_t segment) {
  tr_region all = tr_whole(&self->base.plan, TR_DATA);
  return tr_part(self->columns ? tr_part(all, self->columns, rank % self->columns) : all,
                 self->segments, segment);
}

static tr_action *send(const lane *l, sources after, int peer, int edge, int64_t segment,
                       tr_batch *batch) {
  const tr_pipeline *self = l->pipeline;
  tr_region piece = tr_part(tr_segment_of(self, l->rank, segment), self->trees, l->tree);
  double bytes =
      self->base.spec.bytes / (double)tr_max(self->columns, 1) / self->trees / self->segments;
  tr_action *put = tr_put(batch, peer, counter_on(l, peer, edge), bytes, piece, piece);
  for (int i = 0; i < after.count; i++)
    tr_after(put, after.counters[i], segment + 1);
  put->repeats = self->segments - (int)segment - 1;
  return put;
}

static bool emit_up(const lane *l, int64_t segment, tr_batch *batch) {
  bool sends = l->family.parent != TR_NOBODY && l->pipeline->base.spec.kind != TR_BROADCAST;
  int64_t sent = sends ? l->pipeline->segments : 0;
  if (segment < sent)
    send(l, summands(l), l->family.parent, l->family.birth_order, segment, batch)->accumulate =
        true;
  else if (segment == sent)
    await_sources(results(l), l->pipeline->segments, batch);
  return segment <= sent;
}

static bool emit_down(const lane *l, int64_t segment, tr_batch *batch) {
  int child = l->family.children[l->edge];
  if (child == TR_NOBODY || l->pipeline->base.spec.kind == TR_REDUCE ||
      segment >= l->pipeline->segments)
    return false;
  return send(l, results(l), child, l->pipeline->width, segment, batch);
}

bool tr_emit_trees(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_pipeline *self = (const tr_pipeline *)plan;
  int tree = tree_at(self, at.rank, at.stream / (self->width + 1));
  lane l = {self, at.rank, tree, at.stream % (self->width + 1), self->family(self, tree, at.rank)};
  return (l.edge == self->width ? emit_up : emit_down)(&l, at.step, batch);
}

void tr_await_trees(const tr_pipeline *self, int rank, int64_t segments, tr_batch *batch) {
  for (int place = 0; place < self->trees; place++) {
    int tree = tree_at(self, rank, place);
    lane l = {self, rank, tree, .family = self->family(self, tree, rank)};
    await_sources(results(&l), segments, batch);
  }
}

typedef struct {
  int nodes, root;
  bool mirrored;
  bool reverses; /* the upper half of the nodes, which puts mirror images half the nodes apart */
} heap;

/* It is its own inverse. */
static int reordered(heap of, int node) {
  return of.reverses && node >= of.nodes / 2 ? of.nodes / 2 + of.nodes - 1 - node : node;
}

static int node_at(heap of, int place) {
  if (place < 0 || place >= of.nodes)
    return TR_NOBODY;
  return reordered(of,
                   of.mirrored ? of.nodes - 1 - place : tr_wrap_near(of.root + place, of.nodes));
}

tr_family tr_heap_family(const tr_pipeline *self, int nodes, int root, int tree, int node) {
  heap of = {nodes, root, tree % 2, self->half};
  node = reordered(of, node);
  int place = of.mirrored ? nodes - 1 - node : tr_wrap_near(node - root, nodes);
  return (tr_family){node_at(of, (place + 1) / 2 - 1),
                     (place + 1) % 2,
                     {node_at(of, 2 * place + 1), node_at(of, 2 * place + 2), TR_NOBODY}};
}

/* The order of the nodes changes no time if each has members of one switch to itself, with their
 * ports. Otherwise some lie closer together than others. */
static bool is_order_free(tr_site site, int node_ranks) {
  const tr_tier *tier = tr_site_tier(site);
  return tier->level->topology == TR_SWITCH && node_ranks * site.group.stride % tier->span == 0 &&
         (tier->chips > 1 || tier->level->ranks_per_port == 1);
}

int tr_find_half(tr_site site, int node_ranks) {
  int ranks = site.group.size;
  return ranks % (2 * node_ranks) == 0 && is_order_free(site, node_ranks) ? ranks / 2 : 0;
}

/* How much longer the first segment waits on a hop than those that follow it. */
static double opening_s(tr_site site, const tr_plan *plan, int level) {
  tr_message first = {level, 1}, later = {level, 1, .follows = true};
  return tr_cost_message(tr_site_machine(site), &plan->transport, first).latency_s -
         tr_cost_message(tr_site_machine(site), &plan->transport, later).latency_s;
}

/* Trees with chains through the nodes reach a link at different times, so they crowd it only once
 * the pipeline has filled: crowding that is short beside the path costs little, and a long one
 * hides half of the path. */
static double felt_crowding_s(double crowding_s, double path_s) {
  return crowding_s > 0 ? crowding_s * crowding_s / (crowding_s + path_s / 2) : 0;
}

const tr_collective_plan *tr_finish_pipeline(tr_site site, tr_pipeline *self, int node_hops,
                                             int network_hops) {
  tr_plan *plan = &self->base.plan;
  if (!plan->emit) {
    plan->streams = plan->counters = tr_tree_streams(self);
    plan->emit = tr_emit_trees;
  }
  int outer = plan->transport.level;
  tr_round round = tr_estimate_round(site, plan, self->segments > 1);
  double path_s = node_hops * round.lone_s[0] + network_hops * round.lone_s[outer];
  if (self->segments > 1)
    path_s += node_hops * opening_s(site, plan, 0) + network_hops * opening_s(site, plan, outer);
  double slowest_s = fmax(node_hops ? round.lone_s[0] : 0, network_hops ? round.lone_s[outer] : 0);
  double crowding_s = self->segments * (round.summary.time_s - slowest_s);
  tr_summary flow = tr_repeated(round.summary, self->segments);
  bool staggered = self->base.spec.kind == TR_ALL_REDUCE && !self->columns;
  flow.time_s = path_s + (self->segments - 1) * slowest_s +
                (staggered ? felt_crowding_s(crowding_s, path_s) : crowding_s);
  plan->estimate = tr_then(tr_estimate_launch(site, plan), flow);
  return &self->base;
}

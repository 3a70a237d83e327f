#include "sim/schedule/collective/pipeline.h"

#include "model/cost/message_cost.h"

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

static int counter_on(const lane *l, int rank, int edge) {
  const tr_pipeline *self = l->pipeline;
  int place = l->tree - first_tree(self, rank);
  return tr_wrap_near(place, self->trees) * (self->width + 1) + edge;
}

/* Counters of the lane's rank, each of which counts segments. */
typedef struct {
  int count, counters[TR_MOST_CHILDREN + 1];
} sources;

/* What the rank adds up before it passes a segment to its parent. */
static sources summands(const lane *l) {
  sources all = {0};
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

/* Waits for all but the first `kept`. */
static void await_sources(sources of, int kept, int64_t segments, tr_batch *batch) {
  for (int i = kept; i < of.count; i++)
    tr_await(batch, of.counters[i], segments);
}

tr_region tr_segment_of(const tr_pipeline *self, int rank, int64_t segment) {
  tr_region all = tr_whole(&self->base.plan, TR_DATA);
  return tr_part(self->columns ? tr_part(all, self->columns, rank % self->columns) : all,
                 self->segments, segment);
}

/* The put itself holds as many of the waits as it can, which saves the engine their actions. */
static tr_action *send(const lane *l, sources after, int peer, int edge, int64_t segment,
                       tr_batch *batch) {
  const tr_pipeline *self = l->pipeline;
  tr_region piece = tr_part(tr_segment_of(self, l->rank, segment), self->trees, l->tree);
  double bytes =
      self->base.spec.bytes / (double)tr_max(self->columns, 1) / self->trees / self->segments;
  await_sources(after, TR_MAX_WAITS, segment + 1, batch);
  tr_action *put = tr_put(batch, peer, counter_on(l, peer, edge), bytes, piece, piece);
  for (int i = 0; i < after.count && i < TR_MAX_WAITS; i++)
    tr_after(put, after.counters[i], segment + 1);
  return put;
}

static bool emit_up(const lane *l, int64_t segment, tr_batch *batch) {
  bool sends = l->family.parent != TR_NOBODY && l->pipeline->base.spec.kind != TR_BROADCAST;
  int64_t sent = sends ? l->pipeline->segments : 0;
  if (segment < sent)
    send(l, summands(l), l->family.parent, l->family.birth_order, segment, batch)->accumulate =
        true;
  else if (segment == sent)
    await_sources(results(l), 0, l->pipeline->segments, batch);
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
  int tree = tr_wrap_near(at.stream / (self->width + 1) + first_tree(self, at.rank), self->trees);
  lane l = {self, at.rank, tree, at.stream % (self->width + 1), self->family(self, tree, at.rank)};
  return (l.edge == self->width ? emit_up : emit_down)(&l, at.step, batch);
}

void tr_await_trees(const tr_pipeline *self, int rank, int64_t segments, tr_batch *batch) {
  for (int tree = 0; tree < self->trees; tree++) {
    lane l = {self, rank, tree, .family = self->family(self, tree, rank)};
    await_sources(results(&l), 0, segments, batch);
  }
}

static int node_at(int nodes, int root, bool mirrored, int place) {
  if (place >= nodes)
    return TR_NOBODY;
  return mirrored ? nodes - 1 - place : tr_wrap_near(root + place, nodes);
}

tr_family tr_heap_family(int nodes, int root, bool mirrored, int node) {
  int place = mirrored ? nodes - 1 - node : tr_wrap_near(node - root, nodes);
  return (tr_family){place ? node_at(nodes, root, mirrored, (place - 1) / 2) : TR_NOBODY,
                     (place + 1) % 2,
                     {node_at(nodes, root, mirrored, 2 * place + 1),
                      node_at(nodes, root, mirrored, 2 * place + 2), TR_NOBODY}};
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

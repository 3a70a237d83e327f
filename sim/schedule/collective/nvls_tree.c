/* NCCL's NVLS tree, an all-reduce in three overlapping stages. Each node's switch sums block l into
 * the node's rank l; the ranks l of all the nodes sum it over two mirrored binary trees; and the
 * switch multicasts the result. So there is no chain through a node, and each port carries its own
 * block. Costs about 2 log2(nodes) latency + 2 bytes / (ports bandwidth). */
#include "sim/schedule/collective/pipeline.h"

enum { MOST_SEGMENTS = 64, MOST_NODE_RANKS = 1024 };
enum { SUMMING, MULTICASTING, STAGES }; /* the streams after those of the trees */

static tr_family family(const tr_pipeline *self, int tree, int rank) {
  int columns = self->columns;
  tr_family own = tr_heap_family(self, self->base.plan.ranks / columns, 0, tree, rank / columns);
  int *relatives[] = {&own.parent, &own.children[0], &own.children[1]};
  for (int i = 0; i < TR_COUNT(relatives); i++)
    if (*relatives[i] != TR_NOBODY)
      *relatives[i] = *relatives[i] * columns + rank % columns;
  return own;
}

/* The counter after the trees' feeds them, and then each segment of each stage has its own. */
static bool emit_stage(const tr_pipeline *self, tr_cursor at, int stage, tr_batch *batch) {
  int columns = self->columns, first = at.rank - at.rank % columns, feed = tr_tree_streams(self);
  int counter = feed + 1 + stage * self->segments + (int)at.step;
  if (at.step >= self->segments)
    return false;
  if (stage == MULTICASTING)
    tr_await_trees(self, at.rank, at.step + 1, batch);
  for (int hop = 1; hop < columns; hop++) {
    int peer = first + (at.rank + hop) % columns;
    tr_region piece = tr_segment_of(self, stage == SUMMING ? peer : at.rank, at.step);
    tr_action *put =
        tr_put(batch, peer, counter, self->base.plan.transport.piece_bytes, piece, piece);
    tr_join_in_switch(put, hop == 1, stage == SUMMING);
  }
  tr_await(batch, counter, columns - 1)->signal = stage == SUMMING ? feed : TR_NO_COUNTER;
  return true;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_pipeline *self = (const tr_pipeline *)plan;
  int stage = at.stream - tr_tree_streams(self);
  return stage < 0 ? tr_emit_trees(plan, at, batch) : emit_stage(self, at, stage, batch);
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  const tr_pipeline *self = (const tr_pipeline *)plan;
  return tr_turns_node(axis, 1, self->columns) || tr_swaps_halves(self, axis);
}

static bool applies(tr_site site, const tr_plan *plan, tr_error *error) {
  int node_ranks = plan->transport.ranks_per_node;
  if (node_ranks < 2 || node_ranks >= plan->ranks || plan->ranks % node_ranks ||
      !site.cluster->tiers->level->reduces)
    return tr_impossible(error, "algorithm: nvls_tree needs several evenly filled nodes, each with "
                                "several ranks on a switch that has `reduces: true`");
  return node_ranks <= MOST_NODE_RANKS ||
         tr_impossible(error, "algorithm: nvls_tree joins at most %d ranks in a node",
                       MOST_NODE_RANKS);
}

const tr_collective_plan *tr_build_nvls_tree(tr_site site, const tr_collective_plan *start,
                                             tr_error *error) {
  if (start->spec.kind != TR_ALL_REDUCE)
    return tr_decline_kind(start, error);
  if (!applies(site, &start->plan, error))
    return NULL;
  int columns = start->plan.transport.ranks_per_node;
  int tree_hops = 2 * tr_log2(start->plan.ranks / columns);
  double bytes = start->spec.bytes / columns;
  int segments = tr_count_segments(site, bytes, STAGES + tree_hops - 1, MOST_SEGMENTS);
  tr_pipeline *self = TR_NEW(site.arena, tr_pipeline);
  *self = (tr_pipeline){*start,
                        .trees = 2,
                        .width = 2,
                        segments,
                        family,
                        .half = tr_find_half(site, columns),
                        .columns = columns};
  tr_plan *plan = &self->base.plan;
  plan->streams = tr_tree_streams(self) + STAGES;
  plan->counters = tr_tree_streams(self) + 1 + STAGES * segments;
  plan->emit = emit;
  plan->preserved_by = preserved_by;
  plan->transport.in_switch = true;
  plan->transport.succession = TR_THROUGH_A_TREE;
  plan->transport.piece_bytes = bytes / segments;
  return tr_finish_pipeline(site, self, STAGES, tree_hops);
}

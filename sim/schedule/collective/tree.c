/* A pipeline through a binary tree of nodes, with a chain inside each node. Within one node, the
 * ranks themselves form the tree.
 *
 * An all-reduce uses a pair of mirrored trees for each network port, headed by that port's rank.
 * Costs about 2 log2(nodes) latency + 2 bytes / (ports bandwidth). */
#include "sim/schedule/collective/pipeline.h"

enum { MOST_SEGMENTS = 64, IN_NODE = 2 /* the child that continues the chain */ };

typedef struct {
  tr_pipeline pipeline;
  int node_ranks, nodes;
} binary_tree;

static int members_of(const binary_tree *self, int node) {
  return (int)tr_min(self->node_ranks, self->pipeline.base.plan.ranks - node * self->node_ranks);
}

/* The rank within each node at which the tree's chains start. */
static int head_of(const binary_tree *self, int tree) {
  int pairs = (self->pipeline.trees + 1) / 2;
  return self->pipeline.base.spec.root % self->node_ranks + tree / 2 * self->node_ranks / pairs;
}

/* The rank at position `link` of the node's chain, which starts at `head`. */
static int rank_at(const binary_tree *self, int head, int node, int link) {
  if (node == TR_NOBODY || link >= members_of(self, node))
    return TR_NOBODY;
  return node * self->node_ranks + tr_wrap_near(head + link, members_of(self, node));
}

static tr_family family(const tr_pipeline *pipeline, int tree, int rank) {
  const binary_tree *self = (const binary_tree *)pipeline;
  int node = rank / self->node_ranks, root = pipeline->base.spec.root / self->node_ranks;
  int head = head_of(self, tree);
  int link = tr_wrap_near(rank % self->node_ranks - head, members_of(self, node));
  int next = rank_at(self, head, node, link + 1);
  if (link > 0)
    return (tr_family){rank_at(self, head, node, link - 1), IN_NODE, {TR_NOBODY, TR_NOBODY, next}};
  tr_family nodes = tr_heap_family(pipeline, self->nodes, root, tree, node);
  return (tr_family){
      rank_at(self, head, nodes.parent, 0),
      nodes.birth_order,
      {rank_at(self, head, nodes.children[0], 0), rank_at(self, head, nodes.children[1], 0), next}};
}

/* The ranks of a node that head the pairs of trees can trade places in a circle. */
static bool preserved_by(const tr_plan *plan, tr_group axis) {
  const binary_tree *self = (const binary_tree *)plan;
  return tr_turns_node(axis, self->pipeline.spacing, self->node_ranks) ||
         tr_swaps_halves(&self->pipeline, axis);
}

const tr_collective_plan *tr_build_tree(tr_site site, const tr_collective_plan *start,
                                        tr_error *error) {
  bool both_ways = start->spec.kind == TR_ALL_REDUCE;
  if (!both_ways && !tr_is_rooted(start->spec.kind))
    return tr_decline_kind(start, error);
  int ranks = start->plan.ranks, ways = both_ways ? 2 : 1;
  bool crosses_nodes = start->plan.transport.ranks_per_node < ranks;
  int node_ranks = crosses_nodes ? start->plan.transport.ranks_per_node : 1;
  int nodes = (int)tr_ceil_div(ranks, node_ranks);
  int ports = both_ways ? (int)tr_min(tr_count_rings(site, start), node_ranks) : 1;
  int chain_hops = ways * (node_ranks - 1), tree_hops = ways * tr_log2(nodes);
  double bytes = start->spec.bytes / ports;
  int segments = tr_count_segments(site, bytes, chain_hops + tree_hops - 1, MOST_SEGMENTS);
  binary_tree *self = TR_NEW(site.arena, binary_tree);
  *self = (binary_tree){
      {*start, ways * ports, node_ranks > 1 ? 3 : 2, segments, family}, node_ranks, nodes};
  self->pipeline.spacing = both_ways && crosses_nodes ? tr_even_spacing(start, ports) : 0;
  self->pipeline.half = both_ways ? tr_find_half(site, node_ranks) : 0;
  self->pipeline.base.plan.preserved_by = preserved_by;
  self->pipeline.base.plan.transport.succession = TR_THROUGH_A_TREE;
  self->pipeline.base.plan.transport.piece_bytes = bytes / segments;
  return tr_finish_pipeline(site, &self->pipeline, chain_hops, tree_hops);
}

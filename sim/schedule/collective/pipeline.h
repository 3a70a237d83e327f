/* Data that flows through trees in segments: up with additions for a reduce, down for a broadcast,
 * and both for an all-reduce. Each tree carries its own part of the buffer. Chains and binary trees
 * differ only in who is whose parent.
 * Costs one segment along the longest path, then (segments - 1) times the slowest edge. */
#pragma once

#include "sim/schedule/collective/algorithm.h"

enum { TR_MOST_CHILDREN = 3, TR_NOBODY = -1 };

typedef struct {
  int parent, birth_order; /* the rank is its parent's child of this number */
  int children[TR_MOST_CHILDREN];
} tr_family;

typedef struct tr_pipeline {
  tr_collective_plan base;
  int trees, width; /* the children that a rank can have */
  int segments;
  tr_family (*family)(const struct tr_pipeline *self, int tree, int rank);
  /* Unless it is 0, ranks that lie this far apart number their streams from one pair of trees
   * further on, so that those that play the same parts in different trees look alike, and fold. */
  int spacing;
  /* Unless it is 0, the first rank of the upper half. Each plays in one tree of a pair the part
   * that its twin in the lower half plays in the other, so the halves fold too. */
  int half;
  /* Unless it is 0, the trees of rank r carry only block r % columns of the buffer, and take each
   * segment once the counter after their own has been bumped for it. */
  int columns;
} tr_pipeline;

/* The streams, and as many counters, that the trees take. */
static inline int tr_tree_streams(const tr_pipeline *self) {
  return self->trees * (self->width + 1);
}

/* One segment of what the rank's trees carry between them. */
tr_region tr_segment_of(const tr_pipeline *self, int rank, int64_t segment);

/* The family of one of `nodes` in a binary heap with this root. The odd trees are its mirror image,
 * so that a node with children in one tree of a pair is a leaf in the other. */
tr_family tr_heap_family(const tr_pipeline *self, int nodes, int root, int tree, int node);

/* For `half`, of a pair of trees over nodes of this many ranks. */
int tr_find_half(tr_site site, int node_ranks);

static inline bool tr_swaps_halves(const tr_pipeline *self, tr_group axis) {
  return axis.stride == self->half && axis.size == 2;
}

/* The `emit` of the trees' streams. */
bool tr_emit_trees(const tr_plan *plan, tr_cursor at, tr_batch *batch);

/* Waits until the rank holds the final value of this many segments of every tree. */
void tr_await_trees(const tr_pipeline *self, int rank, int64_t segments, tr_batch *batch);

/* Completes the plan, with the trees' streams unless it has its own. The longest path has these
 * hops within nodes and between them. */
const tr_collective_plan *tr_finish_pipeline(tr_site site, tr_pipeline *self, int node_hops,
                                             int network_hops);

/* What the collective algorithms share. Each is one file, and one row of the table in
 * collective.c. */
#pragma once

#include "sim/schedule/collective/arithmetic.h"
#include "sim/schedule/collective/collective.h"
#include "sim/schedule/estimate.h"

/* `start` has the spec, the buffers and the common part of the transport. A builder copies it to
 * the head of its own struct and completes it, or declines with a reason. */
typedef const tr_collective_plan *
tr_algorithm_builder(tr_site site, const tr_collective_plan *start, tr_error *error);

tr_algorithm_builder tr_build_ring, tr_build_direct, tr_build_halving_doubling, tr_build_tree,
    tr_build_hierarchical, tr_build_in_switch, tr_build_pat, tr_build_nvls_tree;

/* The forms that those hand over to for some collectives. */
tr_algorithm_builder tr_build_chain, tr_build_pairwise, tr_build_binomial, tr_build_uneven;

/* Declines a collective that the algorithm does not have. Returns NULL. */
const tr_collective_plan *tr_decline_kind(const tr_collective_plan *start, tr_error *error);

/* Would the machine's communication library consider it for this collective? */
bool tr_library_has(tr_site site, const tr_collective_plan *start, tr_algorithm algorithm);

/* The outermost tier that the site's groups cross. */
const tr_tier *tr_site_tier(tr_site site);

/* The rings that run at once, as asked or as the machine's library would use. */
int tr_count_rings(tr_site site, const tr_collective_plan *start);

/* The distance between the ranks of a node that head this many rings or trees; 0 unless it is the
 * same for all and the nodes are full. */
static inline int tr_even_spacing(const tr_collective_plan *start, int heads) {
  int node_ranks = start->plan.transport.ranks_per_node;
  return node_ranks % heads || start->plan.ranks % node_ranks ? 0 : node_ranks / heads;
}

/* Does the shift turn each node's ranks round in a circle, by a multiple of that spacing? */
static inline bool tr_turns_node(tr_group axis, int spacing, int node_ranks) {
  return spacing && axis.stride % spacing == 0 && axis.stride * axis.size == node_ranks;
}

/* The segments that make a pipeline `depth` deep fastest: sqrt(depth x drain time / latency). */
int tr_count_segments(tr_site site, double bytes, int depth, int most);

static inline bool tr_reduces_blocks(tr_collective_kind kind) {
  return kind == TR_ALL_REDUCE || kind == TR_REDUCE_SCATTER;
}

static inline bool tr_gathers_blocks(tr_collective_kind kind) {
  return kind == TR_ALL_REDUCE || kind == TR_ALL_GATHER;
}

static inline bool tr_is_rooted(tr_collective_kind kind) {
  return kind == TR_BROADCAST || kind == TR_REDUCE;
}

/* Part `index` of `count` of a region's rows. */
static inline tr_region tr_part(tr_region of, int64_t count, int64_t index) {
  if (count > 1) {
    tr_piece rows = tr_cut_small(of.rows, count, index);
    of.row += rows.start;
    of.rows = rows.size;
  }
  return of;
}

static inline tr_region tr_block_of(const tr_plan *plan, int rank) {
  return tr_part(tr_whole(plan, TR_DATA), plan->ranks, rank);
}

/* Makes a put one of those that a switch sums or multicasts. Of the messages that it joins, only
 * the one to the next rank goes the whole way. */
static inline void tr_join_in_switch(tr_action *put, bool to_next_rank, bool reduces) {
  put->leg = to_next_rank ? TR_WHOLE_WAY : reduces ? TR_TO_SWITCH : TR_FROM_SWITCH;
  put->accumulate = reduces;
  put->async = true;
}

/* The message of an all_to_all from `rank` to `peer`. */
tr_action *tr_put_exchanged(const tr_collective_plan *of, int rank, int peer, tr_batch *batch);

/* Collectives through a switch that sums and multicasts, as NVLink SHARP does. To reduce, every
 * rank sends each block up once and its owner receives only the sum. To gather, the owner sends
 * its block up once and all receive it. An all-reduce runs both at once, a segment apart, and so
 * moves `bytes` each way through a port, where a ring moves nearly twice that. */
#include "sim/schedule/collective/algorithm.h"

enum { MOST_SEGMENTS = 32, MOST_RANKS = 1024 };

typedef struct {
  tr_collective_plan base;
  int segments;
} in_switch;

static void send(const in_switch *self, tr_cursor at, int hop, bool reduces, tr_region piece,
                 tr_batch *batch) {
  const tr_plan *plan = &self->base.plan;
  tr_action *put =
      tr_put(batch, (at.rank + hop) % plan->ranks, at.stream * self->segments + (int)at.step,
             plan->transport.piece_bytes, piece, piece);
  tr_join_in_switch(put, hop == 1, reduces);
}

/* Each segment of each stream has its own counter. */
static bool emit_blocks(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const in_switch *self = (const in_switch *)plan;
  bool reduces = at.stream == 0 && tr_reduces_blocks(self->base.spec.kind);
  if (at.step >= self->segments)
    return false;
  if (at.stream == 1)
    tr_await(batch, (int)at.step, plan->ranks - 1);
  for (int hop = 1; hop < plan->ranks; hop++) {
    tr_region block = tr_block_of(plan, reduces ? (at.rank + hop) % plan->ranks : at.rank);
    send(self, at, hop, reduces, tr_part(block, self->segments, at.step), batch);
  }
  return tr_await(batch, at.stream * self->segments + (int)at.step, plan->ranks - 1);
}

static bool emit_rooted(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const in_switch *self = (const in_switch *)plan;
  int root = self->base.spec.root;
  bool reduces = self->base.spec.kind == TR_REDUCE;
  if (at.step > 0)
    return false;
  if ((at.rank == root) == reduces)
    return tr_await(batch, 0, reduces ? plan->ranks - 1 : 1);
  if (reduces)
    send(self, at, tr_wrap(root - at.rank, plan->ranks), true, tr_whole(plan, TR_DATA), batch);
  for (int hop = 1; !reduces && hop < plan->ranks; hop++)
    send(self, at, hop, false, tr_whole(plan, TR_DATA), batch);
  return true;
}

static bool applies(tr_site site, tr_error *error) {
  if (site.group.size == 1)
    return true;
  const tr_tier *tier = tr_site_tier(site);
  if (!tier->level->reduces || tier->level->topology != TR_SWITCH ||
      (site.group.stride < tier->span && tier->span > 1))
    return tr_impossible(error, "algorithm: in_switch needs all the ranks on one switch that has "
                                "`reduces: true`");
  return site.group.size <= MOST_RANKS ||
         tr_impossible(error, "algorithm: in_switch joins at most %d ranks", MOST_RANKS);
}

const tr_collective_plan *tr_build_in_switch(tr_site site, const tr_collective_plan *start,
                                             tr_error *error) {
  tr_collective_kind kind = start->spec.kind;
  if (kind == TR_ALL_TO_ALL || kind == TR_SENDRECV)
    return tr_decline_kind(start, error);
  if (!applies(site, error))
    return NULL;
  bool rooted = tr_is_rooted(kind), both = kind == TR_ALL_REDUCE && site.group.size > 1;
  in_switch *self = TR_NEW(site.arena, in_switch);
  *self = (in_switch){*start, tr_count_segments(site, start->spec.bytes, both, MOST_SEGMENTS)};
  tr_plan *plan = &self->base.plan;
  plan->streams = both ? 2 : 1;
  plan->counters = plan->streams * self->segments;
  plan->emit = rooted ? emit_rooted : emit_blocks;
  plan->preserved_by = rooted ? NULL : tr_any_rotation;
  plan->transport.in_switch = true;
  plan->transport.piece_bytes = start->spec.bytes / (rooted ? 1 : plan->ranks) / self->segments;
  tr_summary round = tr_estimate_round(site, plan, 0).summary;
  tr_summary flow = tr_repeated(round, self->segments);
  if (both) /* the first and the last segment have a port to themselves, less the other half */
    flow.time_s +=
        (round.time_s * (plan->ranks - 2) + 2 * tr_site_tier(site)->level->latency_s) / plan->ranks;
  plan->estimate = tr_then(tr_estimate_launch(site, plan), flow);
  return &self->base;
}

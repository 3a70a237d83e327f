/* Every rank sends to all its peers at once, and a root to or from all. Each half of an all-reduce
 * costs latency + (P - 1) bytes / (P bandwidth) on a switch, and P - 1 times less on a full mesh.
 */
#include "sim/schedule/collective/algorithm.h"

#include "model/machine/route.h"

#include <inttypes.h>

enum { MOST_MESSAGES_AT_ONCE = 1 << 21, MOST_HOPS_AT_ONCE = 1 << 26 };

/* The step's number is also its counter. */
static bool emit_blocks(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_collective *spec = &((const tr_collective_plan *)plan)->spec;
  if (at.step >= plan->counters)
    return false;
  bool reduces = at.step == 0 && tr_reduces_blocks(spec->kind);
  TR_RESERVE(batch->arena, &batch->actions, plan->ranks);
  for (int hop = 1; hop < plan->ranks; hop++) {
    int peer = (at.rank + hop) % plan->ranks;
    tr_region block = tr_block_of(plan, reduces ? peer : at.rank);
    tr_action *put = tr_put(batch, peer, (int)at.step, plan->transport.piece_bytes, block, block);
    put->accumulate = reduces;
    put->async = true;
  }
  return tr_await(batch, (int)at.step, plan->ranks - 1);
}

static bool emit_all_to_all(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  if (at.step > 0)
    return false;
  TR_RESERVE(batch->arena, &batch->actions, plan->ranks + 1);
  for (int hop = 0; hop < plan->ranks; hop++)
    tr_put_exchanged((const tr_collective_plan *)plan, at.rank, (at.rank + hop) % plan->ranks,
                     batch)
        ->async = true;
  return tr_await(batch, 0, plan->ranks);
}

static bool emit_rooted(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_collective *spec = &((const tr_collective_plan *)plan)->spec;
  tr_region all = tr_whole(plan, TR_DATA);
  bool reduces = spec->kind == TR_REDUCE;
  if (at.step > 0)
    return false;
  if ((at.rank == spec->root) == reduces)
    return tr_await(batch, 0, reduces ? plan->ranks - 1 : 1);
  if (reduces)
    tr_put(batch, spec->root, 0, spec->bytes, all, all)->accumulate = true;
  for (int hop = 1; !reduces && hop < plan->ranks; hop++)
    tr_put(batch, (at.rank + hop) % plan->ranks, 0, spec->bytes, all, all)->async = true;
  return true;
}

/* The route to the middle of the group stands for all. */
static bool check_size(tr_site site, const tr_plan *plan, bool rooted, tr_error *error) {
  if (plan->ranks == 1)
    return true;
  int64_t messages = (int64_t)(rooted ? 1 : tr_count_representatives(site, plan)) * plan->ranks;
  tr_router router = {site.cluster, {site.arena}};
  int hops = tr_find_route(&router, 0, plan->ranks / 2 * site.group.stride);
  if (messages <= MOST_MESSAGES_AT_ONCE && messages * hops <= MOST_HOPS_AT_ONCE)
    return true;
  return tr_impossible(error,
                       "algorithm: direct would have %" PRId64 " messages in flight, too many to "
                       "simulate on these links; use ring",
                       messages);
}

const tr_collective_plan *tr_build_direct(tr_site site, const tr_collective_plan *start,
                                          tr_error *error) {
  tr_collective_kind kind = start->spec.kind;
  if (kind == TR_SENDRECV)
    return tr_build_pairwise(site, start, error);
  tr_collective_plan *self = TR_NEW(site.arena, tr_collective_plan);
  *self = *start;
  tr_plan *plan = &self->plan;
  bool rooted = tr_is_rooted(kind);
  plan->streams = 1;
  plan->counters = kind == TR_ALL_REDUCE ? 2 : 1;
  plan->emit = rooted ? emit_rooted : kind == TR_ALL_TO_ALL ? emit_all_to_all : emit_blocks;
  plan->preserved_by = rooted ? NULL : tr_any_shift;
  plan->transport.point_to_point = true;
  plan->transport.lanes = plan->ranks - 1;
  plan->transport.piece_bytes = start->spec.bytes / (rooted ? 1 : plan->ranks);
  if (!check_size(site, plan, rooted, error))
    return NULL;
  plan->estimate = tr_then(tr_estimate_launch(site, plan),
                           tr_repeated(tr_estimate_round(site, plan, 0).summary, plan->counters));
  return self;
}

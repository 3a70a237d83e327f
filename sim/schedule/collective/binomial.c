/* Broadcast by doubling: in each round, every rank that has the data sends all of it to one that
 * has not, the furthest first. A reduce runs the same rounds backwards.
 * Costs ceil(log2 P)(latency + bytes / bandwidth). */
#include "sim/schedule/collective/algorithm.h"

/* The round's number is also its counter. */
static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_collective *spec = &((const tr_collective_plan *)plan)->spec;
  int rounds = plan->counters, round = (int)at.step;
  if (round >= rounds)
    return false;
  bool reduces = spec->kind == TR_REDUCE;
  int distance = 1 << (reduces ? round : rounds - 1 - round);
  int position = tr_wrap(at.rank - spec->root, plan->ranks), partner = position ^ distance;
  if (position % distance || partner >= plan->ranks)
    return true;
  tr_region all = tr_whole(plan, TR_DATA);
  if ((position > partner) == reduces)
    tr_put(batch, (partner + spec->root) % plan->ranks, round, spec->bytes, all, all)->accumulate =
        reduces;
  else
    tr_await(batch, round, 1);
  return true;
}

const tr_collective_plan *tr_build_binomial(tr_site site, const tr_collective_plan *start,
                                            tr_error *error) {
  (void)error;
  tr_collective_plan *self = TR_NEW(site.arena, tr_collective_plan);
  *self = *start;
  tr_plan *plan = &self->plan;
  plan->streams = 1;
  plan->counters = tr_log2(2 * plan->ranks - 1);
  plan->emit = emit;
  plan->transport.piece_bytes = start->spec.bytes;
  plan->estimate =
      tr_then(tr_estimate_launch(site, plan), tr_estimate_rounds(site, plan, plan->counters));
  return self;
}

/* Pairwise exchange: in step s, rank r sends to rank r + s + 1. An all-to-all has P - 1 steps and
 * costs (P - 1)(latency + bytes / (P bandwidth)) on a switch; a sendrecv is its first step, with
 * the whole buffer. */
#include "sim/schedule/collective/algorithm.h"

enum { ARRIVED, SAMPLED_STEPS = 64 };

static bool emit_sendrecv(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  if (at.step > 0)
    return false;
  tr_put(batch, (at.rank + 1) % plan->ranks, ARRIVED, plan->transport.bytes,
         tr_whole(plan, TR_DATA), tr_whole(plan, TR_RECEIVED));
  return tr_await(batch, ARRIVED, 1);
}

/* The last step keeps the rank's own block. */
static bool emit_all_to_all(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  if (at.step >= plan->ranks)
    return at.step == plan->ranks && tr_await(batch, ARRIVED, plan->ranks);
  int peer = tr_wrap(at.rank + at.step + 1, plan->ranks);
  return tr_put_exchanged((const tr_collective_plan *)plan, at.rank, peer, batch);
}

/* Steps differ in the links that they cross, so a long exchange is sampled evenly. */
static tr_summary estimate_steps(tr_site site, const tr_plan *plan, int steps) {
  tr_summary sum = {0};
  int samples = (int)tr_min(steps, SAMPLED_STEPS);
  for (int i = 0; i < samples; i++) {
    tr_piece stretch = tr_cut(steps, samples, i);
    tr_round round = tr_estimate_round(site, plan, stretch.start + stretch.size / 2);
    sum = tr_then(sum, tr_repeated(round.summary, (double)stretch.size));
  }
  return sum;
}

const tr_collective_plan *tr_build_pairwise(tr_site site, const tr_collective_plan *start,
                                            tr_error *error) {
  (void)error;
  bool single = start->spec.kind == TR_SENDRECV;
  tr_collective_plan *self = TR_NEW(site.arena, tr_collective_plan);
  *self = *start;
  tr_plan *plan = &self->plan;
  plan->streams = plan->counters = plan->transport.lanes = 1;
  plan->emit = single ? emit_sendrecv : emit_all_to_all;
  plan->preserved_by = tr_any_rotation;
  plan->transport.point_to_point = true;
  plan->transport.piece_bytes = start->spec.bytes / (single ? 1 : plan->ranks);
  plan->estimate = tr_then(tr_estimate_launch(site, plan),
                           estimate_steps(site, plan, single ? 1 : plan->ranks - 1));
  return self;
}

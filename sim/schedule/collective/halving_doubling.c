/* Recursive halving (reduce-scatter) and doubling (all-gather). In each round a rank trades half
 * of the blocks that it still has with the rank that differs from it in one bit.
 * Each half costs log2(P) latency + (P - 1) bytes / (P bandwidth).
 *
 * Where P is no power of two, the first ranks pair up and the odd one of each pair is a guest: it
 * hands its data to its host at the start, and gets its result back at the end. */
#include "sim/schedule/collective/algorithm.h"

typedef struct {
  tr_collective_plan base;
  int pairs, rounds; /* the hosts and the unpaired ranks make 2^rounds players */
  int reducing_rounds;
} halving;

static int rank_of(const halving *self, int player) {
  return player + (int)tr_min(player, self->pairs);
}

/* Sends the blocks of ranks `first` to `end` - 1. The step's number is also its counter. */
static void send_blocks(const halving *self, tr_cursor at, int peer, int first, int end, bool adds,
                        tr_batch *batch) {
  const tr_plan *plan = &self->base.plan;
  int64_t rows = plan->buffers[TR_DATA].rows, start = tr_cut(rows, plan->ranks, first).start;
  tr_region blocks =
      tr_rows(plan, TR_DATA, (tr_piece){start, tr_cut(rows, plan->ranks, end).start - start});
  double bytes = self->base.spec.bytes * (end - first) / plan->ranks;
  tr_put(batch, peer, (int)at.step, bytes, blocks, blocks)->accumulate = adds;
}

static void emit_hand_over(const halving *self, tr_cursor at, tr_batch *batch) {
  tr_collective_kind kind = self->base.spec.kind;
  bool arriving = at.step == 0, sends = at.rank % 2 == arriving;
  bool whole = arriving ? tr_reduces_blocks(kind) : tr_gathers_blocks(kind);
  int guest = at.rank | 1;
  if (sends)
    send_blocks(self, at, at.rank ^ 1, whole ? 0 : guest, whole ? self->base.plan.ranks : guest + 1,
                arriving && whole, batch);
  else
    tr_await(batch, (int)at.step, 1);
}

static void emit_round(const halving *self, tr_cursor at, int player, tr_batch *batch) {
  int round = (int)at.step - 1;
  bool reduces = round < self->reducing_rounds;
  int bit = 1 << (reduces ? self->rounds - 1 - round : round - self->reducing_rounds);
  int partner = player ^ bit, first = (reduces ? partner : player) & -bit;
  send_blocks(self, at, rank_of(self, partner), rank_of(self, first), rank_of(self, first + bit),
              reduces, batch);
  tr_await(batch, (int)at.step, 1);
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const halving *self = (const halving *)plan;
  bool paired = at.rank < 2 * self->pairs;
  if (at.step >= plan->counters)
    return false;
  if (at.step == 0 || at.step == plan->counters - 1) {
    if (paired)
      emit_hand_over(self, at, batch);
  } else if (!paired || at.rank % 2 == 0) {
    emit_round(self, at, paired ? at.rank / 2 : at.rank - self->pairs, batch);
  }
  return true;
}

/* Flipping any one bit of the rank preserves every pairing. */
static bool preserved_by(const tr_plan *plan, tr_group axis) {
  return !((const halving *)plan)->pairs && axis.size == 2;
}

const tr_collective_plan *tr_build_halving_doubling(tr_site site, const tr_collective_plan *start,
                                                    tr_error *error) {
  tr_collective_kind kind = start->spec.kind;
  if (tr_is_rooted(kind))
    return tr_build_binomial(site, start, error);
  if (!tr_reduces_blocks(kind) && !tr_gathers_blocks(kind))
    return tr_decline_kind(start, error);
  int ranks = start->plan.ranks, rounds = tr_log2(ranks), halves = kind == TR_ALL_REDUCE ? 2 : 1;
  halving *self = TR_NEW(site.arena, halving);
  *self = (halving){*start, ranks - (1 << rounds), rounds, tr_reduces_blocks(kind) ? rounds : 0};
  tr_plan *plan = &self->base.plan;
  plan->streams = 1;
  plan->counters = halves * rounds + 2;
  plan->emit = emit;
  plan->preserved_by = preserved_by;
  plan->transport.piece_bytes = start->spec.bytes / ranks;
  plan->estimate =
      tr_then(tr_estimate_launch(site, plan), tr_estimate_rounds(site, plan, plan->counters));
  return &self->base;
}

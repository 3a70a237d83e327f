/* The fused matmul_rs. The kernel adds each finished piece into its owner's memory, and takes the
 * rank's own rows last. A block for another node is first summed within this one. Where blocks are
 * relayed, each goes to the rank before, which adds its own part and passes the sum on.
 * With g for the kernel, costs about max(g, (P - 1) x) in one node. */
#include "sim/schedule/overlap/fused.h"

#include <math.h>

enum { MOST_PIECES = 4 };            /* of a block; each leaves as soon as it is finished */
enum { SUMS = TR_Y + 1, IN_FLIGHT }; /* a block for each other node; one for each of its ranks */

/* The counters: of the pieces that the kernel has finished for others; of those relayed to the
 * rank; for each turn, of the terms in its sum; and then one for each sum that another node sends.
 */
enum { FINISHED, RELAYED, FIRST_SUM };

/* The kernel takes the nodes in turn, its own last. */
typedef struct {
  tr_peer_plan base;
  tr_delivery delivery;
  int pieces;
  tr_sub_gemm for_peer, for_self;
} fused_scatter;

typedef struct {
  int turn, places; /* it goes to the rank this many places on; a whole round is the rank itself */
  tr_piece rows;    /* within its block */
} piece;

/* Piece `number`, if each turn has `blocks`. */
static piece piece_at(const fused_scatter *self, int64_t number, int blocks) {
  int64_t block = number / self->pieces;
  return (piece){(int)(block / blocks), (int)(block % blocks) + 1,
                 tr_cut(self->base.block_rows, self->pieces, number % self->pieces)};
}

static tr_region in_block(const tr_peer_plan *core, int buffer, int64_t block, tr_piece rows) {
  rows.start += block * core->block_rows;
  return tr_rows(&core->plan, buffer, rows);
}

static tr_region sum_of(const tr_peer_plan *core, int turn, tr_piece rows) {
  bool is_own = turn == core->nodes - 1;
  return in_block(core, is_own ? TR_Y : SUMS, is_own ? 0 : turn, rows);
}

static tr_region in_flight(const tr_peer_plan *core, piece p) {
  return in_block(core, IN_FLIGHT, p.turn * (core->places - 1) + p.places - 1, p.rows);
}

static bool multiply(const fused_scatter *self, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *core = &self->base;
  piece p = piece_at(self, at.step, core->places);
  if (p.turn >= core->nodes)
    return false;
  bool stays = p.places == core->places;
  int owner = tr_peer(core, at.rank, (p.turn + 1) * core->places + p.places % core->places);
  tr_call_sub_gemm(batch, &core->plan, stays ? &self->for_self : &self->for_peer,
                   owner * core->block_rows + p.rows.start, NULL,
                   stays ? sum_of(core, p.turn, p.rows) : in_flight(core, p))
      ->signal = stays ? FIRST_SUM + p.turn : FINISHED;
  return true;
}

/* The rank before meets the same block one step later. */
static tr_action *relay(const fused_scatter *self, tr_cursor at, piece p, tr_batch *batch) {
  const tr_peer_plan *core = &self->base;
  piece next = {p.turn, p.places + 1, p.rows};
  bool arrives = next.places == core->places;
  tr_action *put = tr_put(batch, tr_peer(core, at.rank, -1), arrives ? FIRST_SUM + p.turn : RELAYED,
                          (double)core->block_bytes / self->pieces, in_flight(core, p),
                          arrives ? sum_of(core, p.turn, p.rows) : in_flight(core, next));
  int64_t first_blocks = p.turn + 1; /* these start at the rank itself */
  return tr_after(put, RELAYED, p.places > 1 ? at.step + 1 - first_blocks * self->pieces : 0);
}

static bool add_in_node(const fused_scatter *self, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *core = &self->base;
  if (at.step >= (int64_t)self->pieces * (core->plan.ranks - core->nodes))
    return false;
  piece p = piece_at(self, at.step, core->places - 1);
  tr_action *put = self->delivery == TR_RELAYED
                       ? relay(self, at, p, batch)
                       : tr_put(batch, tr_peer(core, at.rank, p.places), FIRST_SUM + p.turn,
                                (double)core->block_bytes / self->pieces, in_flight(core, p),
                                sum_of(core, p.turn, p.rows));
  put->accumulate = true;
  put->async = self->delivery == TR_AT_ONCE;
  return tr_after(put, FINISHED, at.step + 1);
}

/* Each waits for the last arrival, since a rank that ran ahead would crowd its peers' ports. */
static bool add_between_nodes(const fused_scatter *self, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *core = &self->base;
  int turn = (int)at.step, last = core->nodes - 1, arrival = FIRST_SUM + core->nodes + turn;
  if (turn > last)
    return false;
  int senders = self->delivery == TR_RELAYED ? 2 : core->places;
  tr_after(tr_await(batch, FIRST_SUM + turn, (int64_t)senders * self->pieces), arrival - 1,
           turn > 0);
  if (turn == last)
    return true;
  tr_piece rows = {0, core->block_rows};
  tr_put(batch, tr_peer(core, at.rank, (int64_t)(turn + 1) * core->places), arrival,
         (double)core->block_bytes, sum_of(core, turn, rows), sum_of(core, last, rows))
      ->accumulate = true;
  return true;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const fused_scatter *self = (const fused_scatter *)plan;
  if (at.stream == TR_SLICES)
    return multiply(self, at, batch);
  return (at.stream == TR_WITHIN_NODE ? add_in_node : add_between_nodes)(self, at, batch);
}

static tr_summary estimate(tr_site site, const fused_scatter *self) {
  const tr_peer_plan *core = &self->base;
  int nodes = core->nodes, sent = (core->places - 1) * self->pieces;
  int first_peer = self->delivery == TR_RELAYED ? core->places - 1 : 1;
  tr_summary within =
      tr_estimate_put(site, core, first_peer, 1, core->places, core->block_bytes / self->pieces);
  tr_summary between = tr_put_between_nodes(site, core);
  tr_summary gemm = tr_sub_gemm_beside(site, &self->for_peer, within, 0);
  tr_summary own = tr_repeated(tr_sub_gemm_alone(&self->for_self), self->pieces);
  double kernel_s = 0, node_s = 0, network_s = 0;
  for (int turn = 0; turn < nodes; turn++) {
    for (int i = 0; i < sent; i++) {
      kernel_s += gemm.time_s;
      bool has_new_link = self->delivery == TR_AT_ONCE && i % self->pieces == 0;
      node_s = fmax(has_new_link ? 0 : node_s, kernel_s) + within.time_s;
    }
    kernel_s += own.time_s;
    network_s = fmax(network_s, fmax(kernel_s, node_s)) + (turn < nodes - 1 ? between.time_s : 0);
  }
  tr_summary turn = tr_then(tr_repeated(tr_then(gemm, within), sent), own);
  return tr_overlapped(tr_then(tr_repeated(turn, nodes), tr_repeated(between, nodes - 1)),
                       network_s);
}

static bool add_sub_gemms(tr_draft *draft, fused_scatter *self, tr_error *error) {
  tr_plan *core = &self->base.plan;
  bool is_one_kernel = tr_fused_gemm(draft, 1, 1).fused_m;
  self->pieces = is_one_kernel ? (int)tr_gcd(draft->block_rows, MOST_PIECES) : 1;
  tr_gemm for_peer = tr_fused_gemm(draft, draft->block_rows / self->pieces, core->ranks);
  tr_gemm for_self = for_peer;
  for_self.accumulate = true;
  for_peer.accumulate = self->delivery == TR_RELAYED;
  return tr_add_sub_gemm(draft, core, for_peer, &self->for_peer, error) &&
         tr_add_sub_gemm(draft, core, for_self, &self->for_self, error);
}

bool tr_build_fused_scatter(tr_draft *draft, tr_error *error) {
  tr_fused_node node = tr_describe_node(draft->site);
  int ranks = draft->base.plan.ranks, nodes = ranks / node.places;
  int64_t rows = draft->block_rows, n = draft->local.n;
  tr_region sums = tr_draft_scratch(draft, "node sums", (nodes - 1) * rows, n);
  tr_region partials = tr_draft_scratch(draft, "partial Y", (ranks - nodes) * rows, n);
  tr_draft_clear(draft, sums);
  tr_draft_clear(draft, draft->y);
  if (node.delivery == TR_RELAYED)
    tr_draft_clear(draft, partials);
  fused_scatter *self = TR_NEW(draft->site.arena, fused_scatter);
  *self = (fused_scatter){tr_start_fused(draft, node.places, TR_BY_KERNEL), node.delivery};
  tr_plan *core = &self->base.plan;
  core->counters = FIRST_SUM + 2 * nodes - 1;
  core->emit = emit;
  tr_add_argument(core, tr_partials(draft, "node sums", sums.rows));
  tr_add_argument(core, tr_partials(draft, "partial Y", partials.rows));
  if (!add_sub_gemms(draft, self, error))
    return false;
  core->estimate = estimate(draft->site, self);
  tr_draft_call(draft, core, TR_ON(draft->x, draft->w, draft->y, sums, partials));
  tr_draft_queue(draft, ranks);
  return true;
}

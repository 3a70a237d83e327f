/* The fused matmul_rs. The kernel adds each finished piece into its owner's memory, and takes the
 * rank's own rows last. A block for another node is first summed within this one. Where blocks are
 * relayed, each goes to the rank before, which adds its own part and passes the sum on.
 * With g for the kernel, costs about max(g, (P - 1) x) in one node. */
#include "sim/schedule/overlap/fused.h"

#include <assert.h>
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
  int turn, offset; /* it goes to the rank this many places on; a whole round is the rank itself */
  tr_piece rows;    /* within its block */
} piece;

/* Piece `number`, if each turn has `blocks`. */
static piece piece_at(const fused_scatter *self, int64_t number, int blocks) {
  int64_t block = number / self->pieces;
  return (piece){(int)(block / blocks), (int)(block % blocks) + 1,
                 tr_cut(self->base.block_rows, self->pieces, number % self->pieces)};
}

static tr_region in_block(const tr_peer_plan *loop, int buffer, int64_t block, tr_piece rows) {
  rows.start += block * loop->block_rows;
  return tr_rows(&loop->plan, buffer, rows);
}

static tr_region sum_of(const tr_peer_plan *loop, int turn, tr_piece rows) {
  bool is_own = turn == loop->nodes - 1;
  return in_block(loop, is_own ? TR_Y : SUMS, is_own ? 0 : turn, rows);
}

static tr_region in_flight(const tr_peer_plan *loop, piece p) {
  return in_block(loop, IN_FLIGHT, p.turn * (loop->per_node - 1) + p.offset - 1, p.rows);
}

static bool multiply(const fused_scatter *self, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *loop = &self->base;
  piece p = piece_at(self, at.step, loop->per_node);
  if (p.turn >= loop->nodes)
    return false;
  bool stays = p.offset == loop->per_node;
  int owner = tr_peer(loop, at.rank, (p.turn + 1) * loop->per_node + p.offset % loop->per_node);
  tr_call_sub_gemm(batch, &loop->plan, stays ? &self->for_self : &self->for_peer,
                   owner * loop->block_rows + p.rows.start, NULL,
                   stays ? sum_of(loop, p.turn, p.rows) : in_flight(loop, p))
      ->signal = stays ? FIRST_SUM + p.turn : FINISHED;
  return true;
}

/* The rank before meets the same block one step later. */
static tr_action *relay(const fused_scatter *self, tr_cursor at, piece p, tr_batch *batch) {
  const tr_peer_plan *loop = &self->base;
  piece next = {p.turn, p.offset + 1, p.rows};
  bool arrives = next.offset == loop->per_node;
  tr_action *put = tr_put(batch, tr_peer(loop, at.rank, -1), arrives ? FIRST_SUM + p.turn : RELAYED,
                          (double)loop->block_bytes / self->pieces, in_flight(loop, p),
                          arrives ? sum_of(loop, p.turn, p.rows) : in_flight(loop, next));
  int64_t first_blocks = p.turn + 1; /* these start at the rank itself */
  return tr_after(put, RELAYED, p.offset > 1 ? at.step + 1 - first_blocks * self->pieces : 0);
}

static bool add_in_node(const fused_scatter *self, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *loop = &self->base;
  if (at.step >= (int64_t)self->pieces * (loop->plan.ranks - loop->nodes))
    return false;
  piece p = piece_at(self, at.step, loop->per_node - 1);
  tr_action *put = self->delivery == TR_RELAYED
                       ? relay(self, at, p, batch)
                       : tr_put(batch, tr_peer(loop, at.rank, p.offset), FIRST_SUM + p.turn,
                                (double)loop->block_bytes / self->pieces, in_flight(loop, p),
                                sum_of(loop, p.turn, p.rows));
  put->accumulate = true;
  put->async = self->delivery == TR_AT_ONCE;
  return tr_after(put, FINISHED, at.step + 1);
}

/* Each waits for the last arrival, since a rank that ran ahead would crowd its peers' ports. */
static bool add_between_nodes(const fused_scatter *self, tr_cursor at, tr_batch *batch) {
  const tr_peer_plan *loop = &self->base;
  int turn = (int)at.step, last = loop->nodes - 1, arrival = FIRST_SUM + loop->nodes + turn;
  if (turn > last)
    return false;
  int senders = self->delivery == TR_RELAYED ? 2 : loop->per_node;
  tr_after(tr_await(batch, FIRST_SUM + turn, (int64_t)senders * self->pieces), arrival - 1,
           turn > 0);
  if (turn == last)
    return true;
  tr_piece rows = {0, loop->block_rows};
  tr_put(batch, tr_peer(loop, at.rank, (int64_t)(turn + 1) * loop->per_node), arrival,
         (double)loop->block_bytes, sum_of(loop, turn, rows), sum_of(loop, last, rows))
      ->accumulate = true;
  return true;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const fused_scatter *self = (const fused_scatter *)plan;
  if (at.stream == TR_SUB_GEMMS)
    return multiply(self, at, batch);
  return (at.stream == TR_WITHIN_NODE ? add_in_node : add_between_nodes)(self, at, batch);
}

static tr_summary estimate(tr_site site, const fused_scatter *self) {
  const tr_peer_plan *loop = &self->base;
  int nodes = loop->nodes, sent = (loop->per_node - 1) * self->pieces;
  int first_peer = self->delivery == TR_RELAYED ? loop->per_node - 1 : 1;
  tr_summary within =
      tr_estimate_put(site, loop, first_peer, 1, loop->per_node, loop->block_bytes / self->pieces);
  tr_summary between = tr_put_between_nodes(site, loop);
  tr_summary gemm = tr_sub_gemm_beside(site, &self->for_peer, (tr_neighbour){within});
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

static bool add_sub_gemms(tr_overlap_builder *builder, fused_scatter *self, tr_error *error) {
  tr_plan *loop = &self->base.plan;
  bool is_one_kernel = tr_fused_gemm(builder, 1, 1).fused_m;
  self->pieces = is_one_kernel ? (int)tr_gcd(builder->block_rows, MOST_PIECES) : 1;
  assert(builder->block_rows % self->pieces == 0);
  tr_gemm for_peer = tr_fused_gemm(builder, builder->block_rows / self->pieces, loop->ranks);
  tr_gemm for_self = for_peer;
  for_self.accumulate = true;
  for_peer.accumulate = self->delivery == TR_RELAYED;
  return tr_add_sub_gemm(builder, loop, for_peer, &self->for_peer, error) &&
         tr_add_sub_gemm(builder, loop, for_self, &self->for_self, error);
}

bool tr_build_fused_scatter(tr_overlap_builder *builder, tr_error *error) {
  tr_fused_node node = tr_describe_node(builder->site);
  int ranks = builder->base.plan.ranks, nodes = ranks / node.per_node;
  int64_t rows = builder->block_rows, n = builder->local.n;
  int sums = tr_overlap_scratch(builder, "node sums", (nodes - 1) * rows, n);
  int partials = tr_overlap_scratch(builder, "partial Y", (ranks - nodes) * rows, n);
  tr_enqueue_clear(builder, sums);
  tr_enqueue_clear(builder, builder->y);
  if (node.delivery == TR_RELAYED)
    tr_enqueue_clear(builder, partials);
  fused_scatter *self = TR_NEW(builder->site.arena, fused_scatter);
  *self = (fused_scatter){tr_start_fused(builder, node.per_node, TR_BY_KERNEL), node.delivery};
  tr_plan *loop = &self->base.plan;
  loop->counters = FIRST_SUM + 2 * nodes - 1;
  loop->emit = emit;
  tr_add_argument(loop, tr_partials(builder, "node sums", tr_overlap_buffer(builder, sums)->rows));
  tr_add_argument(loop,
                  tr_partials(builder, "partial Y", tr_overlap_buffer(builder, partials)->rows));
  if (!add_sub_gemms(builder, self, error))
    return false;
  loop->estimate = estimate(builder->site, self);
  tr_enqueue_plan(&builder->base.list, loop,
                  TR_WITH({builder->x}, {builder->w}, {builder->y}, {sums}, {partials}));
  tr_count_host_calls(builder, ranks);
  return true;
}

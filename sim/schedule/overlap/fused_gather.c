/* The fused ag_matmul. Copy engines deliver the shards and raise flags, and the kernel's tiles wait
 * for the shard that they need, starting with the rank's own. A shard from another node is passed
 * on within this one. With g for the kernel, costs max(g, (P - 1) x + g / P) in one node. */
#include "sim/schedule/overlap/fused.h"

#include <math.h>

/* Counter i says that the shard of peer -i has arrived. */
typedef struct {
  tr_peer_plan base;
  tr_delivery delivery;
  tr_sub_gemm sub_gemm;
} fused_gather;

static tr_region shard(const tr_peer_plan *loop, int buffer, int rank, int64_t number) {
  return tr_nth_block(&loop->plan, buffer, loop->block_rows, tr_peer(loop, rank, -number));
}

/* Sends the rank's shard number `held` to peer `number`. */
static tr_action *send(const tr_peer_plan *loop, int rank, int held, int number, tr_batch *batch) {
  tr_region rows = shard(loop, TR_X, rank, held);
  return tr_put(batch, tr_peer(loop, rank, number), held + number, (double)loop->block_bytes, rows,
                rows);
}

static bool spread_in_node(const fused_gather *self, tr_cursor at, tr_batch *batch) {
  if (at.step >= self->base.nodes)
    return false;
  int held = (int)at.step * self->base.per_node;
  for (int place = 1; place < self->base.per_node; place++) {
    int sent = self->delivery == TR_RELAYED ? held + place - 1 : held;
    tr_action *put = send(&self->base, at.rank, sent, held + place - sent, batch);
    tr_after(put, sent, sent > 0)->async = self->delivery == TR_AT_ONCE;
  }
  return true;
}

/* Each waits for the last arrival, since a rank that ran ahead would crowd its peers' ports. */
static bool send_between_nodes(const tr_peer_plan *loop, tr_cursor at, tr_batch *batch) {
  int last = (int)at.step * loop->per_node;
  return at.step + 1 < loop->nodes &&
         tr_after(send(loop, at.rank, 0, last + loop->per_node, batch), last, last > 0);
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const fused_gather *self = (const fused_gather *)plan;
  int step = (int)at.step;
  if (at.stream == TR_WITHIN_NODE)
    return spread_in_node(self, at, batch);
  if (at.stream == TR_BETWEEN_NODES)
    return send_between_nodes(&self->base, at, batch);
  if (step >= plan->ranks)
    return false;
  tr_region y = shard(&self->base, TR_Y, at.rank, step);
  return tr_after(tr_call_sub_gemm(batch, plan, &self->sub_gemm, y.row, NULL, y), step, step > 0);
}

static tr_summary estimate(tr_site site, const fused_gather *self) {
  const tr_peer_plan *loop = &self->base;
  tr_summary within = tr_estimate_put(
      site, loop, 1, 1, self->delivery == TR_RELAYED ? 2 : loop->per_node, loop->block_bytes);
  tr_summary between = tr_put_between_nodes(site, loop);
  tr_summary gemm = tr_sub_gemm_beside(site, &self->sub_gemm, (tr_neighbour){within});
  double spread_s = 0, end_s = 0;
  for (int node = 0; node < loop->nodes; node++) {
    spread_s = fmax(spread_s, node * between.time_s);
    end_s = fmax(end_s, node * between.time_s) + gemm.time_s;
    for (int place = 1; place < loop->per_node; place++) {
      spread_s += place == 1 || self->delivery != TR_AT_ONCE ? within.time_s : 0;
      end_s = fmax(end_s, spread_s) + gemm.time_s;
    }
  }
  tr_summary puts = tr_then(tr_repeated(within, loop->plan.ranks - loop->nodes),
                            tr_repeated(between, loop->nodes - 1));
  return tr_overlapped(tr_then(tr_repeated(gemm, loop->plan.ranks), puts), end_s);
}

bool tr_build_fused_gather(tr_overlap_builder *builder, tr_error *error) {
  int ranks = builder->base.plan.ranks;
  tr_prepare_gather(builder, TR_GATHER_STAGED);
  fused_gather *self = TR_NEW(builder->site.arena, fused_gather);
  tr_fused_node node = tr_describe_node(builder->site);
  *self = (fused_gather){tr_start_fused(builder, node.per_node, TR_BY_COPY_ENGINE), node.delivery};
  tr_plan *loop = &self->base.plan;
  loop->counters = ranks;
  loop->emit = emit;
  tr_gemm gemm = tr_fused_gemm(builder, builder->block_rows, ranks);
  if (!tr_add_sub_gemm(builder, loop, gemm, &self->sub_gemm, error))
    return false;
  loop->estimate = estimate(builder->site, self);
  tr_enqueue_loop(builder, loop);
  tr_count_host_calls(builder, ranks);
  return true;
}

/* PyTorch's async tensor parallelism. Copy engines take each block straight to the rank that needs
 * it, one copy at a time, and the P GEMMs alternate between two streams. An IPU runs one program at
 * a time, so it has one.
 *
 *   ag_matmul   barrier, stage the shard, barrier; GEMM i takes the shard of peer i; barrier
 *   matmul_rs   barrier; GEMM i is for peer i + 1, with a barrier on each side of its copy;
 *               barrier; one exposed sum of the P partial products
 *
 * Costs about g + (P - 1) max(g, x), and the barriers. */
#include "sim/schedule/overlap/peers.h"
#include "sim/schedule/overlap/sub_gemm.h"

#include <math.h>

enum { COPIES, FIRST_GEMMS }; /* the streams */
enum { PARTIALS = TR_Y + 1 }; /* the scratch of matmul_rs, whose Y has a block from each rank */

/* Counter i says that block i has arrived in ag_matmul, and that it can leave in matmul_rs. */
typedef struct {
  tr_peer_plan base;
  tr_sub_gemm sub_gemm;
  const tr_callee *barrier;
} decomposed;

static tr_region block(const decomposed *self, int buffer, int64_t index) {
  return tr_nth_block(&self->base.plan, buffer, self->base.block_rows, index);
}

/* The number of the stream's copy or GEMM. */
static int turn_of(const tr_plan *plan, tr_cursor at) {
  return (int)(at.stream == COPIES
                   ? at.step
                   : (plan->streams - FIRST_GEMMS) * at.step + at.stream - FIRST_GEMMS);
}

static bool emit_gather(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const decomposed *self = (const decomposed *)plan;
  int turn = turn_of(plan, at) + (at.stream == COPIES);
  if (turn >= plan->ranks)
    return false;
  if (at.stream == COPIES) {
    tr_region own = block(self, TR_X, at.rank);
    tr_action *put = tr_put(batch, tr_peer(&self->base, at.rank, -turn), turn,
                            (double)self->base.block_bytes, own, own);
    return tr_after(put, turn - 1, turn > 1); /* a rank that ran ahead would crowd its peers */
  }
  tr_region y = block(self, TR_Y, tr_peer(&self->base, at.rank, turn));
  return tr_after(tr_call_sub_gemm(batch, plan, &self->sub_gemm, y.row, NULL, y), turn, turn > 0);
}

static bool emit_scatter(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const decomposed *self = (const decomposed *)plan;
  int turn = turn_of(plan, at), owner = tr_peer(&self->base, at.rank, turn + 1);
  if (turn >= plan->ranks - (at.stream == COPIES))
    return false;
  if (at.stream == COPIES) {
    tr_after(tr_call(batch, self->barrier, NULL, 0), turn, 1);
    tr_put(batch, owner, TR_NO_COUNTER, (double)self->base.block_bytes, block(self, PARTIALS, turn),
           block(self, TR_Y, turn));
    return tr_call(batch, self->barrier, NULL, 0);
  }
  tr_region product = block(self, owner == at.rank ? TR_Y : PARTIALS, turn);
  tr_call_sub_gemm(batch, plan, &self->sub_gemm, owner * self->base.block_rows, NULL, product)
      ->signal = turn;
  return true;
}

/* One whole GEMM is exposed, the first or the last. The others follow at their interval. */
static tr_summary estimate(tr_site site, const decomposed *self) {
  const tr_peer_plan *loop = &self->base;
  bool scatters = self->barrier;
  /* The peers in the node come first, and then the others. */
  const int firsts[] = {1, loop->per_node, loop->plan.ranks};
  tr_summary alone = tr_sub_gemm_alone(&self->sub_gemm), all = alone;
  double interval_s = tr_sub_gemm_interval_s(site, &self->sub_gemm), gemms_s = 0, copies_s = 0;
  for (int far = 0; far < 2; far++) {
    tr_summary copy =
        tr_estimate_put(site, loop, firsts[far], 1, firsts[far + 1], loop->block_bytes);
    tr_summary gemm = tr_sub_gemm_beside(site, &self->sub_gemm, (tr_neighbour){copy});
    double gemm_s = interval_s * gemm.time_s / alone.time_s;
    if (scatters)
      copy = tr_then(copy, tr_repeated(self->barrier->plan->estimate, 2));
    for (int peer = firsts[far]; peer < firsts[far + 1]; peer++) {
      copies_s = fmax(copies_s, scatters ? gemms_s : 0) + copy.time_s;
      gemms_s = fmax(gemms_s + gemm_s, scatters ? 0 : copies_s);
      all = tr_then(all, tr_then(gemm, copy));
    }
  }
  return tr_overlapped(all, alone.time_s + fmax(gemms_s, copies_s));
}

static void enqueue_scatter(tr_overlap_builder *builder, const tr_plan *loop) {
  int received = tr_overlap_scratch(builder, "received", builder->local.m, builder->local.n);
  tr_kernel sum = {TR_KERNEL_STAGING, "sum", TR_OTHER_KERNEL_TIME,
                   .bytes = tr_travelling_bytes(builder, builder->local.m + builder->block_rows),
                   .routine = tr_reduce_routine};
  tr_enqueue_plan(&builder->base.list, loop, TR_WITH({builder->x}, {builder->w}, {received}));
  tr_enqueue_barrier(builder);
  tr_enqueue_kernel(&builder->base.list, sum, TR_WITH({received}, {builder->y}));
}

bool tr_build_decomposed(tr_overlap_builder *builder, tr_error *error) {
  int ranks = builder->base.plan.ranks;
  int64_t rows = builder->block_rows;
  bool gathers = tr_gathers(builder);
  tr_enqueue_barrier(builder);
  if (gathers) {
    tr_prepare_gather(builder, TR_GATHER_STAGED);
    tr_enqueue_barrier(builder);
  }
  decomposed *self = TR_NEW(builder->site.arena, decomposed);
  self->base =
      tr_among_peers(tr_start_loop(builder, TR_BY_COPY_ENGINE), tr_count_per_node(builder->site),
                     rows, tr_travelling_bytes(builder, rows));
  tr_plan *loop = &self->base.plan;
  loop->streams = FIRST_GEMMS + (tr_site_machine(builder->site)->chip.kind == TR_CHIP_IPU ? 1 : 2);
  loop->counters = ranks;
  loop->emit = gathers ? emit_gather : emit_scatter;
  if (!gathers) {
    loop->buffers[TR_Y].rows = builder->local.m;
    tr_add_scratch(loop, tr_partials(builder, "partial Y", (ranks - 1) * rows));
    self->barrier =
        tr_add_callee(builder->site.arena, loop, builder->barrier->plan, builder->barrier->group);
  }
  if (!tr_add_sub_gemm(builder, loop, tr_separate_gemm(builder, rows, ranks), &self->sub_gemm,
                       error))
    return false;
  loop->estimate = estimate(builder->site, self);
  if (gathers) {
    tr_enqueue_loop(builder, loop);
    tr_enqueue_barrier(builder);
  } else {
    enqueue_scatter(builder, loop);
  }
  tr_count_host_calls(builder, gathers ? 2 * ranks + 3 : 4 * ranks);
  return true;
}

/* The ring of XLA and of Transformer Engine, with copy engines. In step s of ag_matmul, rank r
 * multiplies shard r - s while it passes that shard on. In matmul_rs the sums travel: rank r
 * multiplies the rows of rank r - s - 1, adds what has arrived for them, and passes that on.
 * With g for one GEMM and x for one transfer, costs g + (P - 1) max(g, x), and P - 1 sums. */
#include "sim/schedule/overlap/ring.h"

#include "sim/schedule/overlap/peers.h"
#include "sim/schedule/overlap/sub_gemm.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

enum { PARTIALS = TR_Y + 1, RECEIVED }; /* the scratch of matmul_rs, a block for each step */

typedef struct ring ring;

/* The rows as one rank meets them: a block for each step, and in it a part from each ring. */
typedef struct {
  tr_row_order order;
  const ring *of;
  int rank;
} rank_order;

/* Ring i has stream i and counter i. The last of each is the GEMMs'. */
struct ring {
  tr_plan plan;
  const tr_ring_order *orders;
  int rings;
  int lead; /* the blocks by which a rank starts before its own */
  int64_t block_rows;
  double part_bytes;
  rank_order *rank_orders; /* by rank; NULL with one ring, whose blocks are whole */
  tr_sub_gemm sub_gemm;
  tr_kernel sum;
};

static int block_at(const ring *self, int lane, int rank, int64_t step) {
  return tr_ring_walk(&self->orders[lane], rank, -step - self->lead);
}

static int64_t row_at(const tr_row_order *order, int64_t position) {
  const rank_order *it = (const rank_order *)order;
  int64_t rows = it->of->block_rows, offset = position % rows;
  int lane = it->of->rings - 1;
  while (tr_cut(rows, it->of->rings, lane).start > offset)
    lane--;
  return block_at(it->of, lane, it->rank, position / rows) * rows + offset;
}

/* The rows of a buffer that the rank multiplies in this step. */
static tr_region rows_in_hand(const ring *self, int buffer, tr_cursor at) {
  int64_t block = self->rank_orders ? at.step : block_at(self, 0, at.rank, at.step);
  tr_region rows = tr_nth_block(&self->plan, buffer, self->block_rows, block);
  rows.order = self->rank_orders ? &self->rank_orders[at.rank].order : NULL;
  return rows;
}

static tr_action *pass_on(const ring *self, tr_cursor at, int64_t block, int from, int to,
                          tr_batch *batch) {
  tr_piece part = tr_cut(self->block_rows, self->rings, at.stream);
  part.start += block * self->block_rows;
  return tr_put(batch, tr_ring_walk(&self->orders[at.stream], at.rank, 1), at.stream,
                self->part_bytes, tr_rows(&self->plan, from, part), tr_rows(&self->plan, to, part));
}

static void await_arrivals(const ring *self, int64_t step, tr_batch *batch) {
  for (int lane = 0; step > 0 && lane < self->rings; lane++)
    tr_await(batch, lane, step);
}

static bool emit_gather(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const ring *self = (const ring *)plan;
  if (at.step >= plan->ranks - (at.stream < self->rings))
    return false;
  if (at.stream < self->rings)
    return tr_after(
        pass_on(self, at, block_at(self, at.stream, at.rank, at.step), TR_X, TR_X, batch),
        at.stream, at.step);
  await_arrivals(self, at.step, batch);
  tr_region y = rows_in_hand(self, TR_Y, at);
  return tr_call_sub_gemm(batch, plan, &self->sub_gemm, y.row, y.order, y);
}

static bool emit_scatter(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const ring *self = (const ring *)plan;
  int summed = self->rings;
  if (at.step >= plan->ranks - (at.stream < self->rings))
    return false;
  if (at.stream < self->rings)
    return tr_after(pass_on(self, at, at.step, PARTIALS, RECEIVED, batch), summed, at.step + 1);
  tr_region x = rows_in_hand(self, TR_X, at);
  tr_region sum = at.step == plan->ranks - 1
                      ? tr_whole(plan, TR_Y)
                      : tr_nth_block(plan, PARTIALS, self->block_rows, at.step);
  tr_action *last = tr_call_sub_gemm(batch, plan, &self->sub_gemm, x.row, x.order, sum);
  await_arrivals(self, at.step, batch);
  if (at.step > 0)
    last = tr_run(batch, &self->sum,
                  TR_ON(tr_nth_block(plan, RECEIVED, self->block_rows, at.step - 1), sum));
  last->signal = summed;
  return true;
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  const ring *self = (const ring *)plan;
  return tr_rings_allow(self->orders, self->rings, axis);
}

static tr_summary estimate(tr_site site, const ring *self) {
  tr_round round = tr_estimate_round(site, &self->plan, 0);
  tr_summary transfer = round.summary,
             gemm = tr_sub_gemm_beside(site, &self->sub_gemm, (tr_neighbour){transfer});
  tr_summary sum = self->lead ? tr_estimate_kernel(site, &self->sum) : (tr_summary){0};
  /* A sum waits for a transfer, but the slow links between nodes hide those made within them. */
  bool is_mixed = round.lone_s[0] > 0 && tr_outermost_tier(site.cluster, site.group) > 0;
  double awaited_s = is_mixed ? round.lone_s[0] : transfer.time_s;
  tr_summary step = tr_overlapped(tr_then(tr_then(gemm, sum), transfer),
                                  fmax(fmax(gemm.time_s, awaited_s) + sum.time_s, transfer.time_s));
  return tr_then(tr_sub_gemm_alone(&self->sub_gemm), tr_repeated(step, self->plan.ranks - 1));
}

static void add_rank_orders(tr_arena *arena, ring *self) {
  self->rank_orders = TR_ARRAY(arena, rank_order, self->plan.ranks);
  for (int rank = 0; rank < self->plan.ranks; rank++)
    self->rank_orders[rank] = (rank_order){{row_at}, self, rank};
}

bool tr_build_on_rings(tr_overlap_builder *builder, const tr_ring_order *orders, int rings,
                       tr_error *error) {
  assert(rings >= 1 && builder->base.spec.kind != TR_SHAPE_MATMUL_AR);
  int ranks = builder->base.plan.ranks;
  int64_t rows = builder->block_rows, bytes = tr_travelling_bytes(builder, rows);
  bool gathers = tr_gathers(builder);
  if (rows < rings)
    return tr_impossible(error,
                         "schedule: %s cuts each shard in %d, and m / ranks is only %" PRId64,
                         tr_schedule_names[builder->base.spec.schedule], rings, rows);
  if (gathers)
    tr_prepare_gather(builder, TR_GATHER_TO_BUFFER);
  else if (rings > 1)
    tr_untranspose_x(builder);
  ring *self = TR_NEW(builder->site.arena, ring);
  *self = (ring){tr_start_loop(builder, TR_BY_COPY_ENGINE),
                 orders,
                 rings,
                 !gathers,
                 rows,
                 (double)bytes / rings,
                 .sum = tr_sum_kernel(bytes)};
  tr_plan *loop = &self->plan;
  loop->streams = loop->counters = rings + 1;
  loop->emit = gathers ? emit_gather : emit_scatter;
  loop->preserved_by = preserved_by;
  if (!gathers) {
    tr_add_scratch(loop, tr_partials(builder, "partial Y", (ranks - 1) * rows));
    tr_add_scratch(loop, tr_partials(builder, "received", (ranks - 1) * rows));
  }
  if (rings > 1)
    add_rank_orders(builder->site.arena, self);
  if (!tr_add_sub_gemm(builder, loop, tr_separate_gemm(builder, rows, ranks), &self->sub_gemm,
                       error))
    return false;
  loop->estimate = estimate(builder->site, self);
  tr_enqueue_loop(builder, loop);
  tr_count_host_calls(builder, ranks + (ranks - 1) * (rings + !gathers));
  return true;
}

bool tr_build_ring_matmul(tr_overlap_builder *builder, tr_error *error) {
  int rings = (int)tr_max(builder->base.spec.rings, 1);
  return tr_build_on_rings(builder,
                           tr_order_rings(builder->site, tr_count_per_node(builder->site), rings),
                           rings, error);
}

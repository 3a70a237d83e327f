/* The pipeline of CANN's MC2 and of Transformer Engine: each block's rows are cut into tiles, and
 * one library collective runs for each tile while the GEMM works on another. ag_matmul multiplies
 * its own shard first. With g and x for a tile's GEMM and collective,
 *
 *   ag_matmul   X(i) = X(i - 1) + x    G(i) = max(G(i - 1), X(i)) + g
 *   the others  G(i) = G(i - 1) + g    X(i) = max(X(i - 1), G(i)) + x
 *
 * A fused matmul_ar is the same with one GEMM kernel that releases the collectives, as in
 * FlashOverlap. */
#include "sim/schedule/overlap/sub_gemm.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

enum { COLLECTIVES, GEMMS, STREAMS };
enum { TILES_DONE };          /* the counter, from the stream that has each tile first */
enum { OWN_X = TR_Y + 1 };    /* ag_matmul's shard, which no collective writes as it may its copy */
enum { PARTIALS = TR_Y + 1 }; /* the scratch of matmul_rs, tile after tile */
enum { GEMM_TILE_ROWS = 128, MOST_CHUNKS = 256 };

typedef struct pipeline pipeline;

/* The rows tile by tile, and within a tile block by block, so that `last_block` comes last. */
typedef struct {
  tr_row_order order;
  const pipeline *of;
  int last_block;
} tile_order;

struct pipeline {
  tr_plan plan;
  tr_overlap spec;
  int blocks; /* that a tile takes rows from: the ranks, or 1 in matmul_ar */
  int64_t block_rows;
  tr_tiles tiles;
  tr_sub_gemm own, sub_gemms[2]; /* these and the collectives are by the tile's run */
  const tr_callee *collectives[2];
  tile_order *orders; /* by last block */
  int host_calls;
  double time_s; /* the estimate, or the host's time if that is longer */
};

static int64_t row_at(const tr_row_order *order, int64_t position) {
  const tile_order *it = (const tile_order *)order;
  const pipeline *self = it->of;
  tr_piece tile = tr_tile(&self->tiles, tr_tile_holding(&self->tiles, position / self->blocks));
  int64_t within = position - tile.start * self->blocks;
  int block = tr_wrap(it->last_block + 1 + within / tile.size, self->blocks);
  return block * self->block_rows + tile.start + within % tile.size;
}

/* The tile's rows of every block, in a buffer that holds tile after tile. */
static tr_region tile_rows(const pipeline *self, int buffer, int64_t tile) {
  tr_piece rows = tr_tile(&self->tiles, tile);
  return tr_rows(&self->plan, buffer,
                 (tr_piece){rows.start * self->blocks, rows.size * self->blocks});
}

static const tr_row_order *in_rank_order(const pipeline *self) {
  return self->blocks > 1 ? &self->orders[self->blocks - 1].order : NULL;
}

static bool emit_gather(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const pipeline *self = (const pipeline *)plan;
  if (at.step >= self->tiles.count)
    return false;
  int run = tr_tile_run(&self->tiles, at.step);
  if (at.stream == COLLECTIVES) {
    tr_region x = tile_rows(self, TR_X, at.step);
    x.order = in_rank_order(self);
    tr_call(batch, self->collectives[run], TR_ON(x))->signal = TILES_DONE;
    return true;
  }
  if (at.step == 0)
    tr_call(batch, self->own.callee,
            TR_ON(tr_whole(plan, OWN_X), tr_whole(plan, TR_W),
                  tr_nth_block(plan, TR_Y, self->block_rows, at.rank)));
  tr_region y = tile_rows(self, TR_Y, at.step);
  y.order = &self->orders[at.rank].order;
  y.rows = self->sub_gemms[run].gemm.m;
  return tr_after(tr_call_sub_gemm(batch, plan, &self->sub_gemms[run], y.row, y.order, y),
                  TILES_DONE, at.step + 1);
}

static bool emit_reduce(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const pipeline *self = (const pipeline *)plan;
  if (at.step >= self->tiles.count)
    return false;
  int run = tr_tile_run(&self->tiles, at.step);
  tr_region sum = tile_rows(self, self->blocks > 1 ? PARTIALS : TR_Y, at.step);
  if (at.stream == GEMMS) {
    tr_call_sub_gemm(batch, plan, &self->sub_gemms[run], sum.row, in_rank_order(self), sum)
        ->signal = TILES_DONE;
    return true;
  }
  tr_after(tr_call(batch, self->collectives[run], TR_ON(sum)), TILES_DONE, at.step + 1);
  if (self->blocks > 1) {
    tr_piece own = tr_tile(&self->tiles, at.step);
    tr_put(batch, at.rank, TR_NO_COUNTER, 0,
           tr_rows(plan, PARTIALS, (tr_piece){sum.row + at.rank * own.size, own.size}),
           tr_rows(plan, TR_Y, own));
  }
  return true;
}

/* ---- The estimate */

static const tr_plan *collective_of(const pipeline *self, int tile) {
  return self->collectives[tr_tile_run(&self->tiles, tile)]->plan;
}

/* The sub-GEMM, while the collective of `tile` runs if there is such a tile. */
static tr_summary beside(tr_site site, const pipeline *self, const tr_sub_gemm *sub_gemm,
                         int tile) {
  if (tile < 0 || tile >= self->tiles.count)
    return tr_sub_gemm_alone(sub_gemm);
  return tr_sub_gemm_beside(site, sub_gemm, tr_neighbour_of(site, collective_of(self, tile)));
}

static tr_summary estimate(tr_site site, const pipeline *self) {
  bool gathers = self->own.callee;
  tr_summary all = gathers ? beside(site, self, &self->own, 0) : (tr_summary){0};
  double gemms_s = all.time_s, collectives_s = 0;
  for (int tile = 0; tile < self->tiles.count; tile++) {
    const tr_sub_gemm *sub_gemm = &self->sub_gemms[tr_tile_run(&self->tiles, tile)];
    tr_summary gemm = beside(site, self, sub_gemm, gathers ? tile + 1 : tile - 1);
    tr_summary collective = collective_of(self, tile)->estimate;
    if (gathers) {
      collectives_s += collective.time_s;
      gemms_s = fmax(gemms_s, collectives_s) + gemm.time_s;
    } else {
      gemms_s += gemm.time_s;
      collectives_s = fmax(collectives_s, gemms_s) + collective.time_s;
    }
    all = tr_then(all, tr_then(gemm, collective));
  }
  return tr_overlapped(all, fmax(gemms_s, collectives_s));
}

/* ---- One candidate */

/* The run of long tiles goes first, and settles the algorithm for the other. */
static bool add_run(const tr_overlap_builder *builder, pipeline *self, int run, tr_error *error) {
  int64_t rows = self->tiles.rows[run];
  bool gathers = tr_gathers(builder);
  const tr_callee *earlier = self->collectives[!run];
  if (earlier && rows == self->tiles.rows[!run]) {
    self->collectives[run] = earlier;
    self->sub_gemms[run] = self->sub_gemms[!run];
    return true;
  }
  tr_collective collective = tr_library_collective(builder, rows * self->blocks);
  if (earlier)
    collective.algorithm = ((const tr_collective_plan *)earlier->plan)->spec.algorithm;
  self->collectives[run] = tr_add_collective(builder->site, &self->plan,
                                             (tr_group){1, self->plan.ranks}, collective, error);
  tr_gemm gemm = (self->spec.schedule == TR_SCHEDULE_FUSED ? tr_fused_gemm : tr_separate_gemm)(
      builder, rows * (self->blocks - gathers), self->tiles.count + gathers);
  return self->collectives[run] &&
         tr_add_sub_gemm(builder, &self->plan, gemm, &self->sub_gemms[run], error);
}

static int long_run(const pipeline *self) {
  return self->tiles.rows[1] > self->tiles.rows[0];
}

static pipeline *build(const tr_overlap_builder *builder, tr_overlap spec, tr_error *error) {
  int blocks = (int)(builder->local.m / builder->block_rows);
  assert(blocks * builder->block_rows == builder->local.m);
  bool gathers = tr_gathers(builder);
  int64_t grain = GEMM_TILE_ROWS / tr_gcd(GEMM_TILE_ROWS, blocks);
  pipeline *self = TR_NEW(builder->site.arena, pipeline);
  *self = (pipeline){
      tr_start_loop(builder, TR_BY_LIBRARY), spec, blocks, builder->block_rows,
      tr_cut_tiles(builder->block_rows, grain, spec.chunks, spec.short_pct, spec.short_first)};
  tr_plan *loop = &self->plan;
  loop->streams = STREAMS;
  loop->counters = TILES_DONE + 1;
  loop->emit = gathers ? emit_gather : emit_reduce;
  loop->preserved_by = tr_any_shift;
  if (gathers)
    tr_add_argument(loop, (tr_buffer){"own X", builder->block_rows, builder->local.k,
                                      tr_dtype_bytes(builder->local.dtype)});
  if (spec.kind == TR_SHAPE_MATMUL_RS)
    tr_add_scratch(loop, tr_partials(builder, "partial Y", builder->local.m));
  tr_gemm own = tr_separate_gemm(builder, builder->block_rows, spec.chunks + 1);
  if ((gathers && !tr_add_sub_gemm(builder, loop, own, &self->own, error)) ||
      !add_run(builder, self, long_run(self), error) ||
      !add_run(builder, self, !long_run(self), error))
    return NULL;
  loop->estimate = estimate(builder->site, self);
  self->host_calls = 2 * spec.chunks + gathers;
  self->time_s =
      fmax(loop->estimate.time_s, tr_plan_host(builder, self->host_calls).estimate.time_s);
  return self;
}

/* ---- The search */

static pipeline *faster(pipeline *first, pipeline *second) {
  return !first || (second && second->time_s < first->time_s) ? second : first;
}

/* What the last tile does second is exposed, and so is what the first does first. */
static pipeline *search_short_tile(const tr_overlap_builder *builder, tr_overlap spec,
                                   tr_error *error) {
  if (spec.short_pct)
    return build(builder, spec, error);
  spec.short_pct = 100;
  pipeline *best = build(builder, spec, error);
  if (!best || spec.chunks == 1)
    return best;
  spec.short_first = !tr_gathers(builder) && collective_of(best, 0)->estimate.time_s >
                                                 tr_sub_gemm_alone(best->sub_gemms).time_s;
  for (spec.short_pct = 50; spec.short_pct >= 25; spec.short_pct /= 2)
    best = faster(best, build(builder, spec, error));
  return best;
}

/* More tiles expose less, until their launches and their reads of W cost more than that. */
static pipeline *search_chunks(const tr_overlap_builder *builder, tr_overlap spec,
                               tr_error *error) {
  pipeline *best = NULL;
  for (spec.chunks = 1; spec.chunks <= tr_min(builder->block_rows, MOST_CHUNKS);
       spec.chunks += 1 + spec.chunks / 8 * 2) {
    best = faster(best, search_short_tile(builder, spec, error));
    if (best && spec.chunks >= 2 * best->spec.chunks + 2)
      break;
  }
  return best;
}

bool tr_build_pipelined(tr_overlap_builder *builder, tr_error *error) {
  tr_overlap spec = builder->base.spec;
  if (spec.chunks > builder->block_rows)
    return tr_impossible(error, "chunks: %d tiles need as many rows, and %s is only %" PRId64,
                         spec.chunks, spec.kind == TR_SHAPE_MATMUL_AR ? "m" : "m / ranks",
                         builder->block_rows);
  if (spec.kind != TR_SHAPE_MATMUL_AR)
    tr_untranspose_x(builder);
  int own_x = builder->x;
  if (tr_gathers(builder))
    tr_prepare_gather(builder, TR_GATHER_TO_BUFFER);
  pipeline *self = (spec.chunks ? search_short_tile : search_chunks)(builder, spec, error);
  if (!self)
    return false;
  self->orders = TR_ARRAY(builder->site.arena, tile_order, self->blocks);
  for (int block = 0; block < self->blocks; block++)
    self->orders[block] = (tile_order){{row_at}, self, block};
  builder->base.spec = self->spec;
  builder->base.tiles = self->tiles;
  tr_record_choices(builder, self->collectives[long_run(self)]->plan);
  tr_enqueue_plan(&builder->base.list, &self->plan,
                  (tr_operand[]){{builder->x}, {builder->w}, {builder->y}, {own_x}},
                  self->plan.arguments);
  tr_enqueue_launch(builder, "join"); /* of the two streams */
  tr_count_host_calls(builder, self->host_calls);
  return true;
}

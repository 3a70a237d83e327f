/* The table of schedules, and the choice among them. */
#include "model/base/invariant.h"
#include "sim/schedule/overlap/builder.h"

#include <inttypes.h>
#include <math.h>

const char *const tr_schedule_names[] = {"best",       "serial",    "ring",  "bidirectional",
                                         "decomposed", "pipelined", "fused", NULL};
TR_ASSERT_NAMES(tr_schedule_names, TR_SCHEDULE_COUNT - 1);

static const struct {
  tr_schedule_function *build;
  bool needs_shards; /* it passes whole shards between ranks, and matmul_ar has none */
} schedules[TR_SCHEDULE_COUNT] = {
    [TR_SCHEDULE_SERIAL] = {tr_build_serial},
    [TR_SCHEDULE_RING] = {tr_build_ring_matmul, true},
    [TR_SCHEDULE_BIDIRECTIONAL] = {tr_build_bidirectional, true},
    [TR_SCHEDULE_DECOMPOSED] = {tr_build_decomposed, true},
    [TR_SCHEDULE_PIPELINED] = {tr_build_pipelined},
    [TR_SCHEDULE_FUSED] = {tr_build_fused},
};

bool tr_has_schedule(tr_shape_op kind, tr_schedule schedule) {
  return kind != TR_SHAPE_MATMUL_AR || !schedules[schedule].needs_shards;
}

/* A user's own schedule is the whole loop. Its copies and its host cost what the ring's do. */
static bool build_custom(tr_overlap_builder *builder, tr_error *error) {
  const tr_overlap *spec = &builder->base.spec;
  if (spec->gemm.trans_a || spec->gemm.trans_b || spec->gather_out)
    return tr_refuse(error, "a schedule of your own takes no trans_a, trans_b or gather_out");
  tr_plan *loop = TR_NEW(builder->site.arena, tr_plan);
  *loop = tr_start_loop(builder, TR_BY_COPY_ENGINE);
  loop->preserved_by = NULL;
  if (!tr_fill_custom(builder->site, spec->custom, loop, spec->gemm.dtype, error))
    return false;
  tr_enqueue_loop(builder, loop);
  tr_count_host_calls(builder, 2 * loop->ranks - 1);
  return true;
}

static const tr_overlap_plan *build(tr_site site, tr_overlap asked, tr_error *error) {
  if (!asked.custom && !tr_has_schedule(asked.kind, asked.schedule)) {
    tr_impossible(error,
                  "schedule: %s passes shards between ranks, and matmul_ar has none; use serial, "
                  "pipelined or fused",
                  tr_schedule_names[asked.schedule]);
    return NULL;
  }
  tr_overlap_builder *builder = tr_start_overlap(site, asked);
  tr_schedule_function *enqueue = asked.custom          ? build_custom
                                  : site.group.size > 1 ? schedules[asked.schedule].build
                                                        : tr_build_serial;
  bool sub_gemms = enqueue != tr_build_serial && !asked.custom;
  if ((sub_gemms && !tr_untranspose_w(builder, error)) || !enqueue(builder, error))
    return NULL;
  tr_overlap *spec = &builder->base.spec;
  spec->chunks = builder->base.tiles.count;
  if (!builder->calls_library) {
    spec->algorithm = TR_ALGORITHM_AUTO;
    spec->protocol = NULL;
  }
  return tr_finish_overlap(builder);
}

static const tr_overlap_plan *build_fastest(tr_site site, tr_overlap spec, tr_error *error) {
  const tr_overlap_plan *fastest = NULL;
  /* Serial comes last, so that it wins a tie and gives the reason if none applies. */
  for (spec.schedule = TR_SCHEDULE_COUNT - 1; spec.schedule > TR_SCHEDULE_BEST; spec.schedule--) {
    const tr_overlap_plan *built = build(site, spec, error);
    if (!built && error->status != TR_IMPOSSIBLE)
      return NULL;
    if (built && (!fastest || built->plan.estimate.time_s <= fastest->plan.estimate.time_s))
      fastest = built;
  }
  return fastest;
}

const tr_overlap_plan *tr_plan_overlap(tr_site site, tr_overlap spec, tr_error *error) {
  int ranks = site.group.size;
  if (spec.kind != TR_SHAPE_MATMUL_AR && spec.gemm.m % ranks) {
    tr_impossible(error,
                  "m: %d ranks do not divide %" PRId64 " rows; the next multiple is %" PRId64,
                  ranks, spec.gemm.m, tr_round_up(spec.gemm.m, ranks));
    return NULL;
  }
  return (spec.schedule == TR_SCHEDULE_BEST && !spec.custom ? build_fastest : build)(site, spec,
                                                                                     error);
}

const tr_callee *tr_add_overlap(tr_site site, tr_plan *plan, tr_group group, tr_overlap spec,
                                tr_error *error) {
  const tr_overlap_plan *called = tr_plan_overlap(tr_site_within(site, group), spec, error);
  return called ? tr_add_callee(site.arena, plan, &called->plan, group) : NULL;
}

tr_gemm tr_local_gemm(const tr_overlap *spec, int ranks) {
  tr_gemm gemm = spec->gemm;
  int64_t *cut = spec->kind == TR_SHAPE_AG_MATMUL ? &gemm.n : &gemm.k;
  *cut = tr_ceil_div(*cut, ranks);
  return gemm;
}

tr_collective_kind tr_overlap_collective(tr_shape_op kind) {
  return kind == TR_SHAPE_AG_MATMUL   ? TR_ALL_GATHER
         : kind == TR_SHAPE_MATMUL_RS ? TR_REDUCE_SCATTER
                                      : TR_ALL_REDUCE;
}

double tr_overlap_bytes(const tr_overlap *spec) {
  int64_t cols = spec->kind == TR_SHAPE_AG_MATMUL ? spec->gemm.k : spec->gemm.n;
  return (double)spec->gemm.m * (double)cols * (double)tr_travelling_element_bytes(spec);
}

double tr_overlap_bound_s(tr_site site, const tr_overlap *spec) {
  return fmax(
      tr_gemm_bound_s(&tr_site_machine(site)->chip, tr_local_gemm(spec, site.group.size)),
      tr_collective_bound_s(site, tr_overlap_collective(spec->kind), tr_overlap_bytes(spec)));
}

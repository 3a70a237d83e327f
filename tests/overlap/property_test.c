/* What must hold of every schedule, on seeded random questions. */
#include "model/base/text.h"
#include "sim/ops/matmul/proof.h"
#include "tests/engine/script.h"

static tr_overlap draw_spec(uint64_t *seed, tr_dtype dtype, int ranks, int scale) {
  tr_overlap spec = {(tr_shape_op)draw(seed, 0, 2), {.dtype = dtype}};
  spec.gemm.m = (int64_t)ranks * scale * draw(seed, 4, 8);
  spec.gemm.n = (int64_t)scale * draw(seed, 1, 40);
  spec.gemm.k = (int64_t)scale * draw(seed, 1, 40);
  spec.gemm.trans_a = draw(seed, 0, 1);
  spec.gemm.trans_b = draw(seed, 0, 1);
  spec.gemm.accumulate = draw(seed, 0, 2) == 0;
  spec.gather_out = spec.kind == TR_SHAPE_AG_MATMUL && draw(seed, 0, 1);
  spec.chunks = draw(seed, 0, 4);
  spec.rings = draw(seed, 0, 3);
  return spec;
}

typedef void property(tr_site site, const tr_overlap_plan *built);

static void check(property *holds, const char *machine, int cases, int scale) {
  static const int counts[] = {1, 2, 3, 4, 5, 8, 9, 12, 16, 6, 10};
  const tr_machine *loaded = built_in_machine(machine);
  uint64_t seed = 1;
  for (int i = 0; i < cases; i++) {
    int ranks = counts[i % TR_COUNT(counts)];
    tr_site site = site_of(loaded, (tr_placement){ranks});
    tr_overlap spec =
        draw_spec(&seed, loaded->chip.kind == TR_CHIP_IPU ? TR_FP16 : TR_BF16, ranks, scale);
    for (spec.schedule = TR_SCHEDULE_SERIAL; spec.schedule < TR_SCHEDULE_COUNT; spec.schedule++) {
      tr_error error;
      const tr_overlap_plan *built = tr_plan_overlap(site, spec, &error);
      cr_assert_eq(built != NULL, tr_has_schedule(spec.kind, spec.schedule), "%s", error.message);
      if (built)
        holds(site, built);
    }
  }
}

static const char *describe(const tr_overlap_plan *built) {
  return tr_format(test_arena(), "%s %s by %s on %d ranks", tr_schedule_names[built->spec.schedule],
                   built->plan.name, tr_algorithm_names[built->spec.algorithm], built->plan.ranks);
}

static void computes_the_product(tr_site site, const tr_overlap_plan *built) {
  tr_arena *arena = tr_arena_new(site.arena);
  tr_error error;
  cr_assert(tr_prove(tr_matmul_proof(arena, built), &error), "%s: %s", describe(built),
            error.message);
  tr_arena_free(arena);
}

Test(overlap_property, every_schedule_computes_the_product) {
  check(computes_the_product, "h100-sxm", 27, 1);
}

Test(overlap_property, and_so_on_a_mesh_a_torus_and_ipus) {
  check(computes_the_product, "ascend-910b", 18, 1);
  check(computes_the_product, "tpu-v5p", 18, 1);
  check(computes_the_product, "ipu-bow", 9, 1);
}

static void folds_and_keeps_its_bound(tr_site site, const tr_overlap_plan *built) {
  tr_outcome folded = simulate(site, &built->plan, (tr_engine_options){.fold = true});
  tr_outcome whole = simulate(site, &built->plan, (tr_engine_options){0});
  tr_summary run = tr_summarise(&whole, built->plan.ranks);
  cr_assert_eq(tr_summarise(&folded, built->plan.ranks).time_s, run.time_s, "%s", describe(built));
  cr_assert_geq(run.time_s * (1 + 1e-6), tr_overlap_bound_s(site, &built->spec), "%s",
                describe(built));
  assert_near(built->plan.estimate.bytes_per_rank, run.bytes_per_rank, 1e-9);
  assert_near(built->plan.estimate.messages_per_rank, run.messages_per_rank, 1e-9);
}

Test(overlap_property, folding_is_exact_bytes_are_as_estimated_and_nothing_beats_the_bound) {
  check(folds_and_keeps_its_bound, "ideal", 18, 128);
  check(folds_and_keeps_its_bound, "h100-sxm", 18, 128);
  check(folds_and_keeps_its_bound, "mi300x", 9, 128);
}

/* Ranks that fill their nodes unevenly drift apart, which no closed form follows. */
static void is_close_to_its_estimate(tr_site site, const tr_overlap_plan *built) {
  if (built->plan.ranks > 8 && built->plan.ranks % 8)
    return;
  tr_outcome run = simulate(site, &built->plan, (tr_engine_options){.fold = true});
  double ratio = built->plan.estimate.time_s / tr_summarise(&run, built->plan.ranks).time_s;
  cr_assert(fabs(ratio - 1) < 0.1, "%s: %.3f", describe(built), ratio);
}

Test(overlap_property, estimates_are_within_ten_percent) {
  check(is_close_to_its_estimate, "ideal", 27, 256);
  check(is_close_to_its_estimate, "h100-sxm", 45, 256);
}

Test(overlap_property, every_schedule_folds) {
  tr_site site = site_of(built_in_machine("h100-sxm"), (tr_placement){64});
  tr_overlap spec = {TR_SHAPE_AG_MATMUL, {8192, 8192, 8192}};
  for (spec.kind = TR_SHAPE_AG_MATMUL; spec.kind <= TR_SHAPE_MATMUL_RS; spec.kind++)
    for (spec.schedule = TR_SCHEDULE_BEST; spec.schedule < TR_SCHEDULE_COUNT; spec.schedule++) {
      tr_error error;
      const tr_plan *plan = &tr_plan_overlap(site, spec, &error)->plan;
      cr_assert_geq(tr_fold_plan(site.cluster, &(tr_callee){plan, site.group}).factor, 8);
    }
}

/* Each algorithm that applies, with each schedule that calls the library. */
static void with_every_algorithm(property *holds, tr_site site, const tr_overlap_plan *built) {
  tr_overlap spec = built->spec;
  spec.protocol = NULL;
  holds(site, built);
  for (tr_algorithm algorithm = TR_ALGORITHM_RING;
       built->spec.algorithm != TR_ALGORITHM_AUTO && algorithm < TR_ALGORITHM_COUNT; algorithm++) {
    tr_error error;
    spec.algorithm = algorithm;
    const tr_overlap_plan *other = tr_plan_overlap(site, spec, &error);
    cr_assert(other || error.status == TR_IMPOSSIBLE, "%s", error.message);
    if (other)
      holds(site, other);
  }
}

static void always_computes_the_product(tr_site site, const tr_overlap_plan *built) {
  with_every_algorithm(computes_the_product, site, built);
}

Test(overlap_property, every_schedule_computes_it_with_every_algorithm) {
  check(always_computes_the_product, "h100-sxm", 44, 1);
  check(always_computes_the_product, "tpu-v5p", 11, 1);
}

static void takes_its_estimated_memory(tr_site site, const tr_overlap_plan *built) {
  tr_outcome run = simulate(site, &built->plan, (tr_engine_options){.fold = true});
  cr_expect_eq(tr_estimate_memory(&built->plan), run.peak_bytes, "%s: %.3f", describe(built),
               (double)tr_estimate_memory(&built->plan) / (double)run.peak_bytes);
}

static void always_takes_its_estimated_memory(tr_site site, const tr_overlap_plan *built) {
  with_every_algorithm(takes_its_estimated_memory, site, built);
}

Test(overlap_property, an_estimates_memory_is_the_engines) {
  check(always_takes_its_estimated_memory, "h100-sxm", 33, 64);
  check(always_takes_its_estimated_memory, "ipu-bow", 22, 32);
}

/* The IPU's machines, and dense matmuls on them. */
#include "model/base/random.h"
#include "model/cost/ipu_gemm.h"
#include "model/cost/kernel_cost.h"
#include "sim/schedule/gemm.h"
#include "sim/verify/proof.h"
#include "tests/engine/script.h"
#include "tests/support/ask.h"

Test(dense, the_peaks_that_follow_from_the_tiles_are_the_datasheets) {
  const struct {
    const char *name;
    double fp16, fp32;
  } sheets[] = {{"ipu-gc2", 124.5, 31.1}, {"ipu-gc200", 249.7, 62.4}, {"ipu-bow", 348.6, 87.1}};
  for (int i = 0; i < TR_COUNT(sheets); i++) {
    const tr_machine *machine = built_in_machine(sheets[i].name);
    assert_near(machine->chip.peak_flops[TR_FP16], sheets[i].fp16 * 1e12, 2e-3);
    assert_near(machine->chip.peak_flops[TR_FP32], sheets[i].fp32 * 1e12, 2e-3);
    assert_declined(machine, "op=gemm m=8 n=8 k=8 dtype=bf16", TR_IMPOSSIBLE, "bf16");
  }
}

/* Hardware counts, from github.com/graphcore-research/tessellate-ipu at 3ab241f. */
Test(dense, one_tile_is_within_20_cycles_of_the_hardware) {
  tr_machine one = *built_in_machine("ipu-bow");
  one.chip.ipu.tiles = 1;
  const int counted[][2] = {{16, 402}, {48, 524}, {2048, 8525}};
  for (int i = 0; i < TR_COUNT(counted); i++) {
    double cycles = 1850 * ask_time_us(&one, "op=gemm m=%d n=16 k=16 partials=fp16", counted[i][0]);
    cr_expect_leq(fabs(cycles - counted[i][1]), 20);
  }
}

Test(dense, a_split_costs_what_its_phases_do) {
  tr_ipu ipu = built_in_machine("ipu-bow")->chip.ipu;
  ipu.gemm = (tr_ipu_gemm_fit){.exchange_cycles = 500, .regroup_cycles_per_byte = 0.5};
  tr_gemm gemm = {96, 128, 64, TR_FP16, .half_partials = true};
  tr_ipu_gemm cost = tr_price_ipu_gemm(&ipu, &gemm, (tr_tile_split){false, 2, 2, 4, 2, 1});
  /* A tile has 48 x 32 rows of 3072 bytes, 32 x 16 weights of 1024, and 48 x 16 partials. */
  cr_expect_eq(cost.tiles, 16);
  cr_expect_eq(cost.temporary_bytes, 3072 + 1024 + 1536);
  assert_near(cost.regroup, 384, 1e-12);
  assert_near(cost.spread, 500 + 2304.0 / 8 + 512.0 / 4, 1e-12);
  assert_near(cost.amp, 74 + 42 + 18 + (89 + 6 * 50) + 15 + (89 + 6 * 51), 1e-12);
  assert_near(cost.gather, 500 + 768.0 / 4, 1e-12);
  assert_near(cost.reduce, 6 * (32 + 14 * 8), 1e-12);
  assert_near(cost.cycles, 384 + 2 * (180 + 916 + 933 + 692 + 864), 1e-12);
}

static bool gives_every_tile_work(tr_gemm gemm, tr_ipu_gemm cost) {
  tr_tile_split split = cost.split;
  return (split.rows - 1) * cost.rows < (split.holds_x ? gemm.n : gemm.m) &&
         (split.outputs - 1) * cost.outputs < (split.holds_x ? gemm.m : gemm.n) &&
         (split.inputs - 1) * cost.inputs < gemm.k;
}

Test(dense, the_planner_finds_the_best_of_all_splits) {
  tr_ipu ipu = built_in_machine("ipu-bow")->chip.ipu;
  ipu.tiles = 24;
  uint64_t state = tr_scramble(2);
  for (int i = 0; i < 20; i++) {
    tr_gemm gemm = {tr_random_between(&state, 1, 400), tr_random_between(&state, 1, 400),
                    tr_random_between(&state, 1, 400), i % 2 ? TR_FP16 : TR_FP32};
    double best = INFINITY;
    for (int j = 0; j < 2 * 24 * 24 * 24; j++) {
      tr_tile_split split = {j % 2, 1 + j / 2 % 24, 1 + j / 48 % 24, 1 + j / 48 / 24, 1, 1};
      tr_ipu_gemm cost = tr_price_ipu_gemm(&ipu, &gemm, split);
      if (cost.tiles <= ipu.tiles && gives_every_tile_work(gemm, cost))
        best = fmin(best, cost.cycles);
    }
    assert_near(tr_plan_ipu_gemm(&ipu, &gemm).cycles, best, 0.01);
  }
}

Test(dense, fits_is_decided_on_a_tile) {
  const tr_machine *bow = built_in_machine("ipu-bow");
  tr_gemm gemm = {8192, 8192, 8192, TR_FP16};
  tr_ipu_gemm cost = tr_plan_ipu_gemm(&bow->chip.ipu, &gemm);
  cr_expect(cost.split.steps > 1 && (double)cost.temporary_bytes <= 0.6 * 624 * 1024);
  tr_row row = ask(bow, "op=gemm m=8192 n=8192 k=8192").row;
  cr_expect(tr_flag(&row, TR_FITS));
  cr_expect_eq(tr_integer(&row, TR_PEAK_MEMORY_BYTES), (6 << 26) + 1472 * cost.temporary_bytes);
  row = ask(bow, "op=gemm m=12288 n=12288 k=12288").row; /* the operands alone would fit */
  cr_expect_not(tr_flag(&row, TR_FITS));
  assert_declined(bow, "op=gemm m=268435456 n=268435456 k=268435456", TR_IMPOSSIBLE, "FLOP");
}

Test(dense, a_smaller_share_for_temporaries_trades_time_for_memory) {
  tr_ipu ipu = built_in_machine("ipu-bow")->chip.ipu;
  tr_gemm gemm = {4096, 4096, 1024, TR_FP16};
  tr_ipu_gemm roomy = tr_plan_ipu_gemm(&ipu, &gemm);
  ipu.temporary_share = 0.1;
  tr_ipu_gemm lean = tr_plan_ipu_gemm(&ipu, &gemm);
  cr_expect((double)lean.temporary_bytes <= 0.1 * ipu.tile_bytes && lean.cycles > roomy.cycles);
}

Test(dense, a_transposed_operand_pays_for_its_transpose) {
  const tr_machine *bow = built_in_machine("ipu-bow");
  double plain = ask_time_us(bow, "op=gemm m=512 n=1024 k=768");
  double of_w = ask_time_us(bow, "op=transpose rows=1024 cols=768");
  assert_near(ask_time_us(bow, "op=gemm m=512 n=1024 k=768 trans_b=true"), plain + of_w, 1e-5);
  assert_near(ask_time_us(bow, "op=gemm m=1024 n=512 k=768"), plain, 1e-9);
  cr_expect_lt(ask_time_us(bow, "op=gemm m=512 n=1024 k=768 partials=fp16"), plain);
}

Test(dense, a_trace_sets_syncs_and_exchanges_apart_from_compute) {
  const tr_trace *trace = ask(built_in_machine("ipu-bow"), "op=gemm m=512 n=512 k=512 trace").trace;
  cr_assert_gt(trace->spans.count, 3);
  for (int64_t i = 0; i < trace->spans.count; i++) {
    const char *name = trace->spans.items[i].name;
    bool moves = strstr(name, "sync") || strstr(name, "spread") || strstr(name, "gather");
    cr_expect_str_eq(trace->spans.items[i].track, moves ? "tiles, exchange" : "tiles", "%s", name);
  }
}

Test(dense, attention_runs_below_the_peak_with_fp32_partials) {
  const tr_chip *chip = &built_in_machine("ipu-bow")->chip;
  tr_kernel kernel = {TR_KERNEL_ATTENTION,
                      .attention = {1, 1743, 1, 50000, 50000, 10, 10, .dtype = TR_FP16}};
  tr_demand demand = tr_kernel_demand(chip, &kernel);
  double time_s = tr_kernel_body_s(chip, &kernel, &demand, (tr_grant){demand.units, 1e13});
  cr_expect(time_s > 1.2 && time_s < 1.5, "%g", time_s);
}

static void prove(const tr_plan *plan, tr_gemm gemm) {
  tr_arena *arena = tr_arena_new(test_arena());
  tr_matrix x = tr_random_matrix(arena, gemm.m, gemm.k, 1);
  tr_matrix w = tr_random_matrix(arena, gemm.k, gemm.n, 2);
  tr_matrix y = tr_matrix_product(arena, x, w);
  tr_proof *proof = tr_proof_new(arena, plan);
  tr_proof_give(proof, 0, TR_X, 0, gemm.trans_a ? tr_transposed(x) : x);
  tr_proof_give(proof, 0, TR_W, 0, gemm.trans_b ? tr_transposed(w) : w);
  if (gemm.accumulate) {
    tr_matrix earlier = tr_random_matrix(arena, gemm.m, gemm.n, 3);
    tr_proof_give(proof, 0, TR_Y, 0, earlier);
    tr_matrix_add(y, earlier);
  }
  tr_proof_expect(proof, 0, TR_Y, 0, y);
  tr_error error;
  cr_assert(tr_prove(proof, &error), "%s", error.message);
  tr_arena_free(arena);
}

/* Few and small tiles make small products need every kind of cut. */
Test(dense, random_products_are_right_and_take_their_estimated_time) {
  tr_machine machine = *built_in_machine("ipu-bow");
  tr_site site = site_of(&machine, (tr_placement){1});
  uint64_t state = tr_scramble(3);
  int in_steps = 0, reduced = 0;
  for (int i = 0; i < 64; i++) {
    machine.chip.ipu.tiles = (int)tr_random_between(&state, 1, 1472 >> i % 8);
    machine.chip.ipu.tile_bytes = i % 3 ? 4096 : 65536;
    tr_gemm gemm = {tr_random_between(&state, 1, 90),
                    tr_random_between(&state, 1, 90),
                    tr_random_between(&state, 1, 90),
                    i % 5 ? TR_FP16 : TR_FP32,
                    i & 8,
                    i & 16,
                    i & 32,
                    i % 7 < 3,
                    i % 6 ? 1 : tr_random_between(&state, 2, 2000)};
    tr_error error;
    const tr_plan *plan = tr_plan_gemm(site, gemm, &error);
    prove(plan, gemm);
    tr_outcome ran = simulate(site, plan, (tr_engine_options){0});
    assert_near(tr_summarise(&ran, 1).time_s, plan->estimate.time_s, 1e-4);
    cr_assert_eq(ran.peak_bytes, tr_estimate_memory(plan));
    tr_ipu_gemm cost = tr_plan_ipu_gemm(&machine.chip.ipu, &gemm);
    cr_assert_geq(cost.cycles * 2 * 64 * (double)cost.tiles, tr_gemm_flops(gemm));
    in_steps += cost.split.steps > 1;
    reduced += cost.split.inputs > 1;
  }
  cr_expect(in_steps > 5 && reduced > 5, "%d and %d", in_steps, reduced);
}

Test(dense, collective_matmuls_and_layouts_run_on_ipus) {
  const char *questions[] = {
      "op=ag_matmul ranks=4 schedule=ring trans_b=true",
      "op=ag_matmul ranks=4 schedule=fused",
      "op=matmul_rs ranks=4 schedule=bidirectional",
      "op=matmul_ar ranks=4 schedule=pipelined",
      "op=linear ranks=4 mode=2d",
      "op=linear ranks=8 mode=3d",
  };
  for (int i = 0; i < TR_COUNT(questions); i++) {
    tr_row row = ask(built_in_machine("ipu-gc200"), "%s m=64 n=128 k=64 verify", questions[i]).row;
    cr_expect(tr_flag(&row, TR_VERIFIED) && tr_flag(&row, TR_FITS), "%s", questions[i]);
  }
}

/* The transposed copy of W leaves the tiles less room, so the two questions take different splits.
 * A copy of the machine shares nothing that was remembered for the original. */
Test(dense, an_answer_does_not_depend_on_the_question_before) {
  const char *shape = "op=gemm m=4096 n=10240 k=12288";
  const tr_machine *asked_before = built_in_machine("ipu-gc200");
  const tr_machine fresh = *asked_before;
  ask(asked_before, "%s trans_b=true", shape);
  cr_expect_eq(ask_time_us(asked_before, "%s", shape), ask_time_us(&fresh, "%s", shape));
}

#include "model/cost/kernel_cost.h"

#include "model/base/random.h"
#include "model/machine/machine_file.h"
#include "sim/schedule/gemm.h"
#include "tests/support/support.h"

static double body_on(const tr_chip *chip, tr_kernel kernel, int64_t units,
                      double bandwidth_share) {
  tr_demand demand = tr_kernel_demand(chip, &kernel);
  return tr_kernel_body_s(chip, &kernel, &demand,
                          (tr_grant){units, chip->memory_bandwidth * bandwidth_share});
}

static double body_s(const tr_chip *chip, tr_kernel kernel) {
  return body_on(chip, kernel, tr_chip_units(chip), 1);
}

/* Ten SMs of 1 TFLOP/s, one tile shape, and nothing else that costs. */
static tr_chip bare_gpu(void) {
  tr_chip chip = {.kind = TR_CHIP_GPU, .peak_flops = {[TR_BF16] = 1e13}, .memory_bandwidth = 1e18};
  chip.gpu = (tr_gpu){.sms = 10, .l2_bytes = 1, .tiles = {1, {{100, 100}}}, .launch_s = 1e-6};
  chip.gpu.gemm = (tr_gemm_fit){.fill_bytes = 1,
                                .store_bandwidth = 1e30,
                                .l2_bandwidth = 1e30,
                                .tail_depth = 1e30,
                                .split_bandwidth = 1e30};
  return chip;
}

Test(kernel_cost, the_ideal_chip_is_a_roofline) {
  const tr_chip *chip = &built_in_machine("ideal")->chip;
  tr_kernel square = tr_gemm_kernel((tr_gemm){4096, 4096, 4096});
  assert_near(body_s(chip, square), 1374.38953e-6, 1e-8);
  assert_near(body_s(chip, tr_gemm_kernel((tr_gemm){1, 8192, 8192})), 67.125248e-6, 1e-12);
  tr_gemm part = {1024, 4096, 4096, .fused_m = 4096, .w_reads = 4};
  assert_near(4 * body_s(chip, tr_gemm_kernel(part)), body_s(chip, square), 1e-12);
  assert_near(body_s(chip, (tr_kernel){TR_KERNEL_STREAM, .bytes = 2000000}), 1e-6, 1e-12);
  cr_assert_eq(body_s(chip, (tr_kernel){TR_KERNEL_STAGING, .bytes = 2000000}), 0);
  cr_assert_eq(tr_kernel_demand(chip, &square).launch_s, 0);
}

Test(kernel_cost, tiles_are_rigid_and_count_cycles) {
  tr_chip chip = {.kind = TR_CHIP_IPU, .memory_bandwidth = 1e12};
  chip.ipu = (tr_ipu){.tiles = 100, .workers = 6, .clock_hz = 2e9};
  tr_kernel kernel = {TR_KERNEL_TILES, .tiles = {10, TR_ALL_WORKERS, 4000}};
  cr_assert_eq(tr_kernel_demand(&chip, &kernel).least_units, 60);
  assert_near(body_s(&chip, kernel), 2e-6, 1e-12);
  kernel.tiles.worker = 3;
  cr_assert_eq(tr_kernel_demand(&chip, &kernel).units, 10);
  assert_near(body_s(&chip, (tr_kernel){TR_KERNEL_STAGING, .bytes = 1000000}), 1e-6, 1e-12);
}

/* A tile of depth 100 takes 2 x 100^3 / 1e12 = 2 us. */
Test(kernel_cost, tiles_run_in_waves) {
  tr_chip chip = bare_gpu();
  tr_kernel kernel = tr_gemm_kernel((tr_gemm){1100, 100, 100});
  assert_near(body_s(&chip, tr_gemm_kernel((tr_gemm){1000, 100, 100})), 2e-6, 1e-6);
  assert_near(body_s(&chip, kernel), 4e-6, 1e-6);
  cr_assert_eq(tr_kernel_demand(&chip, &kernel).units, 6);
  assert_near(body_on(&chip, kernel, 5, 1), 6e-6, 1e-6);
}

Test(kernel_cost, a_long_k_is_split_over_idle_sms) {
  tr_chip chip = bare_gpu();
  chip.gpu.gemm.split_s = 3e-6;
  assert_near(body_s(&chip, tr_gemm_kernel((tr_gemm){200, 100, 10000})), 200e-6 / 5 + 3e-6, 1e-6);
}

Test(kernel_cost, a_fused_kernel_launches_and_rounds_once) {
  tr_chip chip = bare_gpu();
  tr_kernel part = tr_gemm_kernel((tr_gemm){300, 100, 100, .fused_m = 1200, .w_reads = 4});
  assert_near(4 * body_s(&chip, part), 4e-6, 1e-6);
  cr_assert_eq(tr_kernel_demand(&chip, &part).launch_s, 0);
}

/* W is 2 MB, and X and Y are 0.2 MB each. */
Test(kernel_cost, memory_traffic_counts_sub_gemms_and_accumulation) {
  tr_chip chip = bare_gpu();
  chip.memory_bandwidth = 1e6;
  chip.gpu.overlap.l2_reuse_share = 1;
  chip.gpu.tiles.items[0].m = 25;
  tr_kernel part = tr_gemm_kernel((tr_gemm){25, 1000, 1000, .fused_m = 100, .w_reads = 4});
  assert_near(4 * body_s(&chip, part), 8.4, 1e-6);
  assert_near(body_s(&chip, tr_gemm_kernel((tr_gemm){100, 1000, 1000, .accumulate = true})), 2.6,
              1e-6);
  chip.gpu.overlap.reread_overhead = 1;
  assert_near(4 * body_s(&chip, part), hypot(2.4, 2 * 6), 1e-6);
  assert_near(body_s(&chip, tr_gemm_kernel((tr_gemm){100, 1000, 1000, .w_reads = 4})),
              hypot(2.4, 2 * 1.5), 1e-6);
  chip.gpu.l2_bytes = 1e9;
  assert_near(4 * body_s(&chip, part), 2.4, 1e-6);
}

Test(kernel_cost, streams_and_attention_reach_their_efficiency) {
  tr_chip chip = bare_gpu();
  chip.memory_bandwidth = 1e12;
  chip.gpu.stream_efficiency = 0.8;
  chip.gpu.attention.flat_efficiency = 0.5;
  chip.gpu.attention.flat_backward_efficiency = 0.25;
  tr_kernel stream = {TR_KERNEL_STREAM, .bytes = 8000000};
  assert_near(body_s(&chip, stream), 10e-6, 1e-12);
  assert_near(body_on(&chip, stream, 1, 1), 50e-6, 1e-12);
  tr_kernel attention = {TR_KERNEL_ATTENTION, .attention = {1, 1, 1, 500000, 500000, 10, 10}};
  assert_near(body_s(&chip, attention), 2, 1e-12); /* 1e13 flops */
  attention.attention.backward = true;
  assert_near(body_s(&chip, attention), 2.5 * 4, 1e-12);
}

static double sustained_s(const tr_chip *chip, tr_kernel kernel) {
  tr_demand demand = tr_kernel_demand(chip, &kernel);
  return tr_kernel_body_s(chip, &kernel, &demand,
                          (tr_grant){demand.units, chip->memory_bandwidth, true});
}

Test(kernel_cost, a_lower_power_limit_slows_long_work_only) {
  tr_chip chip = bare_gpu();
  chip.gpu.gemm.sustained_throttle = 0.1;
  chip.gpu.gemm.burst_s = 1;
  chip.gpu.gemm.power_exponent = 0.5;
  chip.gpu.design_watts = 900;
  tr_kernel kernel = tr_gemm_kernel((tr_gemm){1000, 100, 100});
  assert_near(sustained_s(&chip, kernel), 2.2e-6, 1e-6);
  chip.gpu.limit_watts = 1000;
  assert_near(sustained_s(&chip, kernel), 2.2e-6, 1e-6);
  chip.gpu.limit_watts = 400;
  assert_near(sustained_s(&chip, kernel), 1.5 * 2.2e-6, 1e-6);
  assert_near(body_s(&chip, kernel), 2e-6, 1e-5);
  chip.gpu.gemm.burst_s = 2e-6;
  assert_near(body_s(&chip, kernel), 1.25 * 2e-6, 1e-6);
}

/* X has 0.1, W 1 and Y 0.1 million elements. */
Test(kernel_cost, a_scaled_product_reads_narrow_operands_and_writes_16_bits) {
  tr_chip chip = bare_gpu();
  chip.memory_bandwidth = 1e6;
  chip.peak_flops[TR_FP8] = chip.peak_flops[TR_FP4] = 1e13;
  tr_gemm gemm = {100, 1000, 1000, TR_FP8};
  assert_near(body_s(&chip, tr_gemm_kernel(gemm)), 1.2, 1e-6);
  gemm.scaling = TR_SCALING_DELAYED;
  assert_near(body_s(&chip, tr_gemm_kernel(gemm)), 1.3, 1e-6);
  gemm.dtype = TR_FP4;
  gemm.scaling = TR_SCALING_MX;
  assert_near(body_s(&chip, tr_gemm_kernel(gemm)), 1.1 * 9 / 16 + 0.2, 1e-6);
}

Test(kernel_cost, a_large_l2_keeps_the_matrices) {
  tr_chip chip = bare_gpu();
  chip.memory_bandwidth = 1e6;
  chip.gpu.l2_bytes = 2.4e6;
  tr_kernel kernel = tr_gemm_kernel((tr_gemm){100, 1000, 1000});
  assert_near(body_s(&chip, kernel), 2.4, 1e-6);
  chip.gpu.gemm.l2_output_share = 1;
  assert_near(body_s(&chip, kernel), 2.3, 1e-6);
}

Test(kernel_cost, casts_move_what_their_recipe_needs) {
  cr_assert_eq(tr_cast_bytes(&(tr_cast){128, TR_FP8, TR_SCALING_DELAYED}), 3 * 128);
  cr_assert_eq(tr_cast_bytes(&(tr_cast){128, TR_FP8, TR_SCALING_DELAYED, true}), 4 * 128);
  cr_assert_eq(tr_cast_bytes(&(tr_cast){128, TR_FP8, TR_SCALING_TENSORWISE, true}), 6 * 128);
  cr_assert_eq(tr_cast_bytes(&(tr_cast){128, TR_FP8, TR_SCALING_BLOCKWISE, .fused = true}), 132);
  cr_assert_eq(tr_cast_bytes(&(tr_cast){128, TR_FP4, TR_SCALING_MX}), 256 + 64 + 8);
}

/* Each product of five experts of 200 rows is ten tiles, of depth 100 or, for the weights, five of
 * depth 200. */
Test(kernel_cost, grouped_products_are_batches_that_a_long_run_holds_to_the_plain_rate) {
  tr_chip chip = bare_gpu();
  chip.gpu.gemm.math_overhead = 0.5;
  chip.gpu.experts.wave_s = 1e-6;
  tr_grouped_gemm grouped = {5, 1000, 100, 100};
  tr_kernel forward = tr_grouped_gemm_kernel(grouped, TR_OUTPUT_PRODUCT);
  assert_near(body_s(&chip, forward), 3e-6, 1e-6);
  assert_near(sustained_s(&chip, forward), 4e-6, 1e-6);
  assert_near(body_s(&chip, tr_grouped_gemm_kernel(grouped, TR_INPUT_GRADIENT_PRODUCT)), 3e-6,
              1e-6);
  assert_near(body_s(&chip, tr_grouped_gemm_kernel(grouped, TR_WEIGHT_GRADIENT_PRODUCT)), 5e-6,
              1e-6);
}

static int64_t random_size(uint64_t *seed) {
  return tr_random_between(seed, 1, INT64_C(1) << tr_random_between(seed, 1, 17));
}

static void assert_physical(const tr_chip *chip, tr_gemm gemm, uint64_t *seed) {
  tr_kernel kernel = tr_gemm_kernel(gemm);
  tr_demand demand = tr_kernel_demand(chip, &kernel);
  int64_t fewer = tr_random_between(seed, 1, demand.units);
  double m = (double)gemm.m, n = (double)gemm.n, k = (double)gemm.k, whole_s = body_s(chip, kernel);
  double one_sm_s = 2 * m * n * k * chip->gpu.sms / chip->peak_flops[TR_BF16];
  cr_assert(isfinite(whole_s) && demand.units <= chip->gpu.sms);
  cr_assert_eq(body_on(chip, kernel, demand.units, 1), whole_s);
  cr_assert_geq(whole_s, one_sm_s / (double)demand.units);
  if (chip->gpu.gemm.l2_output_share == 0)
    cr_assert_geq(whole_s, 2 * (m * k + k * n + m * n) / chip->memory_bandwidth);
  cr_assert_geq(whole_s, tr_gemm_bound_s(chip, gemm));
  cr_assert_geq(body_on(chip, kernel, fewer, 1), one_sm_s / (double)fewer);
  cr_assert_geq(body_on(chip, kernel, fewer, 1), body_on(chip, kernel, fewer + 1, 1));
  cr_assert_geq(body_on(chip, kernel, demand.units, 0.5), whole_s);
  tr_grant sustained = {demand.units, chip->memory_bandwidth, true};
  cr_assert_geq(tr_kernel_body_s(chip, &kernel, &demand, sustained), whole_s);
}

Test(kernel_cost, no_gemm_beats_the_datasheet_or_gains_from_less) {
  uint64_t seed = 7;
  for (const char *const *name = tr_machine_names(test_arena()); *name; name++) {
    const tr_chip *chip = &built_in_machine(*name)->chip;
    for (int i = 0; chip->kind == TR_CHIP_GPU && chip->peak_flops[TR_BF16] > 0 && i < 200; i++) {
      tr_gemm gemm = {.m = random_size(&seed)};
      gemm.n = random_size(&seed);
      gemm.k = random_size(&seed);
      assert_physical(chip, gemm, &seed);
    }
  }
}

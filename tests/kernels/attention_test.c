/* Attention's tiles against counts by hand and by brute force, and the op as a user asks it. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "model/cost/kernel_cost.h"
#include "tests/support/ask.h"

/* With heads of 128, a forward step takes 1 us on one SM, and nothing else costs. */
static tr_chip bare_gpu(int sms) {
  double step_flops = 4.0 * 128 * 128 * 128;
  tr_chip chip = {TR_CHIP_GPU,
                  {[TR_BF16] = sms * step_flops * 1e6, [TR_FP32] = sms * 16384e6},
                  .memory_bandwidth = 1e24};
  chip.gpu = (tr_gpu){
      .sms = sms, .stream_efficiency = 1, .gemm = {.burst_s = 1}, .attention = {{1}, {1}, {1}}};
  return chip;
}

static double body_us(const tr_chip *chip, tr_attention attention, bool sustained) {
  tr_kernel kernel = tr_attention_kernel(attention);
  tr_demand demand = tr_kernel_demand(chip, &kernel);
  return 1e6 * tr_kernel_body_s(chip, &kernel, &demand,
                                (tr_grant){demand.units, chip->memory_bandwidth, sustained});
}

static int count_touched_tiles(tr_attention a) {
  int count = 0;
  for (int64_t top = a.keys - a.queries; top < a.keys; top += 128)
    for (int64_t left = 0; left < a.keys; left += 128)
      count += !a.causal || (left <= top + 127 && (!a.window || left + 127 > top - a.window));
  return count;
}

Test(attention, steps_are_the_tiles_that_the_mask_touches) {
  tr_chip chip = bare_gpu(1);
  uint64_t seed = 3;
  for (int i = 0; i < 200; i++) {
    tr_attention a = {1, 1, 1, 128 * tr_random_between(&seed, 1, 20), 0, 128, 128};
    a.keys = a.queries + 128 * tr_random_between(&seed, 0, 9);
    a.causal = i % 4;
    a.window = i % 4 > 1 ? tr_random_between(&seed, 1, 3000) : 0;
    assert_near(body_us(&chip, a, false), count_touched_tiles(a), 1e-9);
    a.backward = true;
    assert_near(body_us(&chip, a, false), 2.5 * count_touched_tiles(a), 1e-9);
  }
}

Test(attention, few_blocks_end_with_the_longest) {
  tr_chip chip = bare_gpu(100);
  tr_attention a = {1, 1, 1, 1024, 1024, 128, 128, .causal = true};
  assert_near(body_us(&chip, a, false), 8, 1e-9);
  a.heads = 100; /* 36 steps a head, and 7 blocks in 8 start late */
  chip.gpu.attention.tail = 0.5;
  assert_near(body_us(&chip, a, false), 36 + 0.5 * 7, 1e-9);
}

Test(attention, softmax_blocks_power_and_generation_cost_what_they_say) {
  tr_chip chip = bare_gpu(1);
  tr_attention a = {1, 1, 1, 128, 1280, 128, 128};
  chip.gpu.attention.forward = (tr_attention_loop){1.0 / 3, 4, 7};
  assert_near(body_us(&chip, a, false), 10 * 5 + 7, 1e-9);
  chip.gpu.gemm.sustained_throttle = 0.1;
  assert_near(body_us(&chip, a, true), 57 + 3, 1e-9);
  chip.gpu.attention.forward = (tr_attention_loop){1};
  chip.gpu.attention.flash2_rate = 256;
  a.generation = TR_FLASH2;
  assert_near(body_us(&chip, a, false), 20, 1e-9);
}

/* 2 x 8 heads x 4096^2 pairs x 512 FLOP at 100 TFLOP/s. */
Test(attention, the_ideal_chip_is_a_roofline) {
  const tr_machine *ideal = built_in_machine("ideal");
  const char *shape = "op=attention batch=2 seq=4096 heads=8 head_dim=128 causal=false";
  assert_near(ask_time_us(ideal, "%s", shape), 1374.38953, 1e-6);
  assert_near(ask_time_us(ideal, "%s pass=both", shape), 3.5 * 1374.38953, 1e-6);
}

Test(attention, bad_questions_name_their_field) {
  const char *const cases[][2] = {{"kv_heads=3", "kv_heads"},
                                  {"window=9 causal=false", "window"},
                                  {"kv_write=true pass=both", "kv_write"},
                                  {"attention=unfused", "only a step"},
                                  {"attention=flash2 dtype=fp8", "flash2"},
                                  {"dtype=fp4", "fp4"}};
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_declined(
        built_in_machine("b200-sxm"),
        tr_format(test_arena(), "op=attention batch=1 seq=64 heads=8 head_dim=64 %s", cases[i][0]),
        TR_IMPOSSIBLE, cases[i][1]);
}

/* One rank's experts, and narrow GEMMs, as a user asks them. */
#include "model/base/integer.h"
#include "sim/schedule/experts/load.h"
#include "tests/support/ask.h"

/* 8 experts of 2,048 rows each. Their products are 6 x 16384 x 4096 x 2048 FLOP. */
Test(experts, the_ideal_chip_adds_products_and_passes) {
  const tr_machine *ideal = built_in_machine("ideal");
  const char *layer = "op=moe tokens=32768 hidden=4096 expert_ffn=4096 expert_tp=2 experts=32 "
                      "top_k=2 ep=4";
  double products_us = 6.0 * 16384 * 4096 * 2048 / 100e6, scores = 4.0 * 32768 * 32;
  double moves = 2.0 * 4096 * (3 * 16384 + 32768), gate = 2.0 * 16384 * 2048;
  assert_near(ask_time_us(ideal, "%s", layer), products_us + (scores + moves + 3 * gate) / 2e6,
              1e-6);
  assert_near(ask_time_us(ideal, "%s pass=backward", layer),
              2 * products_us + (moves + 5 * gate) / 2e6, 1e-6);
}

/* The ratios are those of aiconfigurator's own sampler. */
Test(experts, a_power_law_loads_the_busiest_rank) {
  const struct {
    int ranks;
    double skew, ratio;
  } cases[] = {{8, 1.01, 1.5}, {32, 1.01, 2.6}, {64, 1.01, 3.9}, {8, 1.2, 1.8},
               {32, 1.2, 3.8}, {64, 1.2, 6.0},  {1, 1, 1},       {8, 0, 1}};
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_routing routing = {8192, 256, 8, cases[i].ranks, cases[i].skew};
    assert_near(tr_busiest_load(test_arena(), routing).rows,
                cases[i].ratio * 8192 * 8 / cases[i].ranks, 0.15);
  }
}

Test(experts, no_row_is_lost_and_no_expert_takes_a_token_twice) {
  for (int64_t tokens = 1; tokens < 5000; tokens = 3 * tokens + 1)
    for (int top_k = 1; top_k <= 8; top_k++) {
      tr_routing routing = {tokens, 8, top_k, 1, 0.4 * top_k};
      cr_assert_eq(tr_busiest_load(test_arena(), routing).rows, (double)(tokens * top_k));
      routing.ranks = 8;
      cr_assert_leq(tr_busiest_load(test_arena(), routing).rows, (double)tokens);
    }
}

Test(experts, bad_questions_name_their_field) {
  const tr_machine *gpu = built_in_machine("h100-sxm");
#define LAYER "op=moe tokens=64 hidden=64 expert_ffn=96 experts=8 "
  assert_declined(gpu, LAYER "top_k=9", TR_IMPOSSIBLE, "top_k");
  assert_declined(gpu, LAYER "top_k=2 ep=3", TR_IMPOSSIBLE, "ep 3 does not divide");
  assert_declined(gpu, LAYER "top_k=2 expert_tp=5", TR_IMPOSSIBLE, "expert_tp");
  assert_declined(gpu, LAYER "top_k=2 scaling=mx", TR_IMPOSSIBLE, "narrow dtype");
  assert_declined(gpu, LAYER "top_k=2 routing=power_law_x", TR_BAD_INPUT, "power_law_1.2");
}

Test(narrow_gemm, its_cast_is_timed_held_and_proved) {
  const tr_machine *gpu = built_in_machine("b200-sxm");
  const char *product = "op=gemm m=64 n=128 k=256";
  tr_row row = ask(gpu, "%s dtype=fp4 scaling=mx verify", product).row;
  cr_assert(tr_flag(&row, TR_VERIFIED));
  cr_assert_eq(tr_integer(&row, TR_PEAK_MEMORY_BYTES),
               2 * 64 * 256 + (64 + 128) * 256 / 2 + 2 * 64 * 128);
  double delayed_us = ask_time_us(gpu, "%s dtype=torch.float8_e4m3fn scaling=delayed", product);
  cr_assert_lt(ask_time_us(gpu, "%s dtype=fp8", product), delayed_us);
  cr_assert_gt(ask_time_us(gpu, "%s dtype=fp8 scaling=tensorwise", product), delayed_us);
}

/* The op linear. The ideal machine has 100 TFLOP/s, and ports of 50 GB/s with 1 us of latency. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "tests/support/ask.h"

#define IDEAL built_in_machine("ideal")
#define SHAPE "m=4096 k=8192 n=16384"
static const double m = 4096, k = 8192, n = 16384;

static const char *const layouts[] = {
    "mode=1d ranks=4",
    "mode=1d ranks=3 style=row",
    "mode=1d ranks=4 sequence_parallel=true",
    "mode=1d ranks=3 sequence_parallel=true style=row",
    "mode=2d ranks=9",
    "mode=2d ranks=16",
    "mode=2.5d ranks=12 depth=3",
    "mode=2.5d ranks=4 depth=4",
    "mode=3d ranks=8",
    "mode=3d ranks=27",
};

static double gemm_us(double ranks) {
  return 2 * m * n * k / ranks / 100e6;
}

/* An all-gather or a reduce-scatter of this many elements in all. */
static double ring_us(double ranks, double elements) {
  return (ranks - 1) * (1 + 2 * elements / ranks / 50e3);
}

static double time_us(const char *question) {
  return ask_time_us(IDEAL, "op=linear algorithm=ring " SHAPE " %s", question);
}

Test(linear, megatron_by_hand) {
  double g = gemm_us(8), x = ring_us(8, m * k), y = ring_us(8, m * n);
  assert_near(time_us("mode=1d ranks=8 pass=forward"), g, 1e-6);
  assert_near(time_us("mode=1d ranks=8 pass=backward"), g + fmax(g, 2 * x), 1e-6);
  assert_near(time_us("mode=1d ranks=8 style=row"), 3 * g + 2 * y, 1e-6);
  assert_near(time_us("mode=1d ranks=8 sequence_parallel=true"), x + g + 2 * fmax(g, x), 1e-6);
  assert_near(time_us("mode=1d ranks=8 sequence_parallel=true style=row"), 3 * g + 2 * y, 1e-6);
  assert_near(time_us("mode=1d ranks=8 pair=true pass=forward"), 2 * g + 2 * x, 1e-6);
  cr_assert_lt(time_us("mode=1d ranks=8 sequence_parallel=true pass=forward schedule=ring"),
               0.7 * (x + g));
}

Test(linear, the_cube_by_hand) {
  double g = gemm_us(64), x = ring_us(4, m * k / 16), w = ring_us(4, k * n / 16);
  double y = ring_us(4, m * n / 16);
  assert_near(time_us("mode=3d ranks=64 pass=forward"), x + w + g + y, 1e-6);
  cr_assert_lt(x, g);
  assert_near(time_us("mode=3d ranks=64 pass=backward"), y + 2 * g + w, 1e-6);
}

/* In the first step two blocks leave rank 0 and two reach rank 3. The second step is hidden. */
Test(linear, summa_hides_all_but_its_first_broadcasts) {
  double side = 16384, block_us = 2 * side * side / 4 / 50e3;
  assert_near(ask_time_us(IDEAL, "op=linear mode=2d ranks=4 m=16384 n=16384 k=16384 pass=forward "
                                 "algorithm=direct"),
              1 + 2 * block_us + 2 * side * side * side / 4 / 100e6, 1e-6);
}

static double column_of(const char *question, tr_field_id field) {
  tr_answer answer = ask(IDEAL, "op=linear " SHAPE " %s", question);
  return field == TR_BYTES_PER_RANK ? tr_real(&answer.row, field)
                                    : (double)tr_integer(&answer.row, field);
}

static double elements_moved(const char *question) {
  return column_of(question, TR_BYTES_PER_RANK) / 2;
}

static double elements_held(const char *question) {
  return column_of(question, TR_PEAK_MEMORY_BYTES) / 2;
}

Test(linear, volumes) {
  assert_near(elements_moved("mode=1d ranks=8"), 2 * 7 * m * k / 8, 1e-9);
  assert_near(elements_moved("mode=1d ranks=8 sequence_parallel=true"), 3 * 7 * m * k / 8, 1e-9);
  assert_near(elements_moved("mode=2d ranks=16"), 3 * 3 * (m * k + k * n) / 16, 1e-9);
  assert_near(elements_moved("mode=2.5d ranks=32 depth=2"),
              3 * 3 * (m * k / 2 + k * n) / 16 + k * n / 16, 1e-9);
  assert_near(elements_moved("mode=3d ranks=64"), 2 * 3 * (m * k + k * n + m * n) / 64, 1e-9);
}

Test(linear, memory_includes_what_is_gathered) {
  double x = m * k, w = k * n, y = m * n;
  assert_near(elements_held("mode=1d ranks=8 pass=forward"), x + (w + y) / 8, 1e-9);
  assert_near(elements_held("mode=1d ranks=8 sequence_parallel=true"), 2 * (x + w + y) / 8 + 2 * x,
              1e-9);
  assert_near(elements_held("mode=2d ranks=16 pass=forward"), (3 * x + 3 * w + y) / 16, 1e-9);
  assert_near(elements_held("mode=3d ranks=64 pass=forward"), 5 * (x + w + y) / 64, 1e-9);
}

static void assert_verified(const tr_machine *machine, const char *question) {
  tr_answer answer = ask(machine, "op=linear verify %s", question);
  cr_assert(tr_flag(&answer.row, TR_VERIFIED), "%s", question);
}

Test(linear, every_layout_computes_every_pass) {
  static const char *const passes[] = {"forward", "backward", "both"};
  for (int i = 0; i < TR_COUNT(layouts) * 6; i++)
    assert_verified(IDEAL, tr_format(test_arena(), "m=36 n=72 k=36 %s pass=%s pair=%d",
                                     layouts[i / 6], passes[i % 3], i / 3 % 2));
}

Test(linear, layouts_run_on_every_kind_of_chip_and_fabric) {
  static const char *const machines[] = {"h100-sxm", "ipu-gc200", "tpu-v5p", "mi300x"};
  static const char *const grids[] = {"mode=1d ranks=4 sequence_parallel=true schedule=best",
                                      "mode=2.5d ranks=8 depth=2", "mode=3d ranks=8"};
  for (int i = 0; i < TR_COUNT(machines) * TR_COUNT(grids); i++)
    assert_verified(built_in_machine(machines[i / 3]),
                    tr_format(test_arena(), "m=16 n=24 k=8 pair=true %s", grids[i % 3]));
}

Test(linear, a_group_that_is_spread_over_nodes_pays_for_it) {
  const tr_machine *machine = built_in_machine("h100-sxm");
  const char *question = "op=linear mode=2d ranks=4 world=32 " SHAPE;
  cr_assert_gt(ask_time_us(machine, "%s stride=8", question),
               2 * ask_time_us(machine, "%s stride=1", question));
}

Test(linear, one_rank_is_three_gemms) {
  static const char *const modes[] = {"best", "1d sequence_parallel=true", "2d", "3d"};
  for (int i = 0; i < TR_COUNT(modes); i++) {
    const char *layout = tr_format(test_arena(), "ranks=1 mode=%s", modes[i]);
    assert_near(time_us(layout), 3 * gemm_us(1), 1e-6);
    assert_verified(IDEAL, tr_format(test_arena(), "m=3 n=5 k=7 %s", layout));
  }
}

Test(linear, a_large_question_is_verified_on_a_stated_shape) {
  tr_answer answer = ask(IDEAL, "op=linear mode=3d ranks=512 " SHAPE " verify explain");
  cr_assert(tr_flag(&answer.row, TR_VERIFIED));
  assert_holds(answer.notes.items[0], " ranks, with the timed plan's own choices");
}

Test(linear, folding_estimates_and_bounds_agree_with_the_engine) {
  const tr_machine *machines[] = {IDEAL, built_in_machine("h100-sxm")};
  uint64_t seed = 3;
  for (int i = 0; i < 2 * TR_COUNT(layouts); i++) {
    int64_t sizes[3];
    for (int j = 0; j < 3; j++)
      sizes[j] = 144 * tr_random_between(&seed, 8, 64);
    const char *question =
        tr_format(test_arena(), "op=linear %s m=%d n=%d k=%d pair=%d", layouts[i / 2],
                  (int)sizes[0], (int)sizes[1], (int)sizes[2], i / 2 % 2);
    tr_row run = ask(machines[i % 2], "%s", question).row;
    tr_row estimate = ask(machines[i % 2], "%s fidelity=estimate", question).row;
    double run_us = tr_real(&run, TR_TIME_US);
    cr_assert_eq(ask_time_us(machines[i % 2], "%s fold=off", question), run_us, "%s", question);
    cr_assert_leq(tr_real(&run, TR_BOUND_US), run_us * (1 + 1e-9), "%s", question);
    assert_near(tr_real(&estimate, TR_BYTES_PER_RANK), tr_real(&run, TR_BYTES_PER_RANK), 1e-6);
    cr_assert_eq(tr_integer(&estimate, TR_PEAK_MEMORY_BYTES),
                 tr_integer(&run, TR_PEAK_MEMORY_BYTES), "%s", question);
    cr_expect_lt(fabs(tr_real(&estimate, TR_TIME_US) / run_us - 1), 0.25, "%s", question);
  }
}

Test(linear, best_compares_every_layout_and_its_pair) {
  const tr_node *answer =
      tilerank_json("sim linear --machine ideal --ranks 16 --m 64 --k 256 --n 1024");
  const tr_node *others = tr_node_get(answer, "alternatives"),
                *pairs = tr_node_get(answer, "as_pair");
  cr_assert_eq(others->children.count + 1, 5); /* 1d twice, 2d, and depths 4 and 16 */
  cr_assert_eq(pairs->children.count, 5);
  for (int i = 0; i < 4; i++)
    cr_assert_leq(number_at(answer, "time_us"), number_at(others->children.items[i], "time_us"));
  assert_holds(text_at(tr_node_get(answer, "declined"), "3d"), "8 and 27");
  assert_near(number_at(pairs->children.items[0], "time_us"),
              ask_time_us(IDEAL, "op=linear ranks=16 m=64 k=256 n=1024 pair=true"), 1e-9);
}

Test(linear, best_says_what_it_did_not_simulate) {
  const tr_machine *machine =
      ideal_on("[{topology: switch, size: 15625, bandwidth: 50 GB/s, latency: 1 ms}]");
  tr_answer answer = ask(machine, "op=linear ranks=15625 depth=2 m=625 n=625 k=625 explain");
  cr_assert(tr_is(&answer.row, TR_CHOSEN_MODE, "3d"));
  assert_holds(answer.notes.items[0], "Only estimated, being far behind and slow to simulate");
  assert_holds(answer.notes.items[0], "2d");
  assert_holds(answer.notes.items[1], "as a pair are estimates");
}

Test(linear, a_simulation_that_would_take_minutes_is_declined) {
  assert_declined(IDEAL, "op=linear mode=2d ranks=4096 m=65536 n=65536 k=65536", TR_IMPOSSIBLE,
                  "use fidelity estimate");
}

Test(linear, refusals_offer_the_nearest_valid_sizes) {
  static const char *const cases[][2] = {
      {"mode=2d ranks=8 m=8 n=8 k=8", "4 and 9"},
      {"mode=2.5d ranks=8 m=8 n=8 k=8", "allows 2, 8"},
      {"mode=2d ranks=4 depth=2 m=8 n=8 k=8", "only mode 2.5d"},
      {"mode=1d ranks=4 m=7 n=10 k=7", "n: mode 1d on 4 ranks needs a multiple of 4, not 10"},
      {"mode=2.5d ranks=8 depth=2 m=10 n=8 k=8", "8 and 12"},
      {"mode=3d ranks=8 m=8 n=8 k=2", "4 and 8"},
      {"mode=3d ranks=8 m=8 n=6 k=8 pair=true", "n: "},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_declined(IDEAL, tr_format(test_arena(), "op=linear %s", cases[i][0]), TR_IMPOSSIBLE,
                    cases[i][1]);
}

#include "model/base/integer.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#define RECORDS                                                                                    \
  "  gemm:\n"                                                                                      \
  "  - {data: 50 rows of g.csv, interval: [0.9, 1.2], measured_on: [mine],\n"                      \
  "     range: {m: [16, 1024], n: [16, 1024], k: [16, 1024], dtype: [bf16]}}\n"                    \
  "  all_gather:\n"                                                                                \
  "  - {level: 0, data: 9 rows of c.csv, interval: [0.8, 1.1], measured_on: [mine],\n"             \
  "     range: {ranks: [2, 8], ranks_per_node: [2, 8], bytes: [512, 1048576]}}\n"                  \
  "  ag_matmul:\n"                                                                                 \
  "  - {schedule: ring, level: 0, data: r.csv, interval: [0.5, 2], measured_on: [mine]}\n"
#define GEMM "gemm --m 64 --n 64 --k 64"
#define GATHER "all_gather --bytes 1MiB --ranks"
#define MATMUL "ag_matmul --ranks 2 --m 64 --n 64 --k 64 --schedule"

static const tr_node *answer_with(const char *records, const char *question) {
  const char *text =
      tr_format(test_arena(), "format: 1\nname: mine\nbase: h100-sxm\ncalibration:\n%s", records);
  return tilerank_json("sim %s --machine %s", question, scratch_file("mine.yaml", text));
}

static void assert_interval(const tr_node *answer, double low, double high, bool extrapolated) {
  assert_near(number_at(answer, "low_us"), low * number_at(answer, "time_us"), 1e-6);
  assert_near(number_at(answer, "high_us"), high * number_at(answer, "time_us"), 1e-6);
  cr_assert_str_eq(text_at(answer, "extrapolated"), extrapolated ? "true" : "false");
}

static void assert_no_interval(const tr_node *answer, const char *why) {
  cr_assert_null(tr_node_get(answer, "low_us"));
  cr_assert_str_eq(text_at(answer, "extrapolated"), "true");
  assert_holds(text_at(answer, "evidence"), why);
}

Test(evidence, each_op_schedule_and_level_has_its_own_interval) {
  assert_interval(answer_with(RECORDS, GEMM), 0.9, 1.2, false);
  assert_interval(answer_with(RECORDS, GEMM " --dtype fp16"), 0.9, 1.2, false);
  assert_interval(answer_with(RECORDS, GATHER " 4"), 0.8, 1.1, false);
  assert_interval(answer_with(RECORDS, MATMUL " ring"), 0.5, 2, true);
  assert_no_interval(answer_with(RECORDS, GATHER " 16"),
                     "no all_gather was measured over the network");
  assert_no_interval(answer_with(RECORDS, MATMUL " serial"), "no serial ag_matmul");
  assert_no_interval(answer_with(RECORDS, "all_reduce --bytes 64 --ranks 2"), "no all_reduce");
  assert_no_interval(answer_with(RECORDS, GEMM " --dtype fp8"), "dtype fp8");
}

Test(evidence, a_size_beyond_the_range_is_extrapolated) {
  assert_interval(answer_with(RECORDS, "gemm --m 1024 --n 16 --k 1025"), 0.9, 1.2, true);
  outcome done = tilerank("sim gemm --m 8 --n 64 --k 64 --machine mine.yaml");
  assert_holds(tr_format(test_arena(), "%s%s", done.out, done.err), "m lies outside");
}

Test(evidence, a_placement_between_measured_ones_is_not_measured) {
  const char *format =
      "  all_gather:\n"
      "  - {level: 1, data: c.csv, interval: [0.95, 1.2], measured_on: [mine], %s\n"
      "     range: {ranks: [2, 80], ranks_per_node: [1, 8], bytes: [1, 1e9]}}\n";
  const char *listed = tr_format(test_arena(), format, "placements: [1, 2, 8],");
  const char *unlisted = tr_format(test_arena(), format, "");
  assert_interval(answer_with(listed, GATHER " 16 --ranks-per-node 2"), 0.95, 1.2, false);
  assert_interval(answer_with(listed, GATHER " 16 --ranks-per-node 4"), 1 / 1.2, 1.44, true);
  assert_interval(answer_with(unlisted, GATHER " 16"), 0.95, 1.2, false);
  assert_interval(answer_with(unlisted, GATHER " 16 --ranks-per-node 2"), 1 / 1.2, 1.44, true);
}

Test(evidence, a_fused_scatter_says_whose_kernels_stand_behind_it) {
  const char *question =
      "sim matmul_rs --machine h200-sxm --ranks 8 --m 8192 --n 8192 --k 8192 --json --schedule";
  assert_holds(tilerank("%s fused", question).out, "Flux itself differs");
  cr_assert_null(strstr(tilerank("%s serial", question).out, "Flux"));
}

Test(evidence, only_a_setting_that_bears_on_it_drops_the_interval) {
  assert_no_interval(answer_with(RECORDS, GEMM " --set chip.sms=64"), "chip.sms");
  assert_no_interval(answer_with(RECORDS, GATHER " 4 --set 'fabric.nvlink.latency=9 us'"),
                     "latency");
  assert_interval(answer_with(RECORDS, GEMM " --set 'fabric.0.latency=9 us'"), 0.9, 1.2, false);
  assert_interval(answer_with(RECORDS, GEMM " --set 'chip.memory.size=40 GiB'"), 0.9, 1.2, false);
  assert_interval(answer_with(RECORDS, GATHER " 4 --set 'fabric.1.latency=9 us'"), 0.8, 1.1, false);
  assert_interval(answer_with(RECORDS, GATHER " 4 --set 'chip.peak.bf16=9 TFLOP/s'"), 0.8, 1.1,
                  false);
}

Test(evidence, a_variant_says_that_it_inherits) {
  answer_with(RECORDS, GEMM);
  scratch_file("variant.yaml", "format: 1\nname: variant\nbase: mine.yaml\n");
  const tr_node *answer = tilerank_json("sim " GEMM " --machine variant.yaml");
  assert_interval(answer, 0.9, 1.2, true);
  cr_assert_str_eq(text_at(answer, "evidence"), "inherited from mine: 50 rows of g.csv");
}

Test(evidence, an_unmeasured_machine_says_so_but_the_ideal_one_need_not) {
  assert_no_interval(tilerank_json("sim " GEMM " --machine cpu-core --dtype fp32"),
                     "no measurements");
  const tr_node *ideal = tilerank_json("sim " GEMM " --machine ideal");
  cr_assert_str_eq(text_at(ideal, "extrapolated"), "false");
  cr_assert_null(tr_node_get(ideal, "evidence"));
}

Test(evidence, malformed_records_give_no_interval) {
  static const char *const records[] = {"7",
                                        "{a: b}",
                                        "[7, [], ~]",
                                        "[{level: x}]",
                                        "[{data: d, interval: 3}]",
                                        "[{data: d, interval: [2, 1]}]",
                                        "[{data: d, interval: [~, [1]]}]",
                                        "[{data: [], interval: [1, 2]}]",
                                        "[{data: d, interval: [1, inf]}]",
                                        "[{data: d, interval: [1, 2], range: {dtype: 3}}]"};
  for (int i = 0; i < TR_COUNT(records); i++)
    assert_no_interval(answer_with(tr_format(test_arena(), "  gemm: %s\n", records[i]), GEMM),
                       "none");
}

Test(evidence, a_setting_written_into_a_file_takes_its_intervals_with_it) {
  answer_with(RECORDS, GEMM);
  scratch_file("new.yaml", tilerank("machines mine.yaml --set 'fabric.0.latency=9 us'").out);
  assert_interval(tilerank_json("sim " GEMM " --machine new.yaml"), 0.9, 1.2, false);
  assert_no_interval(tilerank_json("sim " GATHER " 4 --machine new.yaml"), "no all_gather");
}

Test(evidence, the_ipu_knows_that_transposed_operands_were_not_measured) {
  const char *gemm = "sim gemm --machine ipu-bow --m 1024 --n 1024 --k 1024 --partials fp16";
  cr_assert_str_eq(text_at(tilerank_json("%s", gemm), "extrapolated"), "false");
  cr_assert_str_eq(text_at(tilerank_json("%s --trans-a true", gemm), "extrapolated"), "true");
}

/* The times are those that the first release gave. */
Test(evidence, a_file_of_format_1_keeps_its_times) {
  static const struct {
    const char *question;
    double time_us, tolerance;
  } cases[] = {
      {"all_gather --ranks 8 --bytes 32MiB", 137.48, 0.001},
      {"all_reduce --ranks 8 --bytes 1GiB", 4017.6, 0.005},
      {"all_to_all --ranks 8 --bytes 1MiB", 17.016, 0.001},
      {"all_gather --ranks 80 --bytes 32MiB", 693.35, 0.02},
      {"all_reduce --ranks 80 --bytes 1GiB", 6380.7, 0.05},
      {"all_reduce --ranks 80 --bytes 32MiB", 729.65, 0.3},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_near(number_at(tilerank_json("sim %s --machine %s/tests/measure/format_1.yaml",
                                        cases[i].question, TR_CHECKOUT),
                          "time_us"),
                cases[i].time_us, cases[i].tolerance);
}

/* Users keep their calibrated machines, so this file must load for ever. Never rewrite it. */
Test(evidence, a_file_of_format_1_keeps_its_meaning) {
  const tr_node *answer =
      tilerank_json("sim " GATHER " 8 --machine %s/tests/measure/format_1.yaml", TR_CHECKOUT);
  cr_assert_str_eq(text_at(answer, "evidence"), "20 rows of nccl.csv");
  cr_assert_gt(number_at(answer, "high_us"), number_at(answer, "low_us"));
}

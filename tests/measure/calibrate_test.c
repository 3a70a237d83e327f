#include "model/base/file.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "model/machine/machine_file.h"
#include "sim/study/calibrate/unknowns.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

/* The measurements here are the model's own times on a machine whose parameters the test chose. */

static const char *gemm_questions(uint64_t seed, int count) {
  const char *text = "op,m,n,k\n";
  for (int i = 0; i < count; i++) {
    int m = 1 << tr_random_between(&seed, 0, 14), n = 3 << tr_random_between(&seed, 5, 12);
    text = tr_format(test_arena(), "%sgemm,%d,%d,%d\n", text, m, n,
                     5 << tr_random_between(&seed, 5, 11));
  }
  return text;
}

static const char *gather_questions(void) {
  const char *text = "op,ranks,bytes\n";
  for (int i = 0; i < 12; i++)
    text = tr_format(test_arena(), "%sall_gather,4,%d\n", text, 256 << (2 * i));
  return text;
}

/* Writes NAME: each question with its time on the machine, times `factor`, give or take `noise`. */
static void measure(const char *name, const char *questions, const char *machine, const char *label,
                    double factor, double noise) {
  scratch_file("questions.csv", questions);
  outcome done = tilerank("predict questions.csv --machine %s", machine);
  cr_assert_eq(done.status, 0, "%s", done.err);
  uint64_t seed = 9;
  size_t length = strcspn(questions, "\n");
  const char *text = tr_format(test_arena(), "machine,%.*s,time_us\n", (int)length, questions);
  for (const char *answer = done.out; *(questions += length + 1);) {
    answer = strchr(answer, '\n') + 1;
    length = strcspn(questions, "\n");
    double jitter = 1 + noise * (double)tr_random_between(&seed, -100, 100) / 100;
    text = tr_format(test_arena(), "%s%s,%.*s,%.9g\n", text, label, (int)length, questions,
                     strtod(answer + length + 1, NULL) * factor * jitter);
  }
  scratch_file(name, text);
}

static double error_on(const char *file, const char *machine) {
  return number_at(tilerank_json("compare %s --machine %s", file, machine), "mean_error_pct");
}

static const tr_machine *written(const char *name) {
  tr_error error;
  const tr_machine *machine = tr_machine_load(test_arena(), scratch_path(name), &error);
  cr_assert(machine, "%s", error.message);
  return machine;
}

static const char *text_of(const char *name) {
  tr_error error;
  return tr_read_text(test_arena(), scratch_path(name), &error);
}

static bool lists(const tr_node *report, const char *key, const char *text) {
  const tr_node *list = tr_node_get(report, key);
  for (int64_t i = 0; i < list->children.count; i++)
    if (strcmp(list->children.items[i]->text, text) == 0)
      return true;
  return false;
}

Test(calibrate, recovers_planted_parameters_despite_a_stray_row) {
  measure("g.csv", gemm_questions(1, 50),
          "h100-sxm --set 'chip.fitted.launch=6 us' --set chip.fitted.gemm.math_overhead=0.7", "",
          1, 0);
  scratch_file("stray.csv", "op,m,n,k,time_us\ngemm,8192,8192,8192,99999\n");
  const tr_node *report = tilerank_json("calibrate g.csv stray.csv --machine h100-sxm -o new.yaml");
  assert_near(written("new.yaml")->chip.gpu.launch_s, 6e-6, 0.05);
  assert_near(written("new.yaml")->chip.gpu.gemm.math_overhead, 0.7, 0.05);
  cr_assert(lists(report, "undetermined", "library.fitted.launch"));
  cr_assert_eq(written("new.yaml")->library.fitted.launch_s,
               built_in_machine("h100-sxm")->library.fitted.launch_s);
}

Test(calibrate, a_few_impossibly_fast_rows_leave_the_datasheet_alone) {
  measure("g.csv", gemm_questions(1, 80), "h100-sxm", "", 1.2, 0);
  scratch_file("stray.csv", "op,m,n,k,time_us\ngemm,8192,8192,8192,150\ngemm,8192,8192,4096,75\n");
  tilerank_json("calibrate g.csv stray.csv --machine h100-sxm -o new.yaml");
  cr_assert_eq(written("new.yaml")->chip.peak_flops[TR_BF16],
               built_in_machine("h100-sxm")->chip.peak_flops[TR_BF16]);
}

Test(calibrate, times_a_thousandfold_off_draw_a_warning) {
  measure("g.csv", gemm_questions(1, 10), "h100-sxm", "", 1000, 0);
  assert_holds(tilerank("calibrate g.csv --machine h100-sxm -o new.yaml").err, "check the unit");
  measure("c.csv",
          "op,ranks,bytes\n"
          "all_gather,4,4\nall_gather,4,8\nall_gather,4,16\nall_gather,4,32\n"
          "all_gather,8,8\nall_gather,8,16\nall_gather,8,32\nall_gather,8,64\n",
          "h100-sxm", "", 0.001, 0);
  assert_holds(tilerank("calibrate c.csv --machine h100-sxm -o new.yaml").err, "check the unit");
}

Test(calibrate, twenty_noisy_rows_of_a_slower_chip_generalise) {
  measure("few.csv", gemm_questions(2, 20), "h100-sxm", "", 1.4, 0.08);
  measure("other.csv", gemm_questions(3, 100), "h100-sxm", "", 1.4, 0);
  const tr_node *report = tilerank_json("calibrate few.csv --machine h100-sxm -o new.yaml");
  cr_assert_lt(error_on("other.csv", "new.yaml"), 4, "no worse than the rows' own noise");
  cr_assert_gt(number_at(report, "held_out_error_pct"), number_at(report, "fitted_error_pct"));
  const tr_node *seen = tilerank_json("compare few.csv --machine new.yaml");
  assert_near(number_at(seen, "fitted_error_pct"), number_at(report, "fitted_error_pct"), 0.01);
  assert_near(number_at(seen, "cross_validated_error_pct"), number_at(report, "held_out_error_pct"),
              1e-6);
  cr_assert_eq(number_at(tilerank_json("compare other.csv --machine new.yaml"), "fitted_rows"), 0);
}

/* Uniform noise of 20% has a mean size of 10%, which no honest estimate can undercut by much. */
Test(calibrate, neither_repeats_nor_refits_flatter_the_held_out_error) {
  measure("g.csv", gemm_questions(4, 25), "h100-sxm", "", 1, 0.2);
  const tr_node *first = tilerank_json("calibrate g.csv g.csv g.csv --machine h100-sxm -o 1.yaml");
  const tr_node *second = tilerank_json("calibrate g.csv --machine 1.yaml -o 2.yaml");
  cr_assert_gt(number_at(first, "held_out_error_pct"), 9);
  cr_assert_gt(number_at(second, "held_out_error_pct"), 9);
}

Test(calibrate, the_same_input_gives_the_same_file) {
  measure("g.csv", gemm_questions(5, 12), "h100-sxm", "", 1.1, 0.05);
  outcome done = tilerank("calibrate g.csv --machine h100-sxm --name x -o 1.yaml");
  assert_holds(done.out, "held out");
  tilerank("calibrate g.csv --machine h100-sxm --name x -o 2.yaml");
  cr_assert_str_eq(text_of("1.yaml"), text_of("2.yaml"));
}

Test(calibrate, keeps_the_records_that_it_does_not_bear_on) {
  measure("g.csv", gemm_questions(6, 12), "h100-sxm", "", 1.1, 0.05);
  measure("c.csv", gather_questions(), "h100-sxm", "", 1.5, 0.02);
  const char *matmuls = "op,schedule,ranks,m,n,k\nag_matmul,serial,2,512,512,512\n"
                        "ag_matmul,serial,2,4096,512,512\n";
  measure("m.csv", matmuls, "h100-sxm", "", 1.05, 0.02);
  tilerank_json("calibrate g.csv m.csv --machine h100-sxm -o chip.yaml");
  const tr_node *report = tilerank_json("calibrate c.csv --machine chip.yaml -o node.yaml");
  cr_assert(lists(report, "inherited", "gemm"));
  cr_assert(lists(report, "dropped", "serial ag_matmul at level 0"));
  cr_assert_lt(number_at(report, "held_out_error_pct"), 5);
  assert_holds(
      text_at(tilerank_json("sim gemm --m 64 --n 384 --k 640 --machine node.yaml"), "evidence"),
      "inherited from chip: 12 rows of g.csv");
  const tr_node *own = tilerank_json("sim all_gather --ranks 4 --bytes 1MiB --machine node.yaml");
  cr_assert_str_eq(text_at(own, "evidence"), "12 rows of c.csv");
  cr_assert_str_eq(text_at(own, "extrapolated"), "false");
}

Test(calibrate, a_variant_runs_on_its_own_datasheet_and_a_stranger_not_at_all) {
  measure("h100.csv", gather_questions(), "h100-sxm", "h100-sxm", 1, 0);
  measure("h800.csv", gather_questions(), "h800-sxm", "h800-sxm", 1, 0);
  measure("a100.csv", gather_questions(), "a100-sxm", "a100-sxm", 1, 0);
  assert_refused("calibrate h100.csv a100.csv --machine h100-sxm -o new.yaml",
                 "a100-sxm (12 rows)");
  const tr_node *report = tilerank_json(
      "calibrate h100.csv h800.csv a100.csv --only-related --machine h100-sxm -o new.yaml");
  cr_assert_eq(number_at(report, "rows"), 24);
  cr_assert_lt(number_at(report, "held_out_error_pct"), 0.1);
  assert_holds(tilerank("calibrate a100.csv --machine h100-sxm -o new.yaml").err, "name a100-sxm");
}

Test(calibrate, kept_parameters_do_not_move) {
  measure("g.csv", gemm_questions(7, 12), "h100-sxm", "", 1.5, 0);
  tilerank_json("calibrate g.csv --machine h100-sxm --keep chip.fitted.gemm -o new.yaml");
  const tr_gpu *base = &built_in_machine("h100-sxm")->chip.gpu,
               *fitted = &written("new.yaml")->chip.gpu;
  cr_assert(fitted->gemm.math_overhead == base->gemm.math_overhead &&
            fitted->launch_s > base->launch_s);
}

Test(calibrate, with_nothing_to_fit_it_records_the_error) {
  measure("g.csv", gemm_questions(7, 12), "h100-sxm", "", 1.25, 0);
  const tr_node *report =
      tilerank_json("calibrate g.csv --machine h100-sxm --fit library -o new.yaml");
  assert_near(number_at(report, "held_out_error_pct"), 20, 1e-3);
  cr_assert_gt(number_at(tilerank_json("compare g.csv --machine new.yaml"), "inside_interval_pct"),
               99);
}

Test(calibrate, a_faster_chip_raises_the_datasheet_and_says_so) {
  const char *faster = "h100-sxm --set 'chip.peak.bf16=2500 TFLOP/s'";
  measure("g.csv", gemm_questions(9, 60), faster, "", 1, 0);
  outcome done = tilerank("calibrate g.csv --machine h100-sxm -o new.yaml");
  assert_holds(done.err, "chip.peak.bf16 is raised from 989 TFLOP/s");
  assert_holds(text_at(written("new.yaml")->sources, "chip.peak.bf16"), "raised by calibrate");
  cr_assert_eq(written("new.yaml")->chip.memory_bandwidth, 3.35e12);
  cr_assert_lt(error_on("g.csv", "new.yaml"), 2);
  const tr_node *report = tilerank_json("calibrate g.csv --machine %s -o new.yaml", faster);
  cr_assert_lt(number_at(report, "base_error_pct"), 0.01);
  cr_assert_eq(written("new.yaml")->chip.peak_flops[TR_BF16], 2500e12);
}

Test(calibrate, a_slow_network_is_not_blamed_on_the_links_within_a_node) {
  const char *questions = "op,ranks,bytes\n";
  for (int i = 0; i < 10; i++)
    questions = tr_format(test_arena(), "%sall_gather,16,%d\n", questions, 1 << (21 + i));
  measure("c.csv", questions, "h100-sxm --set fabric.1.fitted.efficiency=0.3", "", 1, 0);
  const tr_node *report = tilerank_json("calibrate c.csv --machine h100-sxm -o new.yaml");
  cr_assert(lists(report, "undetermined", "fabric.0.fitted.efficiency"));
  assert_near(written("new.yaml")->levels[1].fitted.efficiency, 0.3, 0.1);
}

Test(calibrate, rows_across_nodes_leave_one_node_alone) {
  const char *questions = "op,ranks,bytes\n";
  for (int i = 0; i < 10; i++)
    questions = tr_format(test_arena(), "%sall_gather,16,%d\n", questions, 64 << (2 * i));
  measure("c.csv", questions, "h100-sxm", "", 3, 0);
  const tr_node *report = tilerank_json("calibrate c.csv --machine h100-sxm -o new.yaml");
  cr_assert_lt(number_at(report, "fitted_error_pct"), 20);
  cr_assert(lists(report, "inherited", "all_reduce at level 0"));
  const char *node = "sim all_reduce --ranks 8 --bytes 1MiB --machine";
  cr_assert_eq(number_at(tilerank_json("%s new.yaml", node), "time_us"),
               number_at(tilerank_json("%s h100-sxm", node), "time_us"));
}

Test(calibrate, fp8_rows_leave_bf16_and_its_interval_alone) {
  const char *questions = "op,dtype,scaling,m,n,k\n";
  for (int i = 0; i < 10; i++)
    questions = tr_format(test_arena(), "%sgemm,fp8,tensorwise,%d,4096,4096\n", questions, 16 << i);
  measure("g.csv", questions, "h100-sxm --set 'chip.fitted.cast.launch=30 us'", "", 1, 0);
  cr_assert_lt(number_at(tilerank_json("calibrate g.csv --machine h100-sxm -o new.yaml"),
                         "fitted_error_pct"),
               5);
  const char *gemm = "sim gemm --m 512 --n 4096 --k 4096 --machine";
  cr_assert_eq(number_at(tilerank_json("%s new.yaml", gemm), "high_us"),
               number_at(tilerank_json("%s h100-sxm", gemm), "high_us"));
  cr_assert_str_eq(
      text_at(tilerank_json("%s new.yaml --dtype fp8 --scaling tensorwise", gemm), "evidence"),
      "10 rows of g.csv");
}

Test(calibrate, it_names_files_that_disagree_and_answers_that_move_without_rows) {
  measure("a.csv", gather_questions(), "h100-sxm", "", 2, 0);
  measure("b.csv", gather_questions(), "h100-sxm", "", 3, 0);
  measure("c.csv", gather_questions(), "h100-sxm", "", 2, 0.03);
  outcome done = tilerank("calibrate a.csv b.csv c.csv --machine h100-sxm -o new.yaml");
  assert_holds(done.err, "a.csv and b.csv disagree by 50% on the 12 questions");
  cr_assert_null(strstr(done.err, "c.csv disagree"));
  assert_holds(done.err, "the fit changes answers that it has no rows for");
  assert_holds(done.err, "reduce_scatter at level 0 by up to +");
  measure("same.csv", gather_questions(), "h100-sxm", "", 1, 0);
  cr_assert_null(
      strstr(tilerank("calibrate same.csv --machine h100-sxm -o new.yaml").err, "no rows for"));
}

Test(calibrate, a_row_runs_with_its_own_settings) {
  const char *questions = "op,ranks,fabric.0.bandwidth,bytes\n";
  for (int i = 0; i < 10; i++)
    questions = tr_format(test_arena(), "%sall_gather,4,%d GB/s,%d\n", questions, i % 2 ? 100 : 450,
                          1 << (20 + i));
  measure("c.csv", questions, "h100-sxm", "", 1, 0);
  const tr_node *report = tilerank_json("calibrate c.csv --machine h100-sxm -o new.yaml");
  cr_assert_lt(number_at(report, "held_out_error_pct"), 0.1);
}

Test(calibrate, refusals_leave_no_file) {
  measure("g.csv", gemm_questions(8, 12), "h100-sxm", "", 1, 0);
  measure("few.csv", gemm_questions(8, 4), "h100-sxm", "", 1, 0);
  assert_refused("calibrate few.csv few.csv few.csv --machine h100-sxm -o new.yaml",
                 "too few rows");
  assert_refused("calibrate g.csv --machine ideal -o new.yaml", "no fitted parameters");
  measure("ms.csv", gemm_questions(8, 12), "h100-sxm", "", 1e-3, 0);
  assert_refused("calibrate ms.csv --machine h100-sxm -o new.yaml", "check the unit");
  assert_refused("calibrate g.csv --machine h100-sxm --keep chp -o new.yaml", "--keep");
  assert_refused("calibrate g.csv --machine h100-sxm -o ./g.csv", "overwrite");
  cr_assert_neq(access(scratch_path("new.yaml"), F_OK), 0);
}

Test(calibrate, a_coordinate_is_a_logarithm_within_the_limits) {
  double value = 0.5;
  tr_parameter share = {"chip.fitted.efficiency", &value, TR_UNITLESS, 1, 0.01};
  assert_near(tr_value_at(&share, log(1.2)), 0.6, 1e-6);
  cr_assert_leq(tr_value_at(&share, 100), 1);
  cr_assert_eq(tr_value_at(&share, -100), 0.01);
  value = 1;
  assert_near(tr_value_at(&share, 1e-9), 1, 0.003);
}

Test(probe, its_file_is_a_measurement_file) {
  const char *probe = TR_PROGRAM "-probe";
  if (access(probe, X_OK) != 0)
    cr_skip_test("no BLAS was found, so the probe was not built");
  cr_assert_eq(
      system(tr_format(test_arena(), "'%s' --device cpu --shapes 3 --gflop 0.001 --repeats 1 >'%s'",
                       probe, scratch_path("p.csv"))),
      0);
  cr_assert_eq(number_at(tilerank_json("compare p.csv --machine cpu-core"), "rows"), 3);
}

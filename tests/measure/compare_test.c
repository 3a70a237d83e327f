#include "model/base/file.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

/* On the ideal chip these take 2mnk / (100 TFLOP/s): 20, 160 and 540 us. The errors are +25%, -20%
 * and +8%. */
#define ROWS                                                                                       \
  "op,m,n,k,time_us\ngemm,1000,1000,1000,16\ngemm,2000,2000,2000,200\ngemm,3000,3000,3000,500\n"

static const tr_node *compared(const char *text) {
  return tilerank_json("compare %s --machine ideal", scratch_file("m.csv", text));
}

static const tr_node *item(const tr_node *map, const char *list, int index) {
  cr_assert_gt(tr_node_get(map, list)->children.count, index);
  return tr_node_get(map, list)->children.items[index];
}

Test(compare, statistics_of_known_errors) {
  const tr_node *summary = compared(ROWS);
  cr_assert_eq(number_at(summary, "rows"), 3);
  assert_near(number_at(summary, "bias_pct"), 13.0 / 3, 1e-6);
  assert_near(number_at(summary, "mean_error_pct"), 53.0 / 3, 1e-6);
  assert_near(number_at(summary, "median_error_pct"), 20, 1e-6);
  assert_near(number_at(summary, "p90_error_pct"), 24, 1e-6);
  cr_assert_str_eq(text_at(item(summary, "worst", 0), "row"), "m.csv:2");
  cr_assert_str_eq(text_at(item(summary, "by_size", 0), "size"), "1 to 10 GFLOP");
  assert_near(number_at(item(summary, "by_size", 1), "bias_pct"), -6, 1e-6);
}

Test(compare, other_units_and_locales_agree) {
  static const char *const files[] = {
      "OP;M;N;K;Time (ms)\r\nGEMM;1.000;1.000;1.000;0,016\r\nGEMM;2000;2000;2000;0,2\r\n"
      "GEMM;3000;3000;3000;0,5\r\n",
      "Bench\n\ntime_s\top\tranks\tm\tn\tk\n1.6e-5\tgemm\t\t1e3\t1000\t1000.0\n"
      "2E-04\tgemm\t\t2000\t2000\t2000\n\tgemm\t\t1\t1\t1\n0.0005\tgemm\t\t3000\t3000\t3000\n"};
  for (int i = 0; i < TR_COUNT(files); i++)
    assert_near(number_at(compared(files[i]), "mean_error_pct"), 53.0 / 3, 1e-6);
}

Test(compare, measured_parts) {
  const tr_node *summary =
      compared("op,m,n,k,time_us,compute_ms,exposed_comm_us,peak_memory_bytes\n"
               "gemm,1000,1000,1000,30,0.025,0,8 MB\ngemm,8,8,8,1,,,\n");
  assert_near(number_at(item(summary, "parts", 0), "bias_pct"), -20, 1e-6);
  cr_assert_null(tr_node_get(item(summary, "parts", 1), "bias_pct"), "zero has no relative error");
  assert_near(number_at(item(summary, "parts", 2), "bias_pct"), -25, 1e-6);
}

Test(compare, a_part_that_the_op_lacks_is_no_error) {
  const tr_node *summary = compared("op,m,n,k,time_us,bubble_us\ngemm,1000,1000,1000,30,5\n");
  cr_assert_eq(tr_node_length(tr_node_get(summary, "parts")), 0);
}

Test(compare, impossible_rows_are_named_and_counted) {
  scratch_file("m.csv", "op,ranks,m,n,k,time_us\nmatmul_rs,8,100,64,64,5\ngemm,,8,8,8,1\n");
  outcome done = tilerank("compare m.csv --machine ideal --json");
  assert_holds(done.err, "m.csv:2: left out");
  assert_holds(done.out, "\"impossible_rows\": 1");
}

Test(compare, settings_change_the_machine) {
  scratch_file("m.csv", ROWS);
  const tr_node *summary =
      tilerank_json("compare m.csv --machine ideal --set 'chip.peak.bf16=50 TFLOP/s'");
  assert_near(number_at(item(summary, "worst", 0), "predicted_us"), 40, 1e-6);
}

Test(compare, stores_each_measurement_once_and_plots) {
  scratch_file("m.csv", ROWS);
  cr_assert_eq(tilerank("compare m.csv --machine ideal --db m.db").status, 0);
  outcome done = tilerank("compare m.csv --machine ideal --db m.db --plot m.svg");
  assert_holds(done.out, "The worst rows");
  cr_assert_eq(access(scratch_path("m.svg"), R_OK), 0, "%s", done.err);
  sqlite3 *database;
  sqlite3_stmt *sums;
  sqlite3_open(scratch_path("m.db"), &database);
  sqlite3_prepare_v2(database, "select sum(measured_us), sum(time_us) from results", -1, &sums,
                     NULL);
  cr_assert_eq(sqlite3_step(sums), SQLITE_ROW);
  assert_near(sqlite3_column_double(sums, 0), 716, 1e-9);
  assert_near(sqlite3_column_double(sums, 1), 720, 1e-6);
  sqlite3_finalize(sums);
  sqlite3_close(database);
}

Test(compare, mistakes_name_their_place) {
  static const char *const cases[][2] = {
      {"op,m,n,k,time_us\ngemm,8,8,8,fast\n", "m.csv:2: time_us: "},
      {"op,m,n,k,time_ms\ngemm,8,8,8,-1\n", "m.csv:2: time_ms: "},
      {"op,m,n,k,time\ngemm,8,8,8,1\n", "time_us, time_ms or time_s"},
      {"op,m,n,k,time_us,time_s\ngemm,8,8,8,1,1\n", "keep one"},
      {"op,m,n,k,dtpye,time_us\ngemm,8,8,8,fp8,1\n", "did you mean 'dtype'"},
      {"op,m,n,k,bytes,time_us\ngemm,8,8,8,,1\ngemm,8,8,8,64,1\n", "m.csv:3: "},
      {"m,n,k,time_us\n8,8,8,1\n", "no op column"},
      {"op,m,n,k,time_us\n", "no rows"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    scratch_file("m.csv", cases[i][0]);
    assert_refused("compare m.csv --machine ideal", cases[i][1]);
  }
  scratch_file("m.csv", ROWS);
  assert_refused("compare m.csv", "give --machine");
}

Test(predict, echoes_the_rows_in_order) {
  scratch_file("q.csv",
               "Machine;op;ranks;m;n;k;time_us;note\nh100-sxm;gemm;;1000;1000;1000;1,5;=A1\n"
               ";matmul_rs;8;100;64;64;?;a,b\n");
  outcome done = tilerank("predict q.csv --machine ideal");
  assert_holds(done.out, "Machine,op,ranks,m,n,k,time_us,note,predicted_us,low_us,high_us,"
                         "extrapolated,fits,reason\nideal,gemm,,1000,1000,1000,1.5,'=A1,20,,,false,"
                         "true,\nideal,matmul_rs,8,100,64,64,?,\"a,b\",,,,,,");
  assert_holds(strstr(done.out, "matmul_rs"), "divi");
  assert_holds(done.err, "without effect on the predictions: note\n");
  scratch_file("again.csv", done.out);
  cr_assert_str_eq(tilerank("predict again.csv").out, done.out);
}

Test(validate, prints_a_row_for_each_measurement_file) {
  scratch_file("a.csv", "machine,op,m,n,k,time_us\nideal,gemm,1000,1000,1000,16\n");
  scratch_file("other.csv", "colour\nred\n");
  const char *table = scratch_path("table.md");
  cr_assert_eq(
      system(tr_format(test_arena(), "'%s/tests/accuracy/validate.sh' '%s' '%s' >'%s' 2>&1",
                       TR_CHECKOUT, TR_PROGRAM, scratch_path(""), table)),
      0);
  tr_error error;
  const char *text = tr_read_text(test_arena(), table, &error);
  assert_holds(text, "| a.csv | 1 | 0 | - | - | 25.0% | +25.0% | 25.0% | - |");
  assert_holds(text, "skipped: ");
}

Test(compare, every_published_figure_has_a_prediction) {
  const tr_node *summary = tilerank_json("compare %s/data/measurements/published.csv", TR_CHECKOUT);
  cr_assert_eq(number_at(summary, "impossible_rows"), 0);
  cr_assert_gt(number_at(summary, "rows"), 30);
}

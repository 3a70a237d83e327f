#include "model/base/random.h"
#include "sim/study/plot/survey.h"
#include "tests/plot/pictures.h"

#include <stdlib.h>

static const char *report(void) {
  outcome done = tilerank("report rows.db -o rows.html");
  cr_assert_eq(done.status, 0, "%s", done.err);
  return scratch_text("rows.html");
}

static const char collectives[] = "op: all_reduce\nmachine: ideal\nranks: [2, 4, 8]\n"
                                  "bytes: [1kB, 1MB, 1GB]\nalgorithm: [ring, direct, in_switch]\n";

Test(report, stands_alone_and_holds_each_kind_of_picture) {
  sweep(collectives);
  const char *page = report();
  assert_holds(page, "27 rows, 9 infeasible");
  assert_holds(page, "Ranked over algorithm");
  assert_holds(page, "<desc>all_reduce: bus bandwidth by ranks and bytes");
  assert_holds(page, "<desc>Where the time goes");
  assert_holds(page, "<desc>all_reduce: predicted time against ranks");
  assert_holds(page, collectives);
  cr_assert_eq(occurrences(page, "<svg"), occurrences(page, "</svg>"));
  cr_assert_eq(occurrences(page, "href="), occurrences(page, "href='#"));
  cr_assert_eq(occurrences(page, "src=") + occurrences(page, "<script"), 0);
}

Test(report, takes_a_single_row_or_only_infeasible_ones) {
  sweep("op: all_reduce\nmachine: ideal\nranks: 4\nbytes: 1MB\nalgorithm: in_switch\n");
  assert_holds(report(), "1 infeasible row");
  cr_assert_eq(tilerank("sim gemm --machine ideal --m 4096 --n 4096 --k 4096 --db rows.db").status,
               0);
  assert_holds(report(), "1.374 ms");
}

Test(report, a_comparison_gets_the_parity_plot) {
  scratch_file("a.csv", "machine,op,m,n,k,time_us\nideal,gemm,5000,5000,5000,2000\n");
  cr_assert_eq(tilerank("compare a.csv --db rows.db").status, 0);
  assert_holds(report(), "mean error 25.0%"); /* 2 x 5000^3 / 100 TFLOP/s = 2500 us */
}

Test(report, a_name_stays_text) {
  scratch_file("odd.yaml",
               "format: 1\nname: '<i>&amp;`touch made`'\n"
               "chip: {kind: ideal, peak: {bf16: 1 TFLOP/s},"
               " memory: {size: 1 GiB, bandwidth: 1 TB/s}}\n"
               "fabric: [{topology: switch, size: 2, bandwidth: 1 GB/s, latency: 1 us}]\n");
  sweep("op: gemm\nmachine: [odd.yaml, ideal]\nm: [64, 128]\nn: 64\nk: 64 # </pre><i>\n");
  const char *page = report();
  assert_holds(page, "&#60;i&#62;&#38;amp;`touch made`");
  cr_assert_eq(occurrences(page, "<i>"), 0);
  cr_assert_not(scratch_exists("made"));
}

Test(report, without_gnuplot_the_old_page_stays_and_the_scripts_are_kept) {
  sweep(collectives);
  scratch_file("rows.html", "old");
  setenv("PATH", scratch_path(""), 1);
  outcome done = tilerank("report rows.db -o rows.html");
  cr_assert_eq(done.status, 1);
  assert_holds(done.err, "install");
  cr_assert_str_eq(scratch_text("rows.html"), "old");
  assert_holds(scratch_text("rows.html.2.svg.gp"), "set terminal svg");
}

Test(report, the_front_is_the_rows_that_no_other_beats) {
  enum { ROWS = 300 };
  double times[ROWS], bytes[ROWS];
  uint64_t seed = 7;
  tr_rows rows = {0};
  for (int i = 0; i < ROWS; i++) {
    bytes[i] = (double)(tr_random(&seed) % 50);
    times[i] = 100 - bytes[i] + (double)(tr_random(&seed) % 40) + i * 1e-6;
    *TR_PUSH(test_arena(), &rows) = i;
  }
  tr_survey survey = {&(tr_table){test_arena()}, &(tr_variable){.values = times},
                      &(tr_variable){0},         &(tr_variable){.values = bytes},
                      &(tr_variable){0},         &(tr_variable){0}};
  tr_rows front = tr_pareto_front(&survey, rows);
  for (int i = 0; i < ROWS; i++) {
    bool beaten = false, listed = false;
    for (int j = 0; j < ROWS; j++)
      beaten |= times[j] < times[i] && bytes[j] <= bytes[i];
    for (int j = 0; j < front.count; j++)
      listed |= front.items[j] == i;
    cr_assert_neq(beaten, listed);
  }
}

Test(report, keeps_the_rows_of_a_changed_input_file_apart) {
  const char *text = "op: all_to_all\nmachine: ideal\nranks: 2\nmatrix: t.csv\n";
  scratch_file("t.csv", "src,dst,bytes\n0,1,50000\n");
  sweep(text);
  scratch_file("t.csv", "src,dst,bytes\n0,1,100000\n");
  sweep(text);
  const char *page = report();
  assert_holds(page, "input_digest make 2 problems");
  assert_holds(page, ">2 µs</td>");
  assert_holds(page, ">3 µs</td>");
}

static const char steps[] =
    "op: step\nfidelity: estimate\nlayers: 4\nhidden: 1024\nheads: 8\nffn: 4096\nvocab: 1024\n"
    "seq: 512\nglobal_batch: 16\ntrain_tokens: 2T\nranks: [2, 4]\ntp: [1, 2]\nmicrobatch: [1, 2, "
    "4]\n"
    "cases: [{machine: ideal, price: 1}, {machine: h100-sxm, price: 1000}]\n";

Test(report, opens_with_its_question_and_answer_then_evidence_then_cost) {
  sweep(steps);
  const char *parts[] = {"<h1>How to train a transformer for 2T tokens on 2 or 4 chips of",
                         "The fastest is 4 x h100-sxm: ",
                         "The cheapest is 2 x ideal: ",
                         "<h2>Evidence",
                         "<desc>Days against ranks",
                         "<desc>Cost against ranks"};
  const char *at = report();
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    cr_assert(at = strstr(at, parts[i]), "%s", parts[i]);
  at = strstr(at, "<h3>Best rows"); /* two splits in each of four problems, and the headings */
  cr_assert_eq(occurrences(at, "<tr") - occurrences(strstr(at, "</table>"), "<tr"), 9);
}

Test(report, says_when_shards_are_missing_or_a_sweep_was_interrupted) {
  scratch_file("rows.yaml", collectives);
  cr_assert_eq(tilerank("sweep rows.yaml --db rows.db --shard 0/2").status, 0);
  assert_holds(report(), "has only 1 of its 2 shards");
  sweep(collectives);
  cr_assert_eq(occurrences(report(), "rows are missing"), 0);
  sqlite3 *database;
  cr_assert_eq(sqlite3_open(scratch_path("rows.db"), &database), SQLITE_OK);
  cr_assert_eq(sqlite3_exec(database, "UPDATE runs SET finished = 0", NULL, NULL, NULL), SQLITE_OK);
  sqlite3_close(database);
  assert_holds(report(), "was interrupted");
}

Test(report, shades_the_memory_that_a_steps_chip_lacks) {
  sweep("op: step\nmachine: h100-sxm\nmodel: llama3-8b\nranks: 8\nglobal_batch: 64\nseq: 4096\n"
        "zero: 1\ntp: [2, 4]\nmicrobatch: [1, 2, 16]\nfidelity: estimate\n");
  assert_holds(report(), "Shaded: over the");
}

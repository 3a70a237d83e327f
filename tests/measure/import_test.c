#include "sim/study/measure/nccl_log.h"

#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#define DEVICES                                                                                    \
  "# nThread 1 nGpus 1 minBytes 8 maxBytes 1048576 step: 2(factor)\n# Using devices\n"             \
  "#  Rank  0 Group  0 Pid 10 on north device  0 [0x1b] GPU\n"                                     \
  "#  Rank  1 Group  0 Pid 11 on north device  1 [0x43] GPU\n"                                     \
  "#  Rank  2 Group  0 Pid 10 on south device  0 [0x1b] GPU\n"                                     \
  "#  Rank  3 Group  0 Pid 11 on south device  1 [0x43] GPU\n"
#define START "# Collective test starting: all_reduce_perf\n" DEVICES
#define HEADER                                                                                     \
  "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
#define SMALL "  1024  256  float  sum  -1  20.48  0.05  0.07  0  19.00  0.05  0.08  0\n"
#define LARGE                                                                                      \
  "  100000000  25000000  float  sum  -1  12500  8.00  12.00  0  12000  8.33  12.50  0\n"

static tr_nccl_log log_of(const char *text, tr_nccl_run hints) {
  tr_nccl_log log;
  tr_error error;
  cr_assert(tr_parse_nccl_log(test_arena(), "log", text, &hints, &log, &error), "%s",
            error.message);
  return log;
}

static const char *refusal_of(const char *text, tr_nccl_run hints) {
  tr_nccl_log log;
  tr_error error;
  cr_assert_not(tr_parse_nccl_log(test_arena(), "log", text, &hints, &log, &error));
  return tr_format(test_arena(), "%s", error.message);
}

static void assert_both_rows(const char *text) {
  tr_nccl_log log = log_of(text, (tr_nccl_run){"all_reduce", 4, 2});
  cr_assert(log.rows.count == 2 && !log.notes.count, "%s", text);
  cr_assert(log.rows.items[0].bytes == 1024 && log.rows.items[0].time_us == 20.48, "%s", text);
  cr_assert(log.rows.items[1].bytes == 100000000 && log.rows.items[1].time_us == 12500, "%s", text);
}

Test(import, prints_a_measurement_file) {
  scratch_file("a.log", START HEADER
               "  0  0  float  sum  -1  1.5  0.00  0.00  0  1.4  0.00  0.00  0\n" SMALL LARGE
               "# Collective test concluded: all_reduce_perf\n"
               "$ mpirun -np 4 ./build/sendrecv_perf -b 8\n" DEVICES HEADER
               "  4096  2048  bfloat16  sum  -1  8.19  0.50  0.50  0  8.0  0.51  0.51  N/A\n");
  outcome done = tilerank("import a.log");
  cr_assert_str_eq(done.out, "op,ranks,ranks_per_node,bytes,time_us\nall_reduce,4,2,1024,20.48\n"
                             "all_reduce,4,2,100000000,12500\nsendrecv,4,2,4096,8.19\n");
  cr_assert_str_eq(done.err, "tilerank: a.log: 3 rows read, 1 skipped (1 of size 0)\n");
}

Test(import, old_and_new_columns) {
  assert_both_rows("1024 256 float 20.48 0.05 0.07 N/A 19.0 0.05 0.08 N/A\n"
                   "100000000 25000000 float 12500 8.00 12.00 N/A 12000 8.33 12.50 N/A\n");
  assert_both_rows("1024 512 half sum 20.48 0.05 0.07 2e-03 19.0 0.05 0.08 1e-03\n"
                   "100000000 50000000 half sum 12500 8.00 12.00 2e-03 12000 8.33 12.50 0e+00\n");
  assert_both_rows("1024 1024 int8 3 20.48 0.05 0.07 0 19.0 0.05 0.08 0 2026-01-01 10:00:00\n"
                   "100000000 100000000 int8 3 12500 8.00 12.00 0 12000 8.33 12.50 0\n");
  assert_both_rows("1024 256 float sum -1 20.48 0.05 0.07 0\n"
                   "100000000 25000000 float sum -1 12500 8.00 12.00 0");
}

Test(import, launcher_prefixes_and_interleaved_messages) {
  assert_both_rows("[1,0]<stdout>:  1024 256 float sum -1[1,0]<stdout>:  20.[1,0]<stdout>:48 0.05 "
                   "0.07 0[1,0]<stdout>: 19.0 0.05 0.08 0\r\n 0: " LARGE);
  assert_both_rows("  1024 256 float sum -1north:10:10 [0] NCCL INFO Launch mode Parallel\n"
                   "south:11:12 [1] NCCL INFO Channel 00 : 0 1 2 3\n"
                   "  20.48 0.05 0.07 0north:10:10 [0] NCCL INFO comm 0x55 rank 0\n"
                   "  19.0 0.05 0.08 0\n2026-01-01T10:00:00.1Z [0] " LARGE);
  assert_both_rows("  1024 256 floatnorth:10:10 [0] NCCL INFO Connected all rings\n"
                   "  20.48 0.05 0.07 N/A 19.0 0.05 0.08 N/A\n" LARGE);
}

Test(import, tags_and_host_names_that_touch_a_number) {
  assert_both_rows(
      "[rank0]:1024 256 float sum -1 20.48[rank0]: 0.05 0.07 0 19.0 0.05 0.08 0\n"
      "\x1b[1;32m100000000 25000000 float sum -1 12500 8 12 0 12000 8.33 12.5 0\x1b[0m\n");
  assert_both_rows("# Rank 0 Pid 9 on 3e1f device 0\n# Rank 1 Pid 9 on 3e1f device 1\n"
                   "# Rank 2 Pid 9 on 77ab device 0\n# Rank 3 Pid 9 on 77ab device 1\n"
                   "1024 256 float sum -1 20.48 0.05 0.07 03e1f:9:9 [0] NCCL INFO Launch mode\n"
                   "19.0 0.05 0.08 0\n" LARGE);
}

Test(import, a_dash_reads_standard_input) {
  scratch_file("a.log", START HEADER SMALL);
  assert_holds(tilerank("import - < a.log").out, "all_reduce,4,2,1024,20.48\n");
}

Test(import, a_table_pasted_into_markdown) {
  assert_both_rows(
      "| size | count | type | redop | root | time | algbw | busbw | #wrong |\n|--|--|\n"
      "| 1024 | 256 | float | sum | -1 | **20.48** | 0.05 | 0.07 | 0 |\n"
      "|100000000|25000000|float|sum|-1|12500|8|12|0|\n");
}

Test(import, a_last_line_cut_anywhere_gives_no_wrong_time) {
  const char *text = START HEADER SMALL LARGE;
  for (size_t cut = strlen(START HEADER SMALL); cut <= strlen(text); cut++) {
    tr_nccl_log log = log_of(tr_copy_text(test_arena(), text, cut), (tr_nccl_run){0});
    cr_assert_eq(log.rows.count, cut + 1 < strlen(text) ? 1 : 2, "cut at %zu", cut);
  }
}

Test(import, faulty_rows_are_named) {
  tr_nccl_log log =
      log_of(START HEADER SMALL "2048 512 float sum -1 20.0 0.10 0.15 7 19.0 0.11 0.16 0\n"
                                "4096 1024 float sum -1 N/A N/A N/A N/A 19.0 0.22 0.32 0\n"
                                "8192 2048 float sum -1 0.02 0.41 0.61 0 0.02 0.41 0.61 0\n"
                                "# Out of bounds values : 1 FAILED\n",
             (tr_nccl_run){0});
  cr_assert(log.rows.count == 1 && log.skipped == 3);
  assert_holds(log.notes.items[0], "log:10: row skipped: it has wrong results");
  assert_holds(log.notes.items[1], "log:11: row skipped: it has no out-of-place time");
  assert_holds(log.notes.items[2], "disagree");
}

Test(import, unusable_tests_are_named) {
  static const char *const tests[][2] = {
      {START "#  Rank  4 Group  1 Pid 12 on south device  2\n" SMALL, "split into groups"},
      {"# Collective test starting: hypercube_perf\n" DEVICES SMALL, "hypercube_perf"},
      {START SMALL "# Out of bounds values : 3 FAILED\n", "wrong results"},
      {START "# size count type redop root cputime algbw busbw #wrong\n" SMALL, "host's time"},
  };
  for (int i = 0; i < TR_COUNT(tests); i++) {
    tr_nccl_log log =
        log_of(tr_format(test_arena(), "%s" START LARGE, tests[i][0]), (tr_nccl_run){0});
    cr_assert(log.rows.count == 1 && log.skipped == 1);
    assert_holds(log.notes.items[0], tests[i][1]);
    assert_holds(refusal_of(tests[i][0], (tr_nccl_run){0}), "no usable rows");
  }
}

Test(import, asks_for_what_the_log_does_not_say) {
  assert_holds(refusal_of(DEVICES SMALL, (tr_nccl_run){0}), "give --op");
  assert_holds(refusal_of(START SMALL DEVICES SMALL, (tr_nccl_run){0}), "log:15: ");
  assert_holds(refusal_of(HEADER SMALL, (tr_nccl_run){"all_reduce"}), "give --ranks");
  assert_holds(refusal_of(START "# Rank 4 Pid 9 on south device 2\n" SMALL, (tr_nccl_run){0}),
               "--ranks-per-node");
  assert_holds(refusal_of("NCCL version 2.20\n", (tr_nccl_run){0}), "no rows");
  assert_refused("import a.log --op all_redcue", "all_reduce");
}

Test(import, the_bus_bandwidth_betrays_a_wrong_flag) {
  tr_nccl_log log = log_of(DEVICES LARGE, (tr_nccl_run){"all_gather"});
  assert_holds(log.notes.items[0], "is 1.500 here, but 0.750 for all_gather on 4 ranks");
}

Test(import, damaged_logs_give_sound_rows_or_a_refusal) {
  uint64_t seed = 5;
  for (int trial = 0; trial < 500; trial++) {
    char text[] = START HEADER SMALL LARGE "north:1:1 [0] NCCL INFO x\n";
    for (int i = 0; i < 12; i++)
      text[tr_random_between(&seed, 0, sizeof text - 2)] = "0919 \n:[-e.N"[tr_random(&seed) % 12];
    tr_nccl_log log;
    tr_error error;
    if (!tr_parse_nccl_log(test_arena(), "log", text, &(tr_nccl_run){0}, &log, &error))
      cr_assert_eq(error.status, TR_BAD_INPUT);
    for (int64_t i = 0; i < log.rows.count; i++)
      cr_assert(log.rows.items[i].bytes > 0 && log.rows.items[i].time_us > 0 &&
                log.rows.items[i].run.ranks > 0);
  }
}

#define TIMED_HEADINGS " time algbw busbw #wrong i_min i_max i_p99 i_cv%"
#define TIMED_ROWS(wrong)                                                                          \
  "1024 256 float sum -1 20.48 0.05 0.07 0 20 21 21 2.3 19 0.05 0.08 0 18 20 20 2.3\n"             \
  "100000000 25000000 float sum -1 12500 8 12 0 12400 12600 12600 0.9 12000 8.33 12.5 " wrong      \
  " 11900 12100 12100 0.9\n"

Test(import, per_iteration_columns_are_not_wrong_results) {
  const char *header = "# size count type redop root" TIMED_HEADINGS TIMED_HEADINGS "\n";
  assert_both_rows(tr_format(test_arena(), "%s" TIMED_ROWS("0"), header));
  assert_both_rows(TIMED_ROWS("0"));
  tr_nccl_log log =
      log_of(tr_format(test_arena(), START "%s" TIMED_ROWS("3"), header), (tr_nccl_run){0});
  cr_assert_eq(log.rows.count, 1);
  assert_holds(log.notes.items[0], "wrong results");
}

Test(import, saved_columns_are_found_by_their_headings) {
  assert_both_rows(
      "size,count,type,redop,root,time,algbw,busbw,#wrong,time,algbw,busbw,#wrong\n"
      "(B),(elements),,,,(us),(GB/s),(GB/s),,(us),(GB/s),(GB/s),\n"
      "1024,256,float,sum,-1,20.48,0.05,0.07,0,19.00,0.05,0.08,0\n"
      "\"100,000,000\",25000000,float,sum,-1,\"12,500\",8.00,12.00,0,12000,8.33,12.5,0");
  assert_both_rows("In-place time (us);Out-of-place time (us);busbw;Size (B)\r\n"
                   "19;20,48;0,07;1.024\r\n12.000;12.500;12,00;100.000.000\r\n");
  assert_both_rows("size\tinplace\ttime\n1024\t0\t20.48\n1024\t1\t19\n1e8\t0\t12500\n");
  tr_nccl_log log = log_of("collective,size,time_ms,wrong\nAllGather,64,2,0\nAllGather,128,2,9\n"
                           "Broadcast,64,3,0\n",
                           (tr_nccl_run){NULL, 2, 2});
  cr_assert_eq(log.rows.count, 2);
  cr_assert_str_eq(log.rows.items[0].run.op, "all_gather");
  cr_assert_str_eq(log.rows.items[1].run.op, "broadcast");
  cr_assert_eq(log.rows.items[1].time_us, 3000);
}

Test(import, a_damaged_saved_row_is_named) {
  tr_nccl_run run = {"all_reduce", 2, 2};
  assert_holds(log_of("size,time,algbw\n64,25.5,0\n128,2", run).notes.items[0],
               "log:3: row skipped: it is cut short");
  assert_holds(refusal_of("size,time\n64,25\nbig,26\n", run), "log:3: 'big'");
  assert_holds(refusal_of("size,time\n64,25\n128,\"26\n", run), "log:3: the row has a stray quote");
}

/* Two processes of two devices each, of which it lists the first. */
Test(import, json) {
  const char *json =
      "{\"args\": [\"./build/all_reduce_perf\", \"-g\", \"2\"], \"config\": {\"nthreads\": 1, "
      "\"ngpus\": 2, \"devices\": [{\"rank\": 0, \"group\": 0, \"hostname\": \"north\"}, "
      "{\"rank\": 2, \"group\": 0, \"hostname\": \"south\"}]}, \"results\": ["
      "{\"size\": 1024, \"out_of_place\": {\"%s\": 20.48, \"nwrong\": null}},"
      "{\"size\": 2048, \"out_of_place\": {\"time\": 21}, \"in_place\": {\"nwrong\": 4.0}}]}";
  scratch_file("a.json", tr_format(test_arena(), json, "time"));
  outcome done = tilerank("import a.json");
  cr_assert_str_eq(done.out, "op,ranks,ranks_per_node,bytes,time_us\nall_reduce,4,2,1024,20.48\n");
  assert_holds(done.err, "a.json:2: row skipped: it has wrong results");
  scratch_file("a.json", tr_format(test_arena(), json, "cpu_time"));
  assert_refused("import a.json", "the host's time");
}

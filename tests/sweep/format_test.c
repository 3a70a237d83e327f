/* A database from the first release stays of use. */
#include "model/base/file.h"
#include "tests/sweep/database.h"

#define OLD_ROWS                                                                                   \
  "SELECT op, ranks, \"fabric.0.bandwidth\", time_us, measured_us, status FROM results"            \
  " WHERE machine = 'chip' ORDER BY 1, 2"

static const char old_rows[] = "all_reduce|8|25.0|7014.0||ok;all_reduce|128|25.0|||infeasible;"
                               "gemm|||2500.0|2600.0|ok";

static void restore(const char *name) {
  tr_error error;
  query(name, tr_read_text(test_arena(), TR_CHECKOUT "/tests/sweep/format-1.sql", &error));
  assert_query(name, "PRAGMA user_version", "1");
}

Test(format_1, is_read_without_being_changed) {
  restore("old.db");
  cr_assert_eq(shell("cksum old.db > before"), 0);
  succeed("merge new.db old.db");
  assert_query("new.db", OLD_ROWS, old_rows);
  succeed("plot old.db --x ranks --y time_us --where op=all_reduce -o old.svg");
  cr_assert_eq(shell("cksum old.db | cmp - before"), 0);
}

Test(format_1, takes_new_rows_beside_its_own) {
  restore("old.db");
  scratch_file("s.yaml", "op: linear\nmachine: ideal\nranks: 4\nm: 8\nn: 8\nk: 8\nmode: [1d, 2d]\n"
                         "set: {fabric.0.latency: 2 us}\n");
  succeed("sweep s.yaml --db old.db");
  assert_query("old.db", OLD_ROWS, old_rows);
  assert_query("old.db", "SELECT chosen_mode, \"fabric.0.latency\" FROM results WHERE ranks = 4",
               "1d|2.0;2d|2.0");
  assert_query("old.db", "PRAGMA integrity_check", "ok");
}

Test(format_1, its_machines_still_load) {
  restore("old.db");
  scratch_file("chip.yaml", query("old.db", "SELECT file FROM machines JOIN results"
                                            " ON id = machine_id WHERE op = 'gemm'"));
  assert_near(number_at(tilerank_json("sim gemm --machine chip.yaml --m 5000 --n 5000 --k 5000"),
                        "time_us"),
              2500, 1e-6);
}

Test(format_1, answers_the_manual_s_queries) {
  restore("old.db");
  tr_error error;
  const char *page = tr_read_text(test_arena(), TR_CHECKOUT "/docs/database.md", &error);
  int count = 0;
  for (; (page = strstr(page, "```sql")); count++) {
    page += strlen("```sql");
    cr_assert_str_not_empty(query("old.db", tr_copy_text(test_arena(), page, strcspn(page, "`"))));
  }
  cr_assert_geq(count, 4);
}

/* The first release wrote this hash, before a step had cp or a framework. */
Test(format_1, a_step_keeps_its_key_under_the_defaults_of_later_fields) {
  scratch_file("s.yaml", "op: step\nmachine: ideal\nmodel: llama3-8b\nseq: 4096\nglobal_batch: 64\n"
                         "ranks: 8\nfidelity: estimate\ncp: [1, 2]\nframework: [any, megatron]\n");
  succeed("sweep s.yaml --db new.db");
  assert_query("new.db", "SELECT count(DISTINCT hash) FROM answers", "4");
  assert_query("new.db", "SELECT cp, framework FROM answers WHERE hash = 977329035089155832",
               "1|any");
}

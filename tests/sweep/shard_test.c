#include "tests/sweep/database.h"

#include <sqlite3.h>

#define ROWS "SELECT m, time_us, \"fabric.0.size\", machine_revision FROM results ORDER BY 1, 3"

static void write_sweep(int k) {
  scratch_file("s.yaml", tr_format(test_arena(),
                                   "op: gemm\nmachine: ideal\nm: {from: 1, to: 25, step: 1}\n"
                                   "n: 64\nk: %d\nset: {fabric.0.size: [2, 4]}\n",
                                   k));
}

static void run_shard(int index, int count) {
  succeed(tr_format(test_arena(), "sweep s.yaml --db %d.db --shard %d/%d", index, index, count));
}

Test(shards, merge_to_the_rows_of_the_whole) {
  write_sweep(64);
  succeed("sweep s.yaml --db whole.db");
  for (int index = 0; index < 5; index++) {
    run_shard(index, 5);
    assert_query(tr_format(test_arena(), "%d.db", index), "SELECT count(*) FROM results", "10");
  }
  assert_holds(succeed("merge all.db 0.db 2.db 0.db"), "missing shards, of 5: 1, 3-4;");
  cr_assert_eq(tilerank("merge all.db 1.db --complete").status, 1);
  assert_holds(succeed("merge all.db ?.db all.db --complete"), "50 rows, 20 of them new");
  assert_holds(succeed("merge all.db ?.db --complete"), "50 rows, 0 of them new");
  assert_query("all.db", ROWS, query("whole.db", ROWS));
  succeed("merge also.db 0.db whole.db --complete");
}

Test(shards, an_unfinished_one_is_named_until_it_is_resumed) {
  write_sweep(64);
  run_shard(0, 2);
  run_shard(1, 2);
  query("1.db", "UPDATE runs SET finished = 0; DELETE FROM answers WHERE id > 3");
  assert_holds(succeed("merge all.db 0.db 1.db"), "unfinished shards, of 2: 1;");
  run_shard(1, 2);
  assert_holds(succeed("merge all.db 1.db --complete"), "50 rows, 22 of them new");
}

Test(shards, of_different_sweeps_are_refused) {
  write_sweep(64);
  run_shard(0, 3);
  run_shard(2, 4);
  write_sweep(128);
  run_shard(1, 3);
  succeed("sweep s.yaml --db whole.db");
  assert_refused("merge all.db 0.db 1.db", "0.db and 1.db belong to different sweeps");
  assert_refused("merge all.db 0.db 2.db", "different sweeps");
  assert_refused("merge all.db 0.db whole.db", "different sweeps");
  assert_refused("merge all.db 0.db none.db", "none.db");
  assert_refused("merge all.db 0.db s.yaml", "not a tilerank database");
  cr_assert_eq(shell("test ! -e all.db"), 0);
  succeed("merge all.db 0.db");
  assert_refused("merge all.db 1.db", "different sweeps");
}

Test(shards, whole_databases_merge_with_their_columns_and_revisions) {
  scratch_file("s.yaml", "op: gemm\nmachine: chip.yaml\nm: 1\nn: 1\nk: 1\n");
  scratch_file("chip.yaml", machine_text("chip", 100));
  succeed("sweep s.yaml --db a.db");
  scratch_file("chip.yaml", machine_text("chip", 50));
  succeed("sweep s.yaml --db b.db");
  query("b.db", "ALTER TABLE answers ADD COLUMN joules REAL; UPDATE answers SET joules = 3");
  assert_holds(succeed("merge a.db b.db"), "different machines named 'chip'");
  assert_query("a.db", "SELECT machine_revision, joules FROM results", "1|;2|3.0");
}

/* Plays Slurm's part; tests/slurm/run has the real one. */
Test(shards, the_slurm_script_keeps_names_as_text) {
  write_sweep(64);
  cr_assert_eq(
      shell("name=$'-it\\'s $(touch pwned)\\n#SBATCH * \"'\n"
            "cp s.yaml \"./$name.yaml\"\n"
            "\"$tilerank\" sweep \"./$name.yaml\" --db=\"$name.db\" --slurm 2 > job.sh\n"
            "for task in 0 1; do SLURM_ARRAY_TASK_ID=$task bash job.sh shard 2> err; done\n"
            "SLURM_ARRAY_TASK_ID=0 bash job.sh merge 2> err\n"
            "test ! -e pwned\n"
            "mv \"./$name.db\" all.db"),
      0);
  assert_query("all.db", "SELECT count(*) FROM results", "50");
}

#define SMALL_SWEEP "{op: gemm, machine: ideal, m: [8, 16], n: 8, k: 8}"

/* SQLite cannot use a write-ahead log whose index is a folder, just as on a network file system. */
Test(shards, neither_a_shard_nor_a_merge_needs_a_log) {
  scratch_file("s.yaml", SMALL_SWEEP);
  cr_assert_eq(shell("mkdir 0.db-shm 1.db-shm all.db-shm whole.db-shm"), 0);
  cr_assert_neq(tilerank("sweep s.yaml --db whole.db").status, 0);
  succeed("sweep s.yaml --db 0.db --shard 0/2");
  succeed("sweep s.yaml --db 1.db --shard 1/2");
  succeed("merge all.db 0.db 1.db --complete");
  assert_query("all.db", "SELECT m FROM results ORDER BY m", "8;16");
}

Test(shards, one_that_was_killed_within_a_commit_is_merged) {
  scratch_file("s.yaml", SMALL_SWEEP);
  succeed("sweep s.yaml --db live.db --shard 0/1");
  sqlite3 *db;
  cr_assert_eq(sqlite3_open(scratch_path("live.db"), &db), SQLITE_OK);
  cr_assert_eq(sqlite3_exec(db, "BEGIN; DELETE FROM answers", NULL, NULL, NULL), SQLITE_OK);
  cr_assert_eq(sqlite3_db_cacheflush(db), SQLITE_OK);
  cr_assert_eq(shell("cp live.db killed.db && cp live.db-journal killed.db-journal"), 0);
  sqlite3_close(db);
  succeed("merge all.db killed.db");
  assert_query("all.db", "SELECT count(*) FROM results", "2");
}

Test(shards, a_machine_is_stored_only_with_its_rows) {
  scratch_file("s.yaml", "{op: gemm, machine: ideal, m: 8, n: 8, k: 8, "
                         "set: {fabric.0.latency: {from: 1 us, to: 12 us, step: 1 us}}}");
  succeed("sweep s.yaml --db a.db --shard 1/4");
  assert_query("a.db", "SELECT count(*) FROM machines", "3");
  assert_query("a.db", "SELECT count(DISTINCT \"fabric.0.latency\") FROM results", "3");
}

Test(shards, only_merges_into_one_database_wait_for_each_other) {
  scratch_file("s.yaml", SMALL_SWEEP);
  succeed("sweep s.yaml --db a.db --slurm 2 -o a.sh");
  cr_assert_str_empty(succeed("sweep s.yaml --db a.db --slurm 1000 -o again.sh"));
  assert_holds(succeed("sweep s.yaml --db b.db --slurm 1001 -o b.sh"), "MaxArraySize");
  cr_assert_eq(shell("test $(grep -h ^merge_name= a.sh again.sh | uniq | wc -l) = 1"), 0);
  cr_assert_eq(shell("test $(grep -h ^merge_name= a.sh b.sh | uniq | wc -l) = 2"), 0);
}

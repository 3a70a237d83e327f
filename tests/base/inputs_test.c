/* No output replaces an input, and no input is passed over without a word. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "tests/sweep/database.h"

#define GEMM "sim gemm --m 8 --n 8 --k 8"

static void assert_spared(const char *arguments, const char *input) {
  cr_assert_eq(shell(tr_format(test_arena(), "cp %s before", input)), 0);
  assert_refused(arguments, "would overwrite an input");
  cr_assert_eq(shell(tr_format(test_arena(), "cmp %s before", input)), 0);
}

Test(inputs, a_database_is_spared_behind_any_link) {
  succeed(GEMM " --machine ideal --db a.db");
  cr_assert_eq(shell("ln -s a.db soft.html && ln -s a.db soft.svg && ln a.db hard.html"), 0);
  assert_spared("report a.db -o soft.html", "a.db");
  assert_spared("report a.db -o hard.html", "a.db");
  assert_spared("plot a.db --x m --y time_us -o soft.svg", "a.db");
  assert_spared(GEMM " --machine ideal --db a.db --timeline soft.svg", "a.db");
}

Test(inputs, so_is_a_file_that_another_names) {
  scratch_file("base.yaml", "format: 1\nname: a\nbase: ideal\n");
  scratch_file("own.yaml", "format: 1\nname: b\nbase: base.yaml\n");
  scratch_file("s.yaml", "{op: gemm, machine: own.yaml, m: 8, n: 8, k: 8}");
  scratch_file("config.json", "{\"model_type\": \"llama\", \"hidden_size\": 64, "
                              "\"intermediate_size\": 128, \"num_hidden_layers\": 1, "
                              "\"num_attention_heads\": 2, \"vocab_size\": 128}");
  assert_spared(GEMM " --machine own.yaml --trace base.yaml", "base.yaml");
  assert_spared("sweep s.yaml --db s.db --slurm 2 -o base.yaml", "base.yaml");
  assert_spared("sim step --machine ideal --model . --ranks 1 --seq 8 --global-batch 1 "
                "--trace config.json",
                "config.json");
  scratch_file("old.json", "an earlier trace");
  succeed(GEMM " --machine own.yaml --trace old.json");
}

Test(inputs, a_dash_is_standard_input) {
  scratch_file("m.csv", "op,m,n,k\ngemm,1000,1000,1000\n");
  assert_holds(tilerank("predict - --machine ideal <m.csv").out, "gemm,1000,1000,1000,20,");
}

Test(inputs, another_encoding_is_named_with_its_line) {
  scratch_file("m.csv", "Runs\nop,m,n,k,Time (\xb5s)\ngemm,8,8,8,4\n");
  assert_refused("compare m.csv --machine ideal", "m.csv:2: this is not UTF-8");
  scratch_file("m.csv", "op,m,n,k,Time (µs)\ngemm,8,8,8,4\n");
  cr_assert_str_empty(succeed("compare m.csv --machine ideal"));
}

Test(inputs, a_traffic_matrix_names_the_columns_that_it_does_not_read) {
  scratch_file("t.csv", "src,dst,bytes,scale,blank\n0,1,64,MB,\n");
  const char *said = succeed("sim all_to_all --machine ideal --ranks 2 --matrix t.csv");
  assert_holds(said, "'scale', has no effect");
  cr_assert_null(strstr(said, "blank"));
}

Test(inputs, a_list_does_not_share_its_last_unit) {
  const char *sweep = "{op: all_reduce, machine: ideal, ranks: 2, bytes: %s}";
  scratch_file("s.yaml", tr_format(test_arena(), sweep, "[1, 2, 4 MiB]"));
  assert_refused("sweep s.yaml --db s.db", "'1' has no unit, but '4 MiB' has");
  scratch_file("s.yaml", tr_format(test_arena(), sweep, "[512, 1 KiB]"));
  assert_holds(succeed("sweep s.yaml --db s.db"), "'512' has no unit");
  scratch_file("s.yaml", tr_format(test_arena(), sweep, "[0, 1 KiB]"));
  cr_assert_null(strstr(succeed("sweep s.yaml --db s.db"), "unit"));
  assert_query("s.db", "SELECT bytes FROM results ORDER BY 1", "0;512;1024");
}

Test(inputs, only_a_near_name_is_suggested) {
  cr_assert_null(strstr(tilerank(GEMM " --machine v100").err, "did you mean"));
  cr_assert_null(strstr(tilerank(GEMM " --machine ideal --colour red").err, "did you mean"));
  cr_assert_null(strstr(tilerank("benchmark").err, "did you mean"));
  assert_refused(GEMM " --machine a800", "did you mean 'a800-sxm'");
  assert_refused(GEMM " --machine idael", "did you mean 'ideal'");
}

Test(inputs, only_a_near_machine_key_is_suggested) {
  assert_refused(GEMM " --machine ideal --set colour=red", "lists the keys");
  assert_refused(GEMM " --machine ideal --set fabric.0.latncy=1us", "mean 'fabric.0.latency'");
}

Test(inputs, an_error_may_be_null) {
  cr_assert_not(tr_error_at(NULL, "here"));
  cr_assert_not(tr_choose_name("colour", (const char *[]){"red", NULL}, "rad", &(int){0}, NULL));
}

/* The sim command, from outside. The ideal machine's links have 50 GB/s and 1 us. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "sim/ops/question/op.h"
#include "tests/support/support.h"

#define RING "sim all_reduce --machine ideal --ranks 8 --bytes 100MB --algorithm ring"

Test(sim, json_holds_the_resolved_question_then_the_answer) {
  const tr_node *answer = tilerank_json(RING " --set 'fabric.0.latency=2 us'");
  cr_assert_str_eq(answer->children.items[0]->key, "op");
  cr_assert_str_eq(answer->children.items[answer->children.count - 1]->key, "notes");
  cr_assert_str_eq(text_at(answer, "dtype"), "bf16");
  cr_assert_str_eq(text_at(tr_node_get(answer, "set"), "fabric.0.latency"), "2 us");
  assert_near(number_at(answer, "time_us"), 14 * (2 + 250), 1e-9);
}

Test(sim, people_see_the_question_the_time_and_its_shares) {
  const char *out = tilerank("sim GEMM --machine ideal --m 4096 --n 4096 --k=4096").out;
  assert_holds(out, "gemm on ideal: m=4096 n=4096 k=4096\n(with dtype=bf16");
  assert_holds(out, "1.374 ms   100%");
  assert_holds(out, "96 MiB     fits");
}

Test(sim, a_search_shows_its_candidates) {
  const char *out = tilerank("sim ag_matmul --machine ideal --ranks 4 --m 64 --n 64 --k 64").out;
  const char *table = strstr(out, "candidates:");
  assert_holds(table, "serial");
  assert_holds(table, "speedup");
}

Test(sim, writes_a_trace_and_a_database) {
  tr_error error;
  cr_assert_eq(tilerank(RING " --trace t.json --db r.db").status, 0);
  assert_holds(tr_read_text(test_arena(), scratch_path("t.json"), &error), "traceEvents");
  cr_assert_eq(remove(scratch_path("r.db")), 0);
  assert_refused(RING " --fidelity estimate --trace t.json", "event");
}

Test(sim, help_lists_every_op_with_its_fields_and_example) {
  const char *overview = tilerank("sim --help").out;
  for (int i = 0; tr_op_at(i); i++) {
    assert_holds(overview, tr_op_at(i)->name);
    assert_holds(tilerank("sim %s --help", tr_op_at(i)->name).out, tr_op_at(i)->example);
  }
  assert_holds(tilerank("sim gemm --help").out, "fp32, fp16 (default fp32)");
}

Test(sim, mistakes_are_named) {
  assert_refused("sim", "sim --help");
  assert_refused("sim gem --help", "'gemm'");
  assert_refused("sim gemm --m 1 --n 1 --k 1", "machine is required");
  assert_refused(RING " --set fabric.0.latency", "KEY=VALUE");
  assert_refused(RING " --option doGradBPass=true", "doGradBPass");
  assert_refused(RING " --shared-buckets --option sharedBuckets=false", "given twice");
}

Test(sim, a_trace_never_replaces_an_input) {
  scratch_file("t.csv", "src,dst,bytes\n0,1,8\n");
  assert_refused("sim all_to_all --machine ideal --ranks 2 --matrix t.csv --trace ./t.csv",
                 "overwrite an input");
}

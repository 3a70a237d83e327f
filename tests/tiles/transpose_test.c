/* The op `transpose`, from a tile to several ranks. */
#include "model/base/random.h"
#include "model/base/text.h"
#include "sim/ops/transpose/transpose.h"
#include "tests/engine/script.h"
#include "tests/support/ask.h"

static bool has_note(const tr_answer *answer, const char *part) {
  for (int64_t i = 0; i < answer->notes.count; i++)
    if (strstr(answer->notes.items[i], part))
      return true;
  return false;
}

static tr_answer on_a_tile(const char *fields) {
  return ask(built_in_machine("ipu-gc200"), "op=transpose tiles=1 explain %s", fields);
}

Test(transpose, shows_each_workers_load_and_idle_time) {
  tr_answer answer = on_a_tile("rows=28 cols=240");
  cr_expect_eq(tr_integer(&answer.row, TR_CYCLES), 3055);
  assert_near(tr_real(&answer.row, TR_TIME_US), 3055 / 1325.0, 1e-6);
  tr_node *const *workers = tr_node_get(answer.details, "workers")->children.items;
  const int idle[] = {0, 0, 0, 6 * 4 * 61, 3048, 3048};
  for (int i = 0; i < 6; i++) {
    cr_expect_eq(tr_node_get(workers[i], "idle_cycles")->integer, idle[i]);
    cr_expect_eq(tr_node_get(workers[i], "busy_cycles")->integer, 3048 - idle[i]);
  }
  answer = on_a_tile("rows=28 cols=252 split=optimal");
  cr_expect_eq(tr_integer(&answer.row, TR_CYCLES), 1999);
  assert_near(tr_real(&answer.row, TR_SPEEDUP), 3199.0 / 1999, 1e-6);
  cr_expect_not(has_note(&answer, "no effect"));
}

Test(transpose, says_why_and_when_split_has_no_effect) {
  tr_answer answer = on_a_tile("rows=10 cols=12 split=grid");
  cr_expect(tr_is(&answer.row, TR_KERNEL, "2d") && has_note(&answer, "split has no effect"));
  assert_holds(tr_node_get(answer.details, "kernel_reason")->text, "no multiple");
  cr_expect_null(tr_node_get(answer.details, "worklist"));
  answer = on_a_tile("rows=8 cols=8 split=optimal");
  cr_expect(has_note(&answer, "nothing faster"));
}

Test(transpose, checks_the_limits_of_a_tile) {
  const tr_machine *ipu = built_in_machine("ipu-gc200");
  tr_answer answer = on_a_tile("rows=624 cols=256");
  cr_expect(tr_flag(&answer.row, TR_FITS));
  cr_expect_eq(tr_integer(&answer.row, TR_PEAK_MEMORY_BYTES), 624 << 10);
  answer = on_a_tile("rows=628 cols=256");
  cr_expect(!tr_flag(&answer.row, TR_FITS) && has_note(&answer, "does not fit"));
  assert_declined(ipu, "op=transpose tiles=1 rows=2 cols=65536", TR_IMPOSSIBLE, "16 bits");
  assert_declined(ipu, "op=transpose tiles=1473 rows=8 cols=8", TR_IMPOSSIBLE, "has 1472");
  assert_declined(ipu, "op=transpose ranks=4 rows=3 cols=8", TR_IMPOSSIBLE, "ranks");
  assert_declined(ipu, "op=transpose rows=268435456 cols=268435456", TR_IMPOSSIBLE, "limit");
}

Test(transpose, a_chip_exchanges_pieces_unless_it_has_whole_matrices) {
  const tr_machine *ipu = built_in_machine("ipu-gc200");
  tr_answer answer = ask(ipu, "op=transpose rows=24 cols=24 matrices=1472");
  cr_expect_eq(tr_integer(&answer.row, TR_CYCLES), 7 + 6 * (27 + 4 * 7 - 7));
  answer = ask(ipu, "op=transpose rows=4096 cols=4096");
  int64_t share = 4096 * 4096 * 2 / 1472, least = 90 + share / 4 + share / 8;
  cr_expect_gt(tr_integer(&answer.row, TR_CYCLES), least);
  cr_expect_lt(tr_integer(&answer.row, TR_CYCLES), least * 115 / 100);
}

Test(transpose, ranks_transpose_locally_and_then_all_to_all) {
  const tr_machine *ideal = built_in_machine("ideal");
  double bytes = 4096.0 * 2048 * 2;
  assert_near(ask_time_us(ideal, "op=transpose rows=4096 cols=2048"), 2 * bytes / 2e6, 1e-6);
  tr_answer answer = ask(ideal, "op=transpose rows=4096 cols=2048 ranks=4 algorithm=direct");
  double received = bytes / 4 * 3 / 4;
  assert_near(tr_real(&answer.row, TR_BYTES_PER_RANK), received, 1e-9);
  assert_near(tr_real(&answer.row, TR_TIME_US), 2 * bytes / 4 / 2e6 + 1 + received / 50e3, 1e-6);
}

Test(transpose, random_questions_verify_and_agree_with_their_estimates) {
  const tr_machine *machines[] = {built_in_machine("ipu-gc2"), built_in_machine("ipu-bow"),
                                  built_in_machine("h100-sxm")};
  const char *dtypes[] = {"fp16", "fp32", "int8", "fp16"};
  uint64_t state = tr_scramble(7);
  for (int i = 0; i < 60; i++) {
    int grain = i % 5 < 2 ? 8 : 1, ranks = i % 2 ? 1 : (int)tr_random_between(&state, 2, 5);
    int rows = grain * (int)tr_random_between(&state, ranks, 80 / grain);
    int cols = grain * (int)tr_random_between(&state, ranks, 80 / grain);
    int matrices = (int)tr_random_between(&state, 1, 7);
    const char *question = tr_format(
        test_arena(),
        "op=transpose split=optimal dtype=%s rows=%d cols=%d matrices=%d ranks=%d tiles=%d",
        dtypes[i / 3 % 4], rows, cols, matrices, ranks, 1 << tr_random_between(&state, 0, 9));
    tr_row row = ask(machines[i % 3], "%s verify", question).row;
    cr_assert(tr_flag(&row, TR_VERIFIED), "%s", question);
    cr_assert_geq(tr_real(&row, TR_TIME_US), tr_real(&row, TR_BOUND_US), "%s", question);
    assert_near(ask_time_us(machines[i % 3], "%s fidelity=estimate", question),
                tr_real(&row, TR_TIME_US), ranks == 1 ? 1e-4 : 0.15);
  }
}

Test(transpose, a_large_question_is_verified_on_a_stated_smaller_shape) {
  tr_answer answer =
      ask(built_in_machine("ideal"), "op=transpose rows=8193 cols=70 verify explain matrices=2");
  cr_expect(tr_flag(&answer.row, TR_VERIFIED) && has_note(&answer, "rows=4097 cols=70"));
}

Test(transpose, the_proof_catches_a_faulty_worklist) {
  tr_site site = site_of(built_in_machine("ipu-gc200"), (tr_placement){1});
  tr_transpose spec = {28, 16, 1, 2, .tiles = 1};
  tr_error error;
  const tr_plan *plan = tr_plan_transpose(site, spec, &error);
  tr_worker_task *tasks = (tr_worker_task *)((tr_transpose_plan *)plan)->mapping->worklist.tasks;
  cr_assert(tr_prove(tr_transpose_proof(test_arena(), plan, spec), &error));
  tasks[3].entry.width--;
  cr_expect_not(tr_prove(tr_transpose_proof(test_arena(), plan, spec), &error));
  tasks[3].entry.width++;
  tasks[0].entry.height++;
  cr_expect_not(tr_prove(tr_transpose_proof(test_arena(), plan, spec), &error));
  assert_holds(error.message, "race");
}

/* Long runs: those that are refused at the start, and the progress of the rest. */
#include "sim/schedule/collective/arithmetic.h"
#include "tests/engine/script.h"
#include "tests/support/ask.h"

Test(effort, too_many_messages_at_once_are_refused_with_the_remedy) {
  const tr_machine *machine = built_in_machine("gb200-nvl72");
  assert_declined(machine, "op=all_to_all ranks=4096 bytes=64MiB fold=off", TR_IMPOSSIBLE,
                  "1.7e+07 messages in memory at once, and the limit is 3e+06; use fold auto");
  tr_answer folded = ask(machine, "op=all_to_all ranks=4096 bytes=64MiB");
  cr_assert_eq(tr_integer(&folded.row, TR_MESSAGES), 4096L * 4095);
}

Test(effort, a_root_with_many_peers_is_not_taken_for_an_all_to_all) {
  tr_answer answer = ask(built_in_machine("h100-sxm"),
                         "op=broadcast ranks=2048 bytes=1MiB algorithm=direct fold=off");
  cr_assert_eq(tr_integer(&answer.row, TR_MESSAGES), 2047);
}

typedef struct {
  int64_t count, done_us, expected_us;
} reports;

static void note_report(void *context, int64_t done_us, int64_t expected_us) {
  reports *seen = context;
  cr_assert_gt(done_us, seen->done_us);
  *seen = (reports){seen->count + 1, done_us, expected_us};
}

/* 2 x 511 steps, each of 1 us of latency and 1,000 bytes at 1 GB/s. */
Test(effort, a_run_reports_its_time_against_the_estimate) {
  tr_question question = {
      .machine = ideal_on("[{topology: switch, size: 512, bandwidth: 1 GB/s, latency: 1 us}]")};
  tr_set_text(&question.row, TR_OP, "all_reduce");
  tr_set_text(&question.row, TR_ALGORITHM, "ring");
  tr_set_text(&question.row, TR_FOLD, "off");
  tr_set_integer(&question.row, TR_RANKS, 512);
  tr_set_integer(&question.row, TR_BYTES, 512000);
  reports seen = {0};
  tr_error error;
  tr_workspace *workspace = tr_workspace_new();
  cr_assert(tr_ask(workspace, &question, (tr_ask_options){.report = note_report, .context = &seen},
                   &(tr_answer){0}, &error),
            "%s", error.message);
  tr_workspace_free(workspace);
  cr_assert_geq(seen.count, 7);
  assert_near((double)seen.expected_us, 2044, 1e-3);
  cr_assert(seen.done_us > 1700 && seen.done_us <= 2044);
}

Test(effort, the_quick_arithmetic_equals_the_plain) {
  for (int n = 1; n < 10; n++)
    for (int a = -4 * n; a < 4 * n; a++)
      cr_assert_eq(tr_wrap_near(a, n), (a + 4 * n) % n);
  uint64_t state = 1;
  for (int i = 0; i < 1000; i++) {
    int64_t total = ((int64_t)1 << draw(&state, 4, 40)) + draw(&state, -9, 9);
    int pieces = draw(&state, 1, 5000), index = draw(&state, 0, pieces - 1);
    tr_piece quick = tr_cut_small(total, pieces, index), plain = tr_cut(total, pieces, index);
    cr_assert(quick.start == plain.start && quick.size == plain.size);
  }
}

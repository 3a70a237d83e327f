/* Every collective with every algorithm, on seeded random fabrics, counts and sizes. */
#include "model/base/random.h"
#include "model/base/text.h"
#include "sim/schedule/collective/collective.h"
#include "tests/support/ask.h"

#define LINK "bandwidth: 50 GB/s, latency: 1 us"

static const char *const fabrics[] = {
    "[{topology: switch, size: 16, reduces: true, " LINK "}]",
    "[{topology: full_mesh, size: 16, " LINK "}]",
    "[{topology: ring, size: 16, " LINK "}]",
    "[{topology: ladder, size: 16, " LINK "}]",
    "[{topology: torus, dims: [4, 2, 2], " LINK "}]",
    "[{topology: switch, size: 4, reduces: true, " LINK
    "}, {topology: switch, size: 4, ranks_per_port: 2, " LINK "}]",
    "[{topology: full_mesh, size: 3, " LINK "}, {topology: ring, size: 6, " LINK "}]",
};

/* Calls `check` on each question that has an answer, which must be many of them. */
static void for_random_questions(uint64_t seed, int64_t most_bytes,
                                 void (*check)(const tr_machine *, const char *)) {
  int asked = 0, answered = 0;
  for (int kind = 0; tr_collective_names[kind]; kind++)
    for (int algorithm = TR_ALGORITHM_RING; algorithm < TR_ALGORITHM_COUNT; algorithm++)
      for (int i = 0; i < TR_COUNT(fabrics); i++, asked++) {
        const tr_machine *machine = ideal_on(fabrics[i]);
        int ranks = (int)tr_random_between(&seed, 1, 16);
        int rings = (int)tr_random_between(&seed, 1, 4);
        const char *question =
            tr_format(test_arena(), "op=%s algorithm=%s ranks=%d rings=%d bytes=%d",
                      tr_collective_names[kind], tr_algorithm_names[algorithm], ranks, rings,
                      (int)tr_random_between(&seed, 1, most_bytes));
        tr_answer answer;
        tr_error error;
        if (try_to_ask(machine, question, &answer, &error)) {
          answered++;
          check(machine, question);
        } else {
          cr_assert_eq(error.status, TR_IMPOSSIBLE, "%s: %s", question, error.message);
        }
      }
  cr_assert_gt(answered, asked * 2 / 5);
}

static void check_result(const tr_machine *machine, const char *question) {
  tr_answer answer = ask(machine, "%s verify", question);
  cr_assert(tr_flag(&answer.row, TR_VERIFIED));
}

Test(collective, every_algorithm_computes_its_collective) {
  for_random_questions(1, 200, check_result);
}

/* An estimate has every rank in step. Those of a tree, or with a guest to host, are not, and nor
 * are messages whose routes differ in length. */
static double tolerance(const tr_machine *machine, const tr_row *question) {
  tr_topology inner = machine->levels[0].topology;
  bool uneven = tr_is(question, TR_OP, "broadcast") || tr_is(question, TR_OP, "reduce") ||
                tr_is(question, TR_ALGORITHM, "tree") || tr_is(question, TR_ALGORITHM, "pat") ||
                tr_is(question, TR_ALGORITHM, "halving_doubling");
  return uneven ? 0.6 : inner == TR_RING || inner == TR_LADDER ? 0.3 : 0.2;
}

static void check_estimate(const tr_machine *machine, const char *question) {
  tr_row event = ask(machine, "%s", question).row;
  tr_row estimate = ask(machine, "%s fidelity=estimate", question).row;
  double time_us = tr_real(&event, TR_TIME_US), bytes = tr_real(&event, TR_BYTES_PER_RANK);
  cr_expect_geq(time_us, tr_real(&event, TR_BOUND_US), "%s", question);
  cr_expect_eq(tr_integer(&estimate, TR_MESSAGES), tr_integer(&event, TR_MESSAGES), "%s", question);
  cr_expect_leq(fabs(tr_real(&estimate, TR_BYTES_PER_RANK) - bytes), 1e-9 * bytes + 0.01, "%s",
                question);
  cr_expect_leq(fabs(tr_real(&estimate, TR_TIME_US) - time_us),
                tolerance(machine, &event) * time_us, "%s on %s: %g, not %g", question,
                tr_topology_names[machine->levels[0].topology], tr_real(&estimate, TR_TIME_US),
                time_us);
}

Test(collective, estimates_follow_the_engine_and_nothing_beats_the_bound) {
  for_random_questions(2, 4000000, check_estimate);
}

Test(collective, a_large_question_is_verified_on_a_stated_smaller_one) {
  tr_answer answer = ask(built_in_machine("gb200-nvl72"),
                         "op=all_gather ranks=144 bytes=1GiB algorithm=direct verify explain");
  cr_assert(tr_flag(&answer.row, TR_VERIFIED));
  assert_holds(answer.notes.items[0], "4099 bytes on 128 ranks");
}

Test(collective, a_traffic_matrix_is_timed_and_verified) {
  scratch_file("traffic.csv", "src,dst,bytes\n1,0,2000000\n2,0,1000000\n0,2,500000\n1,1,77\n");
  const tr_node *answer =
      tilerank_json("sim all_to_all --machine ideal --ranks 3 --matrix traffic.csv --verify");
  assert_near(number_at(answer, "time_us"), 1 + 60, 1e-6);
  assert_near(number_at(answer, "bound_us"), 60, 1e-9);
  assert_near(number_at(answer, "messages"), 3, 0);
  cr_assert_str_eq(text_at(answer, "verified"), "true");
  assert_refused("sim all_to_all --machine ideal --ranks 2 --matrix traffic.csv", "rank 2");
}

Test(collective, a_tree_folds_over_the_ranks_of_a_node) {
  const tr_machine *h100 = built_in_machine("h100-sxm");
  const char *question = "op=all_reduce ranks=24 bytes=3MB algorithm=tree";
  tr_answer answer = ask(h100, "%s trace verify", question);
  cr_assert_eq(answer.trace->fold_factor, 8);
  cr_assert_eq(tr_real(&answer.row, TR_TIME_US), ask_time_us(h100, "%s fold=off", question));
}

Test(collective, a_sure_loser_that_is_slow_to_simulate_is_only_estimated) {
  tr_answer answer =
      ask(built_in_machine("h100-sxm"), "op=all_gather ranks=333 bytes=1kB algorithm=best explain");
  cr_assert_str_eq(tr_text(&answer.row, TR_CHOSEN_ALGORITHM), "halving_doubling");
  assert_holds(answer.notes.items[0], "slow to simulate: ring, direct.");
  cr_assert_eq(tr_node_get(answer.details, "alternatives")->children.count, 3);
}

Test(collective, a_field_that_has_no_effect_is_named) {
  tr_answer answer = ask(built_in_machine("h100-sxm"),
                         "op=all_to_all ranks=8 bytes=1MB rings=2 protocol=ll explain");
  assert_holds(answer.notes.items[0], "rings has no effect on direct");
  assert_holds(answer.notes.items[1], "protocol has no effect on direct");
}

Test(collective, a_direct_exchange_over_very_long_routes_is_refused) {
  assert_declined(ideal_on("[{topology: ring, size: 65536, " LINK "}]"),
                  "op=all_to_all ranks=65536 bytes=1MB fidelity=estimate", TR_IMPOSSIBLE,
                  "use ring");
}

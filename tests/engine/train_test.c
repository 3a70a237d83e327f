/* Puts that repeat. A traced run takes them one by one, and must agree with one that does not. */
#include "sim/schedule/collective/collective.h"
#include "tests/engine/traffic.h"

static void compare_runs(tr_site site, const tr_plan *plan, int *folded_runs) {
  tr_outcome trains = simulate(site, plan, (tr_engine_options){.fold = true});
  tr_outcome singly = simulate(site, plan, (tr_engine_options){.trace = true});
  cr_assert(trains.time_ps == singly.time_ps && trains.messages == singly.messages,
            "%s on %d: %g us in trains folded by %d, and %g us one by one", plan->name, plan->ranks,
            trains.time_ps / 1e6, trains.fold_factor, singly.time_ps / 1e6);
  assert_near(trains.received_bytes, singly.received_bytes, 1e-9);
  *folded_runs += trains.fold_factor > 1;
}

Test(train, rings_chains_and_trees_agree_to_the_picosecond) {
  uint64_t state = 1;
  int folded_runs = 0;
  for (int run = 0; run < 8 * TEST_FABRICS; run++) {
    tr_site site = site_of(gpus_on(test_fabrics[run % TEST_FABRICS]),
                           (tr_placement){(int[]){16, 16, 12, 8, 7}[draw(&state, 0, 4)]});
    tr_collective spec = {
        (tr_collective_kind[]){TR_ALL_REDUCE, TR_BROADCAST, TR_REDUCE}[run / TEST_FABRICS % 3],
        (int64_t)1 << draw(&state, 20, 28), 1, 1,
        .algorithm = draw(&state, 0, 1) ? TR_ALGORITHM_RING : TR_ALGORITHM_TREE};
    tr_error error;
    const tr_collective_plan *built = tr_plan_collective(site, spec, &error);
    cr_assert(built, "%s", error.message);
    compare_runs(site, &built->plan, &folded_runs);
  }
  cr_assert_gt(folded_runs, TEST_FABRICS);
}

/* A node folds by 8, and an even number of nodes by 2 more. */
Test(train, the_halves_of_a_double_tree_fold) {
  const tr_algorithm trees[] = {TR_ALGORITHM_TREE, TR_ALGORITHM_NVLS_TREE};
  for (int nodes = 2; nodes <= 7; nodes++)
    for (int i = 0; i < TR_COUNT(trees); i++) {
      tr_site site = site_of(built_in_machine("h100-sxm"), (tr_placement){8 * nodes});
      tr_error error;
      const tr_collective_plan *built = tr_plan_collective(
          site, (tr_collective){TR_ALL_REDUCE, 1 << 24, 1, 1, .algorithm = trees[i]}, &error);
      cr_assert(built, "%s", error.message);
      cr_assert_eq(simulate(site, &built->plan, (tr_engine_options){.fold = true}).fold_factor,
                   nodes % 2 ? 8 : 16);
      compare_runs(site, &built->plan, &(int){0});
    }
}

/* Rank 1 passes on five messages, but rank 0 sends it only three. */
static bool emit_starved(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  (void)plan;
  int sent = at.rank == 0 ? 3 : 5;
  if (at.rank == 2 || at.step == sent)
    return false;
  tr_action *put = send_bytes(batch, at.rank + 1, 0, 1000);
  put->repeats = sent - (int)at.step - 1;
  return at.rank == 0 || tr_after(put, 0, at.step + 1);
}

Test(train, a_deadlock_names_the_repeat_that_is_stuck) {
  tr_site site = site_of(built_in_machine("ideal"), (tr_placement){3});
  tr_error error;
  cr_assert_not(tr_simulate(site.arena, site.cluster,
                            &(tr_callee){&(tr_plan){"starved", 3, 1, 1, emit_starved}, site.group},
                            (tr_engine_options){0}, &(tr_outcome){0}, &error));
  assert_holds(error.message, "rank 1 (starved, stream 0, step 3) waits for a signal that nobody "
                              "sends, with counter 0 at 3 of 4");
}

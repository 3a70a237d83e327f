/* Racks of 72 chips, in hosts of 4. */
#include "model/machine/cluster.h"
#include "tests/support/ask.h"

static int chips_a_rack(tr_placement placement) {
  tr_cluster cluster;
  tr_error error;
  cr_assert(tr_place(test_arena(), built_in_machine("gb200-nvl72"), placement, &cluster, &error));
  return cluster.tiers[0].used;
}

Test(rack, a_job_takes_equal_blocks_of_hosts) {
  cr_assert_eq(chips_a_rack((tr_placement){70}), 70);
  cr_assert_eq(chips_a_rack((tr_placement){4096}), 64);
  cr_assert_eq(chips_a_rack((tr_placement){576}), 72);
  cr_assert_eq(chips_a_rack((tr_placement){96}), 48);
  cr_assert_eq(chips_a_rack((tr_placement){4 * 31}), 72, "no equal blocks fill half a rack");
}

Test(rack, groups_lie_whole_and_the_smallest_come_first) {
  cr_assert_eq(chips_a_rack((tr_placement){576, .blocks = {16}}), 64);
  cr_assert_eq(chips_a_rack((tr_placement){576, .blocks = {2, 192}}), 64);
  cr_assert_eq(chips_a_rack((tr_placement){576, .blocks = {8, 72}}), 72);
  cr_assert_eq(chips_a_rack((tr_placement){16 * 31, .blocks = {16}}), 64);
}

Test(rack, ranks_per_node_counts_a_host_if_one_has_that_many) {
  cr_assert_eq(chips_a_rack((tr_placement){72, 4}), 72);
  cr_assert_eq(chips_a_rack((tr_placement){128, 4}), 64);
  cr_assert_eq(chips_a_rack((tr_placement){72, 2}), 36);
  cr_assert_eq(chips_a_rack((tr_placement){128, 8}), 8);
  cr_assert_eq(chips_a_rack((tr_placement){128, 72}), 72);
}

Test(rack, the_answer_says_what_it_takes_and_the_job_folds) {
  const char *question = "sim all_gather --machine gb200-nvl72 --ranks 256 --bytes 1GiB";
  cr_assert_eq(number_at(tilerank_json("%s", question), "chips_per_rack"), 64);
  tr_answer answer =
      ask(built_in_machine("gb200-nvl72"), "op=all_gather ranks=256 bytes=1GiB explain trace");
  assert_holds(answer.notes.items[0], "64 of a rack's 72 chips, in 4 racks");
  cr_assert_geq(answer.trace->fold_factor, 4);
}

Test(rack, only_the_innermost_level_has_hosts) {
  assert_refused("machines h100-sxm --set fabric.1.host_size=4", "innermost");
}

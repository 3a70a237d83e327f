/* The search, against estimates of every layout. */
#include "model/base/random.h"
#include "model/base/text.h"
#include "sim/study/catalog.h"
#include "sim/study/explore/bounds.h"
#include "sim/study/explore/search.h"
#include "tests/support/support.h"

static int64_t one_of(uint64_t *seed, const int *values, int count) {
  return values[tr_random_between(seed, 0, count - 1)];
}

/* Small enough to try every layout, and with a memory that only some of them fit. */
static tr_layout_problem random_problem(uint64_t seed) {
  tr_layout_problem problem = {{.machine = built_in_machine(seed % 2 ? "h100-sxm" : "a100-sxm")},
                               .workspace = tr_workspace_new()};
  tr_row *row = &problem.question.row;
  tr_set_text(row, TR_OP, "step");
  tr_set_text(row, TR_MACHINE, problem.question.machine->name);
  tr_set_text(row, TR_FIDELITY, "estimate");
  tr_set_text(row, TR_ORDER, "tp-dp-pp");
  tr_set_text(row, TR_ATTENTION, seed % 3 ? "flash" : "unfused");
  tr_set_integer(row, TR_LAYERS, tr_random_between(&seed, 3, 8));
  tr_set_integer(row, TR_HIDDEN, 3072);
  tr_set_integer(row, TR_FFN, 12288);
  tr_set_integer(row, TR_HEADS, 24);
  tr_set_integer(row, TR_VOCAB, one_of(&seed, (int[]){1536, 49152}, 2));
  tr_set_integer(row, TR_SEQ, one_of(&seed, (int[]){384, 3072}, 2));
  tr_set_integer(row, TR_RANKS, one_of(&seed, (int[]){4, 6, 8}, 3));
  tr_set_integer(row, TR_GLOBAL_BATCH, 24);
  tr_set_integer(row, TR_MICROBATCH, tr_random_between(&seed, 1, 2));
  tr_set_integer(row, TR_MEMORY_RESERVE, (80 - one_of(&seed, (int[]){1, 5, 8}, 3)) << 30);
  tr_error error;
  cr_assert(tr_catalog_attach_inputs(tr_catalog_new(test_arena()), &problem.question, &error) &&
                tr_find_runners(test_arena(), &problem, &error),
            "%s", error.message);
  return problem;
}

/* Two kinds of layer with experts and a dense one, on two nodes. */
static tr_layout_problem random_mixture(uint64_t seed) {
  tr_layout_problem problem = random_problem(seed);
  tr_row *row = &problem.question.row;
  tr_set_text(row, TR_MLP, "swiglu");
  tr_set_text(row, TR_ATTENTION, "flash");
  tr_set_integer(row, TR_RANKS, 4);
  tr_set_integer(row, TR_RANKS_PER_NODE, 2);
  tr_set_integer(row, TR_CP, 1);
  tr_set_integer(row, TR_LAYERS, tr_random_between(&seed, 4, 6));
  tr_set_integer(row, TR_EXPERTS, one_of(&seed, (int[]){4, 16}, 2));
  tr_set_integer(row, TR_TOP_K, 2);
  tr_set_integer(row, TR_EXPERT_FFN, one_of(&seed, (int[]){768, 3072}, 2));
  tr_set_integer(row, TR_DENSE_LAYERS, 1);
  tr_set_integer(row, TR_WINDOW, 128);
  tr_set_integer(row, TR_FULL_EVERY, tr_random_between(&seed, 0, 2));
  tr_set_integer(row, TR_MTP_LAYERS, tr_random_between(&seed, 0, 1));
  tr_set_integer(row, TR_MEMORY_RESERVE, (80 - one_of(&seed, (int[]){6, 9, 14}, 3)) << 30);
  return problem;
}

static tr_estimates search(const tr_layout_problem *problem, tr_reach reach) {
  tr_estimates found;
  tr_error error;
  cr_assert(tr_estimate_layouts(test_arena(), problem, 3, reach, &found, &error), "%s",
            error.message);
  return found;
}

/* The first of the split that stands in this place, or the first runnable one for place -1. */
static const tr_rated_layout *leader(tr_estimates found, int place) {
  bool seen[256] = {0};
  for (const tr_rated_layout *next = found.ranked.items;
       next < found.ranked.items + found.ranked.count; next++) {
    if (place < 0 ? next->runnable && next->fits : !seen[next->split] && place-- == 0)
      return next;
    seen[next->split] = true;
  }
  return NULL;
}

static void check_search(tr_layout_problem problem, uint64_t seed) {
  tr_estimates all = search(&problem, TR_FIND_ALL), few = search(&problem, TR_FIND_THE_TOP);
  cr_assert_lt(few.ranked.count, all.ranked.count);
  for (int place = -1; place < 3; place++) {
    const tr_rated_layout *want = leader(all, place), *got = leader(few, place);
    cr_assert_eq(!want, !got);
    cr_assert(!want || !tr_compare_layouts(&want->layout, &got->layout), "place %d", place);
  }
  tr_layout_problem open = problem;
  tr_bounder bounder;
  tr_error error;
  cr_assert(tr_start_bounder(test_arena(), &open, &open.question, &bounder, &error));
  for (int64_t i = 0; i < all.ranked.count; i += 7) {
    tr_rated_layout own = all.ranked.items[i], bound = own;
    if (!tr_bound_branch(&bounder, &bound, &error) || bound.time_us > own.time_us * 1.002 ||
        bound.peak_bytes != own.peak_bytes)
      cr_assert_fail("seed %d: %g us and %g bytes bound %g us and %g bytes", (int)seed,
                     bound.time_us, (double)bound.peak_bytes, own.time_us, (double)own.peak_bytes);
  }
  tr_workspace_free(problem.workspace);
}

Test(explore_search, bounds_hold_and_pass_over_no_leader) {
  for (uint64_t seed = 1; seed <= 6; seed++)
    check_search(random_problem(seed), seed);
}

Test(explore_search, and_so_with_experts) {
  for (uint64_t seed = 1; seed <= 6; seed++)
    check_search(random_mixture(seed), seed);
}

Test(explore_search, lists_each_layout_that_differs_once) {
  tr_layout_problem problem = random_problem(1);
  tr_row *row = &problem.question.row;
  tr_set_integer(row, TR_RANKS, 2);
  tr_set_integer(row, TR_LAYERS, 4);
  tr_set_integer(row, TR_SEQ, 3072);
  tr_set_integer(row, TR_VOCAB, 8);
  tr_set_text(row, TR_TP_OVERLAP, "serial");
  tr_set_text(row, TR_RECOMPUTE, "none");
  tr_set_text(row, TR_LAYER_SPLIT, "balanced");
  /* dp 2 has 4 ZeRO stages, and cp 2 has those in 3 modes. tp 2 has sequence parallelism or not.
   * pp 2 has ZB-V, and 3 interleaves of two schedules. Two ranks make no other grid. */
  cr_assert_eq(search(&problem, TR_FIND_ALL).ranked.count, 4 + 3 * 4 + 2 + 1 + 2 * 3);
  tr_workspace_free(problem.workspace);
}

#include "model/base/random.h"
#include "sim/schedule/sparse/load.h"
#include "tests/support/support.h"

static tr_sparse_linear small_layer(void) {
  return (tr_sparse_linear){&built_in_machine("ipu-gc200")->chip.ipu,
                            {48, 48, 8},
                            .block = 4,
                            TR_FP16,
                            {.oversize = 0.3, {true}, .spill_nearest = true}};
}

/* The blocks that a picture marks with #, on a grid of 12 x 12. */
static const tr_nonzero_buckets *fill_picture(tr_sparse_linear *linear, tr_xyz split,
                                              const char *picture) {
  tr_entries entries = {48, 48};
  for (int64_t row = 0, col = 0; *picture; picture++) {
    if (*picture == '#')
      *TR_PUSH(test_arena(), &entries.list) = (tr_entry){4 * row, 4 * col};
    row += *picture == '\n';
    col = *picture == '\n' ? 0 : col + 1;
  }
  linear->density = (double)entries.list.count / 144;
  tr_error error;
  const tr_nonzero_buckets *buckets =
      tr_fill_buckets(test_arena(), tr_lay_out(linear, (tr_sparse_choice){split}),
                      tr_pattern_of(test_arena(), &entries, 4, 4), &error);
  cr_assert(buckets, "%s", error.message);
  return buckets;
}

static void assert_holding(const tr_nonzero_buckets *buckets, const int64_t *nonzeros,
                           int64_t steps) {
  for (int64_t i = 0; i < buckets->count; i++)
    cr_assert_eq(buckets->items[i].nonzeros, nonzeros[i], "bucket %d", (int)i);
  cr_assert_eq(tr_plan_propagation(test_arena(), buckets).count, steps);
}

Test(sparse_buckets, a_partition_is_dealt_evenly_and_costs_no_step) {
  tr_sparse_linear linear = small_layer();
  const tr_nonzero_buckets *buckets = fill_picture(&linear, (tr_xyz){1, 1, 4}, "#######\n###");
  assert_holding(buckets, (int64_t[]){3, 3, 2, 2}, 0);
  cr_assert_eq(buckets->spilled, 0);
}

/* Ten blocks on four tiles give buckets of round(1.3 x 3) = 4. The second partition has five. */
static const char *const one_too_many = "#..###...##.\n"
                                        "#..#........\n"
                                        "...#........";

Test(sparse_buckets, a_spill_goes_to_the_nearest_bucket_or_to_the_emptiest) {
  tr_sparse_linear linear = small_layer();
  linear.options.oversize = 0.4; /* the same four values, and meta-info for a second subgroup */
  assert_holding(fill_picture(&linear, (tr_xyz){1, 4, 1}, one_too_many), (int64_t[]){3, 4, 0, 2},
                 1);
  linear.options.spill_nearest = false;
  assert_holding(fill_picture(&linear, (tr_xyz){1, 4, 1}, one_too_many), (int64_t[]){2, 4, 1, 2},
                 3);
}

Test(sparse_buckets, counting_a_partition_foretells_its_spill) {
  tr_sparse_linear linear = small_layer();
  const tr_nonzero_buckets *tight = fill_picture(&linear, (tr_xyz){1, 4, 1}, one_too_many);
  cr_assert(tr_must_spill(&tight->layout, tight->pattern));
  linear.options.oversize = 0.6; /* five values */
  const tr_nonzero_buckets *roomy = fill_picture(&linear, (tr_xyz){1, 4, 1}, one_too_many);
  cr_assert(!tr_must_spill(&roomy->layout, roomy->pattern) && !roomy->spilled);
}

/* Two x's hold nothing and take one step each. At the third the buckets go round z at each y. */
Test(sparse_buckets, propagation_passes_by_an_x_where_nothing_waits) {
  tr_sparse_linear linear = small_layer();
  const tr_nonzero_buckets *empty = fill_picture(&linear, (tr_xyz){4, 2, 2}, "");
  tr_nonzero_bucket *holder = &empty->items[4]; /* at x = 1, and so three places before x = 0 */
  *TR_PUSH(test_arena(), &holder->subgroups) = (tr_subgroup){.home = 0};
  tr_propagation steps = tr_plan_propagation(test_arena(), empty);
  cr_assert_eq(steps.count, 2 + 2 * 2);
  for (int64_t i = 0; i < steps.count; i++)
    cr_assert_eq(steps.items[i].computes, i >= 2);
}

/* Block 4 in fp16 with float partials and one column a worker: a call is 42 + 6 x 26, a bucket 102,
 * a row 1, and a block 4 + 3 + 12 + 6 x (17 + 2 - 3). */
Test(sparse_buckets, the_fullest_partition_sets_the_kernel_time) {
  tr_sparse_linear linear = small_layer();
  const tr_nonzero_buckets *buckets =
      fill_picture(&linear, (tr_xyz){1, 2, 2}, "###...#\n#.....#\n......#");
  cr_assert_eq(tr_measure_load(test_arena(), buckets, TR_FORWARD).distribution,
               198 + 2 * 102 + 3 + 4 * 115);
}

static void assert_each_weight_once(const tr_nonzero_buckets *buckets) {
  const tr_pattern *pattern = buckets->pattern;
  int64_t side = buckets->layout.kernel.block, width = pattern->cols * side, wrong = 0;
  int *seen = TR_ARRAY(test_arena(), int, pattern->rows *side *width);
  tr_bucket_cells held = {0};
  for (int64_t i = 0; i < buckets->count; i++) {
    const tr_nonzero_bucket *bucket = &buckets->items[i];
    int64_t words = 0;
    for (int64_t j = 0; j < bucket->subgroups.count; j++)
      words += tr_subgroup_words(&buckets->layout, bucket->subgroups.items[j].rows.count,
                                 bucket->subgroups.items[j].nonzeros);
    tr_unpack_bucket(test_arena(), buckets, i, TR_ANY_PARTITION, &held);
    wrong += words >= buckets->layout.words || held.count > buckets->layout.values * side * side;
    for (int64_t j = 0; j < held.count; j++)
      seen[held.items[j].row * width + held.items[j].col]++;
  }
  for (int64_t cell = 0; cell < pattern->rows * side * width; cell++) {
    int64_t row = cell / width / side, col = cell % width / side;
    wrong += seen[cell] !=
             tr_nonzeros_before(pattern, row, col + 1) - tr_nonzeros_before(pattern, row, col);
  }
  cr_assert_eq(wrong, 0);
}

Test(sparse_buckets, hold_each_weight_once_and_never_overflow) {
  tr_sparse_linear linear = small_layer();
  uint64_t state = 7;
  int spilling = 0;
  for (uint64_t trial = 0; trial < 100; trial++) {
    int block = (int[]){1, 4, 12}[trial % 3];
    linear.block = tr_kernel_block(block, TR_FP16);
    linear.size = (tr_xyz){tr_random_between(&state, 20, 70), tr_random_between(&state, 20, 70), 8};
    linear.options.spill_nearest = tr_random(&state) % 2;
    linear.options.actual_worker_costs = tr_random(&state) % 2;
    linear.options.force_spills = trial % 5 == 0;
    const tr_pattern *pattern = tr_random_pattern(test_arena(), linear.size.x, linear.size.y, block,
                                                  linear.block, 0.3, trial);
    linear.density = (double)pattern->nonzeros / (double)(pattern->rows * pattern->cols);
    tr_xyz split = {tr_random_between(&state, 1, 5), tr_random_between(&state, 1, 5),
                    tr_random_between(&state, 1, 2)};
    const tr_nonzero_buckets *buckets = tr_fill_buckets(
        test_arena(), tr_lay_out(&linear, (tr_sparse_choice){split}), pattern, &(tr_error){0});
    if (buckets)
      assert_each_weight_once(buckets);
    spilling += buckets && buckets->spilled;
  }
  cr_assert_gt(spilling, 50);
}

Test(sparse_pattern, has_its_density_in_every_quarter) {
  const tr_pattern *pattern = tr_random_pattern(test_arena(), 400, 1000, 1, 1, 0.1, 3);
  int64_t quarters[4] = {0};
  for (int64_t row = 0; row < 400; row++) {
    int64_t left = tr_nonzeros_before(pattern, row, 500);
    quarters[row / 200] += left;
    quarters[2 + row / 200] += tr_nonzeros_before(pattern, row, 1000) - left;
  }
  cr_assert_eq(pattern->nonzeros, 40000);
  for (int i = 0; i < 4; i++)
    assert_near((double)quarters[i], 10000, 0.03); /* four standard deviations */
}

Test(sparse_pattern, a_huge_one_stores_only_a_band) {
  const tr_pattern *pattern = tr_random_pattern(test_arena(), 1 << 16, 1 << 16, 1, 1, 0.5, 3);
  cr_assert_eq(pattern->band, 32);
  cr_assert_eq(pattern->nonzeros, INT64_C(1) << 31);
}

#include "sim/schedule/sparse/planner.h"
#include "tests/support/ask.h"

static tr_sparse_linear linear_of(tr_xyz size, double density, int block, tr_dtype dtype) {
  return (tr_sparse_linear){
      &built_in_machine("ipu-gc200")->chip.ipu,
      size,
      density,
      block,
      dtype,
      .options = {.memory_proportion = 0.6, .oversize = 0.3, {true}, .shared_buckets = true}};
}

static tr_ranking rank(const tr_sparse_linear *linear) {
  tr_ranking ranking;
  tr_error error;
  cr_assert(tr_rank_plans(test_arena(), linear, &ranking, &error), "%s", error.message);
  return ranking;
}

static void assert_best(tr_sparse_linear linear, tr_xyz split, int64_t values, int64_t words,
                        int64_t cycles, int64_t bytes) {
  tr_planned best = rank(&linear).plans.items[0];
  tr_sparse_layout layout = tr_lay_out(&linear, best.choice);
  cr_assert_arr_eq(&best.choice.split, &split, sizeof split);
  cr_assert(layout.values == values && layout.words == words);
  cr_assert(best.cycles == cycles && best.temporary_bytes == bytes);
}

/* The figures of this file were worked out from PopLibs' formulas by a separate program. */
Test(sparse_planner, finds_the_reference_plans) {
  tr_sparse_linear blocks = linear_of((tr_xyz){4096, 4096, 1024}, 1.0 / 16, 16, TR_FP16);
  assert_best(blocks, (tr_xyz){22, 4, 16}, 4, 108, 107664, 214184);
  blocks.options.half_partials = true;
  assert_best(blocks, (tr_xyz){22, 4, 16}, 4, 108, 75498, 189608);
  assert_best(linear_of((tr_xyz){4096, 4096, 512}, 1.0 / 64, 1, TR_FP32), (tr_xyz){11, 8, 16}, 243,
              4928, 179584, 275700);
}

Test(sparse_planner, prices_all_three_passes) {
  const struct {
    tr_xyz size;
    double density;
    int block;
    tr_dtype dtype;
    bool half_partials, shared_buckets;
    tr_sparse_choice choice;
    int64_t cycles, bytes;
  } cases[] = {
      // clang-format off
      {{64, 168, 32},  0.1,  1,  TR_FP16, false, false, {{7, 2, 2}, false, TR_OPERANDS_MOVE}, 16088,  11136},
      {{320, 376, 48}, 0.1,  1,  TR_FP16, true,  true,  {{3, 3, 4}, false, TR_BUCKETS_MOVE},  88328,  21576},
      {{128, 216, 48}, 0.25, 1,  TR_FP32, true,  true,  {{5, 3, 4}, false, TR_OPERANDS_MOVE}, 40734,  11040},
      {{304, 216, 80}, 0.6,  4,  TR_FP16, true,  true,  {{3, 4, 2}, false, TR_BUCKETS_MOVE},  208189, 27408},
      {{200, 88, 80},  0.02, 8,  TR_FP16, false, true,  {{6, 4, 4}, false, TR_OPERANDS_MOVE}, 25284,  6800},
      {{144, 368, 80}, 0.25, 8,  TR_FP32, true,  false, {{6, 3, 2}, true,  TR_BUCKETS_MOVE},  68694,  48640},
      {{896, 416, 80}, 0.1,  16, TR_FP16, true,  true,  {{7, 2, 2}, false, TR_BUCKETS_MOVE},  115881, 39552},
      // clang-format on
  };
  tr_sparse_linear linear = linear_of(cases[0].size, 0, 1, TR_FP16);
  linear.options.passes[TR_GRAD_A] = linear.options.passes[TR_GRAD_W] = true;
  for (int i = 0; i < TR_COUNT(cases); i++) {
    linear = (tr_sparse_linear){linear.ipu,     cases[i].size,  cases[i].density,
                                cases[i].block, cases[i].dtype, linear.options};
    linear.options.half_partials = cases[i].half_partials;
    linear.options.shared_buckets = cases[i].shared_buckets;
    tr_sparse_layout layout = tr_lay_out(&linear, cases[i].choice);
    tr_planned planned = tr_planner_cost(&layout);
    cr_assert(planned.cycles == cases[i].cycles && planned.temporary_bytes == cases[i].bytes,
              "case %d", i);
  }
}

Test(sparse_planner, doubles_the_limit_and_then_drops_it) {
  const double limits[] = {0.6, 1.2, INFINITY};
  for (int i = 0; i < TR_COUNT(limits); i++) {
    tr_sparse_linear linear = linear_of((tr_xyz){4096, 4096, 1024 << 2 * i}, 0.25, 16, TR_FP16);
    tr_ranking ranking = rank(&linear);
    cr_assert(ranking.proportion == limits[i]);
    for (int64_t j = 0; j < ranking.plans.count; j++)
      cr_assert_leq(ranking.plans.items[j].temporary_bytes, limits[i] * 624 * 1024);
  }
}

Test(sparse_planner, takes_the_largest_kernel_that_divides_the_block) {
  const int cases[][3] = {{1, 1, 1}, {2, 0, 0}, {6, 0, 0}, {12, 4, 4}, {16, 16, 8}, {48, 16, 8}};
  for (int i = 0; i < TR_COUNT(cases); i++)
    cr_assert(tr_kernel_block(cases[i][0], TR_FP16) == cases[i][1] &&
              tr_kernel_block(cases[i][0], TR_FP32) == cases[i][2]);
}

Test(sparse_planner, the_workers_cover_the_grid) {
  tr_worker_share shares[TR_MAX_WORKERS];
  for (int workers = 1; workers <= 8; workers++)
    for (int64_t rows = 1; rows <= 30; rows++)
      for (int64_t cols = 1; cols <= 20; cols++) {
        int count = tr_split_among_workers(workers, rows, cols, shares);
        int64_t covered[30] = {0}, wrong = count != tr_min(workers, rows * cols);
        for (int i = 0; i < count; i++)
          for (int64_t row = 0; row < shares[i].rows; row++)
            covered[shares[i].first_row + row] += shares[i].cols;
        for (int64_t row = 0; row < rows; row++)
          wrong += covered[row] != cols;
        if (wrong)
          cr_assert_fail("%d workers on %d x %d", workers, (int)rows, (int)cols);
      }
}

/* The layouts' plans: where the shards lie, and that the waits and the sums are all needed. */
#include "sim/ops/linear/proof.h"
#include "tests/engine/script.h"

static tr_error error;

static tr_shards shards_of(tr_linear linear, int ranks) {
  tr_shards shards;
  cr_assert(tr_shard_linear(&linear, ranks, &shards, &error), "%s", error.message);
  return shards;
}

static void assert_place(tr_linear linear, int ranks, int matrix, int rank, int row, int col) {
  tr_shards shards = shards_of(linear, ranks);
  tr_shard_place place = tr_place_shard(&linear, &shards.grid, matrix, rank);
  cr_assert(place.row == row && place.col == col, "block (%d, %d)", place.row, place.col);
}

/* Rank 14 is (r, c, z) = (1, 2, 1) in 2.5d, and rank 21 is (i, j, z) = (0, 1, 2) in 3d. */
Test(layouts, blocks_lie_as_in_colossal_ai) {
  tr_linear linear = {TR_MODE_2_5D, 2, .m = 54, .n = 54, .k = 54};
  assert_place(linear, 18, TR_X, 14, 4, 2);
  assert_place(linear, 18, TR_W, 14, 1, 2);
  linear = (tr_linear){TR_MODE_3D, .m = 54, .n = 54, .k = 54};
  assert_place(linear, 27, TR_X, 21, 1, 2);
  assert_place(linear, 27, TR_W, 21, 6, 1);
  assert_place(linear, 27, TR_Y, 21, 2, 1);
  linear.swapped = true;
  assert_place(linear, 27, TR_X, 21, 2, 1);
}

static tr_matrix shard(tr_linear linear, tr_shards shards, int matrix, int rank, tr_matrix whole) {
  tr_shard_place place = tr_place_shard(&linear, &shards.grid, matrix, rank);
  int64_t rows = shards.held[matrix].rows, cols = shards.held[matrix].cols;
  return tr_submatrix(whole, place.row * rows, place.col * cols, rows, cols);
}

static void give_kept(tr_proof *proof, tr_linear linear, tr_shards shards, int matrix, int rank,
                      tr_matrix whole) {
  tr_group group =
      linear.mode == TR_MODE_3D ? tr_travel_group(&linear, &shards.grid, matrix) : TR_ALONE;
  for (int i = 0; i < group.size; i++)
    tr_proof_give(proof, rank, matrix, i * shards.held[matrix].rows,
                  shard(linear, shards, matrix, tr_group_member(group, rank, i), whole));
}

/* In 2.5d each plane of the grid adds only what its own rows of X give. */
static void prove_accumulation(tr_linear linear, int ranks) {
  tr_arena *arena = test_arena();
  linear.m = 16, linear.n = 8, linear.k = 12;
  linear.backward = linear.accumulate = true;
  linear.schedule = TR_SCHEDULE_SERIAL;
  tr_shards shards = shards_of(linear, ranks);
  const tr_plan *plan =
      tr_plan_linear(site_of(built_in_machine("ideal"), (tr_placement){ranks}), linear, &error);
  cr_assert(plan, "%s", error.message);
  tr_proof *proof = tr_proof_new(arena, plan);
  tr_matrix x = tr_random_matrix(arena, 16, 12, 1), w = tr_random_matrix(arena, 12, 8, 2);
  tr_matrix dy = tr_random_matrix(arena, 16, 8, 3), before = tr_random_matrix(arena, 12, 8, 4);
  for (int rank = 0; rank < ranks; rank++) {
    int z = tr_group_index(shards.grid.dep, rank), depth = shards.grid.depth;
    tr_matrix after = tr_matrix_product(arena, tr_transposed(tr_block(x, z, depth, 0, 1)),
                                        tr_block(dy, z, depth, 0, 1));
    tr_matrix_add(after, before);
    give_kept(proof, linear, shards, TR_X, rank, x);
    give_kept(proof, linear, shards, TR_W, rank, w);
    tr_proof_give(proof, rank, TR_DY, 0, shard(linear, shards, TR_Y, rank, dy));
    tr_proof_give(proof, rank, TR_DW, 0, shard(linear, shards, TR_W, rank, before));
    tr_proof_expect(proof, rank, TR_DW, 0, shard(linear, shards, TR_W, rank, after));
  }
  cr_assert(tr_prove(proof, &error), "mode %d: %s", linear.mode, error.message);
}

Test(layouts, a_microbatch_adds_to_the_weight_gradient) {
  for (int variant = 0; variant < 4; variant++)
    prove_accumulation((tr_linear){.style = variant % 2, .sequence_parallel = variant / 2}, 4);
  prove_accumulation((tr_linear){TR_MODE_2D}, 16);
  prove_accumulation((tr_linear){TR_MODE_2_5D, 2}, 8);
  prove_accumulation((tr_linear){TR_MODE_2_5D, 4}, 4);
  prove_accumulation((tr_linear){TR_MODE_3D}, 8);
}

Test(layouts, the_proof_catches_a_pair_whose_second_layer_is_not_swapped) {
  tr_site site = site_of(built_in_machine("ideal"), (tr_placement){8});
  tr_stack spec = {{TR_MODE_3D, .m = 8, .n = 8, .k = 8}, .pair = true, .forward = true};
  tr_stack_plan stack = *tr_plan_stack(site, spec, NULL, &error);
  cr_assert(tr_prove(tr_stack_proof(test_arena(), &stack), &error), "%s", error.message);
  stack.linears[1].linear.swapped = false;
  cr_assert_not(tr_prove(tr_stack_proof(test_arena(), &stack), &error));
}

Test(layouts, a_smaller_shape_follows_the_choices_of_the_large_one) {
  tr_site site = site_of(built_in_machine("h100-sxm"), (tr_placement){8});
  tr_stack spec = {{TR_MODE_3D, .m = 65536, .n = 16384, .k = 16384}, .forward = true};
  const tr_stack_plan *large = tr_plan_stack(site, spec, NULL, &error);
  spec.first.m = spec.first.n = spec.first.k = 8;
  const tr_stack_plan *stacks[] = {large, tr_plan_stack(site, spec, large, &error),
                                   tr_plan_stack(site, spec, NULL, &error)};
  const char *protocols[3];
  for (int i = 0; i < 3; i++)
    protocols[i] = stacks[i]->linears[0].choices[0].collectives[TR_X][TR_ALL_GATHER].protocol;
  cr_assert_str_eq(protocols[1], protocols[0]);
  cr_assert_str_neq(protocols[2], protocols[0]);
}

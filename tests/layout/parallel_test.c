#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/layout/parallel.h"
#include "model/layout/tensor_grid.h"
#include "tests/support/support.h"

static void assert_members(tr_group group, int rank, const char *want) {
  const char *got = "";
  for (int i = 0; i < group.size; i++)
    got = tr_format(test_arena(), "%s%s%d", got, i ? "," : "", tr_group_member(group, rank, i));
  cr_assert_str_eq(got, want);
}

static tr_tensor_grid grid_of(tr_tensor_mode mode, int size, int depth) {
  tr_error error;
  tr_tensor_grid grid;
  cr_assert(tr_make_tensor_grid(mode, size, depth, &grid, &error), "%s", error.message);
  return grid;
}

Test(parallel, places_ranks_in_both_orders) {
  tr_error error;
  tr_parallel_groups groups;
  cr_assert(tr_make_parallel_groups(24, 2, 4, TR_TP_PP_DP, &groups, &error));
  assert_members(groups.tensor, 9, "8,9,10,11");
  assert_members(groups.pipeline, 9, "9,13");
  assert_members(groups.data, 9, "1,9,17");
  cr_assert(tr_make_parallel_groups(24, 2, 4, TR_TP_DP_PP, &groups, &error));
  assert_members(groups.pipeline, 9, "9,21");
  assert_members(groups.data, 9, "1,5,9");
  cr_assert_not(tr_make_parallel_groups(12, 2, 4, TR_TP_DP_PP, &groups, &error));
  cr_assert_eq(error.status, TR_IMPOSSIBLE);
  cr_assert_not(tr_make_parallel_groups(65536, 65536, 65536, TR_TP_DP_PP, &groups, &error));
}

Test(parallel, lays_out_each_grid) {
  tr_tensor_grid square = grid_of(TR_MODE_2D, 9, 0);
  assert_members(square.row, 5, "3,4,5");
  assert_members(square.col, 5, "2,5,8");
  assert_members(square.dep, 5, "5");
  tr_tensor_grid planes = grid_of(TR_MODE_2_5D, 18, 2);
  assert_members(planes.row, 14, "12,13,14");
  assert_members(planes.col, 14, "11,14,17");
  assert_members(planes.dep, 14, "5,14");
  assert_members(planes.xz, 14, "2,5,8,11,14,17");
  tr_tensor_grid cube = grid_of(TR_MODE_3D, 27, 0);
  assert_members(cube.weight, 14, "12,13,14");
  assert_members(cube.input, 14, "11,14,17");
  assert_members(cube.output, 14, "5,14,23");
  cr_assert_eq(grid_of(TR_MODE_1D, 7, 0).side, 7);
  cr_assert_eq(grid_of(TR_MODE_3D, 1000000, 0).side, 100);
  cr_assert(tr_depth_fits(64, 16) && !tr_depth_fits(64, 2) && !tr_depth_fits(4, 8));
}

Test(parallel, offers_the_nearest_valid_sizes) {
  const struct {
    tr_tensor_mode mode;
    int size, depth;
    const char *advice;
  } cases[] = {
      {TR_MODE_2D, 8, 0, "4 and 9"},        {TR_MODE_3D, 4, 0, "1 and 8"},
      {TR_MODE_3D, 16, 0, "8 and 27"},      {TR_MODE_2_5D, 12, 2, "8 and 18"},
      {TR_MODE_2_5D, 4, 8, "size is 8"},    {TR_MODE_2_5D, 16, 0, "allows 1, 4, 16"},
      {TR_MODE_2D, 4, 2, "only mode 2.5d"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_error error;
    tr_tensor_grid grid;
    cr_assert_not(tr_make_tensor_grid(cases[i].mode, cases[i].size, cases[i].depth, &grid, &error));
    cr_assert_eq(error.status, TR_IMPOSSIBLE);
    assert_holds(error.message, cases[i].advice);
  }
}

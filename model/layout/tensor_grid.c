#include "model/layout/tensor_grid.h"

#include "model/base/invariant.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const tr_tensor_mode_names[] = {TR_TENSOR_MODE_NAMES, NULL};
TR_ASSERT_NAMES(tr_tensor_mode_names, TR_MODE_3D);

static int64_t ranks_in(tr_tensor_mode mode, int64_t side, int depth) {
  return side * side * (mode == TR_MODE_3D ? side : depth);
}

/* In integers, since a rounded root can ask for more ranks than there are. */
static int largest_side(tr_tensor_mode mode, int size, int depth) {
  int side = 0;
  while (ranks_in(mode, side + 1, depth) <= size)
    side++;
  return side;
}

bool tr_depth_fits(int size, int depth) {
  return ranks_in(TR_MODE_2_5D, largest_side(TR_MODE_2_5D, size, depth), depth) == size;
}

static bool ask_for_depth(int size, tr_error *error) {
  char depths[128] = "";
  for (int side = largest_side(TR_MODE_2D, size, 1); side >= 1; side--) {
    size_t used = strlen(depths);
    if (size % (side * side) == 0)
      snprintf(depths + used, sizeof depths - used, "%s%d", used ? ", " : "", size / (side * side));
  }
  return tr_impossible(error, "mode 2.5d needs a depth; a tensor size of %d allows %s", size,
                       depths);
}

static bool offer_nearest_sizes(tr_tensor_mode mode, int size, int depth, tr_error *error) {
  int side = largest_side(mode, size, depth);
  char rule[64], below[64] = "size is";
  if (mode == TR_MODE_2_5D)
    snprintf(rule, sizeof rule, "the depth %d times a square", depth);
  else
    snprintf(rule, sizeof rule, "a %s", mode == TR_MODE_2D ? "square" : "cube");
  if (side)
    snprintf(below, sizeof below, "sizes are %" PRId64 " and", ranks_in(mode, side, depth));
  return tr_impossible(
      error, "mode %s needs a tensor size that is %s, not %d; the nearest valid %s %" PRId64,
      tr_tensor_mode_names[mode], rule, size, below, ranks_in(mode, side + 1, depth));
}

static tr_group digit(bool in_mode, int stride, int size) {
  return in_mode && size > 1 ? (tr_group){stride, size} : TR_ALONE;
}

bool tr_make_tensor_grid(tr_tensor_mode mode, int size, int depth, tr_tensor_grid *grid,
                         tr_error *error) {
  assert(size >= 1 && depth >= 0);
  if (mode == TR_MODE_2_5D && depth < 1)
    return ask_for_depth(size, error);
  if (mode != TR_MODE_2_5D && depth > 1)
    return tr_impossible(error, "only mode 2.5d takes a depth, not %s", tr_tensor_mode_names[mode]);
  depth = mode == TR_MODE_2_5D ? depth : 1;
  int q = mode == TR_MODE_1D ? 1 : largest_side(mode, size, depth);
  if (mode != TR_MODE_1D && ranks_in(mode, q, depth) != size)
    return offer_nearest_sizes(mode, size, depth, error);
  bool cube = mode == TR_MODE_3D;
  *grid = (tr_tensor_grid){
      .mode = mode,
      .size = size,
      .side = mode == TR_MODE_1D ? size : q,
      .depth = depth,
      .row = digit(!cube, 1, q),
      .col = digit(!cube, q, q),
      .dep = digit(!cube, q * q, depth),
      .xz = digit(!cube, q, q * depth),
      .input = digit(cube, q, q),
      .weight = digit(cube, 1, q),
      .output = digit(cube, q * q, q),
  };
  return true;
}

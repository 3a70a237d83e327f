/* Colossal-AI's tensor-parallel grids. With side q, a member's index t in its tensor group is
 *
 *   2d     c + q r           2.5d   c + q r + q^2 z           3d     i + q j + q^2 z
 *
 * The groups below are groups of those indices; tr_group_within places them in a larger world. */
#pragma once

#include "model/base/error.h"
#include "model/layout/group.h"

typedef enum { TR_MODE_1D, TR_MODE_2D, TR_MODE_2_5D, TR_MODE_3D } tr_tensor_mode;

#define TR_TENSOR_MODE_NAMES "1d", "2d", "2.5d", "3d"
extern const char *const tr_tensor_mode_names[]; /* by tr_tensor_mode, then NULL */

/* A group that the mode lacks is TR_ALONE. 2d is 2.5d of depth 1. */
typedef struct {
  tr_tensor_mode mode;
  int size;
  int side;                       /* q; the whole size in 1d */
  int depth;                      /* planes in 2.5d; else 1 */
  tr_group row, col, dep, xz;     /* vary c; r; z; r, then z */
  tr_group input, weight, output; /* vary j; i; z */
} tr_tensor_grid;

/* `size` is at least 1, and `depth` is 0 if not given. A size that does not fill the grid is
 * TR_IMPOSSIBLE, with the nearest that do. So is 2.5d without a depth, or another mode with one
 * above 1. */
bool tr_make_tensor_grid(tr_tensor_mode mode, int size, int depth, tr_tensor_grid *grid,
                         tr_error *error);

/* Is `size` this depth times a square? */
bool tr_depth_fits(int size, int depth);

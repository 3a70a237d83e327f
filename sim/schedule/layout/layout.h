/* One projection, Y (m x n) = X (m x k) W (k x n), on a tensor-parallel group. With P ranks, a
 * grid of side q and a depth d, a rank holds:
 *
 *               X                W              Y
 *   1d column   m x k            k x n/P        m x n/P
 *   1d row      m x k/P          k/P x n        m x n
 *   2d, 2.5d    m/(dq) x k/q     k/q x n/q      m/(dq) x n/q
 *   3d          m/q^2 x k/q      k/q^2 x n/q    m/q^2 x n/q
 *
 * Sequence parallelism cuts the matrix that 1d would copy on every rank into m/P rows each.
 * A gradient lies as its matrix does. */
#pragma once

#include "model/base/invariant.h"
#include "model/layout/tensor_grid.h"
#include "sim/schedule/overlap/overlap.h"

#include <assert.h>

typedef enum { TR_STYLE_COLUMN, TR_STYLE_ROW } tr_style;

extern const char *const tr_style_names[]; /* by style, then NULL */

enum { TR_LINEAR_MATRICES = TR_Y + 1 };

/* A forward plan's arguments are X, W and Y. In 3d two more follow, in which it leaves X and W as
 * it gathered them. */
enum { TR_KEPT_X = TR_LINEAR_MATRICES, TR_KEPT_W };

/* A backward plan's are X and W as they were kept, then these. Only the two halves of a split
 * backward pass have the last, and only if `handed` of their shards has rows. */
enum { TR_DY = TR_Y, TR_DX, TR_DW, TR_HANDED };

/* What a backward plan makes. */
typedef enum {
  TR_BOTH_GRADIENTS,
  TR_DX_ONLY,  /* the weights are frozen */
  TR_DX_FIRST, /* it does the gathering for dW too, and hands that on */
  TR_DW_AFTER,
} tr_gradients;
static_assert(TR_DX_FIRST + 1 == TR_DW_AFTER && TR_DX_ONLY < TR_DX_FIRST,
              "the two halves of a split pass come last");

/* What the plans of a projection chose. A proof on a smaller shape follows the timed plans'
 * choices. */
typedef struct {
  tr_collective collectives[TR_LINEAR_MATRICES][TR_REDUCE + 1]; /* by matrix and kind */
  tr_overlap overlap;                                           /* TR_SCHEDULE_BEST until chosen */
} tr_linear_choices;

TR_UNPADDED_BEGIN
/* Its bytes are a key. */
typedef struct {
  tr_tensor_mode mode;
  int depth; /* of 2.5d; else 0 or 1 */

  /* These three are for 1d. */
  tr_style style;
  tr_schedule schedule; /* of a matmul and the collective that it waits for or feeds */
  bool sequence_parallel;

  bool swapped; /* 3d: the input and output groups trade roles, as in every second one */
  bool backward;
  /* Adds to dW, as each of several microbatches does. In 2.5d the sum of dW over the grid's `dep`
   * groups is then left to the caller, who needs it only after the last. */
  bool accumulate;
  tr_gradients gradients;

  tr_dtype dtype;
  tr_scaling scaling;     /* as in tr_gemm: with one, Y, dX and dW have 16 bits */
  tr_algorithm algorithm; /* as in tr_collective */
  int zero;               /* in place of padding */
  int64_t m, n, k;
  tr_linear_choices *choices; /* unless NULL: those in it are followed, and new ones are added */
} tr_linear;
TR_UNPADDED_END

typedef struct {
  tr_tensor_grid grid;
  tr_buffer held[TR_LINEAR_MATRICES]; /* by TR_X, TR_W and TR_Y */
  tr_buffer kept[2];                  /* X and W as the backward pass takes them */
  tr_buffer handed;                   /* X or dY as it was gathered for dW */
} tr_shards;

/* TR_IMPOSSIBLE if the ranks do not fill the grid or do not divide the sizes, with the nearest
 * that would do. It builds nothing, and is quick. */
bool tr_shard_linear(const tr_linear *linear, int ranks, tr_shards *shards, tr_error *error);

/* The least whole m, n and k that this grid divides. Any multiples of them will do too. */
typedef struct {
  int64_t m, n, k;
} tr_grain;
tr_grain tr_linear_grain(const tr_linear *linear, const tr_tensor_grid *grid);
bool tr_check_grain(const tr_linear *linear, const tr_tensor_grid *grid, tr_grain grain,
                    tr_error *error);

tr_buffer tr_gradient_of(const tr_shards *shards, int matrix);

/* The groups within which the blocks of a matrix, or of its gradient, travel. */
tr_group tr_travel_group(const tr_linear *linear, const tr_tensor_grid *grid, int matrix);

/* Which block of the whole matrix a rank holds, as a row and a column of blocks. */
typedef struct {
  int row, col;
} tr_shard_place;
tr_shard_place tr_place_shard(const tr_linear *linear, const tr_tensor_grid *grid, int matrix,
                              int rank);

/* One pass on the site's groups, with its estimate. Of the plans here only SUMMA's, in 2d and
 * 2.5d, do not fold: a broadcast's root is like no other rank. */
const tr_plan *tr_plan_linear(tr_site site, tr_linear linear, tr_error *error);

/* What one rank multiplies in the forward pass, as one GEMM. The backward pass has twice the flops.
 */
tr_gemm tr_linear_gemm(const tr_linear *linear, const tr_tensor_grid *grid);

/* The longest of the pass's rooflines together, and of its traffic in any one kind of group. */
double tr_linear_bound_s(tr_site site, const tr_linear *linear, const tr_tensor_grid *grid);

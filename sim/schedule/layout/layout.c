/* How each layout cuts the three matrices, and the table of layouts. */
#include "model/base/invariant.h"
#include "sim/schedule/layout/pass.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

const char *const tr_style_names[] = {"column", "row", NULL};
TR_ASSERT_NAMES(tr_style_names, TR_STYLE_ROW);

static bool (*const writers[])(const tr_linear_pass *pass) = {
    [TR_MODE_1D] = tr_write_1d,
    [TR_MODE_2D] = tr_write_summa,
    [TR_MODE_2_5D] = tr_write_summa,
    [TR_MODE_3D] = tr_write_3d,
};
TR_ASSERT_ROWS(writers, TR_MODE_3D);

/* In 1d, the matrix that the cut of W does not touch: every rank needs all of it. */
static int shared_matrix(const tr_linear *linear) {
  return linear->style == TR_STYLE_COLUMN ? TR_X : TR_Y;
}

tr_group tr_travel_group(const tr_linear *linear, const tr_tensor_grid *grid, int matrix) {
  if (grid->mode == TR_MODE_1D)
    return matrix == shared_matrix(linear) ? (tr_group){1, grid->size} : TR_ALONE;
  if (grid->mode != TR_MODE_3D)
    return matrix == TR_X ? grid->row : matrix == TR_W ? grid->col : TR_ALONE;
  if (matrix == TR_W)
    return grid->weight;
  return (matrix == TR_X) != linear->swapped ? grid->input : grid->output;
}

/* The digits of the rank that number a matrix's blocks: rows by two, the slower first. */
typedef struct {
  tr_group coarse_rows, rows, cols;
} cut;

static cut cut_of(const tr_linear *linear, const tr_tensor_grid *grid, int matrix) {
  tr_group all = {1, grid->size};
  if (grid->mode == TR_MODE_3D) {
    tr_group x = tr_travel_group(linear, grid, TR_X), y = tr_travel_group(linear, grid, TR_Y);
    return matrix == TR_X   ? (cut){grid->weight, x, y}
           : matrix == TR_W ? (cut){y, grid->weight, x}
                            : (cut){grid->weight, y, x};
  }
  if (grid->mode != TR_MODE_1D)
    return (cut){matrix == TR_W ? TR_ALONE : grid->dep, grid->col, grid->row};
  if (matrix == shared_matrix(linear))
    return (cut){TR_ALONE, linear->sequence_parallel ? all : TR_ALONE, TR_ALONE};
  return matrix == TR_W && linear->style == TR_STYLE_ROW ? (cut){TR_ALONE, all, TR_ALONE}
                                                         : (cut){TR_ALONE, TR_ALONE, all};
}

static int64_t row_blocks(cut of) {
  return (int64_t)of.coarse_rows.size * of.rows.size;
}

tr_shard_place tr_place_shard(const tr_linear *linear, const tr_tensor_grid *grid, int matrix,
                              int rank) {
  assert(rank >= 0 && rank < grid->size);
  cut c = cut_of(linear, grid, matrix);
  return (tr_shard_place){tr_group_index(c.coarse_rows, rank) * c.rows.size +
                              tr_group_index(c.rows, rank),
                          tr_group_index(c.cols, rank)};
}

/* Does the smaller count of blocks divide the larger? */
static inline bool nest(int64_t a, int64_t b) {
  return tr_max(a, b) % tr_min(a, b) == 0;
}

tr_grain tr_linear_grain(const tr_linear *linear, const tr_tensor_grid *grid) {
  cut x = cut_of(linear, grid, TR_X), w = cut_of(linear, grid, TR_W),
      y = cut_of(linear, grid, TR_Y);
  assert(nest(row_blocks(x), row_blocks(y)) && nest(w.cols.size, y.cols.size) &&
         nest(x.cols.size, row_blocks(w)));
  return (tr_grain){tr_max(row_blocks(x), row_blocks(y)), tr_max(w.cols.size, y.cols.size),
                    tr_max(x.cols.size, row_blocks(w))};
}

static bool check_size(const tr_tensor_grid *grid, const char *name, int64_t size, int64_t grain,
                       tr_error *error) {
  int64_t below = size - size % grain;
  if (below == size)
    return true;
  below = tr_max(below, grain);
  return tr_impossible(error,
                       "%s: mode %s on %d ranks needs a multiple of %" PRId64 ", not %" PRId64
                       "; the nearest valid sizes are %" PRId64 " and %" PRId64,
                       name, tr_tensor_mode_names[grid->mode], grid->size, grain, size, below,
                       below + grain);
}

bool tr_check_grain(const tr_linear *linear, const tr_tensor_grid *grid, tr_grain grain,
                    tr_error *error) {
  return check_size(grid, "m", linear->m, grain.m, error) &&
         check_size(grid, "n", linear->n, grain.n, error) &&
         check_size(grid, "k", linear->k, grain.k, error);
}

static tr_buffer shard_of(const tr_linear *linear, const tr_tensor_grid *grid, int matrix) {
  static const char *const names[] = {"X", "W", "Y"};
  cut c = cut_of(linear, grid, matrix);
  return (tr_buffer){names[matrix], (matrix == TR_W ? linear->k : linear->m) / row_blocks(c),
                     (matrix == TR_X ? linear->k : linear->n) / c.cols.size,
                     tr_dtype_bytes(linear->dtype)};
}

/* What the backward pass gathers before it can make dW. SUMMA's blocks travel again instead. */
static tr_buffer gathered_for_dw(const tr_linear *linear, const tr_shards *shards) {
  int matrix = linear->mode == TR_MODE_3D ? TR_Y : shared_matrix(linear);
  bool gathers = linear->mode == TR_MODE_3D || (linear->sequence_parallel && shards->grid.size > 1);
  tr_buffer whole = shards->held[matrix];
  whole.name = matrix == TR_X ? "gathered X" : "gathered dY";
  whole.rows *= gathers ? tr_travel_group(linear, &shards->grid, matrix).size : 0;
  return whole;
}

bool tr_shard_linear(const tr_linear *linear, int ranks, tr_shards *shards, tr_error *error) {
  const tr_tensor_grid *grid = &shards->grid;
  if (!tr_make_tensor_grid(linear->mode, ranks, linear->depth, &shards->grid, error) ||
      !tr_check_grain(linear, grid, tr_linear_grain(linear, grid), error))
    return false;
  for (int matrix = 0; matrix < TR_LINEAR_MATRICES; matrix++)
    shards->held[matrix] = shard_of(linear, grid, matrix);
  for (int matrix = TR_X; matrix <= TR_W; matrix++) {
    shards->kept[matrix] = shards->held[matrix];
    if (linear->mode == TR_MODE_3D) {
      shards->kept[matrix].name = matrix == TR_X ? "gathered X" : "gathered W";
      shards->kept[matrix].rows *= grid->side;
    }
  }
  shards->handed = gathered_for_dw(linear, shards);
  for (int matrix = 0; linear->scaling && matrix < TR_LINEAR_MATRICES; matrix++)
    if ((matrix == TR_Y) != linear->backward) /* the pass's results */
      shards->held[matrix].element_bytes = tr_dtype_bytes(TR_BF16);
  return true;
}

/* The ranks that share a matrix by passing it among them split the size that it lacks. SUMMA's Y
 * stays put, and so its k is not split. */
tr_gemm tr_linear_gemm(const tr_linear *linear, const tr_tensor_grid *grid) {
  return (tr_gemm){linear->m / tr_travel_group(linear, grid, TR_W).size / grid->depth,
                   linear->n / tr_travel_group(linear, grid, TR_X).size,
                   linear->k / tr_travel_group(linear, grid, TR_Y).size, linear->dtype,
                   .scaling = linear->scaling};
}

/* A matrix that travels is at least gathered or scattered. Plain 1d all-reduces it in one pass. */
static double traffic_bound_s(tr_site site, const tr_linear *linear, tr_group group, int matrix,
                              double bytes) {
  bool plain = linear->mode == TR_MODE_1D && !linear->sequence_parallel;
  if (plain && linear->backward != (matrix == TR_X))
    return 0;
  return tr_collective_bound_s(tr_site_within(site, group), plain ? TR_ALL_REDUCE : TR_ALL_GATHER,
                               bytes);
}

double tr_linear_bound_s(tr_site site, const tr_linear *linear, const tr_tensor_grid *grid) {
  tr_gemm gemm = tr_linear_gemm(linear, grid);
  double m = (double)gemm.m, n = (double)gemm.n, k = (double)gemm.k;
  double elements[] = {[TR_X] = m * k, [TR_W] = k * n, [TR_Y] = m * n};
  double bound_s = tr_gemm_bound_s(&tr_site_machine(site)->chip, gemm) * (linear->backward ? 2 : 1);
  for (int matrix = 0; matrix < TR_LINEAR_MATRICES; matrix++)
    bound_s =
        fmax(bound_s, traffic_bound_s(site, linear, tr_travel_group(linear, grid, matrix), matrix,
                                      elements[matrix] * (double)tr_dtype_bytes(linear->dtype)));
  return bound_s;
}

tr_buffer tr_gradient_of(const tr_shards *shards, int matrix) {
  static const char *const names[] = {"dX", "dW", "dY"};
  tr_buffer gradient = shards->held[matrix];
  gradient.name = names[matrix];
  return gradient;
}

static void add_arguments(tr_plan *plan, const tr_shards *shards, bool backward) {
  for (int matrix = TR_X; matrix <= TR_W; matrix++)
    tr_add_argument(plan, (backward ? shards->kept : shards->held)[matrix]);
  tr_add_argument(plan, backward ? tr_gradient_of(shards, TR_Y) : shards->held[TR_Y]);
  for (int matrix = TR_X; matrix <= TR_W; matrix++)
    if (backward || shards->grid.mode == TR_MODE_3D)
      tr_add_argument(plan, backward ? tr_gradient_of(shards, matrix) : shards->kept[matrix]);
}

const tr_plan *tr_plan_linear(tr_site site, tr_linear linear, tr_error *error) {
  tr_linear_choices none_yet = {0};
  tr_linear_pass pass = {linear, .error = error};
  if (!linear.choices)
    pass.linear.choices = &none_yet;
  if (!tr_shard_linear(&linear, site.group.size, &pass.shards, error))
    return NULL;
  pass.list = tr_action_list_new(site, linear.backward ? "backward" : "forward");
  add_arguments(&pass.list->plan, &pass.shards, linear.backward);
  return writers[linear.mode](&pass) ? &pass.list->plan : NULL;
}

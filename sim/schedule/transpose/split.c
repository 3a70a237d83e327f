/* The grids cost next to nothing; the optimum takes workers^2 x width x log(cycles) steps. */
#include "sim/schedule/transpose/split.h"

#include "model/base/integer.h"
#include "model/base/invariant.h"
#include "model/cost/ipu_transpose.h"

#include <assert.h>

const char *const tr_split_names[] = {"rows_first", "grid", "optimal", NULL};
TR_ASSERT_NAMES(tr_split_names, TR_OPTIMAL);

static int64_t cost(tr_cutting matrix, int64_t height, int64_t width) {
  return tr_rectangle_cycles(matrix.ipu, matrix.element_bytes, height, width);
}

/* The first and dearest cell of the grid with at most this many bands. */
static tr_rectangle grid_cell(tr_cutting matrix, int64_t most_bands) {
  int64_t height = tr_ceil_div(matrix.height, most_bands);
  int64_t bands = tr_ceil_div(matrix.height, height);
  return (tr_rectangle){0, 0, height, tr_ceil_div(matrix.width, matrix.workers / bands)};
}

static int lay_grid(tr_cutting matrix, tr_rectangle cell, tr_rectangle *pieces) {
  int count = 0;
  for (int64_t row = 0; row < matrix.height; row += cell.height)
    for (int64_t col = 0; col < matrix.width; col += cell.width)
      pieces[count++] = (tr_rectangle){row, col, tr_min(cell.height, matrix.height - row),
                                       tr_min(cell.width, matrix.width - col)};
  assert(count <= matrix.workers);
  return count;
}

int tr_cut_rows_first(tr_cutting matrix, tr_rectangle *pieces) {
  return lay_grid(matrix, grid_cell(matrix, matrix.workers), pieces);
}

static tr_rectangle best_grid_cell(tr_cutting matrix) {
  tr_rectangle best = grid_cell(matrix, matrix.workers);
  for (int bands = matrix.workers - 1; bands > 0; bands--) {
    tr_rectangle cell = grid_cell(matrix, bands);
    if (cost(matrix, cell.height, cell.width) < cost(matrix, best.height, best.width))
      best = cell;
  }
  return best;
}

int tr_cut_grid(tr_cutting matrix, tr_rectangle *pieces) {
  return lay_grid(matrix, best_grid_cell(matrix), pieces);
}

/* The optimum is found by bisection on the time allowed. For a given time, tallest(w)[i] is the
 * greatest height that w workers can cover at a width of i + 1. It falls as the width grows. */
typedef struct {
  tr_cutting matrix;
  int64_t *heights;
} reach;

static int64_t *tallest(const reach *table, int workers) {
  return table->heights + (workers - 1) * table->matrix.width;
}

static void reach_alone(const reach *table, int64_t cycles) {
  int64_t height = table->matrix.height;
  for (int64_t i = 0; i < table->matrix.width; i++) {
    while (height > 0 && cost(table->matrix, height, i + 1) > cycles)
      height--;
    tallest(table, 1)[i] = height;
  }
}

/* Two teams stand one above the other, and their heights add; or side by side, and their widths
 * add, which merges the two falling sequences. */
static void reach_together(const reach *table, int first, int second) {
  const int64_t *a = tallest(table, first), *b = tallest(table, second);
  int64_t *both = tallest(table, first + second);
  for (int64_t i = 0, from_a = 0, from_b = 0; i < table->matrix.width; i++) {
    int64_t beside = a[from_a] >= b[from_b] ? a[from_a++] : b[from_b++];
    both[i] = tr_max(both[i], tr_max(beside, a[i] + b[i]));
  }
}

static bool covers_within(const reach *table, int64_t cycles) {
  tr_cutting matrix = table->matrix;
  for (int64_t i = 0; i < matrix.workers * matrix.width; i++)
    table->heights[i] = 0;
  reach_alone(table, cycles);
  for (int workers = 2; workers <= matrix.workers; workers++)
    for (int first = 1; first <= workers / 2; first++)
      reach_together(table, first, workers - first);
  return tallest(table, matrix.workers)[matrix.width - 1] >= matrix.height;
}

static bool can_cover(const reach *table, int workers, tr_rectangle area) {
  return tallest(table, workers)[area.width - 1] >= area.height;
}

/* Looks for a cut of the area between two teams, neither of which could cover it alone. */
static bool find_cut(const reach *table, int first, int second, tr_rectangle parts[2]) {
  tr_rectangle area = parts[0];
  int64_t top = tallest(table, first)[area.width - 1], left = 0;
  parts[0].height = top;
  parts[1] = (tr_rectangle){area.row + top, area.col, area.height - top, area.width};
  if (can_cover(table, second, parts[1]))
    return true;
  while (tallest(table, first)[left] >= area.height)
    left++;
  parts[0] = (tr_rectangle){area.row, area.col, area.height, left};
  parts[1] = (tr_rectangle){area.row, area.col + left, area.height, area.width - left};
  return can_cover(table, second, parts[1]);
}

/* Uses as few workers as will do. */
static int cover(const reach *table, tr_rectangle area, tr_rectangle *pieces) {
  int workers = 1;
  while (!can_cover(table, workers, area))
    workers++;
  for (int first = workers - 1; first > 0; first--) {
    tr_rectangle parts[2] = {area};
    if (find_cut(table, first, workers - first, parts)) {
      int count = cover(table, parts[0], pieces);
      return count + cover(table, parts[1], pieces + count);
    }
  }
  assert(workers == 1);
  *pieces = area;
  return 1;
}

int tr_cut_optimal(tr_arena *arena, tr_cutting matrix, tr_rectangle *pieces) {
  reach table = {matrix, TR_ARRAY(arena, int64_t, matrix.workers * matrix.width)};
  tr_rectangle cell = best_grid_cell(matrix);
  int64_t too_few = 0, enough = cost(matrix, cell.height, cell.width);
  while (enough - too_few > 1) {
    int64_t cycles = (too_few + enough) / 2;
    *(covers_within(&table, cycles) ? &enough : &too_few) = cycles;
  }
  covers_within(&table, enough);
  return cover(&table, (tr_rectangle){0, 0, matrix.height, matrix.width}, pieces);
}

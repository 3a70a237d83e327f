#include "sim/verify/matrix.h"

#include "model/base/integer.h"
#include "model/base/random.h"

#include <assert.h>

tr_matrix tr_zero_matrix(tr_arena *arena, int64_t rows, int64_t cols) {
  return (tr_matrix){rows, cols, cols, 1, TR_ARRAY(arena, double, tr_product(rows, cols))};
}

tr_matrix tr_random_matrix(tr_arena *arena, int64_t rows, int64_t cols, uint64_t seed) {
  enum { LARGEST = 7 };
  tr_matrix made = tr_zero_matrix(arena, rows, cols);
  uint64_t state = tr_scramble(seed);
  for (int64_t i = 0; i < rows * cols; i++) {
    int64_t drawn = tr_random_between(&state, -LARGEST, LARGEST - 1);
    made.cells[i] = (double)(drawn + (drawn >= 0));
  }
  return made;
}

tr_matrix tr_submatrix(tr_matrix of, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  assert(row >= 0 && col >= 0 && row + rows <= of.rows && col + cols <= of.cols);
  return (tr_matrix){rows, cols, of.row_step, of.col_step,
                     rows && cols ? tr_cell(of, row, col) : of.cells};
}

tr_matrix tr_block(tr_matrix of, int64_t i, int64_t grid_rows, int64_t j, int64_t grid_cols) {
  assert(i >= 0 && i < grid_rows && j >= 0 && j < grid_cols);
  tr_piece rows = tr_cut(of.rows, grid_rows, i), cols = tr_cut(of.cols, grid_cols, j);
  return tr_submatrix(of, rows.start, cols.start, rows.size, cols.size);
}

tr_matrix tr_transposed(tr_matrix of) {
  return (tr_matrix){of.cols, of.rows, of.col_step, of.row_step, of.cells};
}

tr_matrix tr_matrix_product(tr_arena *arena, tr_matrix left, tr_matrix right) {
  assert(left.cols == right.rows);
  tr_matrix product = tr_zero_matrix(arena, left.rows, right.cols);
  for (int64_t i = 0; i < left.rows; i++)
    for (int64_t l = 0; l < left.cols; l++)
      for (int64_t j = 0; j < right.cols; j++)
        *tr_cell(product, i, j) += *tr_cell(left, i, l) * *tr_cell(right, l, j);
  return product;
}

void tr_matrix_add(tr_matrix sum, tr_matrix term) {
  assert(sum.rows == term.rows && sum.cols == term.cols);
  for (int64_t i = 0; i < sum.rows; i++)
    for (int64_t j = 0; j < sum.cols; j++)
      *tr_cell(sum, i, j) += *tr_cell(term, i, j);
}

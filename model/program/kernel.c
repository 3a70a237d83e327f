#include "model/program/kernel.h"

#include "model/base/integer.h"

#include <assert.h>
#include <math.h>

/* The operand as a dense row-major matrix of `rows` x `cols`, transposed on the way if asked. */
static double *load_matrix(tr_kernel_io *io, int operand, int64_t rows, int64_t cols,
                           bool transposed) {
  assert(io->rows[operand] == (transposed ? cols : rows));
  assert(io->cols[operand] == (transposed ? rows : cols));
  double *values = TR_ARRAY(io->scratch, double, tr_product(rows, cols));
  for (int64_t i = 0; i < rows; i++)
    for (int64_t j = 0; j < cols; j++)
      values[i * cols + j] = transposed ? io->load(io, operand, j, i) : io->load(io, operand, i, j);
  return values;
}

static void multiply(const tr_kernel *kernel, tr_kernel_io *io) {
  const tr_gemm *gemm = &kernel->gemm;
  assert(io->rows[2] == gemm->m && io->cols[2] == gemm->n);
  const double *x = load_matrix(io, 0, gemm->m, gemm->k, gemm->trans_a);
  const double *w_transposed = load_matrix(io, 1, gemm->n, gemm->k, !gemm->trans_b);
  for (int64_t i = 0; i < gemm->m; i++)
    for (int64_t j = 0; j < gemm->n; j++) {
      double sum = 0;
      for (int64_t l = 0; l < gemm->k; l++)
        sum += x[i * gemm->k + l] * w_transposed[j * gemm->k + l];
      (gemm->accumulate ? io->add : io->store)(io, 2, i, j, sum);
    }
}

static void move(tr_kernel_io *io, bool adds) {
  assert(io->rows[0] == io->rows[1] && io->cols[0] == io->cols[1]);
  for (int64_t i = 0; i < io->rows[0]; i++)
    for (int64_t j = 0; j < io->cols[0]; j++)
      (adds ? io->add : io->store)(io, 1, i, j, io->load(io, 0, i, j));
}

void tr_copy_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  move(io, false);
}

void tr_sum_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  move(io, true);
}

void tr_clear_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  for (int64_t row = 0; row < io->rows[0]; row++)
    for (int64_t col = 0; col < io->cols[0]; col++)
      io->store(io, 0, row, col, 0);
}

void tr_reduce_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  for (int64_t row = 0; row < io->rows[1]; row++)
    for (int64_t col = 0; col < io->cols[1]; col++) {
      double sum = 0;
      for (int64_t from = row; from < io->rows[0]; from += io->rows[1])
        sum += io->load(io, 0, from, col);
      io->store(io, 1, row, col, sum);
    }
}

tr_kernel tr_gemm_kernel(tr_gemm gemm) {
  return (tr_kernel){TR_KERNEL_GEMM, "gemm", TR_GEMM_TIME, .gemm = gemm, .routine = multiply};
}

double tr_gemm_bytes(const tr_gemm *gemm, double m) {
  double n = (double)gemm->n, k = (double)gemm->k;
  return (m * k + k * n) * tr_scaled_bytes(gemm->dtype, gemm->scaling) +
         m * n * tr_packed_bytes(tr_result_dtype(gemm));
}

tr_kernel tr_grouped_gemm_kernel(tr_grouped_gemm grouped, tr_product_of product) {
  int64_t rows = (int64_t)ceil(grouped.rows / (double)grouped.groups);
  const tr_gemm shapes[] = {
      [TR_OUTPUT_PRODUCT] = {rows, grouped.n, grouped.k},
      [TR_INPUT_GRADIENT_PRODUCT] = {rows, grouped.k, grouped.n, .trans_b = true},
      [TR_WEIGHT_GRADIENT_PRODUCT] = {grouped.k, grouped.n, rows, .trans_a = true},
  };
  tr_gemm gemm = shapes[product];
  gemm.dtype = grouped.dtype;
  gemm.scaling = grouped.scaling;
  gemm.batch = grouped.groups;
  gemm.grouped = true;
  return (tr_kernel){TR_KERNEL_GEMM, "grouped gemm", TR_GEMM_TIME, .gemm = gemm};
}

tr_kernel tr_attention_kernel(tr_attention attention) {
  return (tr_kernel){TR_KERNEL_ATTENTION, attention.backward ? "attention backward" : "attention",
                     TR_ATTENTION_TIME, .attention = attention};
}

tr_kernel tr_cast_kernel(tr_cast cast) {
  return (tr_kernel){TR_KERNEL_CAST, "cast", TR_OTHER_KERNEL_TIME, .cast = cast,
                     .routine = tr_copy_routine};
}

tr_kernel tr_copy_kernel(int64_t bytes) {
  return (tr_kernel){TR_KERNEL_STAGING, "copy", TR_OTHER_KERNEL_TIME, .bytes = 2 * bytes,
                     .routine = tr_copy_routine};
}

tr_kernel tr_sum_kernel(int64_t bytes) {
  return (tr_kernel){TR_KERNEL_STAGING, "sum", TR_OTHER_KERNEL_TIME, .bytes = 3 * bytes,
                     .routine = tr_sum_routine};
}

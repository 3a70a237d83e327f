/* GEMMs through CBLAS, on as many threads as the library is set to use, and transposes on
 * one. */
#include "model/base/clock.h"
#include "model/base/integer.h"
#include "model/base/random.h"
#include "sim/probe/device.h"

#include <cblas.h>

/* Long beside the clock's cost, and short beside a scheduler's quantum. */
static const double LEAST_BURST_US = 200;

static float *random_matrix(tr_arena *arena, int64_t rows, int64_t cols) {
  float *matrix = TR_ARRAY(arena, float, (rows * cols));
  uint64_t seed = 1;
  for (int64_t i = 0; i < rows * cols; i++)
    matrix[i] = (float)tr_random_between(&seed, -1024, 1024) / 1024;
  return matrix;
}

static bool ready(tr_dtype dtype, tr_error *error) {
  return dtype == TR_FP32 || tr_refuse(error, "the CPU runs only --dtype fp32");
}

/* In bands of one cache line, so that each line is written whole. CBLAS has no transpose. */
static void transpose(const float *from, float *to, int64_t rows, int64_t cols) {
  enum { BAND = 16 };
  for (int64_t top = 0; top < rows; top += BAND)
    for (int64_t col = 0; col < cols; col++)
      for (int64_t row = top; row < tr_min(top + BAND, rows); row++)
        to[col * rows + row] = from[row * cols + col];
}

static bool time_shape(tr_arena *scratch, tr_probe_shape s, tr_dtype dtype, double *time_us,
                       tr_error *error) {
  (void)dtype, (void)error;
  const float *x = random_matrix(scratch, s.m, s.k),
              *w = random_matrix(scratch, s.n, s.k ? s.k : s.m);
  float *y = random_matrix(scratch, s.m, s.n);
  for (int burst = 0; burst < 2; burst++) { /* the first warms up */
    double start_us = 1e6 * tr_clock_s(), elapsed_us = 0;
    int runs = 0;
    for (; elapsed_us < LEAST_BURST_US; runs++) {
      if (s.k == 0)
        transpose(w, y, s.m, s.n);
      else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, s.m, s.n, s.k, 1, x, s.k, w, s.k, 0, y,
                    s.n);
      elapsed_us = 1e6 * tr_clock_s() - start_us;
    }
    *time_us = elapsed_us / runs;
  }
  return true;
}

/* With fewer rows OpenBLAS often skips its packing, which the model does not follow. */
const tr_probe_device tr_probe_cpu = {"cpu", TR_FP32, 0.5, 16, 2048, ready, time_shape};

#include "model/cost/sparse_kernel.h"

#include "model/base/integer.h"

/* A loop nest, in a worker's cycles. Each lasts as many tile cycles as there are workers. */
typedef struct {
  int64_t start, row, nonzero;
} loop;

static tr_sparse_rates on_worker(tr_sparse_kernel kernel, int64_t call, int64_t bucket, loop body) {
  int64_t turn = kernel.ipu->workers;
  return (tr_sparse_rates){call, bucket, turn * body.start, turn * body.row, turn * body.nonzero};
}

/* A row is one trip for each vector width that the batch needs. */
static loop with_trip(loop body, bool needed, int64_t row, int64_t nonzero) {
  return needed ? (loop){body.start, body.row + row, body.nonzero + nonzero} : body;
}

/* Each trip at the full width loads and stores its partials. The planner counts that only once. */
static loop with_wide_trips(tr_sparse_kernel kernel, loop body, int64_t trips, int64_t row) {
  return with_trip(body, trips, row * (kernel.executed ? trips : 1), 3 * trips);
}

static loop float_loop(tr_sparse_kernel kernel, int64_t batch, bool transposed) {
  if (batch == 4)
    return (loop){transposed ? 23 : 25, 13, 3};
  if (batch == 2)
    return (loop){transposed ? 25 : 27, 11, 2};
  loop body = {transposed ? 33 : 30, batch % 4 ? 16 : 14, 0};
  body = with_wide_trips(kernel, body, batch / 4, transposed ? 10 : 12);
  body = with_trip(body, batch % 4 >= 2, 8, 2 * (kernel.executed ? 1 : batch / 2));
  return with_trip(body, batch % 2, 8, 2);
}

static loop half_loop(tr_sparse_kernel kernel, int64_t batch, bool transposed) {
  if (batch == 8)
    return (loop){transposed ? 26 : 28, 15, 3};
  if (batch == 4)
    return (loop){transposed ? 28 : 30, 11, 2};
  loop body = transposed ? (loop){32, 11, 0} : (loop){33, 12, 0};
  body = with_wide_trips(kernel, body, batch / 8, transposed ? 14 : 16);
  body = with_trip(body, batch % 8 >= 4, 13, 2);
  return with_trip(body, batch % 4, transposed ? 10 : 11, 2 * (batch % 4));
}

tr_sparse_rates tr_element_rates(tr_sparse_kernel kernel, int64_t batch, bool transposed) {
  return on_worker(kernel, 30, transposed ? 92 : 93,
                   (kernel.half_input ? half_loop : float_loop)(kernel, batch, transposed));
}

static loop shared_loop(bool half, int64_t batch) {
  if (!half)
    return with_trip((loop){23, 32, 4 * (batch % 2)}, batch >= 2, 0, 2 + 3 * (batch / 2));
  if (batch == 8)
    return (loop){20, 18, 10};
  if (batch == 4)
    return (loop){20, 21, 7};
  loop body = with_trip((loop){26, 30, 0}, batch >= 4, 0, 2 + 5 * (batch / 4));
  return with_trip(body, batch % 4, 0, 5 + 3 * (batch % 4));
}

tr_sparse_rates tr_shared_element_rates(tr_sparse_kernel kernel, int64_t batch) {
  return on_worker(kernel, 30, 112, shared_loop(kernel.half_input, batch));
}

typedef struct {
  int start, column;
  int block[3]; /* for a batch of 1, of 2, and of more */
  int loads;    /* of weights into the AMP, for one block */
} block_loop;

static block_loop block_loop_of(tr_sparse_kernel kernel) {
  static const block_loop small[2][3] = {
      /* by input and partials: float, half into float, half */
      {{26, 4, {14, 14, 14}, 1}, {26, 2, {17, 18, 19}, 1}, {26, 2, {15, 16, 17}, 1}},
      {{23, 8, {22, 22, 23}, 1}, {20, 4, {22, 23, 23}, 1}, {23, 4, {19, 20, 20}, 1}},
  };
  if (kernel.block < 16)
    return small[kernel.block == 8][kernel.half_input ? 1 + kernel.half_partials : 0];
  return tr_ipu_amp(kernel.ipu, TR_FP16, kernel.half_partials).outputs >= 16
             ? (block_loop){22, 4, {22, 23, 22}, 1}
             : (block_loop){23, 4, {24, 25, 24}, 2};
}

tr_sparse_rates tr_block_rates(tr_sparse_kernel kernel, int64_t batch, bool transposed) {
  block_loop body = block_loop_of(kernel);
  int64_t turn = kernel.ipu->workers;
  int64_t loading = kernel.block * kernel.block / (kernel.half_input ? 4 : 2) + 3 + 12 * body.loads;
  int64_t streaming = body.block[tr_min(batch, 3) - 1] + body.column * batch - (transposed ? 0 : 3);
  return (tr_sparse_rates){42 + turn * body.start, 102, 0, !transposed,
                           loading + turn * body.loads * streaming};
}

static loop element_sampling_loop(bool half, int64_t batch) {
  int64_t vector = half ? 4 : 2;
  if (batch == 2 * vector)
    return (loop){30, half ? 11 : 9, 5};
  if (batch == vector)
    return (loop){32, half ? 10 : 7, 4};
  return half ? (loop){35, 8, 11 + batch / 4 + (batch % 4 >= 2 ? 3 : 0) + 4 * (batch % 2)}
              : (loop){34, 9, 9 + tr_ceil_div(batch, 2)};
}

static loop sampling_loop(tr_sparse_kernel kernel, int64_t batch) {
  switch (kernel.block) {
  case 1:
    return element_sampling_loop(kernel.half_input, batch);
  case 4:
    return kernel.half_input ? (loop){26, 9, (kernel.half_partials ? 29 : 33) + 6 * batch}
                             : (loop){27, 9, 45 + 12 * batch};
  case 8:
    return kernel.half_input ? (loop){26, 9, 113 + 24 * batch} : (loop){24, 7, 208 + 48 * batch};
  default:
    return (loop){27, 9, (kernel.half_partials ? 441 : 505) + 96 * batch};
  }
}

tr_sparse_rates tr_sampling_rates(tr_sparse_kernel kernel, int64_t batch) {
  return on_worker(kernel, 101, 0, sampling_loop(kernel, batch));
}

typedef struct {
  int loading, first, saved; /* of a group; later groups save some of the first one's cycles */
} amp_loop;

static amp_loop amp_loop_of(tr_sparse_kernel kernel) {
  if (kernel.block == 16)
    return (amp_loop){32, 32, 4};
  if (kernel.block == 8)
    return kernel.half_input ? (amp_loop){16, 27, 4} : (amp_loop){16, 33, 2};
  if (!kernel.half_input)
    return (amp_loop){8, 20, 1};
  return kernel.half_partials ? (amp_loop){8, 15, 1} : (amp_loop){8, 17, 2};
}

tr_sparse_rates tr_amp_sampling_rates(tr_sparse_kernel kernel, int64_t groups) {
  amp_loop body = amp_loop_of(kernel);
  int64_t turn = kernel.ipu->workers;
  int64_t streaming = body.first * groups - body.saved * (groups - 1);
  return (tr_sparse_rates){116 + 5 * turn, 0, 0, 30,
                           21 + groups * (12 + body.loading) + turn * streaming};
}

int64_t tr_amp_rearrange_cycles(tr_sparse_kernel kernel, int64_t blocks, int64_t groups) {
  int64_t turn = kernel.ipu->workers;
  int64_t each = 3 + (kernel.half_input ? 23 * kernel.block / 4 : 6 * kernel.block);
  return 18 + turn * (34 + tr_ceil_div(blocks, turn) * (3 + groups * each));
}

int64_t tr_copy_rearrange_cycles(tr_sparse_kernel kernel, int64_t matrices, int64_t cols) {
  int64_t turn = kernel.ipu->workers, column = 5 + (kernel.half_input ? 5 : 4) * kernel.block / 2;
  return turn * (15 + tr_ceil_div(matrices, turn) * (8 + cols * column));
}

int64_t tr_block_transpose_cycles(tr_sparse_kernel kernel, int64_t blocks) {
  int64_t turn = kernel.ipu->workers, own = tr_ceil_div(blocks, turn);
  int64_t side = kernel.block / (kernel.half_input ? 4 : 2), inner = kernel.half_input ? 4 : 3;
  if (side == 1)
    return 7 + turn * (own <= 1 ? 29 : 37 + inner * (own - 2));
  return 7 + turn * (29 + own * (18 + side * (12 + inner * (side - 2))));
}

/* Halves the largest share along its longer side; false if it is one cell. */
static bool halve_largest(tr_worker_share *shares, int count) {
  tr_worker_share *largest = shares, *added = &shares[count];
  for (int i = 1; i < count; i++)
    if (shares[i].rows * shares[i].cols > largest->rows * largest->cols)
      largest = &shares[i];
  if (largest->rows * largest->cols == 1)
    return false;
  *added = *largest;
  if (largest->rows > largest->cols) {
    largest->rows /= 2;
    added->first_row += largest->rows;
    added->rows -= largest->rows;
  } else {
    largest->cols /= 2;
    added->cols -= largest->cols;
  }
  return true;
}

int tr_split_among_workers(int workers, int64_t rows, int64_t cols,
                           tr_worker_share shares[TR_MAX_WORKERS]) {
  if (!rows)
    return 0;
  int64_t cells = tr_ceil_div(rows * cols, workers);
  int64_t height = tr_min(tr_ceil_div(cells, cols), rows);
  int64_t width = tr_min(tr_ceil_div(cells, height), cols);
  int count = 0;
  /* The last share in each direction takes in what is left over. */
  for (int64_t row = 0; row + height <= rows; row += height)
    for (int64_t col = 0; col + width <= cols; col += width)
      shares[count++] = (tr_worker_share){row, row + 2 * height > rows ? rows - row : height,
                                          col + 2 * width > cols ? cols - col : width};
  while (count < workers && halve_largest(shares, count))
    count++;
  return count;
}

#include "sim/schedule/sparse/layout.h"

#include <math.h>

enum { WORDS_PER_ROW = 2, PLANNED_SUBGROUPS = 2 };

int tr_kernel_block(int block, tr_dtype dtype) {
  for (int side = dtype == TR_FP16 ? 16 : 8; side >= 4; side /= 2)
    if (block % side == 0)
      return side;
  return block == 1;
}

tr_xyz tr_sparse_grain(const tr_sparse_linear *linear, bool amp_grad_w) {
  int64_t vector_bytes = linear->block == 1 ? 8 : amp_grad_w ? 32 : 0;
  return (tr_xyz){linear->block, linear->block,
                  tr_max(vector_bytes / tr_dtype_bytes(linear->dtype), 1)};
}

static tr_xyz cut(tr_xyz whole, tr_xyz by) {
  return (tr_xyz){tr_ceil_div(whole.x, by.x), tr_ceil_div(whole.y, by.y),
                  tr_ceil_div(whole.z, by.z)};
}

tr_xyz tr_sparse_grains(const tr_sparse_linear *linear, bool amp_grad_w) {
  return cut(linear->size, tr_sparse_grain(linear, amp_grad_w));
}

/* So that 0.1 x 480 is 48, and a density that was printed to ten digits keeps its count. */
static int64_t round_up(double value) {
  return (int64_t)ceil(value * (1 - 1e-9));
}

int64_t tr_count_nonzeros(int64_t cells, double density) {
  return round_up((double)cells * density);
}

tr_occupancy tr_expected_occupancy(int64_t rows, int64_t cols, double density) {
  int64_t occupied = round_up((double)rows * -expm1((double)cols * log1p(-density)));
  return (tr_occupancy){
      occupied, occupied ? tr_ceil_div(tr_count_nonzeros(rows * cols, density), occupied) : 0};
}

/* A subgroup's header has an entry for each worker of the passes that cut the work on the host. */
static int64_t header_words(const tr_sparse_linear *linear, int64_t workers,
                            int64_t grad_w_workers) {
  int64_t sampling = linear->options.passes[TR_GRAD_W] ? grad_w_workers : 0;
  return linear->block == 1 ? 9 + 5 * workers + 5 * sampling : 7 + 4 * sampling;
}

int64_t tr_subgroup_words(const tr_sparse_layout *layout, int64_t rows, int64_t nonzeros) {
  const tr_sparse_linear *linear = layout->linear;
  int64_t all = linear->ipu->workers;
  int64_t header =
      linear->options.actual_worker_costs
          ? header_words(linear, tr_min(all, rows * layout->per_tile.z), tr_min(all, nonzeros))
          : header_words(linear, all, all);
  return rows ? header + WORDS_PER_ROW * rows + nonzeros : 0;
}

/* Sized for a whole partition, although its buckets share the non-zeros: the library does so. */
static int64_t meta_words(const tr_sparse_linear *linear, tr_xyz tile, bool transposed) {
  tr_occupancy expected = transposed ? tr_expected_occupancy(tile.y, tile.x, linear->density)
                                     : tr_expected_occupancy(tile.x, tile.y, linear->density);
  int64_t workers = linear->ipu->workers;
  int64_t lists = expected.rows * (WORDS_PER_ROW + (transposed ? 2 : 1) * expected.per_row);
  return tr_round_up(PLANNED_SUBGROUPS * header_words(linear, workers, transposed ? 0 : workers) +
                         round_up((1 + linear->options.oversize) * (double)lists),
                     4);
}

/* Rounds a count of blocks up until they fill whole words of `word_bytes`. */
static int64_t in_whole_words(int64_t blocks, int64_t block_bytes, int64_t word_bytes) {
  return tr_round_up(blocks, word_bytes / tr_gcd(block_bytes, word_bytes));
}

tr_sparse_layout tr_lay_out(const tr_sparse_linear *linear, tr_sparse_choice choice) {
  const tr_sparse_options *options = &linear->options;
  tr_sparse_layout made = {
      linear,
      choice,
      .kernel = {linear->ipu, linear->block, linear->dtype == TR_FP16, options->half_partials},
      .element_bytes = tr_dtype_bytes(linear->dtype),
      .partial_bytes = options->half_partials ? 2 : 4,
      .grain = tr_sparse_grain(linear, choice.amp_grad_w),
      .grains = tr_sparse_grains(linear, choice.amp_grad_w),
  };
  made.per_tile = cut(made.grains, choice.split);
  int64_t mean = tr_ceil_div(tr_count_nonzeros(made.grains.x * made.grains.y, linear->density),
                             tr_volume(choice.split));
  made.values = in_whole_words(llround((1 + options->oversize) * (double)mean),
                               tr_block_elements(&made) * made.element_bytes, 4);
  made.words = meta_words(linear, made.per_tile, false);
  if (linear->block == 1 && options->passes[TR_GRAD_A] && !options->shared_buckets)
    made.transposed_words = meta_words(linear, made.per_tile, true);
  return made;
}

tr_sparse_layout tr_as_executed(tr_sparse_layout planned) {
  tr_sparse_layout made = planned;
  made.kernel.executed = true;
  made.kernel.half_partials &= made.kernel.half_input && made.kernel.block > 1;
  made.partial_bytes = made.kernel.half_partials ? 2 : 4;
  if (made.linear->options.passes[TR_GRAD_W])
    made.values = in_whole_words(made.values, tr_block_elements(&made) * made.partial_bytes, 8);
  return made;
}

/* The planner's cost of one layout: the fixed costs of each pass, and its kernel on the expected
 * rows and non-zeros. It keeps the library's own approximations, which load.c does not share. */
#include "sim/schedule/sparse/pass_costs.h"
#include "sim/schedule/sparse/planner.h"

static int64_t one_call(tr_sparse_rates rates, int64_t buckets, int64_t work) {
  return rates.call + buckets * rates.bucket + work;
}

static int64_t element_cycles(const tr_sparse_layout *layout, tr_occupancy expected,
                              bool transposed) {
  tr_worker_share shares[TR_MAX_WORKERS];
  int count = tr_split_among_workers(layout->kernel.ipu->workers, expected.rows, layout->per_tile.z,
                                     shares);
  int64_t slowest = 0;
  for (int i = 0; i < count; i++) {
    tr_sparse_rates rates =
        tr_element_rates(layout->kernel, shares[i].cols * layout->grain.z, transposed);
    slowest =
        tr_max(slowest, tr_sparse_work(rates, shares[i].rows, shares[i].rows * expected.per_row));
  }
  return one_call(tr_element_rates(layout->kernel, layout->grain.z, transposed),
                  layout->choice.split.z, slowest);
}

static int64_t product_cycles(const tr_sparse_layout *layout, bool transposed) {
  tr_xyz tile = layout->per_tile;
  int64_t workers = layout->kernel.ipu->workers, buckets = layout->choice.split.z;
  tr_occupancy expected = transposed
                              ? tr_expected_occupancy(tile.y, tile.x, layout->linear->density)
                              : tr_expected_occupancy(tile.x, tile.y, layout->linear->density);
  if (layout->kernel.block > 1) {
    tr_sparse_rates rates =
        tr_block_rates(layout->kernel, tr_ceil_div(tile.z, workers) * layout->grain.z, transposed);
    return one_call(rates, buckets,
                    tr_sparse_work(rates, expected.rows, expected.rows * expected.per_row));
  }
  if (!transposed || layout->transposed_words)
    return element_cycles(layout, expected, transposed);
  /* As if the non-zeros were packed into a few full rows. */
  tr_sparse_rates rates = tr_shared_element_rates(layout->kernel, tile.z * layout->grain.z);
  int64_t rows = expected.per_row;
  return one_call(rates, buckets, tr_sparse_work(rates, rows, rows * tr_ceil_div(tile.y, workers)));
}

/* Of one bucket. */
static int64_t sampling_cycles(const tr_sparse_layout *layout) {
  tr_xyz tile = layout->per_tile;
  tr_occupancy expected = tr_expected_occupancy(tr_ceil_div(tile.x, layout->choice.split.z), tile.y,
                                                layout->linear->density);
  int64_t all = expected.rows * expected.per_row;
  if (layout->choice.amp_grad_w) {
    tr_sparse_rates rates = tr_amp_sampling_rates(layout->kernel, tile.z);
    return one_call(rates, 1, tr_sparse_work(rates, expected.rows, all));
  }
  tr_sparse_rates rates = tr_sampling_rates(layout->kernel, tile.z * layout->grain.z);
  int64_t each = tr_ceil_div(all, layout->kernel.ipu->workers), slowest = 0;
  for (int64_t first = 0; first < all; first += each) {
    /* A worker's non-zeros are charged to each row it touches, then divided by those it fills. */
    int64_t count = tr_min(each, all - first), filled = tr_ceil_div(count, expected.per_row);
    int64_t touched = tr_ceil_div(first + count, expected.per_row) - first / expected.per_row;
    int64_t work = tr_sum(tr_sparse_work(rates, touched, 0),
                          tr_product(tr_product(touched, count), rates.nonzero));
    slowest = tr_max(slowest, tr_ceil_div(tr_sum(rates.call, work), filled));
  }
  return slowest;
}

tr_planned tr_planner_cost(const tr_sparse_layout *layout) {
  tr_planned planned = {layout->choice};
  int64_t ring = layout->choice.split.z;
  for (tr_sparse_pass pass = TR_FORWARD; pass < TR_SPARSE_PASSES; pass++) {
    if (!layout->linear->options.passes[pass])
      continue;
    tr_pass_costs costs = tr_cost_pass(layout, pass);
    int64_t kernel =
        pass == TR_GRAD_W
            ? tr_product(ring, tr_sum(sampling_cycles(layout), ring > 1 ? costs.shift.z : 0))
            : product_cycles(layout, pass == TR_GRAD_A);
    int64_t fixed =
        costs.spread + costs.rearrange + costs.share + costs.zero + costs.gather + costs.finish;
    planned.cycles = tr_sum(planned.cycles, tr_sum(fixed, kernel));
    planned.temporary_bytes = tr_max(planned.temporary_bytes, costs.temporary_bytes);
  }
  return planned;
}

#include "sim/schedule/sparse/load.h"

#include <assert.h>
#include <math.h>

static int64_t distance_home(tr_xyz split, int64_t bucket, const tr_subgroup *subgroup) {
  tr_xyz at = tr_bucket_place(split, bucket);
  return tr_bucket_after(split, subgroup->home * split.z, (tr_xyz){-at.x, -at.y, 0}) / split.z;
}

/* Once round the ring along z, after arriving by `shift`. */
static void add_stop(tr_arena *arena, tr_propagation *steps, tr_xyz split, tr_xyz shift,
                     int64_t distance) {
  for (int64_t z = 0; z < split.z; z++)
    *TR_PUSH(arena, steps) = (tr_propagation_step){z ? (tr_xyz){.z = 1} : shift, distance, true};
}

/* The device has one bound for each of its loops. So once a spill has left its x, every x at which
 * something waits is searched along the whole of y. */
tr_propagation tr_plan_propagation(tr_arena *arena, const tr_nonzero_buckets *buckets) {
  assert(buckets->count == tr_volume(buckets->layout.choice.split));
  tr_xyz split = buckets->layout.choice.split;
  bool *waiting = TR_ARRAY(arena, bool, split.x);
  int64_t furthest = 0;
  for (int64_t i = 0; i < buckets->count; i++)
    for (int64_t j = 1; j < buckets->items[i].subgroups.count; j++) {
      int64_t distance = distance_home(split, i, &buckets->items[i].subgroups.items[j]);
      waiting[distance / split.y] = true;
      furthest = tr_max(furthest, distance);
    }
  tr_propagation steps = {0};
  for (int64_t x = 0, y = 0; x <= furthest / split.y; x++) {
    if (x > 0 && waiting[x])
      add_stop(arena, &steps, split, (tr_xyz){.x = 1}, x * split.y + y);
    else if (x > 0)
      *TR_PUSH(arena, &steps) = (tr_propagation_step){{.x = 1}, x * split.y + y, false};
    for (int64_t moved = 0; waiting[x] && moved < tr_min(furthest, split.y - 1); moved++) {
      y = (y + 1) % split.y;
      add_stop(arena, &steps, split, (tr_xyz){.y = 1}, x * split.y + y);
    }
  }
  return steps;
}

static tr_sparse_rates rates_of(const tr_sparse_layout *layout, tr_sparse_pass pass) {
  int64_t grains = layout->per_tile.z, batch = grains * layout->grain.z;
  if (pass == TR_GRAD_W)
    return layout->choice.amp_grad_w ? tr_amp_sampling_rates(layout->kernel, grains)
                                     : tr_sampling_rates(layout->kernel, batch);
  if (layout->kernel.block > 1)
    return tr_block_rates(layout->kernel,
                          tr_ceil_div(grains, layout->kernel.ipu->workers) * layout->grain.z,
                          pass == TR_GRAD_A);
  if (pass == TR_GRAD_A && !layout->transposed_words)
    return tr_shared_element_rates(layout->kernel, batch);
  return tr_element_rates(layout->kernel, batch, pass == TR_GRAD_A);
}

static int64_t nonzeros_in(const tr_subgroup *subgroup, tr_worker_share share) {
  int64_t sum = 0;
  for (int64_t row = share.first_row; row < share.first_row + share.rows; row++)
    sum += subgroup->rows.items[row].count;
  return sum;
}

/* The columns that have a non-zero, if those of each row are spread uniformly. */
static int64_t count_columns(const tr_subgroup *subgroup, int64_t width) {
  double empty = 1;
  for (int64_t row = 0; row < subgroup->rows.count && empty > 1e-9; row++)
    empty *= 1 - subgroup->rows.items[row].count / (double)width;
  return llround((double)width * (1 - empty));
}

/* The workers cut rows and batch among them. Transposed meta-info has the columns as its rows. */
static int64_t element_work(const tr_sparse_layout *layout, const tr_subgroup *subgroup,
                            bool transposed) {
  int64_t rows = transposed ? count_columns(subgroup, layout->per_tile.y) : subgroup->rows.count;
  tr_worker_share shares[TR_MAX_WORKERS];
  int count = tr_split_among_workers(layout->kernel.ipu->workers, rows, layout->per_tile.z, shares);
  int64_t slowest = 0;
  for (int i = 0; i < count; i++) {
    tr_sparse_rates rates =
        tr_element_rates(layout->kernel, shares[i].cols * layout->grain.z, transposed);
    int64_t nonzeros = transposed ? tr_ceil_div(subgroup->nonzeros * shares[i].rows, rows)
                                  : nonzeros_in(subgroup, shares[i]);
    slowest = tr_max(slowest, tr_sparse_work(rates, shares[i].rows, nonzeros));
  }
  return slowest;
}

/* The workers take each row's non-zeros in turn. */
static int64_t shared_work(tr_sparse_rates rates, int64_t workers, const tr_subgroup *subgroup) {
  int64_t rounds = 0;
  for (int64_t row = 0; row < subgroup->rows.count; row++)
    rounds += tr_ceil_div(subgroup->rows.items[row].count, workers);
  return tr_sparse_work(rates, subgroup->rows.count, rounds);
}

/* Each worker takes an equal run of the non-zeros, and pays for the rows that it touches. */
static int64_t sampling_work(tr_sparse_rates rates, int64_t workers, const tr_subgroup *subgroup) {
  int64_t each = tr_ceil_div(subgroup->nonzeros, workers), slowest = 0, rows = 0, taken = 0;
  for (int64_t row = 0; row < subgroup->rows.count; row++)
    for (int64_t left = subgroup->rows.items[row].count; left > 0;) {
      int64_t count = tr_min(left, each - taken);
      left -= count;
      taken += count;
      slowest = tr_max(slowest, tr_sparse_work(rates, ++rows, taken));
      if (taken == each)
        rows = taken = 0;
    }
  return slowest;
}

static int64_t work_on(const tr_sparse_layout *layout, tr_sparse_pass pass, tr_sparse_rates rates,
                       const tr_subgroup *subgroup) {
  int64_t workers = layout->kernel.ipu->workers;
  if (!subgroup->nonzeros)
    return 0;
  if (pass == TR_GRAD_W && !layout->choice.amp_grad_w)
    return sampling_work(rates, workers, subgroup);
  if (layout->kernel.block > 1)
    return tr_sparse_work(rates, subgroup->rows.count, subgroup->nonzeros);
  if (pass == TR_GRAD_A && !layout->transposed_words)
    return shared_work(rates, workers, subgroup);
  return element_work(layout, subgroup, pass == TR_GRAD_A);
}

tr_sparse_load tr_measure_load(tr_arena *arena, const tr_nonzero_buckets *buckets,
                               tr_sparse_pass pass) {
  const tr_sparse_layout *layout = &buckets->layout;
  tr_xyz split = layout->choice.split;
  tr_sparse_rates rates = rates_of(layout, pass);
  tr_sparse_load load = {0, TR_ARRAY(arena, int64_t, split.x * split.y)};
  for (int64_t i = 0, partition_work = 0; i < buckets->count; i++) {
    partition_work = i % split.z ? partition_work : 0;
    for (int64_t j = 0; j < buckets->items[i].subgroups.count; j++) {
      const tr_subgroup *subgroup = &buckets->items[i].subgroups.items[j];
      int64_t work = work_on(layout, pass, rates, subgroup);
      int64_t distance = distance_home(split, i, subgroup);
      load.single[distance] = tr_max(load.single[distance], work);
      partition_work += distance ? 0 : work;
    }
    load.distribution = tr_max(load.distribution, partition_work);
  }
  load.distribution += rates.call + split.z * rates.bucket;
  for (int64_t distance = 0; distance < split.x * split.y; distance++)
    load.single[distance] += rates.call + rates.bucket;
  return load;
}

#include "sim/schedule/sparse/nonzero_buckets.h"

#include <assert.h>

int64_t tr_most_stretches(const tr_pattern *pattern, tr_xyz split) {
  return tr_min(pattern->nonzeros, pattern->rows * split.y) + tr_volume(split);
}

static int64_t count_partition(const tr_pattern *pattern, tr_xyz sides, int64_t x, int64_t y) {
  int64_t nonzeros = 0, end = tr_min((y + 1) * sides.y, pattern->cols);
  for (int64_t row = x * sides.x; row < tr_min((x + 1) * sides.x, pattern->rows); row++)
    nonzeros +=
        tr_nonzeros_before(pattern, row, end) - tr_nonzeros_before(pattern, row, y * sides.y);
  return nonzeros;
}

bool tr_must_spill(const tr_sparse_layout *layout, const tr_pattern *pattern) {
  tr_xyz split = layout->choice.split;
  for (int64_t i = 0; i < split.x * split.y; i++)
    if (count_partition(pattern, layout->per_tile, i / split.y, i % split.y) >
        layout->values * split.z)
      return true;
  return false;
}

/* Adds a row's stretches to the partitions that it crosses, one for each y. */
static void cut_row(tr_arena *arena, const tr_nonzero_buckets *buckets, int64_t row,
                    tr_subgroup *partitions) {
  const tr_pattern *pattern = buckets->pattern;
  int64_t width = buckets->layout.per_tile.y;
  int64_t length = tr_nonzeros_before(pattern, row, pattern->cols);
  for (int64_t first = 0, end; first < length; first = end) {
    int64_t y = tr_nonzero_column(pattern, row, first) / width;
    end = tr_min(tr_nonzeros_before(pattern, row, (y + 1) * width), length);
    *TR_PUSH(arena, &partitions[y].rows) =
        (tr_stretch){(int32_t)row, (int32_t)first, (int32_t)(end - first)};
    partitions[y].nonzeros += end - first;
  }
}

/* Empties a partition into its buckets, and cuts a row where a bucket has had its share. */
static void deal(tr_arena *arena, tr_nonzero_buckets *buckets, int64_t home,
                 tr_subgroup *partition) {
  int64_t ring = buckets->layout.choice.split.z;
  tr_stretch *from = partition->rows.items;
  tr_stretch *to = TR_ARRAY(arena, tr_stretch, partition->rows.count + ring);
  for (int64_t z = 0; z < ring; z++) {
    tr_subgroup own = {home, tr_cut(partition->nonzeros, ring, z).size, {to}};
    for (int64_t wanted = own.nonzeros; wanted > 0; own.rows.count++) {
      int32_t taken = (int32_t)tr_min(wanted, from->count);
      *to++ = (tr_stretch){from->row, from->first, taken};
      wanted -= taken;
      from->first += taken;
      from->count -= taken;
      from += from->count == 0;
    }
    own.rows.capacity = own.rows.count;
    tr_nonzero_bucket *bucket = &buckets->items[home * ring + z];
    *bucket =
        (tr_nonzero_bucket){{TR_NEW(arena, tr_subgroup), 1, 1},
                            own.nonzeros,
                            tr_subgroup_words(&buckets->layout, own.rows.count, own.nonzeros)};
    bucket->subgroups.items[0] = own;
  }
  partition->nonzeros = partition->rows.count = 0;
}

const tr_nonzero_buckets *tr_fill_buckets(tr_arena *arena, tr_sparse_layout layout,
                                          const tr_pattern *pattern, tr_error *error) {
  tr_xyz split = layout.choice.split;
  tr_nonzero_buckets *buckets = TR_NEW(arena, tr_nonzero_buckets);
  *buckets = (tr_nonzero_buckets){
      layout, pattern, TR_ARRAY(arena, tr_nonzero_bucket, tr_volume(split)), tr_volume(split)};
  tr_arena *scratch = tr_arena_new(arena);
  tr_subgroup *partitions = TR_ARRAY(scratch, tr_subgroup, split.y);
  for (int64_t x = 0, row = 0; x < split.x; x++) {
    for (; row < tr_min((x + 1) * layout.per_tile.x, pattern->rows); row++)
      cut_row(scratch, buckets, row, partitions);
    for (int64_t y = 0; y < split.y; y++)
      deal(arena, buckets, x * split.y + y, &partitions[y]);
  }
  tr_arena_free(scratch);
  if (!tr_spill(arena, buckets, error))
    return NULL;
  for (int64_t i = 0; i < buckets->count; i++) {
    buckets->most_nonzeros = tr_max(buckets->most_nonzeros, buckets->items[i].nonzeros);
    buckets->most_words = tr_max(buckets->most_words, buckets->items[i].words);
  }
  return buckets;
}

static void unpack_stretch(tr_arena *arena, const tr_nonzero_buckets *buckets, tr_stretch stretch,
                           int64_t *slot, tr_bucket_cells *weights) {
  int64_t side = buckets->layout.kernel.block;
  for (int64_t i = 0; i < stretch.count; i++) {
    int64_t col = tr_nonzero_column(buckets->pattern, stretch.row, stretch.first + i);
    for (int64_t cell = 0; cell < side * side; cell++)
      *TR_PUSH(arena, weights) =
          (tr_bucket_cell){stretch.row * side + cell / side, col * side + cell % side, (*slot)++};
  }
}

void tr_unpack_bucket(tr_arena *arena, const tr_nonzero_buckets *buckets, int64_t bucket,
                      int64_t partition, tr_bucket_cells *weights) {
  assert(bucket >= 0 && bucket < buckets->count);
  const tr_nonzero_bucket *from = &buckets->items[bucket];
  int64_t slot = weights->count = 0;
  for (int64_t i = 0; i < from->subgroups.count; i++) {
    const tr_subgroup *subgroup = &from->subgroups.items[i];
    if (partition != TR_ANY_PARTITION && partition != subgroup->home)
      slot += subgroup->nonzeros * tr_block_elements(&buckets->layout);
    else
      for (int64_t row = 0; row < subgroup->rows.count; row++)
        unpack_stretch(arena, buckets, subgroup->rows.items[row], &slot, weights);
  }
}

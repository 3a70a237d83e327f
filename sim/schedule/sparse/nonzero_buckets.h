/* The nonzero buckets, filled from a pattern as PopSparse's host code fills them.
 *
 * A partition's non-zeros are dealt evenly to its buckets, row by row. A bucket that overflows its
 * values or its meta-info gives up whole rows, which spill into other buckets (spill.c).
 * Partitions are numbered with y fastest, and buckets, like their tiles, with z, then y, then x.
 * Time and memory follow the stretches of rows, and not the non-zeros in them. */
#pragma once

#include "sim/schedule/sparse/layout.h"
#include "sim/schedule/sparse/pattern.h"

/* Of a row's non-zeros, `count` from number `first` on. */
typedef struct {
  int32_t row, first, count;
} tr_stretch;

/* What one bucket holds of one partition. */
typedef struct {
  int64_t home; /* the partition */
  int64_t nonzeros;
  TR_LIST(tr_stretch) rows;
} tr_subgroup;

typedef struct {
  TR_LIST(tr_subgroup) subgroups; /* the first is of the bucket's own partition, and may be empty */
  int64_t nonzeros, words;
} tr_nonzero_bucket;

typedef struct {
  tr_sparse_layout layout;
  const tr_pattern *pattern;
  tr_nonzero_bucket *items;
  int64_t count;
  int64_t spilled;                   /* non-zeros that are in a bucket of another partition */
  int64_t most_nonzeros, most_words; /* in any bucket */
} tr_nonzero_buckets;

/* A bound on the stretches that filling makes. */
int64_t tr_most_stretches(const tr_pattern *pattern, tr_xyz split);

/* Whether a partition has more non-zeros than its buckets hold. Far cheaper than filling them. */
bool tr_must_spill(const tr_sparse_layout *layout, const tr_pattern *pattern);

/* TR_IMPOSSIBLE if some non-zeros find no room. */
const tr_nonzero_buckets *tr_fill_buckets(tr_arena *arena, tr_sparse_layout layout,
                                          const tr_pattern *pattern, tr_error *error);

/* The second half of that. */
bool tr_spill(tr_arena *arena, tr_nonzero_buckets *buckets, tr_error *error);

static inline tr_xyz tr_bucket_place(tr_xyz split, int64_t bucket) {
  return (tr_xyz){bucket / split.z / split.y, bucket / split.z % split.y, bucket % split.z};
}

/* The bucket that lies `by` places further round the rings; no further back than once round. */
static inline int64_t tr_bucket_after(tr_xyz split, int64_t bucket, tr_xyz by) {
  tr_xyz at = tr_bucket_place(split, bucket);
  int64_t x = (at.x + by.x + split.x) % split.x, y = (at.y + by.y + split.y) % split.y;
  return (x * split.y + y) * split.z + (at.z + by.z + split.z) % split.z;
}

/* One element of R, and its place among a bucket's values. */
typedef struct {
  int64_t row, col, slot;
} tr_bucket_cell;
typedef TR_LIST(tr_bucket_cell) tr_bucket_cells;

enum { TR_ANY_PARTITION = -1 };

/* Replaces the list by what the bucket holds of a partition. */
void tr_unpack_bucket(tr_arena *arena, const tr_nonzero_buckets *buckets, int64_t bucket,
                      int64_t partition, tr_bucket_cells *weights);

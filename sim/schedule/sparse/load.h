/* What the filled buckets ask of the tiles: the steps of the propagation, and the cycles of the
 * slowest tile's kernel in each, from the rows and non-zeros that it really has. */
#pragma once

#include "sim/schedule/sparse/nonzero_buckets.h"

/* The buckets all move one place round one ring, and the tiles work on what has arrived. */
typedef struct {
  tr_xyz shift;     /* 1 along the ring's axis */
  int64_t distance; /* of the buckets from their own partitions, numbered as partitions are */
  bool computes;    /* false where they only pass an x at which nothing is waiting */
} tr_propagation_step;

typedef TR_LIST(tr_propagation_step) tr_propagation;

/* The steps that bring every spilled row past all the tiles of its partition. */
tr_propagation tr_plan_propagation(tr_arena *arena, const tr_nonzero_buckets *buckets);

typedef struct {
  int64_t distribution; /* each tile works through all its partition's buckets */
  int64_t *single;      /* each works on one bucket, by the distance that it has come */
} tr_sparse_load;

tr_sparse_load tr_measure_load(tr_arena *arena, const tr_nonzero_buckets *buckets,
                               tr_sparse_pass pass);

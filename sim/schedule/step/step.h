/* One training step, as three descriptions: a sharded model, a mesh, and a
 * pipeline. lowering.h turns them into what runs, and the files of read/ time, size and prove that.
 */
#pragma once

#include "model/layout/mesh.h"
#include "sim/schedule/step/pieces.h"
#include "sim/schedule/step/pipeline/order.h"

/* Up to `digest` it has no padding, so that it can be a key. */
typedef struct {
  tr_sharded_model sharded;
  tr_mesh mesh;
  tr_pipeline_spec pipeline;
  int recompute_layers; /* the first so many of each chunk; 0 for all */

  int zero;         /* 0 if no other rank holds the same weights */
  int shard_size;   /* of the ranks that hold the same dense weights, those that share ZeRO's shards
                     */
  int grad_overlap; /* 1 if their traffic runs beside the passes */
  tr_dtype grad_dtype;
  double straggler; /* the kernels of one rank of the busiest stage take this many times as long */

  uint64_t digest;                 /* of the next two */
  const int *layer_split;          /* by chunk; NULL for the even split */
  const tr_pipeline_order *listed; /* in place of the schedule's order, or NULL */
} tr_step;

enum { TR_STEP_KEY_SIZE = offsetof(tr_step, digest) + sizeof(uint64_t) };

static inline int tr_count_chunks(const tr_step *step) {
  return step->listed ? step->listed->chunk_count : step->pipeline.pp * step->pipeline.interleave;
}

/* TR_IMPOSSIBLE if the pipeline cannot take these layers and microbatches. */
bool tr_check_pipeline(const tr_step *step, tr_error *error);

/* The step's own, from the site's memo. */
const tr_pipeline_order *tr_order_of(tr_site site, const tr_step *step);

int tr_chunk_layers(const tr_step *step, int chunk);

/* The split that gives the stages the most even times, a layer at a time. NULL after an error. */
const int *tr_balance_layers(tr_site site, const tr_step *step, tr_error *error);

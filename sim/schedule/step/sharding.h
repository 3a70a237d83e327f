/* What happens to weights between passes. One rule covers ZeRO 0 to 3, HSDP, context parallelism,
 * 2.5d and experts: a gradient is summed once over every axis that holds copies of its weight. The
 * part of the data axis that shares ZeRO's shards sums by a reduce-scatter and gets the weights
 * back by an all-gather; every other axis sums by an all-reduce. This alone reads `zero`. */
#pragma once

#include "sim/schedule/step/step.h"

/* Weights that have the same copies along the data axes, and so travel together. */
typedef enum { TR_DENSE_FAMILY, TR_EXPERT_FAMILY, TR_FAMILIES } tr_weight_family;

static inline tr_weight_family tr_family_of(tr_weight_kind kind) {
  return kind == TR_EXPERT_WEIGHTS ? TR_EXPERT_FAMILY : TR_DENSE_FAMILY;
}

/* Two digits of the world, which together hold a family's copies. */
typedef struct {
  tr_group shards, replicas;
} tr_copies;

tr_copies tr_copies_of(const tr_step *step, tr_weight_family family);

typedef enum { TR_WHOLE_BUCKET, TR_OWN_SHARD, TR_COPIED_PART } tr_bucket_part;

typedef struct {
  tr_group group; /* of the world */
  tr_collective_kind kind;
  double bytes;
  tr_weight_family family;
  tr_bucket_part part;
} tr_transfer;

enum { TR_MOST_TRANSFERS = 2 + 2 * TR_FAMILIES };

typedef struct {
  int count;
  tr_transfer items[TR_MOST_TRANSFERS]; /* one after the other */
} tr_transfers;

tr_transfers tr_gradient_sums(const tr_step *step, const tr_weights *bucket);
tr_transfers tr_weight_gathers(const tr_step *step, const tr_weights *bucket);

/* Adam, with the kernels round it. */
tr_kernel tr_update_kernel(const tr_step *step, const tr_weights *bucket);

double tr_least_bucket_parameters(const tr_step *step);

/* Of the gradients of a table that two stages hold, and trade. */
double tr_traded_bytes(const tr_step *step, double parameters);

/* ---- When */

typedef enum {
  TR_OUTSIDE_PASSES, /* gathers come before the first pass, and sums after the last */
  TR_ONCE,           /* beside a chunk's first forward pass, and the last that adds gradients */
  TR_EVERY_PASS,
  TR_WHENS,
} tr_when;

typedef struct {
  tr_when gathers, sums;
  /* A visit's weights are gathered, and its room is cleared, once the visit this far back has
   * ended. With 2, they travel beside the visit in between. */
  int lead;
} tr_data_policy;

tr_data_policy tr_data_policy_of(const tr_step *step);

static inline bool tr_gathers(tr_data_policy policy, const tr_pipeline_order *order,
                              tr_chunk_pass pass, int microbatch) {
  if (policy.gathers == TR_ONCE)
    return pass.phase == TR_FORWARD_PHASE && microbatch == order->chunks[pass.chunk].first_forward;
  return policy.gathers == TR_EVERY_PASS && pass.phase != TR_WEIGHT_PHASE;
}

static inline bool tr_sums(tr_data_policy policy, const tr_pipeline_order *order,
                           tr_chunk_pass pass, int microbatch) {
  if (policy.sums == TR_OUTSIDE_PASSES || !tr_ends_gradients(pass.phase))
    return false;
  return policy.sums == TR_EVERY_PASS || microbatch == order->chunks[pass.chunk].last_gradient;
}

/* ---- Memory */

/* In the order of the answer's columns. */
typedef enum {
  TR_WEIGHT_MEMORY,
  TR_GRADIENT_MEMORY,
  TR_OPTIMISER_MEMORY,
  TR_ACTIVATION_MEMORY, /* the most that is ever held from one pass to another */
  TR_BUFFER_MEMORY,     /* the rest: a running kernel's operands, messages, ZeRO's whole buckets */
  TR_MEMORY_KINDS,
} tr_memory_kind;

/* Adds what a stage holds throughout for these weights, by kind of memory. */
void tr_count_state(const tr_step *step, const tr_weights *stage, double largest_bucket,
                    double *bytes);

/* What the update takes once the passes are over: fp32 copies of narrower gradients. */
double tr_update_bytes(const tr_step *step, const tr_weights *stage);

#include "sim/schedule/step/sharding.h"

#include <math.h>

enum { FP32 = 4, LEAD = 2 };

/* Experts have as many replicas of their shards as the dense weights, as far as their axis allows.
 */
tr_copies tr_copies_of(const tr_step *step, tr_weight_family family) {
  tr_group dense = step->mesh.groups[TR_CONTEXT_DATA_AXIS];
  tr_group all = family == TR_DENSE_FAMILY ? dense : step->mesh.groups[TR_EXPERT_DATA_AXIS];
  if (!step->zero || step->shard_size == dense.size)
    return step->zero ? (tr_copies){all, TR_ALONE} : (tr_copies){TR_ALONE, all};
  int replicas = (int)tr_gcd(dense.size / step->shard_size, all.size);
  int shards = all.size / replicas;
  return (tr_copies){tr_group_within(all, (tr_group){1, shards}),
                     tr_group_within(all, (tr_group){shards, replicas})};
}

static double parameters_of(const tr_weights *weights, tr_weight_family family) {
  const double *own = weights->parameters;
  return family == TR_EXPERT_FAMILY ? own[TR_EXPERT_WEIGHTS]
                                    : own[TR_SHARDED_WEIGHTS] + own[TR_COPIED_WEIGHTS];
}

static double own_parameters(const tr_step *step, const tr_weights *weights) {
  double sum = 0;
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++)
    sum += parameters_of(weights, family) / tr_copies_of(step, family).shards.size;
  return sum;
}

static double gradient_bytes(const tr_step *step) {
  return (double)tr_dtype_bytes(step->grad_dtype);
}

static double weight_bytes(const tr_step *step) {
  return (double)tr_dtype_bytes(step->slice.dtype);
}

/* ---- Transfers */

static void add(tr_transfers *list, tr_transfer transfer) {
  transfer.bytes = ceil(transfer.bytes);
  if (transfer.group.size > 1 && transfer.bytes > 0)
    list->items[list->count++] = transfer;
}

tr_transfers tr_gradient_sums(const tr_step *step, const tr_weights *bucket) {
  const tr_model_slice *slice = &step->slice;
  tr_group depth = slice->depth > 1 ? (tr_group){slice->tp / slice->depth, slice->depth} : TR_ALONE;
  double each = gradient_bytes(step);
  tr_transfers sums = {0};
  add(&sums, (tr_transfer){step->mesh.groups[TR_TENSOR_AXIS], TR_ALL_REDUCE,
                           each * bucket->parameters[TR_COPIED_WEIGHTS], .part = TR_COPIED_PART});
  add(&sums, (tr_transfer){depth, TR_ALL_REDUCE, each * parameters_of(bucket, TR_DENSE_FAMILY)});
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++) {
    tr_copies copies = tr_copies_of(step, family);
    double bytes = each * parameters_of(bucket, family);
    add(&sums, (tr_transfer){copies.shards, TR_REDUCE_SCATTER, bytes, family});
    add(&sums, (tr_transfer){copies.replicas, TR_ALL_REDUCE, bytes / copies.shards.size, family,
                             TR_OWN_SHARD});
  }
  return sums;
}

tr_transfers tr_weight_gathers(const tr_step *step, const tr_weights *bucket) {
  tr_transfers gathers = {0};
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++)
    add(&gathers, (tr_transfer){tr_copies_of(step, family).shards, TR_ALL_GATHER,
                                weight_bytes(step) * parameters_of(bucket, family), family});
  return gathers;
}

/* The bytes moved for each parameter, in Megatron-LM's mixed-precision optimiser. Gradients are
 * cleared whole, since the GEMMs add to whole gradients. */
tr_kernel tr_update_kernel(const tr_step *step, const tr_weights *bucket) {
  enum { NORM = FP32, CLIP = 2 * FP32, ADAM = 7 * FP32, UNSCALE = 2 * FP32 };
  double gradient = gradient_bytes(step), weight = weight_bytes(step);
  double widen = gradient < FP32 ? gradient + FP32 : 0, narrow = weight < FP32 ? FP32 + weight : 0;
  double updated =
      widen + (step->slice.dtype == TR_FP16 ? UNSCALE : 0) + NORM + CLIP + ADAM + narrow;
  double bytes = updated * own_parameters(step, bucket) + gradient * tr_all_parameters(bucket);
  return (tr_kernel){TR_KERNEL_STREAM, "optimiser", TR_OTHER_KERNEL_TIME, .bytes = llround(bytes)};
}

/* Megatron-LM's rule: larger groups get larger buckets, so that a ring's pieces stay large. With
 * ZeRO 2 and 3 a bucket takes memory of its own, and growing would undo the sharding. */
double tr_least_bucket_parameters(const tr_step *step) {
  return fmax(40e6, step->zero >= 2 ? 0 : 1e6 * tr_axis_size(&step->mesh, TR_CONTEXT_DATA_AXIS));
}

double tr_traded_bytes(const tr_step *step, double parameters) {
  return parameters * gradient_bytes(step) / (step->zero >= 2 ? step->shard_size : 1);
}

/* With ZeRO 1 and 2, what the step before has updated is gathered for the first microbatch, as with
 * Megatron-LM's --overlap-param-gather. */
tr_data_policy tr_data_policy_of(const tr_step *step) {
  tr_when once = step->grad_overlap ? TR_ONCE : TR_OUTSIDE_PASSES;
  return (tr_data_policy){step->zero == 3 ? TR_EVERY_PASS
                          : step->zero    ? once
                                          : TR_OUTSIDE_PASSES,
                          step->zero >= 2 ? TR_EVERY_PASS : once, step->grad_overlap ? LEAD : 1};
}

/* Adam has two moments in fp32, and a master copy of weights that are narrower. What is sharded
 * needs room in which a few buckets at a time are whole. */
void tr_count_state(const tr_step *step, const tr_weights *stage, double largest_bucket,
                    double *bytes) {
  double all = tr_all_parameters(stage), own = own_parameters(step, stage);
  double weight = weight_bytes(step), gradient = gradient_bytes(step);
  double room = fmin(tr_data_policy_of(step).lead * largest_bucket, all - own);
  bytes[TR_WEIGHT_MEMORY] += weight * (step->zero >= 3 ? own : all);
  bytes[TR_GRADIENT_MEMORY] += gradient * (step->zero >= 2 ? own : all);
  bytes[TR_OPTIMISER_MEMORY] += (weight < FP32 ? 3 : 2) * FP32 * own;
  bytes[TR_BUFFER_MEMORY] +=
      ((step->zero >= 2 ? gradient : 0) + (step->zero >= 3 ? weight : 0)) * room;
}

#include "sim/schedule/step/sharding.h"

#include <math.h>

enum { FP32 = 4 };

/* Experts have as many replicas of their shards as the dense weights, as far as their axis allows.
 */
tr_copies tr_copies_of(const tr_step *step, tr_weight_family family) {
  tr_group dense = step->mesh.groups[TR_CONTEXT_DATA_AXIS];
  tr_group all = family == TR_DENSE_FAMILY ? dense : step->mesh.groups[TR_EXPERT_DATA_AXIS];
  if (!step->zero || step->shard_size == dense.size)
    return step->zero ? (tr_copies){all, TR_ALONE} : (tr_copies){TR_ALONE, all};
  int replicas = (int)tr_max(tr_gcd(dense.size / step->shard_size, all.size), 1);
  int shards = all.size / replicas;
  return (tr_copies){tr_group_within(all, (tr_group){1, shards}),
                     tr_group_within(all, (tr_group){shards, replicas})};
}

/* `counts` are by kind of weight. */
static double of_family(const double *counts, tr_weight_family family) {
  return family == TR_EXPERT_FAMILY ? counts[TR_EXPERT_WEIGHTS]
                                    : counts[TR_SHARDED_WEIGHTS] + counts[TR_COPIED_WEIGHTS];
}

static double all_of(const double *counts) {
  return of_family(counts, TR_DENSE_FAMILY) + of_family(counts, TR_EXPERT_FAMILY);
}

/* A rank's shard of them. */
static double own_of(const tr_step *step, const double *counts) {
  double sum = 0;
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++)
    sum += of_family(counts, family) / tr_copies_of(step, family).shards.size;
  return sum;
}

static double gradient_bytes(const tr_step *step) {
  return (double)tr_dtype_bytes(step->grad_dtype);
}

static double weight_bytes(const tr_step *step) {
  return (double)tr_dtype_bytes(tr_activation_dtype(&step->sharded));
}

/* Of one narrow copy of a weight. */
static double narrow_bytes(const tr_step *step) {
  return tr_scaled_bytes(step->sharded.dtype, step->sharded.scaling);
}

/* Of the narrow copies that the GEMMs read. */
static double narrow_copies_bytes(const tr_step *step) {
  return narrow_bytes(step) * (1 + step->sharded.casts_both_ways);
}

/* Is nothing but a rank's shards held between the passes? */
static bool reshards(const tr_step *step) {
  return step->pipeline.pp == 1 || step->sharded.software.reshards_in_pipeline;
}

/* ---- Transfers */

static void add(tr_transfers *list, tr_transfer transfer) {
  transfer.bytes = ceil(transfer.bytes);
  if (transfer.group.size > 1 && transfer.bytes > 0)
    list->items[list->count++] = transfer;
}

tr_transfers tr_gradient_sums(const tr_step *step, const tr_weights *bucket) {
  const tr_sharded_model *sharded = &step->sharded;
  tr_group depth =
      sharded->depth > 1 ? (tr_group){sharded->tp / sharded->depth, sharded->depth} : TR_ALONE;
  double each = gradient_bytes(step);
  tr_transfers sums = {0};
  add(&sums, (tr_transfer){step->mesh.groups[TR_TENSOR_AXIS], TR_ALL_REDUCE,
                           each * bucket->parameters[TR_COPIED_WEIGHTS], .part = TR_COPIED_PART});
  add(&sums,
      (tr_transfer){depth, TR_ALL_REDUCE, each * of_family(bucket->parameters, TR_DENSE_FAMILY)});
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++) {
    tr_copies copies = tr_copies_of(step, family);
    double bytes = each * of_family(bucket->parameters, family);
    add(&sums, (tr_transfer){copies.shards, TR_REDUCE_SCATTER, bytes, family});
    add(&sums, (tr_transfer){copies.replicas, TR_ALL_REDUCE, bytes / copies.shards.size, family,
                             TR_OWN_SHARD});
  }
  return sums;
}

/* Frozen weights travel only if they are sharded, since they never change. */
tr_transfers tr_weight_gathers(const tr_step *step, const tr_weights *bucket) {
  bool frozen_stay = step->sharded.model.lora_rank && step->zero < 3;
  double saved = step->sharded.narrow_weights ? weight_bytes(step) - narrow_bytes(step) : 0;
  tr_transfers gathers = {0};
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++) {
    double bytes = weight_bytes(step) * of_family(bucket->parameters, family);
    if (!frozen_stay)
      bytes += weight_bytes(step) * of_family(bucket->frozen, family) -
               saved * of_family(bucket->narrow, family);
    add(&gathers, (tr_transfer){tr_copies_of(step, family).shards, TR_ALL_GATHER, bytes, family});
  }
  return gathers;
}

/* The bytes moved for each parameter, in a mixed-precision optimiser. Gradients are cleared whole,
 * since the GEMMs add to whole gradients. Narrow copies that are kept are made anew. */
tr_kernel tr_update_kernel(const tr_step *step, const tr_weights *bucket) {
  enum { NORM = FP32, CLIP = 2 * FP32, ADAM = 7 * FP32, UNSCALE = 2 * FP32 };
  const tr_sharded_model *sharded = &step->sharded;
  double gradient = gradient_bytes(step), weight = weight_bytes(step);
  double widen = gradient < FP32 ? gradient + FP32 : 0, narrow = weight < FP32 ? FP32 + weight : 0;
  double updated = widen + (sharded->dtype == TR_FP16 ? UNSCALE : 0) + NORM + CLIP + ADAM + narrow;
  double bytes = updated * own_of(step, bucket->parameters) + gradient * all_of(bucket->parameters);
  if (sharded->software.caches_narrow_weights && !sharded->model.lora_rank)
    bytes += (weight + narrow_copies_bytes(step)) * all_of(bucket->narrow);
  return (tr_kernel){TR_KERNEL_UPDATE, "optimiser", TR_OTHER_KERNEL_TIME, .bytes = llround(bytes)};
}

/* Megatron-LM's rule: larger groups get larger buckets, so that a ring's pieces stay large. With
 * ZeRO 2 and 3 a bucket takes memory of its own, and growing would undo the sharding. */
double tr_least_bucket_parameters(const tr_step *step) {
  return fmax(step->sharded.software.bucket_parameters,
              step->zero >= 2 ? 0 : 1e6 * tr_axis_size(&step->mesh, TR_CONTEXT_DATA_AXIS));
}

double tr_traded_bytes(const tr_step *step, double parameters) {
  return parameters * gradient_bytes(step) / (step->zero >= 2 ? step->shard_size : 1);
}

/* With ZeRO 1 and 2, what the step before has updated is gathered for the first microbatch, as with
 * Megatron-LM's --overlap-param-gather. */
tr_data_policy tr_data_policy_of(const tr_step *step) {
  const tr_software *software = &step->sharded.software;
  bool overlaps = step->grad_overlap && (step->pipeline.pp == 1 || software->overlaps_in_pipeline);
  tr_when once = overlaps ? TR_ONCE : TR_OUTSIDE_PASSES;
  tr_when always = reshards(step) ? TR_EVERY_PASS : once;
  return (tr_data_policy){step->zero == 3 ? always
                          : step->zero    ? once
                                          : TR_OUTSIDE_PASSES,
                          step->zero >= 2 ? always : once, 1 + overlaps * software->prefetch};
}

/* ---- Memory */

/* What a rank holds between the passes of something that this stage of ZeRO shards. */
static double held_of(const tr_step *step, const double *counts, int sharded_from) {
  return step->zero >= sharded_from ? own_of(step, counts) : all_of(counts);
}

/* Narrow copies come beside the 16-bit weights, or take their place. Shards have one or none. */
static double further_narrow_bytes(const tr_step *step) {
  const tr_sharded_model *sharded = &step->sharded;
  bool whole = step->zero < 3;
  if (sharded->narrow_weights && !sharded->software.fp32_weights)
    return (whole ? narrow_copies_bytes(step) : narrow_bytes(step)) - weight_bytes(step);
  return whole && sharded->software.caches_narrow_weights ? narrow_copies_bytes(step) : 0;
}

/* What is sharded needs room in which a few buckets at a time are whole, or all of them. */
static double room_bytes(const tr_step *step, const tr_weights *stage, double largest_bucket) {
  double all = tr_all_parameters(stage), trained = all_of(stage->parameters);
  double own = own_of(step, stage->parameters) + own_of(step, stage->frozen);
  double room = reshards(step) ? tr_data_policy_of(step).lead * largest_bucket : all;
  room = fmin(room, step->sharded.software.fp32_weights ? all : all - own);
  double gradient = step->zero >= 2 && all > 0 ? gradient_bytes(step) * trained / all : 0;
  return (gradient + (step->zero >= 3 ? weight_bytes(step) : 0)) * room;
}

/* Adam has two moments in fp32, and a master copy of weights that are narrower. */
void tr_count_state(const tr_step *step, const tr_weights *stage, double largest_bucket,
                    double *bytes) {
  bool wide = step->sharded.software.fp32_weights;
  double weight = wide ? FP32 : weight_bytes(step), gradient = wide ? FP32 : gradient_bytes(step);
  bytes[TR_WEIGHT_MEMORY] += weight * held_of(step, stage->parameters, 3) +
                             weight_bytes(step) * held_of(step, stage->frozen, 3) +
                             further_narrow_bytes(step) * held_of(step, stage->narrow, 3);
  bytes[TR_GRADIENT_MEMORY] += gradient * held_of(step, stage->parameters, 2);
  bytes[TR_OPTIMISER_MEMORY] += (weight < FP32 ? 3 : 2) * FP32 * own_of(step, stage->parameters);
  bytes[TR_BUFFER_MEMORY] += room_bytes(step, stage, largest_bucket);
}

double tr_update_bytes(const tr_step *step, const tr_weights *stage) {
  bool widens = gradient_bytes(step) < FP32 && !step->sharded.software.fp32_weights;
  return widens ? ceil(FP32 * own_of(step, stage->parameters)) : 0;
}

/* From layers to chunks and buckets, and what each stage then holds throughout. */
#include "sim/schedule/step/lowering.h"

#include <math.h>
#include <string.h>

typedef struct {
  tr_lowering *lowering;
  tr_arena *arena;
  bool copies_table; /* the chunk that is being cut */
} cutter;

static tr_weights weights_of(const cutter *c, const unsigned char *units, int count) {
  tr_weights sum = {0};
  for (int i = 0, alike = 1; i < count; i++, alike++)
    if (i + 1 == count || units[i + 1] != units[i]) {
      tr_add_weights(&sum, &c->lowering->pieces->units[units[i] / 2].weights, alike);
      alike = 0;
    }
  return sum;
}

static const tr_gradient_bucket *find_bucket(const cutter *c, const unsigned char *units, int count,
                                             bool copies_table) {
  const tr_step *step = &c->lowering->step;
  struct tr_lowered_parts *parts = c->lowering->parts;
  for (int64_t i = parts->buckets.count - 1; i >= 0; i--) {
    const tr_gradient_bucket *known = parts->buckets.items[i];
    if (known->unit_count == count && !memcmp(known->units, units, (size_t)count))
      return known;
  }
  tr_gradient_bucket *made = TR_NEW(c->arena, tr_gradient_bucket);
  *made = (tr_gradient_bucket){(int)parts->buckets.count, count, units, copies_table,
                               weights_of(c, units, count)};
  double *counts = step->sharded.model.lora_rank ? made->weights.frozen : made->weights.parameters;
  if (copies_table)
    counts[TR_SHARDED_WEIGHTS] += tr_table_parameters(&c->lowering->pieces->sharded);
  made->gathers = tr_weight_gathers(step, &made->weights);
  made->sums = tr_gradient_sums(step, &made->weights);
  made->update = tr_update_kernel(step, &made->weights);
  return *TR_PUSH(c->arena, &parts->buckets) = made;
}

/* Buckets are of whole layers. What comes before those joins the first, and what follows the last.
 */
static void cut_shape(const cutter *c, tr_chunk_shape *shape, int before, int layers) {
  tr_weights all = weights_of(c, shape->units + before, layers);
  double least = tr_least_bucket_parameters(&c->lowering->step);
  double layers_each = layers ? ceil(least * layers / tr_all_parameters(&all)) : 1;
  int count = shape->bucket_count = (int)fmax(layers / layers_each, 1);
  shape->buckets = TR_ARRAY(c->arena, const tr_gradient_bucket *, count);
  shape->offsets = TR_ARRAY(c->arena, int, count);
  for (int i = 0, end = 0; i < count; i++) {
    int first = shape->offsets[i] = end;
    end = i + 1 < count ? before + (int)tr_cut(layers, count, i + 1).start : shape->unit_count;
    shape->buckets[i] =
        find_bucket(c, shape->units + first, end - first, c->copies_table && i + 1 == count);
    tr_add_weights(&shape->weights, &shape->buckets[i]->weights, 1);
    shape->largest_bucket =
        fmax(shape->largest_bucket, tr_all_parameters(&shape->buckets[i]->weights));
  }
}

static const tr_chunk_shape *find_shape(const cutter *c, const unsigned char *units, int count,
                                        int before, int layers) {
  struct tr_lowered_parts *parts = c->lowering->parts;
  for (int64_t i = parts->shapes.count - 1; i >= 0; i--) {
    const tr_chunk_shape *known = parts->shapes.items[i];
    if (known->unit_count == count && !memcmp(known->units, units, (size_t)count))
      return known;
  }
  tr_chunk_shape *made = TR_NEW(c->arena, tr_chunk_shape);
  *made = (tr_chunk_shape){count, .units = units};
  cut_shape(c, made, before, layers);
  return *TR_PUSH(c->arena, &parts->shapes) = made;
}

static void name_units(const tr_step *step, unsigned char *units, int first, int end,
                       int first_layer) {
  for (int position = first; position < end; position++) {
    tr_unit unit = tr_unit_at(&step->sharded.model, position);
    bool recomputed = step->sharded.recomputed && tr_holds_layer(unit) &&
                      (!step->recompute_layers || position - first_layer < step->recompute_layers);
    units[position] = (unsigned char)(2 * unit + recomputed);
  }
}

static void give_to_stage(tr_lowering *lowering, int index) {
  tr_chunk *chunk = &lowering->chunks[index];
  tr_stage_share *stage = &lowering->stages[tr_stage_of_chunk(lowering, index)];
  chunk->held_units = stage->unit_count;
  chunk->held_buckets = stage->bucket_count;
  stage->unit_count += chunk->shape->unit_count;
  stage->bucket_count += chunk->shape->bucket_count;
  stage->largest_bucket = fmax(stage->largest_bucket, chunk->shape->largest_bucket);
  tr_add_weights(&stage->weights, &chunk->shape->weights, 1);
}

/* A stage has a buffer for a message on its way in, and one for a message on its way out. */
static void count_lasting(const tr_lowering *lowering, tr_stage_share *stage) {
  const tr_pipeline_order *order = lowering->order;
  double *bytes = stage->lasting_bytes;
  tr_count_state(&lowering->step, &stage->weights, stage->largest_bucket * (1 + order->pairs),
                 bytes);
  bytes[TR_BUFFER_MEMORY] += lowering->pieces->stand_in_bytes;
  bytes[TR_BUFFER_MEMORY] += order->stage_count > 1 ? 2 * (double)lowering->boundary_bytes : 0;
  for (int kind = 0; kind < TR_MEMORY_KINDS; kind++)
    bytes[kind] = ceil(bytes[kind]);
  stage->update_bytes = tr_update_bytes(&lowering->step, &stage->weights);
}

/* Most stages hold the same as the one before. */
static void count_lasting_everywhere(tr_lowering *lowering) {
  tr_stage_share *first = lowering->stages;
  for (tr_stage_share *stage = first; stage < first + lowering->order->stage_count; stage++)
    if (stage > first && memcmp(stage, stage - 1, offsetof(tr_stage_share, lasting_bytes)) == 0)
      *stage = stage[-1];
    else
      count_lasting(lowering, stage);
}

void tr_cut_buckets(tr_lowering *lowering) {
  const tr_step *step = &lowering->step;
  cutter c = {lowering, lowering->pieces->site.arena};
  int last = lowering->order->chunk_count - 1, unit_count = tr_count_units(&step->sharded.model);
  unsigned char *units = TR_ARRAY(c.arena, unsigned char, unit_count);
  lowering->chunks = TR_ARRAY(c.arena, tr_chunk, last + 1);
  lowering->stages = TR_ARRAY(c.arena, tr_stage_share, lowering->order->stage_count);
  for (int index = 0, first = 0; index <= last; index++) {
    int before = index == 0, layers = tr_chunk_layers(step, index);
    int end = index == last ? unit_count : first + before + layers;
    c.copies_table = index == last && lowering->copies_table;
    name_units(step, units, first, end, first + before);
    lowering->chunks[index] =
        (tr_chunk){find_shape(&c, units + first, end - first, before, layers), first};
    give_to_stage(lowering, index);
    first = end;
  }
  count_lasting_everywhere(lowering);
}

#include "sim/schedule/step/read/bounds.h"

#include "sim/schedule/step/read/memory.h"
#include "sim/schedule/step/read/prices.h"

#include <math.h>

/* ---- From the lowering */

typedef struct {
  double compute_s, data_s; /* the sums of its two streams */
  double after_s;           /* what is left to do when its last pass ends */
} stage_sums;

/* A pass's sums queue up behind each other, and what is left at its end is exposed. */
static double backlog_after(const tr_tour *tour, const tr_stage_prices *prices) {
  double backlog_s = 0;
  for (int turn = 0; turn < tour->count; turn++) {
    const tr_bucket_visit *visit = tour->visits[turn];
    backlog_s = fmax(backlog_s - prices->visits[visit->index].data_done_s, 0) +
                prices->buckets[visit->buckets[visit->buckets[1] != NULL]->index].sum.time_s;
  }
  return backlog_s;
}

static void add_data(const tr_lowering *lowering, const tr_step_prices *prices, stage_sums *sums) {
  const tr_pipeline_order *order = lowering->order;
  for (int stage = 0; stage < order->stage_count; stage++) {
    const tr_stage_order *own = &order->stages[stage];
    const tr_tour *last = lowering->courses[own->passes.items[own->passes.count - 1].kind].tour;
    double update_s = prices->stages[stage].all.update.time_s;
    sums[stage].data_s = tr_data_traffic(lowering, prices, stage).time_s + update_s;
    sums[stage].after_s = update_s + backlog_after(last, &prices->stages[stage]);
  }
}

/* A stage starts when a microbatch has come through the chunks before its first. Unless weight
 * gradients fill the gap, its last backward pass then has to go back through them. `prices` may be
 * NULL. */
static double busiest_stream_s(const tr_lowering *lowering, const tr_step_prices *prices) {
  const tr_pipeline_order *order = lowering->order;
  tr_arena *arena = lowering->pieces->site.arena;
  stage_sums *sums = TR_ARRAY(arena, stage_sums, order->stage_count);
  double(*lone_s)[TR_PHASE_COUNT] = tr_allocate(arena, order->chunk_count, sizeof *lone_s);
  for (const tr_course *course = lowering->courses; course < lowering->courses + order->kinds.count;
       course++) {
    tr_chunk_pass first = course->kind->halves[0];
    double time_s = course->tour->cost.work.time_s;
    sums[tr_stage_of_chunk(lowering, first.chunk)].compute_s +=
        (double)course->kind->times * time_s;
    lone_s[first.chunk][first.phase] += course->kind->count == 1 ? time_s : 0;
  }
  int first = tr_stage_of_chunk(lowering, 0);
  double most_s = 0, there_s = 0, back_s = 0;
  if (prices) {
    add_data(lowering, prices, sums);
    there_s =
        prices->stages[first].buckets[lowering->chunks[0].shape->buckets[0]->index].gather.time_s;
  }
  for (int chunk = 0; chunk < order->chunk_count; chunk++) {
    const stage_sums *own = &sums[order->chunks[chunk].stage];
    double after_s = fmax(own->after_s, order->splits ? 0 : back_s + sums[first].after_s);
    if (!order->chunks[chunk].lap)
      most_s = fmax(most_s, fmax(there_s + own->compute_s + after_s, own->data_s));
    double hop_s = prices && prices->hops ? prices->hops[chunk].time_s : 0;
    there_s += lone_s[chunk][TR_FORWARD_PHASE] + hop_s;
    back_s += lone_s[chunk][TR_BACKWARD_PHASE] + hop_s;
  }
  return most_s;
}

/* ---- From the units alone */

typedef struct {
  double time_s, forward_s, kept_bytes, state_bytes; /* for one microbatch */
  double exchange_s;                                 /* with the experts, even if it is hidden */
} load;

/* Overlap can hide traffic and launches, but the links still have to carry it. Another carrier is
 * taken to be at most twice as quick as the library. */
static double least_time_s(const tr_step *step, const tr_work *work, unsigned open) {
  bool pairs = step->pipeline.pairs && work->spent_s[TR_EXPERT_TRAFFIC_TIME] > 0;
  if (!(open & TR_ANY_OVERLAP) && !pairs)
    return work->time_s;
  double time_s = tr_work_summary(work).compute_s + work->spent_s[TR_CONTEXT_TRAFFIC_TIME];
  if (!(open & TR_ANY_OVERLAP))
    return time_s + work->spent_s[TR_TENSOR_TRAFFIC_TIME];
  for (int tier = 0; tier < TR_MAX_LEVELS && work->spent_s[TR_EXPERT_TRAFFIC_TIME] == 0; tier++)
    time_s = fmax(time_s, work->link_s[tier] / 2);
  return time_s;
}

/* Whole experts have the fewest rows to move, but the smallest GEMMs. However they are cut, those
 * take at least their flops' time at the peak rate, and each rank of the stage holds its share. */
static void allow_any_cut(const tr_step *step, tr_pieces *pieces, tr_unit unit, tr_work *work,
                          tr_weights *weights) {
  const tr_graph *graph = tr_graph_of(pieces, unit);
  double flops = 0, ranks = tr_axis_size(&step->mesh, TR_EXPERT_DATA_AXIS);
  for (int64_t i = 0; i < graph->nodes.count; i++) {
    const tr_graph_node *node = graph->nodes.items[i];
    flops += node->parameters > 0 ? node->flops * (node->is_frozen ? 2 : 3) : 0;
  }
  work->spent_s[TR_GEMM_TIME] =
      flops / tr_site_machine(pieces->site)->chip.peak_flops[step->sharded.dtype];
  if (step->zero < 3) {
    weights->parameters[TR_EXPERT_WEIGHTS] /= ranks;
    weights->frozen[TR_EXPERT_WEIGHTS] /= ranks;
    weights->narrow[TR_EXPERT_WEIGHTS] /= ranks;
  }
}

static bool load_of(const tr_step *step, tr_pieces *pieces, tr_unit unit, unsigned open, load *own,
                    tr_error *error) {
  tr_work work = {0};
  double state[TR_MEMORY_KINDS] = {0};
  for (int phase = TR_BACKWARD_PHASE; phase >= TR_FORWARD_PHASE; phase--) {
    tr_piece_id id = {unit, (tr_phase)phase, step->sharded.recomputed && tr_holds_layer(unit)};
    const tr_cost *cost = tr_cost_pieces(pieces, &(tr_piece_set){1, {id}}, error);
    if (!cost)
      return false;
    tr_add_work(&work, &cost->work, 1);
    own->forward_s = least_time_s(step, &cost->work, open);
    own->kept_bytes = cost->footprint.net[TR_ACTIVATION_BYTES];
  }
  tr_weights weights = pieces->units[unit].weights;
  if (open & TR_ANY_EXPERTS &&
      weights.parameters[TR_EXPERT_WEIGHTS] + weights.frozen[TR_EXPERT_WEIGHTS] > 0)
    allow_any_cut(step, pieces, unit, &work, &weights);
  tr_count_state(step, &weights, 0, state);
  own->exchange_s = work.spent_s[TR_EXPERT_TRAFFIC_TIME];
  own->time_s = least_time_s(step, &work, open);
  own->state_bytes =
      state[TR_WEIGHT_MEMORY] + state[TR_GRADIENT_MEMORY] + state[TR_OPTIMISER_MEMORY];
  return true;
}

typedef struct {
  load all, head; /* the second is all that follows the layers */
  load layer;     /* the least times of any */
  load units[TR_UNIT_KINDS];
} model_load;

/* The least that a layer with exchanges takes for both its passes, alone or paired with any other.
 * Unlike the sums above, this sees what a pair fails to hide. */
static bool time_best_pair(const tr_step *step, tr_pieces *pieces, double *least_s,
                           tr_error *error) {
  int recomputed = step->sharded.recomputed != 0;
  *least_s = INFINITY;
  for (tr_unit a = 0; a < TR_PREDICTION_UNIT; a++)
    for (tr_unit b = 0; pieces->units[a].exchanges && b < TR_PREDICTION_UNIT; b++) {
      tr_piece_set set = {0,
                          {{a, TR_FORWARD_PHASE, recomputed}, {b, TR_BACKWARD_PHASE, recomputed}}};
      double time_s[TR_BOTH_HALVES + 1];
      if (!pieces->units[b].exchanges)
        continue;
      while (set.halves++ < TR_BOTH_HALVES) {
        const tr_cost *cost = tr_cost_pieces(pieces, &set, error);
        if (!cost)
          return false;
        time_s[set.halves] = cost->work.time_s;
      }
      *least_s = fmin(*least_s, fmin(time_s[TR_BOTH_HALVES], time_s[1] + time_s[2]));
    }
  return true;
}

static bool load_model(const tr_step *step, tr_pieces *pieces, unsigned open, model_load *m,
                       tr_error *error) {
  *m = (model_load){.layer = {INFINITY, INFINITY}};
  double pair_s = 0;
  if (step->pipeline.pairs && !(open & TR_ANY_OVERLAP) &&
      !time_best_pair(step, pieces, &pair_s, error))
    return false;
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++) {
    double count = pieces->units[unit].count;
    load own, *least = &m->layer;
    if (count == 0)
      continue;
    if (!load_of(step, pieces, unit, open, &own, error))
      return false;
    if (pieces->units[unit].exchanges && isfinite(pair_s))
      own.time_s = fmax(own.time_s, pair_s);
    m->units[unit] = own;
    m->all.time_s += count * own.time_s;
    m->all.exchange_s += count * own.exchange_s;
    m->all.kept_bytes += count * own.kept_bytes;
    m->all.state_bytes += count * own.state_bytes;
    if (tr_is_layer(unit))
      *least = (load){fmin(least->time_s, own.time_s), fmin(least->forward_s, own.forward_s)};
    else if (unit != TR_EMBEDDING_UNIT)
      m->head.time_s += count * own.time_s;
  }
  return true;
}

/* Of the `count` layers that need the least, with so many microbatches in flight. */
static double least_layers_bytes(const tr_pieces *pieces, const model_load *m, double count,
                                 double in_flight) {
  double bytes[TR_UNIT_KINDS], sum = 0;
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++)
    bytes[unit] = tr_is_layer(unit) && pieces->units[unit].count
                      ? m->units[unit].state_bytes + in_flight * m->units[unit].kept_bytes
                      : INFINITY;
  while (count > 0) {
    tr_unit least = 0;
    for (tr_unit unit = 1; unit < TR_UNIT_KINDS; unit++)
      least = bytes[unit] < bytes[least] ? unit : least;
    sum += fmin(count, pieces->units[least].count) * bytes[least];
    count -= pieces->units[least].count;
    bytes[least] = INFINITY;
  }
  return sum;
}

/* Some stage has the mean share of everything, and some the most layers. The first holds the
 * activations of pp microbatches, for all but at most two of an even share of the layers. */
static tr_step_bound bound_any_pipeline(const tr_step *step, const tr_pieces *pieces,
                                        const model_load *m) {
  double pp = step->pipeline.pp, microbatches = step->pipeline.microbatches;
  double layers = step->sharded.model.layers / pp;
  double first_bytes = least_layers_bytes(pieces, m, floor(layers) - 2, fmin(microbatches, pp));
  return (tr_step_bound){microbatches * fmax(fmax(m->all.time_s, m->all.exchange_s) / pp,
                                             ceil(layers) * m->layer.time_s),
                         {.total_bytes = fmax((m->all.state_bytes + m->all.kept_bytes) / pp,
                                              step->layer_split ? 0 : first_bytes)}};
}

/* As busiest_stream_s, by counting layers. */
static double busiest_stage_s(tr_site site, const tr_step *step, const model_load *m) {
  const tr_pipeline_order *order = tr_order_of(site, step);
  double *stage_s = TR_ARRAY(site.arena, double, order->stage_count), most_s = 0, way_s = 0;
  stage_s[order->chunks[order->chunk_count - 1].stage] = m->head.time_s;
  for (int chunk = 0, position = 1; chunk < order->chunk_count; chunk++)
    for (int end = position + tr_chunk_layers(step, chunk); position < end; position++)
      stage_s[order->chunks[chunk].stage] +=
          m->units[tr_unit_at(&step->sharded.model, position)].time_s;
  for (int chunk = 0; chunk < order->chunk_count && !order->chunks[chunk].lap; chunk++) {
    most_s = fmax(most_s, way_s + order->microbatches * stage_s[order->chunks[chunk].stage]);
    way_s += tr_chunk_layers(step, chunk) * (order->splits ? m->layer.forward_s : m->layer.time_s);
  }
  return most_s;
}

static bool bound_roughly(const tr_step *step, tr_pieces *pieces, unsigned open,
                          tr_step_bound *bound, tr_error *error) {
  model_load model;
  if (!load_model(step, pieces, open, &model, error))
    return false;
  *bound = bound_any_pipeline(step, pieces, &model);
  if (!(open & TR_ANY_PIPELINE))
    bound->time_s = fmax(bound->time_s, busiest_stage_s(pieces->site, step, &model));
  return true;
}

bool tr_bound_step(tr_site site, const tr_step *step, unsigned open, double usable_bytes,
                   tr_step_bound *bound, tr_error *error) {
  tr_pieces *pieces = tr_open_pieces(site, &step->sharded, error);
  if (!pieces)
    return false;
  if (open & (TR_ANY_PIPELINE | TR_ROUGHLY))
    return bound_roughly(step, pieces, open, bound, error);
  const tr_lowering *lowering = tr_lower_step(step, pieces, error);
  if (!lowering)
    return false;
  tr_step_prices prices;
  bound->memory = tr_count_step_memory(lowering);
  bool is_priced = !open && bound->memory.total_bytes <= usable_bytes;
  if (is_priced && !tr_price_step(lowering, &prices, error))
    return false;
  bound->time_s = busiest_stream_s(lowering, is_priced ? &prices : NULL);
  return true;
}

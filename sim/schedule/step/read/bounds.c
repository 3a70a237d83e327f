#include "sim/schedule/step/read/bounds.h"

#include "sim/schedule/step/read/memory.h"

#include <math.h>

/* ---- A settled pipeline */

/* A stage starts when a microbatch has come through the chunks before its first. Unless weight
 * gradients fill the gap, its last backward pass then has to go back through them. */
static double busiest_stage_s(const tr_lowering *lowering) {
  const tr_pipeline_order *order = lowering->order;
  tr_arena *arena = lowering->pieces->site.arena;
  double *stage_s = TR_ARRAY(arena, double, order->stage_count);
  double(*lone_s)[TR_PHASE_COUNT] = tr_allocate(arena, order->chunk_count, sizeof *lone_s);
  for (const tr_course *course = lowering->courses; course < lowering->courses + order->kinds.count;
       course++) {
    tr_chunk_pass first = course->kind->halves[0];
    double time_s = course->tour->cost.work.time_s;
    stage_s[tr_stage_of_chunk(lowering, first.chunk)] += (double)course->kind->times * time_s;
    lone_s[first.chunk][first.phase] += course->kind->count == 1 ? time_s : 0;
  }
  double most_s = 0, way_s = 0;
  for (int chunk = 0; chunk < order->chunk_count; chunk++) {
    if (!order->chunks[chunk].lap)
      most_s = fmax(most_s, way_s + stage_s[order->chunks[chunk].stage]);
    way_s +=
        lone_s[chunk][TR_FORWARD_PHASE] + (order->splits ? 0 : lone_s[chunk][TR_BACKWARD_PHASE]);
  }
  return most_s;
}

/* ---- Any pipeline */

typedef struct {
  double time_s, kept_bytes, state_bytes; /* for one microbatch */
} load;

/* Overlap can hide traffic and launches, but the links still have to carry it. Another carrier is
 * taken to be at most twice as quick as the library. */
static double least_time_s(const tr_work *work, unsigned open) {
  if (!(open & TR_ANY_OVERLAP))
    return work->time_s;
  double time_s = tr_work_summary(work).compute_s + work->spent_s[TR_CONTEXT_TRAFFIC_TIME];
  for (int tier = 0; tier < TR_MAX_LEVELS; tier++)
    time_s = fmax(time_s, work->link_s[tier] / 2);
  return time_s;
}

static bool load_of(const tr_step *step, tr_pieces *pieces, tr_unit unit, unsigned open, load *own,
                    tr_error *error) {
  tr_work work = {0};
  double state[TR_MEMORY_KINDS] = {0};
  for (int phase = TR_BACKWARD_PHASE; phase >= TR_FORWARD_PHASE; phase--) {
    tr_piece_id id = {unit, (tr_phase)phase, step->slice.recomputed && tr_is_layer(unit)};
    const tr_cost *cost = tr_cost_pieces(pieces, &(tr_piece_set){1, {id}}, error);
    if (!cost)
      return false;
    tr_add_work(&work, &cost->work, 1);
    own->kept_bytes = cost->footprint.net[TR_ACTIVATION_BYTES];
  }
  tr_count_state(step, &pieces->units[unit].weights, 0, state);
  own->time_s = least_time_s(&work, open);
  own->state_bytes =
      state[TR_WEIGHT_MEMORY] + state[TR_GRADIENT_MEMORY] + state[TR_OPTIMISER_MEMORY];
  return true;
}

/* Some stage has the mean share of everything, and some the most layers. The first holds the
 * activations of pp microbatches, for all but at most two of an even share of the layers. */
static bool bound_any_pipeline(const tr_step *step, tr_pieces *pieces, unsigned open,
                               tr_step_bound *bound, tr_error *error) {
  load all = {0}, layer = {INFINITY, INFINITY, INFINITY}, own;
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++) {
    double count = pieces->units[unit].count;
    if (!count)
      continue;
    if (!load_of(step, pieces, unit, open, &own, error))
      return false;
    all = (load){all.time_s + count * own.time_s, all.kept_bytes + count * own.kept_bytes,
                 all.state_bytes + count * own.state_bytes};
    if (tr_is_layer(unit))
      layer = (load){fmin(layer.time_s, own.time_s), fmin(layer.kept_bytes, own.kept_bytes),
                     fmin(layer.state_bytes, own.state_bytes)};
  }
  double pp = step->pipeline.pp, microbatches = step->pipeline.microbatches;
  double layers = step->slice.model.layers / pp;
  double first_bytes =
      (floor(layers) - 2) * (layer.state_bytes + fmin(microbatches, pp) * layer.kept_bytes);
  *bound = (tr_step_bound){
      microbatches * fmax(all.time_s / pp, ceil(layers) * layer.time_s),
      fmax((all.state_bytes + all.kept_bytes) / pp, step->layer_split ? 0 : first_bytes)};
  return true;
}

bool tr_bound_step(tr_site site, const tr_step *step, unsigned open, tr_step_bound *bound,
                   tr_error *error) {
  tr_pieces *pieces = tr_open_pieces(site, &step->slice, error);
  if (!pieces)
    return false;
  if (open)
    return bound_any_pipeline(step, pieces, open, bound, error);
  const tr_lowering *lowering = tr_lower_step(step, pieces, error);
  if (lowering)
    *bound = (tr_step_bound){busiest_stage_s(lowering), tr_count_step_memory(lowering).total_bytes};
  return lowering;
}

#include "sim/schedule/step/lowering.h"

#include <math.h>
#include <string.h>

static tr_arena *arena_of(const tr_lowering *lowering) {
  return lowering->pieces->site.arena;
}

/* ---- Visits */

/* Adds the half's next unit to the item. */
static void take_unit(const tr_bucket_visit *visit, int half, int *taken, tr_visit_item *item) {
  const tr_gradient_bucket *bucket = visit->buckets[half];
  int offset =
      visit->phases[half] == TR_FORWARD_PHASE ? taken[half] : bucket->unit_count - 1 - taken[half];
  item->set.halves |= 1U << half;
  item->set.pieces[half] =
      (tr_piece_id){bucket->units[offset] / 2, visit->phases[half], bucket->units[offset] % 2};
  item->offsets[half] = offset;
  taken[half]++;
}

/* With ep_overlap, two units that both have exchanges run as one. Any other runs by itself. */
static tr_visit_item next_item(const tr_lowering *lowering, const tr_bucket_visit *visit,
                               int *taken) {
  tr_visit_item both = {0};
  int would_take[2] = {taken[0], taken[1]}, alone = -1;
  for (int half = 1; half >= 0; half--) {
    if (!visit->buckets[half] || taken[half] == visit->buckets[half]->unit_count)
      continue;
    take_unit(visit, half, would_take, &both);
    if (!lowering->step.pipeline.pairs ||
        !lowering->pieces->units[both.set.pieces[half].unit].exchanges)
      alone = half;
  }
  tr_visit_item item = {0};
  for (int half = 0; half < 2; half++)
    if (alone < 0 ? both.set.halves >> half & 1 : half == alone)
      take_unit(visit, half, taken, &item);
  return item;
}

static bool add_up_items(const tr_lowering *lowering, tr_bucket_visit *visit, tr_error *error) {
  const tr_visit_item *item = visit->items.items, *end = item + visit->items.count;
  for (int alike = 1; item < end; item++, alike++) {
    if (item + 1 < end && memcmp(&item->set, &item[1].set, sizeof item->set) == 0)
      continue;
    const tr_cost *cost = tr_cost_pieces(lowering->pieces, &item->set, error);
    if (!cost)
      return false;
    tr_add_cost(&visit->cost, cost, alike);
    alike = 0;
  }
  return true;
}

static bool fill_visit(const tr_lowering *lowering, tr_bucket_visit *visit, tr_error *error) {
  int taken[2] = {0}, units = 0;
  for (int half = 0; half < 2; half++)
    units += visit->buckets[half] ? visit->buckets[half]->unit_count : 0;
  TR_RESERVE(arena_of(lowering), &visit->items, units);
  do
    *TR_PUSH(arena_of(lowering), &visit->items) = next_item(lowering, visit, taken);
  while (taken[0] + taken[1] < units);
  return add_up_items(lowering, visit, error);
}

static const tr_bucket_visit *find_visit(const tr_lowering *lowering, const tr_tour *tour, int turn,
                                         tr_error *error) {
  struct tr_lowered_parts *parts = lowering->parts;
  const tr_gradient_bucket *buckets[2];
  for (int half = 0; half < 2; half++) {
    int index = tr_bucket_at(tour, half, turn);
    buckets[half] = index < 0 || !tour->shapes[half] ? NULL : tour->shapes[half]->buckets[index];
  }
  for (int64_t i = parts->visits.count - 1; i >= 0; i--) {
    const tr_bucket_visit *known = parts->visits.items[i];
    if (known->buckets[0] == buckets[0] && known->buckets[1] == buckets[1] &&
        known->phases[0] == tour->phases[0] && known->phases[1] == tour->phases[1])
      return known;
  }
  tr_bucket_visit *made = TR_NEW(arena_of(lowering), tr_bucket_visit);
  *made = (tr_bucket_visit){
      (int)parts->visits.count, {buckets[0], buckets[1]}, {tour->phases[0], tour->phases[1]}};
  *TR_PUSH(arena_of(lowering), &parts->visits) = made;
  return fill_visit(lowering, made, error) ? made : NULL;
}

/* ---- Passes */

static bool fill_tour(const tr_lowering *lowering, tr_tour *tour, tr_error *error) {
  for (int half = 0; half < 2 && tour->shapes[half]; half++)
    tour->count = (int)tr_max(tour->count, tour->shapes[half]->bucket_count);
  tour->visits = TR_ARRAY(arena_of(lowering), const tr_bucket_visit *, tour->count);
  for (int turn = 0; turn < tour->count; turn++)
    if (!(tour->visits[turn] = find_visit(lowering, tour, turn, error)))
      return false;
  for (int turn = 0, alike = 1; turn < tour->count; turn++, alike++)
    if (turn + 1 == tour->count || tour->visits[turn + 1] != tour->visits[turn]) {
      tr_add_cost(&tour->cost, &tour->visits[turn]->cost, alike);
      alike = 0;
    }
  return true;
}

static const tr_tour *find_tour(const tr_lowering *lowering, const tr_pass_kind *kind,
                                tr_error *error) {
  struct tr_lowered_parts *parts = lowering->parts;
  const tr_chunk_shape *first = lowering->chunks[kind->halves[0].chunk].shape;
  const tr_chunk_shape *second =
      kind->count > 1 ? lowering->chunks[kind->halves[1].chunk].shape : NULL;
  for (int64_t i = parts->tours.count - 1; i >= 0; i--) {
    const tr_tour *known = parts->tours.items[i];
    if (known->shapes[0] == first && known->shapes[1] == second &&
        known->phases[0] == kind->halves[0].phase && known->phases[1] == kind->halves[1].phase)
      return known;
  }
  tr_tour *made = TR_NEW(arena_of(lowering), tr_tour);
  *made = (tr_tour){
      (int)parts->tours.count, {first, second}, {kind->halves[0].phase, kind->halves[1].phase}};
  *TR_PUSH(arena_of(lowering), &parts->tours) = made;
  return fill_tour(lowering, made, error) ? made : NULL;
}

static int on_another_stage(const tr_lowering *lowering, int chunk, int other) {
  return other >= 0 && tr_stage_of_chunk(lowering, other) != tr_stage_of_chunk(lowering, chunk)
             ? other
             : -1;
}

static bool lower_pass(const tr_lowering *lowering, const tr_pass_kind *kind, tr_course *course,
                       tr_error *error) {
  *course = (tr_course){kind, find_tour(lowering, kind, error), {-1, -1}, {-1, -1}};
  if (!course->tour)
    return false;
  double received = 0, sent = 0, bytes = (double)lowering->boundary_bytes;
  for (int half = 0; half < kind->count; half++) {
    tr_chunk_pass own = kind->halves[half];
    course->sources[half] =
        on_another_stage(lowering, own.chunk, tr_source_chunk(lowering->order, own));
    course->targets[half] =
        on_another_stage(lowering, own.chunk, tr_target_chunk(lowering->order, own));
    received += course->sources[half] >= 0;
    sent += course->targets[half] >= 0;
  }
  course->footprint = course->tour->cost.footprint;
  course->footprint.peak[TR_ALL_BYTES] += received * bytes;
  course->footprint.net[TR_ALL_BYTES] += (received - sent) * bytes;
  return true;
}

static tr_lowering *lower_passes(tr_lowering *lowering, tr_error *error) {
  const tr_pipeline_order *order = lowering->order;
  lowering->courses = TR_ARRAY(arena_of(lowering), tr_course, order->kinds.count);
  for (int64_t kind = 0; kind < order->kinds.count; kind++)
    if (!lower_pass(lowering, &order->kinds.items[kind], &lowering->courses[kind], error))
      return NULL;
  return lowering;
}

/* ---- The step */

/* Where each rank needs all of the residual stream, it gets that, or a share and then gathers. */
static void lower_messages(tr_lowering *lowering) {
  const tr_sharded_model *sharded = &lowering->pieces->sharded;
  const tr_pipeline_order *order = lowering->order;
  bool whole = sharded->software.sends_whole;
  lowering->message_bytes = whole ? tr_residual_bytes(sharded) : tr_residual_share_bytes(sharded);
  lowering->boundary_bytes = llround(tr_residual_bytes(sharded));
  lowering->sends_block =
      sharded->software.sends_block && order->chunk_count == order->stage_count && !order->splits;
  if (tr_copies_residual(sharded) && !whole && order->stage_count > 1)
    lowering->receiving = tr_collective_task(arena_of(lowering), TR_ALL_GATHER,
                                             lowering->step.mesh.groups[TR_TENSOR_AXIS],
                                             tr_residual_bytes(sharded), TR_PIPELINE_TRAFFIC_TIME);
  lowering->copies_table = (sharded->model.tied || sharded->model.mtp_layers) &&
                           on_another_stage(lowering, 0, order->chunk_count - 1) >= 0;
  if (lowering->copies_table && !sharded->model.lora_rank)
    lowering->traded_bytes = tr_traded_bytes(&lowering->step, tr_table_parameters(sharded));
}

static int busiest_stage(const tr_lowering *lowering) {
  const tr_pipeline_order *order = lowering->order;
  double *busy_s = TR_ARRAY(arena_of(lowering), double, order->stage_count);
  int busiest = 0;
  for (const tr_course *course = lowering->courses; course < lowering->courses + order->kinds.count;
       course++)
    busy_s[tr_stage_of_chunk(lowering, course->kind->halves[0].chunk)] +=
        (double)course->kind->times * tr_work_summary(&course->tour->cost.work).compute_s;
  for (int stage = 1; stage < order->stage_count; stage++)
    busiest = busy_s[stage] > busy_s[busiest] * (1 + 1e-9) ? stage : busiest;
  return busiest;
}

tr_lowering *tr_lower_step(const tr_step *step, tr_pieces *pieces, tr_error *error) {
  tr_lowering *lowering = TR_NEW(pieces->site.arena, tr_lowering);
  *lowering = (tr_lowering){*step, pieces, tr_order_of(pieces->site, step), tr_data_policy_of(step),
                            .parts = TR_NEW(pieces->site.arena, struct tr_lowered_parts)};
  lower_messages(lowering);
  tr_cut_buckets(lowering);
  if (!lower_passes(lowering, error))
    return NULL;
  lowering->slow_stage = step->straggler > 1 ? busiest_stage(lowering) : -1;
  return lowering;
}

bool tr_have_same_kinds(const tr_pipeline_order *a, const tr_pipeline_order *b) {
  bool same = a->kinds.count == b->kinds.count;
  for (int64_t i = 0; same && i < a->kinds.count; i++) {
    const tr_pass_kind *own = &a->kinds.items[i], *other = &b->kinds.items[i];
    same = own->count == other->count && !memcmp(own->halves, other->halves, sizeof own->halves);
  }
  return same;
}

tr_lowering *tr_lower_again(const tr_lowering *lowering, int microbatches, tr_error *error) {
  tr_lowering *again = TR_NEW(arena_of(lowering), tr_lowering);
  *again = *lowering;
  again->step.pipeline.microbatches = microbatches;
  again->order = tr_order_of(again->pieces->site, &again->step);
  if (!tr_have_same_kinds(lowering->order, again->order))
    return lower_passes(again, error);
  again->courses = TR_ARRAY(arena_of(lowering), tr_course, again->order->kinds.count);
  for (int64_t kind = 0; kind < again->order->kinds.count; kind++) {
    again->courses[kind] = lowering->courses[kind];
    again->courses[kind].kind = &again->order->kinds.items[kind];
  }
  return again;
}

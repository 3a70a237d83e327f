#include "sim/schedule/step/read/plan.h"

#include "model/machine/fold.h"
#include "sim/schedule/step/read/binding.h"
#include "sim/schedule/step/read/cells.h"
#include "sim/schedule/step/read/positions.h"
#include "sim/schedule/step/read/prices.h"

#include <math.h>

enum { COMPUTE, SEND, DATA, ASIDE };

enum {
  VISITED,  /* visits that have ended */
  SERVED,   /* steps of the data stream that have ended */
  ISSUED,   /* operations that the compute stream has set aside */
  RETURNED, /* of those, the ones that have ended */
  SENT,     /* passes whose results have left */
  TRADED,   /* messages about a table that two stages hold */
  ARRIVED,  /* messages from other stages: forward and backward, for each lap */
};

typedef struct {
  tr_plan plan;
  const tr_lowering *lowering;
  tr_step_plan_options options;
  tr_group pipeline;
  tr_binding binding;
  const tr_positions *positions;
} step_plan;

/* One rank, at one step of one of its streams. */
typedef struct {
  const step_plan *self;
  const tr_lowering *lowering;
  int rank, stage;
  tr_batch *batch;
} emitter;

static int64_t count_of(const emitter *e, tr_measure measure) {
  return tr_count_in_stage(e->self->positions, e->stage, measure);
}

static tr_position find(const emitter *e, tr_measure measure, int64_t index) {
  return tr_find_position(e->self->positions, e->stage, measure, index);
}

static const tr_bucket_visit *visit_at(const tr_position *at) {
  return at->course->tour->visits[at->turn];
}

static tr_bucket_place place_at(const emitter *e, const tr_position *at, int half) {
  return (tr_bucket_place){at->course->kind->halves[half].chunk,
                           tr_bucket_at(at->course->tour, half, at->turn),
                           at->pass.microbatches[half],
                           (int)(at->before.of[TR_VISITS] % e->lowering->policy.lead) * 2 + half};
}

static int inbox(const emitter *e, int chunk, tr_phase phase) {
  return ARRIVED + tr_outlet(e->lowering->order->chunks[chunk].lap, phase);
}

static void mark(const emitter *e, tr_mark place) {
  if (e->self->options.marks)
    tr_append(e->batch, TR_DO_MARK)->mark = place;
}

static tr_action *signal_own(const emitter *e, int counter) {
  tr_action *action = tr_append(e->batch, TR_DO_NOTHING);
  action->signal = counter;
  return action;
}

/* A proof has no time. */
static void pause_for(const emitter *e, double time_s, tr_account account) {
  if (time_s <= 0 || e->self->options.toy_operation)
    return;
  tr_action *pause = tr_append(e->batch, TR_DO_PAUSE);
  pause->pause_s = time_s;
  pause->account = account;
}

static void straggle(const emitter *e, double compute_s, tr_account account) {
  pause_for(e, tr_straggling(e->lowering, e->stage) * compute_s, account);
}

/* Its arguments are tensors that the step has counted, so the call takes only its scratch. */
static void call_task(const emitter *e, const tr_callee *callee, tr_account traffic) {
  static const tr_region counted[TR_MAX_OPERANDS];
  tr_call(e->batch, callee, counted, callee->plan->arguments)->account = traffic;
}

/* ---- Buckets */

static const tr_gradient_bucket *bucket_at(const emitter *e, tr_bucket_place at) {
  return e->lowering->chunks[at.chunk].shape->buckets[at.bucket];
}

static void emit_sums(const emitter *e, tr_bucket_place at) {
  const tr_gradient_bucket *bucket = bucket_at(e, at);
  for (int i = 0; i < bucket->sums.count; i++) {
    const tr_transfer *sum = &bucket->sums.items[i];
    tr_region part =
        tr_part_of(e->lowering, sum, e->rank, tr_bucket_gradients(e->lowering, sum->family, at));
    tr_call(e->batch, e->self->binding.buckets[bucket->index].sums[i], TR_ON(part))->account =
        TR_DATA_TRAFFIC_TIME;
  }
}

static void emit_gathers(const emitter *e, tr_bucket_place at) {
  const tr_gradient_bucket *bucket = bucket_at(e, at);
  for (int i = 0; i < bucket->gathers.count; i++) {
    tr_weight_family family = bucket->gathers.items[i].family;
    tr_region held = tr_held_weights(e->lowering, family, at),
              whole = tr_whole_weights(e->lowering, family, at);
    if (whole.buffer != held.buffer)
      tr_put(e->batch, e->rank, TR_NO_COUNTER, 0, tr_own_shard(e->lowering, family, e->rank, held),
             tr_own_shard(e->lowering, family, e->rank, whole));
    tr_call(e->batch, e->self->binding.buckets[bucket->index].gathers[i], TR_ON(whole))->account =
        TR_DATA_TRAFFIC_TIME;
  }
}

static void emit_update(const emitter *e, tr_bucket_place at) {
  const tr_kernel *toy = e->self->options.toy_update, *update = &bucket_at(e, at)->update;
  tr_region operands[2 * TR_FAMILIES];
  tr_update_operands(&e->self->plan, e->lowering, at, e->rank, operands);
  if (update->bytes)
    tr_run(e->batch, toy ? toy : update, operands, TR_COUNT(operands));
  straggle(e, e->self->binding.buckets[bucket_at(e, at)->index].update_s, update->account);
}

static void for_each_bucket(const emitter *e, void (*emit_one)(const emitter *, tr_bucket_place)) {
  for (int chunk = 0; chunk < e->lowering->order->chunk_count; chunk++)
    for (int bucket = 0; tr_stage_of_chunk(e->lowering, chunk) == e->stage &&
                         bucket < e->lowering->chunks[chunk].shape->bucket_count;
         bucket++)
      emit_one(e, (tr_bucket_place){chunk, bucket});
}

/* ---- Items */

static void emit_operation(const emitter *e, const tr_position *at,
                           const tr_bound_operation *bound) {
  const tr_operation *operation = bound->issued.operation;
  int half = bound->issued.half, offset = visit_at(at)->items.items[at->item].offsets[half];
  tr_bucket_place place = place_at(e, at, half);
  const tr_chunk *chunk = &e->lowering->chunks[place.chunk];
  int layer = chunk->first_unit + chunk->shape->offsets[place.bucket] + offset - 1;
  if (bound->kernel || bound->callee)
    mark(e,
         (tr_mark){operation->node->name, true, at->course->kind->halves[half].phase, place.chunk,
                   place.microbatch, layer < e->lowering->step.sharded.model.layers ? layer : -1});
  straggle(e, bound->compute_s, bound->kernel ? bound->kernel->account : operation->task->compute);
  if (bound->callee)
    call_task(e, bound->callee, operation->task->traffic);
  if (!bound->kernel)
    return;
  tr_action *run = tr_run(e->batch, bound->kernel, NULL, 0);
  if (!e->self->options.toy_operation) /* only a proof reads them */
    return;
  tr_unit_operands(&e->self->plan, e->lowering, place, offset, operation->node->weight_kind,
                   run->operands);
  run->operand_count = TR_UNIT_OPERANDS;
}

static const tr_bound_item *item_at(const emitter *e, const tr_position *at) {
  return e->self->binding.items[visit_at(at)->index][at->item];
}

static void emit_operations(const emitter *e, const tr_position *at) {
  const tr_bound_item *item = item_at(e, at);
  int64_t freed_bytes = 0;
  for (const tr_bound_operation *bound = item->operations; bound < item->operations + item->count;
       bound++) {
    const tr_issued *issued = &bound->issued;
    tr_take(e->batch, issued->taken_bytes[TR_ALL_BYTES] - freed_bytes);
    freed_bytes = issued->freed_bytes[TR_ALL_BYTES];
    pause_for(e, bound->stall_s, TR_LAUNCH_TIME);
    if (issued->aside) {
      signal_own(e, ISSUED);
      continue;
    }
    if (issued->awaits)
      tr_await(e->batch, RETURNED, at->before.of[TR_ASIDES] + issued->awaits);
    emit_operation(e, at, bound);
  }
  tr_take(e->batch, -freed_bytes);
}

static void emit_receives(const emitter *e, const tr_position *at) {
  for (int half = 0; half < 2; half++) {
    tr_chunk_pass own = at->course->kind->halves[half];
    int source = at->course->sources[half];
    if (source < 0)
      continue;
    int turn =
        tr_turn_of(e->lowering->order, tr_outlet(source, own.phase), at->pass.microbatches[half]);
    tr_await_as(e->batch, TR_BUBBLE_TIME, inbox(e, own.chunk, own.phase), turn + 1);
    tr_take(e->batch, e->lowering->boundary_bytes);
    mark(e, (tr_mark){"receive"});
    pause_for(e, e->lowering->step.sharded.software.host_message_s, TR_LAUNCH_TIME);
    if (e->self->binding.receiving)
      call_task(e, e->self->binding.receiving, TR_PIPELINE_TRAFFIC_TIME);
  }
}

static void emit_item(const emitter *e, int64_t index) {
  tr_position at = find(e, TR_ITEMS, index);
  if (!at.turn && !at.item)
    emit_receives(e, &at);
  tr_data_policy policy = e->lowering->policy;
  if (!at.item && tr_awaits_data(policy, tr_duties_of(e->lowering->order, policy, at.pass).gathers))
    tr_await(e->batch, SERVED, at.before.of[TR_VISITS] + 1);
  emit_operations(e, &at);
  if (at.item + 1 < visit_at(&at)->items.count)
    return;
  signal_own(e, VISITED);
  for (int half = 0; at.turn + 1 == at.course->tour->count && half < 2; half++)
    tr_take(e->batch, at.course->targets[half] < 0 ? 0 : -e->lowering->boundary_bytes);
  if (e->lowering->sends_block && at.turn + 1 == at.course->tour->count)
    tr_await_as(e->batch, TR_PIPELINE_TRAFFIC_TIME, SENT, at.before.of[TR_PASSES] + 1);
}

/* ---- The streams */

static void emit_start(const emitter *e) {
  for (int kind = 0; kind < TR_MEMORY_KINDS; kind++)
    tr_take(e->batch, llround(e->lowering->stages[e->stage].lasting_bytes[kind]));
  if (e->lowering->policy.gathers == TR_OUTSIDE_PASSES)
    for_each_bucket(e, emit_gathers);
}

/* The two stages meet, and then send each other their gradients. */
static void emit_trade(const emitter *e, int partner) {
  for (int sent = 0; sent < 2; sent++) {
    tr_action *put =
        tr_signal_peer(e->batch, tr_group_member(e->self->pipeline, e->rank, partner), TRADED);
    put->bytes = sent ? e->lowering->traded_bytes : 0;
    put->account = TR_PIPELINE_TRAFFIC_TIME;
    tr_await_as(e->batch, TR_BUBBLE_TIME, TRADED, sent + 1);
  }
}

static void emit_end(const emitter *e) {
  mark(e, (tr_mark){0});
  tr_await(e->batch, SERVED, count_of(e, TR_VISITS) + e->lowering->policy.lead);
  if (e->lowering->policy.sums == TR_OUTSIDE_PASSES)
    for_each_bucket(e, emit_sums);
  if (tr_trading_partner(e->lowering, e->stage) >= 0)
    emit_trade(e, tr_trading_partner(e->lowering, e->stage));
  tr_take(e->batch, llround(e->lowering->stages[e->stage].update_bytes));
  for_each_bucket(e, emit_update);
}

static bool emit_compute(const emitter *e, int64_t step) {
  int64_t items = count_of(e, TR_ITEMS);
  if (step == 0)
    emit_start(e);
  else if (step <= items)
    emit_item(e, step - 1);
  else if (step == items + 1)
    emit_end(e);
  return step <= items + 1;
}

static bool emit_send(const emitter *e, int64_t step) {
  if (step >= count_of(e, TR_PASSES))
    return false;
  tr_position at = find(e, TR_PASSES, step);
  for (int half = 0; half < 2; half++) {
    tr_chunk_pass own = at.course->kind->halves[half];
    int target = at.course->targets[half];
    if (target < 0)
      continue;
    mark(e, (tr_mark){"send", true, own.phase, own.chunk, at.pass.microbatches[half], -1});
    tr_region cell = tr_result_cell(e->lowering, own, at.pass.microbatches[half]);
    tr_action *put =
        tr_put(e->batch,
               tr_group_member(e->self->pipeline, e->rank, tr_stage_of_chunk(e->lowering, target)),
               inbox(e, target, own.phase), e->lowering->message_bytes, cell, cell);
    tr_after(put, VISITED, at.before.of[TR_VISITS] + at.course->tour->count)->account =
        TR_PIPELINE_TRAFFIC_TIME;
  }
  if (e->lowering->sends_block)
    signal_own(e, SENT);
  return true;
}

static void serve_visit(const emitter *e, int64_t index, bool sums) {
  tr_position at = find(e, TR_VISITS, index);
  tr_data_duties duties = tr_duties_of(e->lowering->order, e->lowering->policy, at.pass);
  for (int half = 0; half < 2; half++)
    if ((sums ? duties.sums : duties.gathers) >> half & 1 && visit_at(&at)->buckets[half])
      (sums ? emit_sums : emit_gathers)(e, place_at(e, &at, half));
}

/* Step j clears the way for visit j, in the room that an earlier visit has left. */
static bool emit_data(const emitter *e, int64_t step) {
  int64_t visits = count_of(e, TR_VISITS), done = step - e->lowering->policy.lead;
  if (done >= visits)
    return false;
  if (done >= 0) {
    tr_await(e->batch, VISITED, done + 1);
    serve_visit(e, done, true);
  }
  if (step < visits)
    serve_visit(e, step, false);
  signal_own(e, SERVED);
  return true;
}

static bool emit_aside(const emitter *e, int64_t step) {
  if (step >= count_of(e, TR_ITEMS))
    return false;
  tr_position at = find(e, TR_ITEMS, step);
  const tr_bound_item *item = item_at(e, &at);
  int64_t issued = at.before.of[TR_ASIDES];
  for (const tr_bound_operation *bound = item->operations; bound < item->operations + item->count;
       bound++)
    if (bound->issued.aside) {
      tr_await(e->batch, ISSUED, ++issued);
      emit_operation(e, &at, bound);
      signal_own(e, RETURNED);
    }
  return true;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  static bool (*const streams[])(const emitter *, int64_t) = {emit_compute, emit_send, emit_data,
                                                              emit_aside};
  const step_plan *self = (const step_plan *)plan;
  emitter e = {self, self->lowering, at.rank, tr_group_index(self->pipeline, at.rank), batch};
  return streams[at.stream](&e, at.step);
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  return tr_axis_avoids(axis, ((const step_plan *)plan)->pipeline);
}

tr_plan *tr_plan_step(tr_site site, const tr_lowering *lowering, tr_step_plan_options options,
                      tr_error *error) {
  int laps = 0;
  for (int chunk = 0; chunk < lowering->order->chunk_count; chunk++)
    laps = (int)tr_max(laps, lowering->order->chunks[chunk].lap + 1);
  step_plan *self = TR_NEW(site.arena, step_plan);
  *self = (step_plan){{"pipeline", site.group.size, ASIDE + lowering->step.pipeline.pairs,
                       ARRIVED + 2 * laps, emit, preserved_by},
                      lowering,
                      options,
                      lowering->step.mesh.groups[TR_PIPELINE_AXIS]};
  tr_add_step_buffers(&self->plan, lowering);
  const tr_plan *message =
      tr_plan_stage_message(site, self->pipeline, lowering->message_bytes, error);
  if (!message || !tr_bind_step(site, lowering, options, &self->plan, &self->binding, error))
    return NULL;
  self->plan.transport = message->transport;
  self->positions = tr_index_positions(lowering, self->binding.asides);
  return &self->plan;
}

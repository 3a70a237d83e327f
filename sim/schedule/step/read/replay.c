#include "sim/schedule/step/read/replay.h"

#include <assert.h>

typedef struct {
  tr_stage_clock *clock;
  const tr_stage_prices *prices;
  tr_pass_cursor cursor;
  tr_stage_pass pass, next;
  bool has_pass, has_next;
  double straggling;
  tr_data_duties duties, next_duties;
} stage_run;

typedef struct {
  const tr_lowering *lowering;
  const tr_step_prices *prices;
  double *arrivals_s; /* by outlet, then microbatch; 0 until it is sent */
} replay;

/* fmax and fmin would be calls, in the inner loop of every sweep. */
static double later(double a, double b) {
  return a > b ? a : b;
}

static double sooner(double a, double b) {
  return a < b ? a : b;
}

/* ---- One stage's clock */

static void pass_time(tr_stage_clock *clock, double time_s) {
  clock->now_s += time_s;
  clock->backlog_s = later(clock->backlog_s - time_s, 0);
}

static void await_data(tr_stage_clock *clock, double backlog_s) {
  double wait_s = later(clock->backlog_s - backlog_s, 0);
  clock->data_s += wait_s;
  pass_time(clock, wait_s);
}

static void queue_data(tr_stage_clock *clock, tr_summary transfer) {
  clock->data = tr_then(clock->data, transfer);
  clock->backlog_s += transfer.time_s;
  clock->latest_s += transfer.time_s;
}

/* A wait is traffic while a message to or from the stage is under way, and else the bubble. */
static void await_message(tr_stage_clock *clock, double arrival_s, double hop_s) {
  double wait_s = arrival_s - clock->now_s;
  if (wait_s <= 0)
    return;
  double traffic_s = sooner(wait_s, hop_s + later(clock->sent_s - clock->now_s, 0));
  clock->pipeline_s += traffic_s;
  clock->bubble_s += wait_s - traffic_s;
  pass_time(clock, wait_s);
}

/* The visit is crowded for as long as the backlog lasts. */
static void run_visit(tr_stage_clock *clock, const tr_visit_price *visit) {
  double crowded =
      clock->backlog_s < visit->data_done_s ? clock->backlog_s / visit->data_done_s : 1;
  clock->backlog_s = later(clock->backlog_s - visit->data_done_s, 0);
  clock->slower_kernels_s += crowded * visit->slower_kernels_s;
  clock->slower_links_s += crowded * visit->slower_links_s;
  clock->now_s += visit->time_s + crowded * (visit->slower_kernels_s + visit->slower_links_s);
}

/* Returns the message's time. A stage sends and receives at about the same moments, so only the
 * sending is counted against its data stream. */
static double send(tr_stage_clock *clock, const tr_hop_price *hop) {
  clock->held_up_s += hop->layers_s;
  if (clock->backlog_s <= 0)
    return hop->time_s;
  clock->backlog_s += sooner(hop->data_s, clock->backlog_s);
  return hop->crowded_s;
}

/* ---- One stage's passes */

static const tr_tour *tour_of(const replay *r, tr_stage_pass pass) {
  return r->lowering->courses[pass.kind].tour;
}

/* For visit `turn` of the pass in hand, or for the first of the next pass. */
static void queue_gathers(const replay *r, stage_run *s, int turn) {
  bool is_beyond = turn == tour_of(r, s->pass)->count;
  unsigned halves = is_beyond ? s->next_duties.gathers : s->duties.gathers;
  if (!halves)
    return;
  const tr_bucket_visit *visit =
      is_beyond ? tour_of(r, s->next)->visits[0] : tour_of(r, s->pass)->visits[turn];
  for (int half = 0; half < 2; half++)
    if (halves >> half & 1 && visit->buckets[half])
      queue_data(s->clock, s->prices->buckets[visit->buckets[half]->index].gather);
}

static void straggle(stage_run *s, const tr_work *work) {
  double further_s = s->straggling > 0 ? s->straggling * tr_work_summary(work).compute_s : 0;
  s->clock->slower_kernels_s += further_s;
  pass_time(s->clock, further_s);
}

static void run_visits(const replay *r, stage_run *s) {
  const tr_tour *tour = tour_of(r, s->pass);
  int lead = r->lowering->policy.lead;
  for (int turn = 0; turn < tour->count; turn++) {
    const tr_bucket_visit *visit = tour->visits[turn];
    if (turn)
      queue_gathers(r, s, turn + lead - 1);
    if (s->duties.awaits)
      await_data(s->clock, lead > 1 ? s->clock->latest_s : 0);
    run_visit(s->clock, &s->prices->visits[visit->index]);
    straggle(s, &visit->cost.work);
    s->clock->latest_s = 0;
    for (int half = 0; half < 2; half++)
      if (s->duties.sums >> half & 1 && visit->buckets[half])
        queue_data(s->clock, s->prices->buckets[visit->buckets[half]->index].sum);
  }
}

static double *arrival_of(const replay *r, int chunk, tr_phase phase, int microbatch) {
  return &r->arrivals_s[(int64_t)tr_outlet(chunk, phase) * r->lowering->order->microbatches +
                        microbatch];
}

static const tr_hop_price *hop_between(const replay *r, int chunk, int other) {
  return &r->prices->hops[chunk < other ? chunk : other];
}

static void advance(const replay *r, stage_run *s) {
  s->pass = s->next;
  s->duties = s->next_duties;
  s->has_pass = s->has_next;
  s->has_next = tr_next_pass(&s->cursor, &s->next);
  s->next_duties = s->has_next ? tr_duties_of(r->lowering, s->next) : (tr_data_duties){0};
}

static void receive(const replay *r, tr_stage_clock *clock, double arrival_s,
                    const tr_hop_price *hop) {
  await_message(clock, arrival_s, hop->time_s);
  clock->held_up_s += hop->layers_s;
  pass_time(clock, r->prices->receiving.time_s + clock->held_up_s);
  clock->slower_links_s += clock->held_up_s;
  clock->held_up_s = 0;
  clock->received++;
}

/* False if the pass's input has not been sent yet. */
static bool try_pass(const replay *r, stage_run *s) {
  const tr_course *course = &r->lowering->courses[s->pass.kind];
  const tr_chunk_pass *halves = course->kind->halves;
  const tr_stage_pass pass = s->pass;
  tr_stage_clock *clock = s->clock;
  double arrivals_s[2] = {0};
  for (int half = 0; half < 2; half++)
    if (course->sources[half] >= 0 &&
        !(arrivals_s[half] =
              *arrival_of(r, course->sources[half], halves[half].phase, pass.microbatches[half])))
      return false;
  for (int half = 0; half < 2; half++)
    if (course->sources[half] >= 0)
      receive(r, clock, arrivals_s[half],
              hop_between(r, halves[half].chunk, course->sources[half]));
  if (clock->backlog_s > 0 || s->duties.gathers || s->duties.sums || s->next_duties.gathers ||
      s->straggling > 0)
    run_visits(r, s);
  else
    clock->now_s += course->tour->cost.work.time_s;
  advance(r, s);
  if (s->has_pass)
    queue_gathers(r, s, r->lowering->policy.lead - 1);
  for (int half = 0; half < 2; half++)
    if (course->targets[half] >= 0)
      *arrival_of(r, halves[half].chunk, halves[half].phase, pass.microbatches[half]) =
          clock->sent_s = later(clock->sent_s, clock->now_s) +
                          send(clock, hop_between(r, halves[half].chunk, course->targets[half]));
  if (r->lowering->sends_block)
    await_message(clock, clock->sent_s, 0);
  return true;
}

/* ---- All the stages */

typedef enum { GATHERS, SUMS, UPDATES } chore;

/* Of every bucket, outside the passes. */
static void do_everywhere(const replay *r, tr_stage_clock *clocks, chore what) {
  for (int chunk = 0; chunk < r->lowering->order->chunk_count; chunk++) {
    int stage = tr_stage_of_chunk(r->lowering, chunk);
    const tr_chunk_shape *shape = r->lowering->chunks[chunk].shape;
    for (int i = 0; i < shape->bucket_count; i++) {
      const tr_bucket_price *price = &r->prices->stages[stage].buckets[shape->buckets[i]->index];
      if (what == UPDATES)
        clocks[stage].update = tr_then(clocks[stage].update, price->update);
      else
        queue_data(&clocks[stage], what == GATHERS ? price->gather : price->sum);
    }
  }
}

static void start_stage(const replay *r, int stage, stage_run *s) {
  s->prices = &r->prices->stages[stage];
  s->straggling = tr_straggling(r->lowering, stage);
  s->cursor.stage = &r->lowering->order->stages[stage];
  await_data(s->clock, 0);
  advance(r, s);
  advance(r, s);
  for (int turn = 0; turn < r->lowering->policy.lead; turn++) {
    s->clock->latest_s = 0;
    queue_gathers(r, s, turn);
  }
}

/* Sweeps down and up the stages in turn, as the microbatches do. */
static void run_stages(const replay *r, stage_run *stages, int count) {
  for (int sweep = 0, running = count; running; sweep++) {
    bool moved = false;
    for (int i = 0; i < count; i++)
      for (stage_run *s = &stages[sweep % 2 ? count - 1 - i : i]; s->has_pass && try_pass(r, s);
           moved = true)
        running -= !s->has_pass;
    assert(moved);
  }
}

static void trade(const replay *r, tr_stage_clock *clocks) {
  int first = tr_stage_of_chunk(r->lowering, 0), last = tr_trading_partner(r->lowering, first);
  if (last < 0)
    return;
  double traded_s = later(clocks[first].now_s, clocks[last].now_s) + r->prices->trade_s;
  await_message(&clocks[first], traded_s, r->prices->trade_s);
  await_message(&clocks[last], traded_s, r->prices->trade_s);
}

const tr_stage_clock *tr_replay_step(const tr_lowering *lowering, const tr_step_prices *prices) {
  const tr_pipeline_order *order = lowering->order;
  tr_arena *arena = lowering->pieces->site.arena;
  int count = order->stage_count;
  int64_t messages = count > 1 ? (int64_t)2 * order->chunk_count * order->microbatches : 0;
  replay r = {lowering, prices, TR_ARRAY(arena, double, messages)};
  tr_stage_clock *clocks = TR_ARRAY(arena, tr_stage_clock, count);
  stage_run *stages = TR_ARRAY(arena, stage_run, count);
  if (lowering->policy.gathers == TR_OUTSIDE_PASSES)
    do_everywhere(&r, clocks, GATHERS);
  for (int stage = 0; stage < count; stage++) {
    stages[stage].clock = &clocks[stage];
    start_stage(&r, stage, &stages[stage]);
  }
  run_stages(&r, stages, count);
  if (lowering->policy.sums == TR_OUTSIDE_PASSES)
    do_everywhere(&r, clocks, SUMS);
  for (int stage = 0; stage < count; stage++)
    await_data(&clocks[stage], 0);
  trade(&r, clocks);
  do_everywhere(&r, clocks, UPDATES);
  for (int stage = 0; stage < count; stage++) {
    tr_summary *update = &clocks[stage].update;
    double further_s = tr_straggling(lowering, stage) * update->compute_s;
    update->compute_s += further_s;
    clocks[stage].now_s += update->time_s + further_s;
  }
  return clocks;
}

#include "sim/engine/engine.h"

#include "sim/engine/state.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SPANS = 2000000, EVENTS_A_REVIEW = 1 << 16 };

/* The state of so many flows and their messages fits in the processor's cache. */
enum { CACHED_FLOWS = 1024 };

static void start_action(tr_engine *engine, tr_stream *stream) {
  const tr_action *action = stream->action;
  switch (action->kind) {
  case TR_DO_PUT:
    tr_start_put(engine, stream);
    break;
  case TR_DO_KERNEL:
    tr_start_kernel(engine, stream);
    break;
  case TR_DO_CALL:
    (stream->returned ? tr_end_call : tr_start_call)(engine, stream);
    break;
  case TR_DO_OPEN:
  case TR_DO_CLOSE:
    tr_chips_account(&engine->chips, &engine->chips.states[stream->frame->slot], action->account,
                     action->kind == TR_DO_OPEN ? +1 : -1);
    tr_end_at_once(engine, stream);
    break;
  case TR_DO_TAKE:
    tr_chips_allocate(&engine->chips, &engine->chips.states[stream->frame->slot],
                      action->taken_bytes);
    tr_end_at_once(engine, stream);
    break;
  case TR_DO_PAUSE:
    tr_start_pause(engine, stream);
    break;
  case TR_DO_MARK:
    tr_note_mark(engine, stream);
    tr_end_at_once(engine, stream);
    break;
  case TR_DO_NOTHING:
    tr_end_at_once(engine, stream);
    break;
  }
}

static void start_actions(tr_engine *engine) {
  tr_walker *walker = engine->walker;
  while (walker->runnable && engine->events_left >= 0) {
    tr_stream *stream = tr_walker_next(walker);
    if (stream) {
      engine->events_left--;
      start_action(engine, stream);
    }
  }
  if (walker->due)
    tr_repeat_puts(engine);
}

static void run_instant(tr_engine *engine) {
  for (tr_event *event; (event = tr_queue_pop(&engine->queue));) {
    event->fire(engine, event);
    start_actions(engine);
  }
  tr_settle_flows(&engine->network);
  if (engine->network.changed.count)
    engine->events_left -= tr_settle_links(&engine->network);
  if (engine->chips.changed.count)
    tr_chips_settle(&engine->chips);
}

/* What needs no look in every instant. */
static bool review(tr_engine *engine, const tr_engine_options *options, tr_error *error) {
  if (engine->events_left < 0)
    return tr_impossible(error,
                         "this would take over %" PRId64
                         " events, the limit of one run; use fidelity estimate",
                         options->most_events);
  if (options->report)
    options->report(options->context, engine->queue.now_ps);
  engine->queue.prefetch = engine->network.flows > CACHED_FLOWS ? tr_prefetch_landings : NULL;
  return true;
}

static bool run_to_the_end(tr_engine *engine, tr_engine_options options, tr_error *error) {
  engine->events_left = options.most_events =
      options.most_events ? options.most_events : TR_MOST_EVENTS;
  int64_t left_at_review = tr_max(engine->events_left - EVENTS_A_REVIEW, 0);
  start_actions(engine);
  do {
    if (engine->queue.now_ps >= TR_END_OF_TIME_PS && tr_queue_pop(&engine->queue))
      return tr_impossible(error, "this would run for over 53 days, the limit of the event clock; "
                                  "use fidelity estimate");
    if (engine->trace && engine->trace->spans.count > MOST_SPANS)
      return tr_refuse(error,
                       "a trace holds at most %d spans; trace a smaller question, such as fewer "
                       "ranks or a step with a smaller global_batch",
                       MOST_SPANS);
    run_instant(engine);
    if (engine->events_left >= left_at_review)
      continue;
    if (!review(engine, &options, error))
      return false;
    left_at_review = tr_max(engine->events_left - EVENTS_A_REVIEW, 0);
  } while (tr_queue_advance(&engine->queue));
  return tr_walker_finished(engine->walker, error);
}

static void collect(tr_arena *arena, const tr_engine *engine, tr_outcome *outcome) {
  const tr_fold *fold = engine->walker->fold;
  const tr_chip_state *states = engine->chips.states;
  int last = 0;
  for (int slot = 0; slot < engine->walker->slot_count; slot++) {
    last = states[slot].end_ps > states[last].end_ps ? slot : last;
    outcome->peak_bytes = tr_max(outcome->peak_bytes, states[slot].peak_bytes);
  }
  outcome->time_ps = states[last].end_ps;
  outcome->last_rank = tr_fold_rank(fold, last);
  memcpy(outcome->spent_ps, states[last].spent_ps, sizeof outcome->spent_ps);
  outcome->memory_bound_ps = states[last].memory_bound_ps;
  outcome->messages = engine->messages * fold->factor;
  outcome->received_bytes = engine->received_bytes * fold->factor;
  for (int64_t i = 0; i < engine->network.states.count; i++) {
    tr_link link = engine->network.links->list.items[i];
    *TR_PUSH(arena, &outcome->links) =
        (tr_link_load){link.hop, tr_carried_bytes(engine->network.states.items[i]) * link.weight};
  }
}

static tr_engine *new_engine(tr_arena *arena, const tr_cluster *cluster, const tr_fold *fold,
                             const tr_callee *root) {
  tr_engine *engine = TR_NEW(arena, tr_engine);
  engine->arena = engine->queue.arena = arena;
  engine->machine = cluster->machine;
  engine->walker = tr_walker_new(arena, cluster->ranks, fold, root);
  engine->chips = (tr_chips){&engine->queue, &cluster->machine->chip, .prices = {arena},
                             .states = TR_ARRAY(arena, tr_chip_state, engine->walker->slot_count)};
  engine->network = (tr_network){
      &engine->queue,  &engine->chips, tr_links_new(arena, cluster, fold),  engine->walker->slots,
      tr_land_drained, {arena},        .least_cap = tr_whole_rate(INFINITY)};
  return engine;
}

bool tr_simulate(tr_arena *arena, const tr_cluster *cluster, const tr_callee *root,
                 tr_engine_options options, tr_outcome *outcome, tr_error *error) {
  tr_fold possible = tr_fold_plan(cluster, root), fold = options.fold ? possible : TR_UNFOLDED;
  tr_engine *engine = new_engine(tr_arena_new(arena), cluster, &fold, root);
  engine->chips.sustained = options.sustained;
  engine->network.may_defer = possible.factor == 1; /* or folding would change what is deferred */
  if (options.trace) {
    engine->trace_arena = arena;
    engine->trace = TR_NEW(arena, tr_trace);
    *engine->trace = (tr_trace){.ranks = cluster->ranks, .fold_factor = fold.factor};
  }
  *outcome = (tr_outcome){.peak_bytes = tr_buffer_bytes(root->plan, 0),
                          .fold_factor = fold.factor,
                          .trace = engine->trace};
  bool finished = run_to_the_end(engine, options, error);
  if (finished)
    collect(arena, engine, outcome);
  if (finished && engine->trace)
    tr_finish_trace(engine);
  tr_arena_free(engine->arena);
  return finished;
}

tr_summary tr_summarise(const tr_outcome *outcome, int ranks) {
  const int64_t *spent = outcome->spent_ps;
  return (tr_summary){
      .time_s = (double)outcome->time_ps / 1e12,
      .compute_s =
          (double)(spent[TR_GEMM_TIME] + spent[TR_ATTENTION_TIME] + spent[TR_OTHER_KERNEL_TIME]) /
          1e12,
      .overhead_s = (double)(spent[TR_LAUNCH_TIME] + spent[TR_BUBBLE_TIME]) / 1e12,
      .messages_per_rank = (double)outcome->messages / ranks,
      .bytes_per_rank = outcome->received_bytes / ranks,
  };
}

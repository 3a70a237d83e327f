/* Kernels and calls. Both begin with a launch, during which their stream does nothing else. */
#include "sim/engine/state.h"

typedef struct tr_task {
  tr_running_kernel running;
  tr_stream *stream;
  int64_t launched_ps;
  struct tr_task *spare;
} task;

static tr_chip_state *chip_of(tr_engine *engine, const tr_stream *stream) {
  return &engine->chips.states[stream->frame->slot];
}

static void recycle(tr_engine *engine, task *t) {
  t->spare = engine->spare_tasks;
  engine->spare_tasks = t;
}

static void record(tr_engine *engine, tr_stream *stream, tr_span span) {
  span.rank = stream->frame->rank;
  span.cause = stream->cause;
  span.mark = tr_mark_of(stream);
  tr_record_span(engine, span);
  stream->cause = engine->walker->cause;
}

static task *new_task(tr_engine *engine, tr_stream *stream) {
  task *t = engine->spare_tasks ? engine->spare_tasks : TR_NEW(engine->arena, task);
  engine->spare_tasks = t->spare;
  t->stream = stream;
  t->launched_ps = engine->queue.now_ps;
  return t;
}

/* Runs `then` after the launch, which must call end_launch. */
static void launch(tr_engine *engine, task *t, double time_s, void (*then)(void *, tr_event *)) {
  tr_chips_account(&engine->chips, chip_of(engine, t->stream), TR_LAUNCH_TIME, +1);
  t->running.event.fire = then;
  if (time_s > 0)
    tr_queue_push(&engine->queue, &t->running.event, tr_queue_after(&engine->queue, time_s * 1e12));
  else
    then(engine, &t->running.event);
}

static void end_launch(tr_engine *engine, const task *t, const char *name) {
  tr_chips_account(&engine->chips, chip_of(engine, t->stream), TR_LAUNCH_TIME, -1);
  if (engine->trace && t->launched_ps < engine->queue.now_ps)
    record(engine, t->stream, (tr_span){0, "launches", name, TR_LAUNCH_TIME, t->launched_ps});
}

static void end_kernel(void *context, tr_event *event) {
  tr_engine *engine = context;
  task *t = (task *)event;
  tr_chips_remove(&engine->chips, chip_of(engine, t->stream), &t->running);
  if (engine->trace) {
    tr_span span = tr_kernel_span(engine, t->running.priced->kernel);
    span.start_ps = t->running.started_ps;
    record(engine, t->stream, span);
  }
  tr_end_at_once(engine, t->stream);
  recycle(engine, t);
}

static void run_kernel(void *context, tr_event *event) {
  tr_engine *engine = context;
  task *t = (task *)event;
  end_launch(engine, t, t->running.priced->kernel->name);
  if (t->running.priced->lone_s > 0) {
    event->fire = end_kernel;
    tr_chips_add(&engine->chips, chip_of(engine, t->stream), &t->running);
  } else {
    tr_end_at_once(engine, t->stream);
    recycle(engine, t);
  }
}

void tr_start_kernel(tr_engine *engine, tr_stream *stream) {
  /* Only a GPU's kernels compete with messages for memory bandwidth. */
  if (!engine->network.loads_memory && engine->machine->chip.kind == TR_CHIP_GPU)
    tr_start_loading_memories(&engine->network);
  task *t = new_task(engine, stream);
  t->running.priced = tr_chips_price(&engine->chips, stream->action->kernel);
  t->running.priority = stream->priority;
  launch(engine, t, t->running.priced->demand.launch_s, run_kernel);
}

static void end_pause(void *context, tr_event *event) {
  tr_engine *engine = context;
  task *t = (task *)event;
  tr_account account = t->stream->action->account;
  tr_chips_account(&engine->chips, chip_of(engine, t->stream), account, -1);
  if (engine->trace && account == TR_LAUNCH_TIME)
    record(engine, t->stream, (tr_span){0, "launches", "host", account, t->launched_ps});
  else if (engine->trace && account)
    record(engine, t->stream, (tr_span){0, "straggling", "slow rank", account, t->launched_ps});
  tr_end_at_once(engine, t->stream);
  recycle(engine, t);
}

void tr_start_pause(tr_engine *engine, tr_stream *stream) {
  tr_event *end = &new_task(engine, stream)->running.event;
  end->fire = end_pause;
  tr_chips_account(&engine->chips, chip_of(engine, stream), stream->action->account, +1);
  tr_queue_push(&engine->queue, end,
                tr_queue_after(&engine->queue, stream->action->pause_s * 1e12));
}

static tr_launch_cost launch_cost(const tr_engine *engine, const tr_plan *plan) {
  return plan->launch ? tr_cost_launch(engine->machine, plan->launch, &plan->transport)
                      : (tr_launch_cost){0};
}

/* Takes (+1) or gives back (-1) the units and the memory that a call holds. */
static void hold(tr_engine *engine, const tr_stream *stream, int change) {
  const tr_plan *plan = stream->action->callee->plan;
  tr_chip_state *chip = chip_of(engine, stream);
  int64_t bytes = tr_buffer_bytes(plan, stream->action->operand_count);
  tr_chips_hold(&engine->chips, chip, change * launch_cost(engine, plan).units);
  tr_chips_allocate(&engine->chips, chip, change * bytes);
}

static void enter_call(void *context, tr_event *event) {
  tr_engine *engine = context;
  task *t = (task *)event;
  end_launch(engine, t, t->stream->action->callee->plan->name);
  hold(engine, t->stream, +1);
  tr_walker_enter(engine->walker, t->stream);
  recycle(engine, t);
}

void tr_start_call(tr_engine *engine, tr_stream *stream) {
  tr_chips_account(&engine->chips, chip_of(engine, stream), stream->action->account, +1);
  launch(engine, new_task(engine, stream), launch_cost(engine, stream->action->callee->plan).time_s,
         enter_call);
}

void tr_end_call(tr_engine *engine, tr_stream *stream) {
  tr_chip_state *chip = chip_of(engine, stream);
  hold(engine, stream, -1);
  tr_chips_account(&engine->chips, chip, stream->action->account, -1);
  chip->end_ps = engine->queue.now_ps; /* the root call is the last to get here */
  tr_end_at_once(engine, stream);
}

#include "sim/verify/history.h"

#include "model/base/text.h"
#include "model/program/walker.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
  tr_history *history;
  tr_walker *walker;
  tr_map sources;
  tr_batch next_step; /* of a put that repeats */
} recorder;

static void put_after(tr_history *history, tr_history_event *event, tr_history_event *earlier) {
  assert(earlier->number < event->number);
  *TR_PUSH(history->arena, &event->after) = earlier;
}

/* The stream moves on to the event, unless it is a put that branches off. */
static tr_history_event *add_event(tr_history *history, const tr_stream *stream,
                                   tr_history_event_kind kind) {
  tr_rank_call *call = stream->frame->data;
  tr_history_event *event = *TR_PUSH(history->arena, &history->events) =
      TR_NEW(history->arena, tr_history_event);
  *event = (tr_history_event){kind, history->events.count - 1, call,
                              .at = {stream->frame->index, stream->id, stream->step - 1}};
  if (!call)
    return event;
  put_after(history, event, call->latest[stream->id]);
  if (kind == TR_PUT_EVENT && stream->action->async)
    *TR_PUSH(history->arena, &call->async_puts) = event;
  else
    call->latest[stream->id] = event;
  return event;
}

static tr_history_event *add_with_operands(tr_history *history, const tr_stream *stream,
                                           tr_history_event_kind kind) {
  const tr_action *action = stream->action;
  tr_history_event *event = add_event(history, stream, kind);
  event->operand_count = action->operand_count;
  event->operands = memcpy(TR_ARRAY(history->arena, tr_region, action->operand_count),
                           action->operands, (size_t)action->operand_count * sizeof(tr_region));
  return event;
}

static void add_signal(recorder *r, const tr_stream *from, tr_rank_call *to, int counter,
                       tr_history_event *event) {
  if (counter == TR_NO_COUNTER)
    return;
  tr_arena *arena = r->history->arena;
  tr_counter_signals *received = &to->counters[counter];
  const tr_rank_call *sender = from->frame->data;
  const void *key[] = {received, &sender->latest[from->id]};
  void **source = tr_map_at(&r->sources, key, sizeof key);
  if (!*source) {
    *source = TR_NEW(arena, tr_source);
    *TR_PUSH(arena, &received->sources) = *TR_PUSH(arena, &r->history->sources) = *source;
  }
  *TR_PUSH(arena, &((tr_source *)*source)->signals) = event;
  received->total++;
}

static void enter(recorder *r, tr_stream *stream) {
  tr_arena *arena = r->history->arena;
  const tr_plan *plan = stream->action->callee->plan;
  tr_history_event *entry = add_with_operands(r->history, stream, TR_ENTRY_EVENT);
  tr_rank_call *call = entry->other = TR_NEW(arena, tr_rank_call);
  *call = (tr_rank_call){plan, stream->frame->rank, entry,
                         TR_ARRAY(arena, tr_history_event *, plan->streams),
                         .counters = TR_ARRAY(arena, tr_counter_signals, plan->counters)};
  for (int id = 0; id < plan->streams; id++)
    call->latest[id] = entry;
  stream->cache = tr_walker_enter(r->walker, stream)->data = call;
}

static tr_history_event *add_return(tr_history *history, const tr_stream *stream,
                                    tr_rank_call *called) {
  tr_history_event *event = add_event(history, stream, TR_RETURN_EVENT);
  event->other = called;
  for (int id = 0; id < called->plan->streams; id++)
    put_after(history, event, called->latest[id]);
  for (int64_t i = 0; i < called->async_puts.count; i++)
    put_after(history, event, called->async_puts.items[i]);
  return event;
}

static tr_history_event *add_put(recorder *r, const tr_stream *stream) {
  const tr_action *put = stream->action;
  tr_history_event *event = add_with_operands(r->history, stream, TR_PUT_EVENT);
  event->other = tr_peer_frame(r->walker, stream->frame->invocation, put->peer)->data;
  event->accumulate = put->accumulate;
  put_after(r->history, event, event->other->entry);
  return event;
}

/* Returns the event with which the action is complete. */
static tr_history_event *add_action(recorder *r, const tr_stream *stream) {
  const tr_action *action = stream->action;
  if (stream->returned)
    return add_return(r->history, stream, stream->cache);
  if (action->kind == TR_DO_PUT)
    return add_put(r, stream);
  if (action->kind != TR_DO_KERNEL)
    return ((tr_rank_call *)stream->frame->data)->latest[stream->id];
  tr_history_event *event = add_with_operands(r->history, stream, TR_KERNEL_EVENT);
  event->kernel = action->kernel;
  return event;
}

static void record(recorder *r, tr_stream *stream) {
  const tr_action *action = stream->action;
  for (int i = 0; !stream->returned && i < action->wait_count; i++)
    add_event(r->history, stream, TR_WAIT_EVENT)->wait = action->after[i];
  if (action->kind == TR_DO_CALL && !stream->returned) {
    enter(r, stream);
    return;
  }
  tr_history_event *done = add_action(r, stream);
  tr_ticket ticket;
  tr_walker_begin(r->walker, stream, &ticket);
  tr_walker_end(r->walker, &ticket);
  add_signal(r, stream, done->other, ticket.peer_signal, done);
  add_signal(r, stream, stream->frame->data, ticket.signal, done);
}

static bool is_repeat(const tr_action *put, const tr_action *next) {
  bool same = next->kind == TR_DO_PUT && next->repeats == put->repeats - 1 &&
              next->peer == put->peer && next->peer_signal == put->peer_signal &&
              next->bytes == put->bytes && next->leg == put->leg &&
              next->accumulate == put->accumulate && next->async == put->async &&
              next->signal == put->signal && next->account == put->account &&
              next->wait_count == put->wait_count;
  for (int i = 0; same && i < put->wait_count; i++)
    same = next->after[i].counter == put->after[i].counter &&
           next->after[i].at_least == put->after[i].at_least + 1;
  return same;
}

/* The engine takes a put's word for its repeats, so they must be the steps that are proved. */
static bool check_repeats(recorder *r, const tr_stream *stream, tr_error *error) {
  const tr_action *put = stream->action;
  if (put->kind != TR_DO_PUT || !put->repeats)
    return true;
  const tr_plan *plan = stream->frame->invocation->plan;
  tr_cursor next = {stream->frame->index, stream->id, stream->step};
  r->next_step.actions.count = 0;
  return (plan->emit(plan, next, &r->next_step) && r->next_step.actions.count == 1 &&
          is_repeat(put, r->next_step.actions.items)) ||
         tr_fail(error,
                 "step %" PRId64 " of rank %d (%s, stream %d) does not repeat the put before it",
                 next.step, stream->frame->rank, plan->name, next.stream);
}

bool tr_record_history(tr_arena *arena, const tr_plan *plan, tr_history *history, tr_error *error) {
  const tr_callee root = {plan, {1, plan->ranks}};
  const tr_fold unfolded = TR_UNFOLDED;
  *history = (tr_history){arena};
  recorder r = {history, tr_walker_new(arena, plan->ranks, &unfolded, &root), {arena}, {arena}};
  for (tr_stream *stream; (stream = tr_walker_next(r.walker));) {
    if (!check_repeats(&r, stream, error))
      return false;
    record(&r, stream);
  }
  if (!tr_walker_finished(r.walker, error))
    return false;
  tr_order_waits(history);
  return true;
}

const char *tr_describe_event(tr_arena *arena, const tr_history_event *event) {
  if (!event->call)
    return tr_format(arena, "the %s of %s on rank %d",
                     event->kind == TR_ENTRY_EVENT ? "start" : "end", event->other->plan->name,
                     event->other->rank);
  const char *what = event->kernel                 ? event->kernel->name
                     : event->kind == TR_PUT_EVENT ? "put"
                                                   : "call";
  return tr_format(arena, "the %s of rank %d (%s, stream %d, step %" PRId64 ")", what,
                   event->call->rank, event->call->plan->name, event->at.stream, event->at.step);
}

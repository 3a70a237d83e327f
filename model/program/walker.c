#include "model/program/walker.h"

#include <assert.h>
#include <string.h>

static void make_runnable(tr_walker *walker, tr_stream *stream) {
  stream->cause = walker->cause;
  stream->next = walker->runnable;
  walker->runnable = stream;
}

static void park(tr_stream *stream, tr_stream **waiters) {
  stream->next = *waiters;
  *waiters = stream;
}

static tr_invocation *allocate_invocation(tr_walker *walker, const tr_plan *plan, int frame_count) {
  tr_arena *arena = walker->arena;
  tr_invocation *made = TR_NEW(arena, tr_invocation);
  *made = (tr_invocation){.frame_count = frame_count, .older = walker->newest};
  made->frames = TR_LINES(arena, tr_frame, frame_count);
  tr_stream *streams = TR_LINES(arena, tr_stream, (int64_t)frame_count * plan->streams);
  tr_counter *counters = TR_LINES(arena, tr_counter, (int64_t)frame_count * plan->counters);
  for (int64_t i = 0; i < frame_count; i++) {
    made->frames[i].streams = streams + i * plan->streams;
    made->frames[i].counters = counters + i * plan->counters;
  }
  return walker->newest = made;
}

/* Reuses an ended invocation of the same dimensions if there is one. */
static tr_invocation *open_invocation(tr_walker *walker, const tr_plan *plan, int first,
                                      int stride) {
  int below = tr_fold_factor_within(walker->fold, stride);
  int count = plan->ranks * below / tr_fold_factor_within(walker->fold, stride * plan->ranks);
  void **pool =
      tr_map_at(&walker->pools, (int[]){count, plan->streams, plan->counters}, sizeof(int[3]));
  tr_invocation *opened = *pool ? *pool : allocate_invocation(walker, plan, count);
  *pool = opened->spare;
  opened->pool = pool;
  opened->plan = plan;
  opened->first = first;
  opened->stride = stride;
  opened->first_slot = walker->slots[first];
  opened->slot_stride = stride / below;
  opened->unentered = opened->unfinished = count;
  for (int i = 0; i < count; i++) {
    tr_frame *frame = &opened->frames[i];
    int slot = opened->first_slot + i * opened->slot_stride;
    int rank = tr_fold_rank(walker->fold, slot);
    *frame = (tr_frame){opened,
                        rank,
                        slot,
                        (rank - first) / stride,
                        .streams = frame->streams,
                        .counters = frame->counters};
    memset(frame->counters, 0, (size_t)plan->counters * sizeof *frame->counters);
  }
  return opened;
}

static void start_streams(tr_walker *walker, tr_frame *frame) {
  int count = frame->pending = frame->invocation->plan->streams;
  assert(count > 0);
  uint64_t first = frame->caller ? frame->caller->priority : 0;
  uint64_t range = (frame->caller ? frame->caller->priority_range : UINT64_MAX) / (uint64_t)count;
  for (int id = count - 1; id >= 0; id--) {
    tr_stream *stream = &frame->streams[id];
    *stream = (tr_stream){frame,
                          .batch = stream->batch,
                          .id = id,
                          .cache = stream->cache,
                          .priority = first + (uint64_t)id * range,
                          .priority_range = range};
    stream->batch.arena = walker->arena;
    stream->batch.actions.count = 0;
    make_runnable(walker, stream);
  }
}

static bool call_root(const tr_plan *world, tr_cursor at, tr_batch *batch) {
  return at.step == 0 && tr_call(batch, world->callees, NULL, 0);
}

tr_walker *tr_walker_new(tr_arena *arena, int ranks, const tr_fold *fold, const tr_callee *root) {
  tr_walker *walker = TR_NEW(arena, tr_walker);
  *walker = (tr_walker){arena,
                        fold,
                        ranks / fold->factor,
                        TR_ARRAY(arena, int, ranks),
                        .world = {"world", ranks, 1, .emit = call_root, .callees = root},
                        .forming = {arena},
                        .pools = {arena},
                        .cause = -1};
  for (int rank = 0; rank < ranks; rank++)
    walker->slots[rank] = tr_fold_slot(fold, rank);
  walker->top = open_invocation(walker, &walker->world, 0, 1);
  for (int slot = walker->slot_count - 1; slot >= 0; slot--)
    start_streams(walker, &walker->top->frames[slot]);
  return walker;
}

/* What the members of a group have in common when they make the same call. */
typedef struct {
  const tr_invocation *parent;
  const tr_callee *callee;
  int64_t stream, step, repeat, first;
} call_key;

static call_key key_of(const tr_stream *stream, int first) {
  call_key key = {
      stream->frame->invocation, stream->action->callee, stream->id, stream->step, 0, first};
  for (const tr_action *earlier = stream->batch.actions.items; earlier < stream->action; earlier++)
    key.repeat += earlier->kind == TR_DO_CALL && earlier->callee == key.callee;
  return key;
}

static tr_invocation *join_invocation(tr_walker *walker, const tr_stream *stream) {
  const tr_invocation *parent = stream->frame->invocation;
  const tr_callee *callee = stream->action->callee;
  if (callee->group.size == 1)
    return open_invocation(walker, callee->plan, stream->frame->rank, 1);
  int first =
      parent->first + tr_group_member(callee->group, stream->frame->index, 0) * parent->stride;
  call_key key = key_of(stream, first);
  void **forming = tr_map_at(&walker->forming, &key, sizeof key);
  if (!*forming)
    *forming = open_invocation(walker, callee->plan, first, parent->stride * callee->group.stride);
  tr_invocation *joined = *forming;
  if (--joined->unentered == 0)
    tr_map_remove(&walker->forming, &key, sizeof key);
  return joined;
}

tr_frame *tr_walker_enter(tr_walker *walker, tr_stream *stream) {
  tr_invocation *invocation = join_invocation(walker, stream);
  tr_frame *frame = tr_peer_frame(walker, invocation,
                                  (stream->frame->rank - invocation->first) / invocation->stride);
  frame->caller = stream;
  start_streams(walker, frame);
  while (frame->senders) {
    tr_stream *sender = frame->senders;
    frame->senders = sender->next;
    make_runnable(walker, sender);
  }
  return frame;
}

/* One of the frame's streams or async puts has ended. */
static void release(tr_walker *walker, tr_frame *frame) {
  if (--frame->pending)
    return;
  if (frame->caller) {
    frame->caller->returned = true;
    make_runnable(walker, frame->caller);
  }
  tr_invocation *invocation = frame->invocation;
  if (--invocation->unfinished == 0) {
    invocation->spare = *invocation->pool;
    *invocation->pool = invocation;
  }
}

static bool take_action(tr_stream *stream) {
  const tr_plan *plan = stream->frame->invocation->plan;
  while (stream->taken == stream->batch.actions.count) {
    stream->taken = stream->batch.actions.count = 0;
    tr_cursor at = {stream->frame->index, stream->id, stream->step++};
    if (!plan->emit(plan, at, &stream->batch))
      return false;
  }
  stream->action = &stream->batch.actions.items[stream->taken++];
  return true;
}

/* Parks the stream on the first thing that its action still waits for. */
static bool may_start(tr_walker *walker, tr_stream *stream) {
  const tr_action *action = stream->action;
  const tr_invocation *invocation = stream->frame->invocation;
  for (int i = 0; i < action->wait_count; i++) {
    assert(action->after[i].counter >= 0 && action->after[i].counter < invocation->plan->counters);
    tr_counter *counter = &stream->frame->counters[action->after[i].counter];
    if (counter->value < action->after[i].at_least) {
      stream->awaited = action->after[i].at_least;
      if (!counter->waiters || stream->awaited < counter->least_awaited)
        counter->least_awaited = stream->awaited;
      park(stream, &counter->waiters);
      return false;
    }
  }
  if (action->kind != TR_DO_PUT)
    return true;
  assert(action->peer >= 0 && action->peer < invocation->plan->ranks);
  tr_frame *peer = tr_peer_frame(walker, invocation, action->peer);
  if (!peer->caller)
    park(stream, &peer->senders);
  return peer->caller;
}

tr_stream *tr_walker_next(tr_walker *walker) {
  while (walker->runnable) {
    tr_stream *stream = walker->runnable;
    walker->runnable = stream->next;
    walker->cause = stream->cause;
    if (!stream->action && !take_action(stream))
      release(walker, stream->frame);
    else if (may_start(walker, stream))
      return stream;
  }
  return NULL;
}

static void move_on(tr_walker *walker, tr_stream *stream) {
  stream->action = NULL;
  stream->returned = false;
  make_runnable(walker, stream);
}

void tr_walker_begin(tr_walker *walker, tr_stream *stream, tr_ticket *ticket) {
  const tr_action *action = stream->action;
  *ticket = (tr_ticket){stream, stream->frame, NULL, action->signal, TR_NO_COUNTER};
  if (action->kind != TR_DO_PUT)
    return;
  ticket->peer = tr_peer_frame(walker, stream->frame->invocation, action->peer);
  ticket->peer_signal = action->peer_signal;
  if (action->async) {
    ticket->stream = NULL;
    stream->frame->pending++;
    move_on(walker, stream);
  }
}

/* Makes the train due, or parks it on a counter that its next put waits for. */
static inline void offer(tr_walker *walker, tr_train *train) {
  tr_train **list = &walker->due;
  for (int i = 0; i < train->wait_count; i++)
    if (train->waits[i].counter->value < train->waits[i].beyond - train->left)
      list = &train->waits[i].counter->trains;
  train->next = *list;
  *list = train;
}

static tr_counter *counter_of(const tr_frame *frame, int index) {
  assert(index >= 0 && index < frame->invocation->plan->counters);
  return &frame->counters[index];
}

static void wake_streams(tr_walker *walker, tr_counter *counter) {
  counter->least_awaited = INT64_MAX;
  for (tr_stream **link = &counter->waiters; *link;) {
    tr_stream *waiter = *link;
    if (waiter->awaited > counter->value) {
      counter->least_awaited = tr_min(counter->least_awaited, waiter->awaited);
      link = &waiter->next;
    } else {
      *link = waiter->next;
      make_runnable(walker, waiter);
    }
  }
}

static inline void bump(tr_walker *walker, tr_counter *counter) {
  tr_train *trains = counter->trains;
  counter->value++;
  counter->trains = NULL;
  for (tr_train *next; trains; trains = next) {
    next = trains->next;
    offer(walker, trains);
  }
  if (counter->value >= counter->least_awaited)
    wake_streams(walker, counter);
}

void tr_walker_end(tr_walker *walker, const tr_ticket *ticket) {
  if (ticket->peer_signal != TR_NO_COUNTER)
    bump(walker, counter_of(ticket->peer, ticket->peer_signal));
  if (ticket->signal != TR_NO_COUNTER)
    bump(walker, counter_of(ticket->frame, ticket->signal));
  if (ticket->stream)
    move_on(walker, ticket->stream);
  else
    release(walker, ticket->frame);
}

void tr_walker_make_train(tr_walker *walker, tr_stream *stream, tr_train *train) {
  const tr_action *put = stream->action;
  const tr_frame *frame = stream->frame;
  assert(!put->async && !put->account && put->signal == TR_NO_COUNTER);
  assert(stream->batch.actions.count == 1);
  *train =
      (tr_train){.left = put->repeats,
                 put->wait_count,
                 counter_of(tr_peer_frame(walker, frame->invocation, put->peer), put->peer_signal),
                 .stream = stream};
  for (int i = 0; i < put->wait_count; i++) {
    train->waits[i].counter = counter_of(frame, put->after[i].counter);
    train->waits[i].beyond = put->after[i].at_least + put->repeats + 1;
  }
  stream->step += put->repeats;
}

void tr_walker_repeat(tr_walker *walker, tr_train *train) {
  bump(walker, train->arrivals);
  offer(walker, train);
}

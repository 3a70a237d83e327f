/* Explains why a walk has stopped short: who waits, for what, and who should have provided it. */
#include "model/base/text.h"
#include "model/program/walker.h"

#include <inttypes.h>

enum { MOST_NAMED = 4, MOST_STEPS_SEARCHED = 1 << 16 };

typedef struct {
  tr_walker *walker;
  const tr_frame *frame; /* whose counter is awaited */
  int counter;
  tr_batch batch; /* for looking ahead */
} search;

static bool signals(const search *s, const tr_frame *sender, const tr_action *action) {
  if (sender == s->frame && action->signal == s->counter)
    return true;
  return action->kind == TR_DO_PUT && action->peer_signal == s->counter &&
         tr_peer_frame(s->walker, sender->invocation, action->peer) == s->frame;
}

/* Looks through what is left of one stream. */
static bool will_signal(search *s, const tr_frame *sender, int id) {
  const tr_plan *plan = sender->invocation->plan;
  const tr_stream *stream = &sender->streams[id];
  tr_cursor at = {sender->index, id, sender->caller ? stream->step - 1 : 0};
  int64_t skipped = sender->caller ? stream->taken - 1 : 0;
  if (sender->caller && !stream->action)
    return false;
  for (int64_t last = at.step + MOST_STEPS_SEARCHED; at.step < last; at.step++, skipped = 0) {
    s->batch.actions.count = 0;
    if (!plan->emit(plan, at, &s->batch))
      break;
    for (int64_t i = skipped; i < s->batch.actions.count; i++)
      if (signals(s, sender, &s->batch.actions.items[i]))
        return true;
  }
  return false;
}

static const char *name_signaller(tr_walker *walker, const tr_frame *frame, int counter) {
  const tr_invocation *invocation = frame->invocation;
  search s = {walker, frame, counter, {walker->arena}};
  for (int i = 0; i < invocation->frame_count; i++)
    for (int id = 0; id < invocation->plan->streams; id++)
      if (will_signal(&s, &invocation->frames[i], id))
        return tr_format(walker->arena, "rank %d (stream %d)", invocation->frames[i].rank, id);
  return "a signal that nobody sends";
}

/* NULL if the stream only waits for a call of its own, which has the real waiter. */
static const char *name_awaited(tr_walker *walker, const tr_stream *stream) {
  const tr_frame *frame = stream->frame;
  const tr_action *action = stream->action;
  for (int i = 0; i < action->wait_count; i++) {
    tr_wait wait = action->after[i];
    int64_t value = frame->counters[wait.counter].value;
    if (value < wait.at_least)
      return tr_format(walker->arena, "%s, with counter %d at %" PRId64 " of %" PRId64,
                       name_signaller(walker, frame, wait.counter), wait.counter, value,
                       wait.at_least);
  }
  if (action->kind != TR_DO_PUT)
    return NULL;
  return tr_format(walker->arena, "rank %d to make the same call",
                   tr_peer_frame(walker, frame->invocation, action->peer)->rank);
}

/* Puts each stream of a stuck train back on the step that it is stuck at. */
static void stop_trains(const tr_frame *frame) {
  for (int counter = 0; counter < frame->invocation->plan->counters; counter++)
    for (const tr_train *train = frame->counters[counter].trains; train; train = train->next) {
      tr_stream *stream = train->stream;
      tr_action *put = stream->batch.actions.items;
      stream->step -= train->left - 1;
      for (int i = 0; i < train->wait_count; i++)
        put->after[i].at_least = train->waits[i].beyond - train->left;
    }
}

static const char *add_waiters(tr_walker *walker, const tr_frame *frame, const char *text,
                               int *named) {
  const tr_plan *plan = frame->invocation->plan;
  for (int id = 0; frame->pending && id < plan->streams && *named < MOST_NAMED; id++) {
    const tr_stream *stream = &frame->streams[id];
    const char *awaited = stream->action ? name_awaited(walker, stream) : NULL;
    if (awaited)
      text = tr_format(walker->arena, "%s%s rank %d (%s, stream %d, step %" PRId64 ") waits for %s",
                       text, (*named)++ ? ";" : "", frame->rank, plan->name, id, stream->step - 1,
                       awaited);
  }
  return text;
}

bool tr_walker_finished(tr_walker *walker, tr_error *error) {
  if (!walker->top->unfinished)
    return true;
  const char *text = "";
  int named = 0;
  for (const tr_invocation *open = walker->newest; open; open = open->older)
    for (int i = 0; open->unfinished && i < open->frame_count; i++)
      stop_trains(&open->frames[i]);
  for (const tr_invocation *open = walker->newest; open; open = open->older)
    for (int i = 0; open->unfinished && i < open->frame_count; i++)
      text = add_waiters(walker, &open->frames[i], text, &named);
  return tr_fail(error, "the schedule cannot finish:%s", text);
}

/* Happens-before, by a search backwards from the later event. It goes no further back than the
 * earlier one, and tries signals before streams because data follows signals. The next question
 * about the same event takes the search up where it stopped. So most answers cost about the length
 * of one path, and none needs more memory than the history. */
#include "sim/verify/history.h"

#include <assert.h>

static void resume_search(tr_history *history, const tr_history_event *earlier,
                          tr_history_event *later) {
  tr_history_events *aside = &history->set_aside;
  if (history->searched != later) {
    history->searched = later;
    history->unsearched.count = aside->count = 0;
    later->search = ++history->search;
    *TR_PUSH(history->arena, &history->unsearched) = later;
  }
  for (int64_t i = aside->count - 1; earlier->search != history->search && i >= 0; i--)
    if (aside->items[i]->number > earlier->number) {
      *TR_PUSH(history->arena, &history->unsearched) = aside->items[i];
      aside->items[i] = aside->items[--aside->count];
    }
}

bool tr_precedes(tr_history *history, const tr_history_event *earlier, tr_history_event *later) {
  tr_history_events *stack = &history->unsearched;
  resume_search(history, earlier, later);
  while (stack->count && earlier->search != history->search) {
    tr_history_event *event = stack->items[--stack->count];
    if (event->number < earlier->number) {
      *TR_PUSH(history->arena, &history->set_aside) = event;
      continue;
    }
    for (int64_t i = 0; i < event->after.count; i++)
      if (event->after.items[i]->search != history->search) {
        event->after.items[i]->search = history->search;
        *TR_PUSH(history->arena, stack) = event->after.items[i];
      }
  }
  return earlier->search == history->search;
}

/* When the wait ends, at most `missing` signals are still to come, and they may all be the last of
 * any one source. */
static void order_wait(tr_history *history, tr_history_event *wait) {
  assert(wait->kind == TR_WAIT_EVENT && wait->after.count >= 1);
  const tr_counter_signals *received = &wait->call->counters[wait->wait.counter];
  int64_t missing = received->total - wait->wait.at_least;
  wait->after.count = 1;
  for (int64_t i = 0; i < received->sources.count; i++) {
    const tr_source *source = received->sources.items[i];
    int64_t arrived = source->signals.count - missing;
    if (!source->may_overtake && arrived > 0)
      *TR_PUSH(history->arena, &wait->after) = source->signals.items[arrived - 1];
    for (int64_t s = 0; source->may_overtake && !missing && s < arrived; s++)
      *TR_PUSH(history->arena, &wait->after) = source->signals.items[s];
  }
}

static bool find_overtaking(tr_history *history) {
  bool found = false;
  for (int64_t i = 0; i < history->sources.count; i++) {
    tr_source *source = history->sources.items[i];
    for (int64_t s = 1; !source->may_overtake && s < source->signals.count; s++)
      if (!tr_precedes(history, source->signals.items[s - 1], source->signals.items[s]))
        found = source->may_overtake = true;
  }
  return found;
}

/* Whether a stream's async puts arrive in order depends on the waits, and the other way round. So
 * this assumes that they do, and withdraws the assumption where it fails, until the rest holds. */
void tr_order_waits(tr_history *history) {
  do {
    history->searched = NULL;
    for (int64_t i = 0; i < history->events.count; i++)
      if (history->events.items[i]->kind == TR_WAIT_EVENT)
        order_wait(history, history->events.items[i]);
  } while (find_overtaking(history));
}

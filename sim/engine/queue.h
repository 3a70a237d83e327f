/* The clock and the event queue. Time is an integer count of picoseconds.
 *
 * Symmetric schedules put thousands of events on one instant, so the heap holds instants, each
 * with a chain of events, and most pushes cost no heap operation. Events live inside their owners
 * and can be cancelled in constant time. */
#pragma once

#include "model/base/cache_line.h"

/* About 53 days. A time beyond it sticks there, and the engine refuses the run. */
#define TR_END_OF_TIME_PS ((int64_t)1 << 62)

typedef struct tr_event {
  struct tr_event *next, **link; /* `link` points at the pointer to it; NULL if not queued */
  void (*fire)(void *engine, struct tr_event *event);
} tr_event;

typedef struct tr_instant {
  int64_t time_ps; /* -1 while it is spare */
  tr_event *events;
  struct tr_instant *spare;
} tr_instant;

typedef struct {
  int64_t time_ps; /* a copy, so that sifting stays within the heap's own memory */
  tr_instant *instant;
} tr_heap_entry;

enum { TR_RECENT_INSTANTS = 256 };

/* Zero it and set `arena`. */
typedef struct {
  tr_arena *arena;
  int64_t now_ps;
  TR_LIST(tr_heap_entry) heap;
  tr_instant *recent[TR_RECENT_INSTANTS]; /* by a hash of the time; a miss only adds a twin */
  tr_instant *spare;
} tr_queue;

tr_instant *tr_queue_add_instant(tr_queue *queue, int64_t time_ps);

/* The first instant that has an event, or NULL. */
tr_instant *tr_queue_earliest(tr_queue *queue);

/* Moves the clock to the next event. False if there is none. */
bool tr_queue_advance(tr_queue *queue);

/* The time `duration_ps` from now, rounded, and at least a picosecond ahead. */
static inline int64_t tr_queue_after(const tr_queue *queue, double duration_ps) {
  if (!(duration_ps < (double)(TR_END_OF_TIME_PS - queue->now_ps)))
    return TR_END_OF_TIME_PS;
  return queue->now_ps + (duration_ps < 1 ? 1 : (int64_t)(duration_ps + 0.5));
}

static inline void tr_queue_cancel(tr_event *event) {
  if (!event->link)
    return;
  *event->link = event->next;
  if (event->next)
    event->next->link = event->link;
  event->link = NULL;
}

/* Takes an event of the present instant off the queue, or returns NULL. */
static inline tr_event *tr_queue_pop(tr_queue *queue) {
  const tr_instant *next = queue->heap.count ? queue->heap.items[0].instant : NULL;
  if (next && !next->events)
    next = tr_queue_earliest(queue);
  if (!next || next->time_ps != queue->now_ps)
    return NULL;
  tr_event *event = next->events;
  tr_queue_cancel(event);
  enum { MESSAGE_LINES = 4 }; /* the next event usually belongs to a message */
  for (int line = 1; event->next && line < MESSAGE_LINES; line++)
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond a smaller owner */
    __builtin_prefetch((const void *)((uintptr_t)event->next + (uintptr_t)line * TR_CACHE_LINE));
  return event;
}

/* The event must not be queued. */
static inline void tr_queue_push(tr_queue *queue, tr_event *event, int64_t time_ps) {
  tr_instant **recent = &queue->recent[(uint64_t)time_ps * 0x9e3779b97f4a7c15U >> 56];
  if (!*recent || (*recent)->time_ps != time_ps)
    *recent = tr_queue_add_instant(queue, time_ps);
  event->link = &(*recent)->events;
  event->next = *event->link;
  if (event->next)
    event->next->link = &event->next;
  *event->link = event;
}

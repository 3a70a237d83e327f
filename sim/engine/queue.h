/* The clock and the event queue. Time is an integer count of picoseconds.
 *
 * The next few entries lie in a sorted list, and the rest in a hierarchical timing wheel. Written
 * in base 64, an entry's time first differs from the origin's at some digit: that is its wheel, and
 * the digit's value is its slot. Adding an entry there costs constant time. It moves to lower
 * wheels until its slot is small enough to sort, or holds only one instant.
 *
 * Events live inside their owners, which must last as long as the queue: the entry of a cancelled
 * event stays until its time, and is then found to be stale. */
#pragma once

#include "model/base/cache_line.h"

/* About 53 days. A time beyond it sticks there, and the engine refuses the run. */
#define TR_END_OF_TIME_PS ((int64_t)1 << 62)

typedef struct tr_event {
  int64_t due_ps; /* 0 if it is not queued */
  void (*fire)(void *engine, struct tr_event *event);
} tr_event;

typedef struct {
  int64_t time_ps;
  tr_event *event;
} tr_queue_entry;

enum {
  TR_WHEEL_BITS = 6,
  TR_WHEEL_SLOTS = 1 << TR_WHEEL_BITS,
  TR_WHEELS = 11,
  TR_BLOCK_ENTRIES = 31,
  TR_MOST_SHOWN = 64
};

/* A slot is a list of these, none of them empty. */
typedef struct tr_entry_block {
  _Alignas(TR_CACHE_LINE) struct tr_entry_block *next;
  int64_t count;
  tr_queue_entry entries[TR_BLOCK_ENTRIES];
} tr_entry_block;

/* Zero it and set `arena`. */
typedef struct {
  tr_arena *arena;
  int64_t now_ps, origin_ps; /* the latter is never ahead of the former */

  TR_LIST(tr_queue_entry) soon; /* all entries up to the horizon, the latest first */
  int64_t horizon_ps;
  int64_t moves_left; /* in keeping that list sorted, before the wheels would be quicker */

  /* Unless it is NULL, this is shown up to TR_MOST_SHOWN entries shortly before they are due, to
   * load what their handlers will need into the processor's cache. */
  void (*prefetch)(const tr_queue_entry *entries, int count);
  int64_t unshown; /* the first so many of `soon` */

  tr_entry_block *spare;
  unsigned used_wheels;           /* a bit for each wheel that holds an entry */
  uint64_t used_slots[TR_WHEELS]; /* and for each such slot */
  tr_entry_block *slots[TR_WHEELS][TR_WHEEL_SLOTS];
} tr_queue;

/* Puts an empty block at the head of the slot. */
tr_entry_block *tr_queue_add_block(tr_queue *queue, unsigned wheel, unsigned slot);

/* Puts an entry that is within the horizon in its place. */
void tr_queue_insert(tr_queue *queue, tr_queue_entry entry);

/* Hands the next of `soon` to `prefetch`. */
void tr_queue_show_more(tr_queue *queue);

/* Takes the next entries off the wheels, once `soon` is empty. False if there is none. */
bool tr_queue_refill(tr_queue *queue);

/* Moves the clock to the next entry, once all present ones are popped. False if there is none. */
static inline bool tr_queue_advance(tr_queue *queue) {
  if (!queue->soon.count && !tr_queue_refill(queue))
    return false;
  queue->now_ps = queue->soon.items[queue->soon.count - 1].time_ps;
  return true;
}

/* The time `duration_ps` from now, rounded, and at least a picosecond ahead. */
static inline int64_t tr_queue_after(const tr_queue *queue, double duration_ps) {
  if (!(duration_ps < (double)(TR_END_OF_TIME_PS - queue->now_ps)))
    return TR_END_OF_TIME_PS;
  return queue->now_ps + (duration_ps < 1 ? 1 : (int64_t)(duration_ps + 0.5));
}

static inline bool tr_is_queued(const tr_event *event) {
  return event->due_ps;
}

static inline void tr_queue_cancel(tr_event *event) {
  event->due_ps = 0;
}

/* Takes an event of the present instant off the queue, or returns NULL. */
static inline tr_event *tr_queue_pop(tr_queue *queue) {
  while (queue->soon.count && queue->soon.items[queue->soon.count - 1].time_ps == queue->now_ps) {
    if (queue->soon.count <= queue->unshown)
      tr_queue_show_more(queue);
    tr_event *event = queue->soon.items[--queue->soon.count].event;
    if (event->due_ps == queue->now_ps) {
      tr_queue_cancel(event);
      return event;
    }
  }
  return NULL;
}

static inline void tr_file_entry(tr_queue *queue, tr_queue_entry entry) {
  uint64_t time = (uint64_t)entry.time_ps, differing = time ^ (uint64_t)queue->origin_ps;
  unsigned wheel = (63U - (unsigned)__builtin_clzll(differing | 1)) / TR_WHEEL_BITS;
  unsigned slot = (unsigned)(time >> wheel * TR_WHEEL_BITS) % TR_WHEEL_SLOTS;
  tr_entry_block *block = queue->slots[wheel][slot];
  if (!block || block->count == TR_BLOCK_ENTRIES)
    block = tr_queue_add_block(queue, wheel, slot);
  block->entries[block->count++] = entry;
}

/* The time must lie ahead. An event that is already queued moves. */
static inline void tr_queue_push(tr_queue *queue, tr_event *event, int64_t time_ps) {
  event->due_ps = time_ps;
  if (time_ps <= queue->horizon_ps)
    tr_queue_insert(queue, (tr_queue_entry){time_ps, event});
  else
    tr_file_entry(queue, (tr_queue_entry){time_ps, event});
}

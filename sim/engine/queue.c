#include "sim/engine/queue.h"

#include <assert.h>

static_assert(TR_WHEELS * TR_WHEEL_BITS >= 63, "the wheels hold every digit of a time");

enum {
  MOST_PREPARED = 1024, /* what their handlers need stays in the cache until they have run */
  MOST_SEARCHED = 16, /* it is quicker to search so few for the earliest than to file them again */
};

static tr_entry_block *add_block(tr_queue *queue, tr_entry_block **list) {
  tr_entry_block *added = queue->spare ? queue->spare : TR_LINES(queue->arena, tr_entry_block, 1);
  queue->spare = added->next;
  added->next = *list;
  added->count = 0;
  return *list = added;
}

tr_entry_block *tr_queue_add_block(tr_queue *queue, unsigned wheel, unsigned slot) {
  queue->used_wheels |= 1U << wheel;
  queue->used_slots[wheel] |= (uint64_t)1 << slot;
  return add_block(queue, &queue->slots[wheel][slot]);
}

/* Returns the block after it. */
static tr_entry_block *recycle(tr_queue *queue, tr_entry_block *block) {
  tr_entry_block *next = block->next;
  block->next = queue->spare;
  queue->spare = block;
  return next;
}

void tr_queue_next_block(tr_queue *queue) {
  queue->present = recycle(queue, queue->present);
  if (queue->present && queue->prefetch && queue->prepared_ps < queue->now_ps)
    queue->prefetch(queue->present);
}

/* The first slot of the lowest wheel holds the earliest entry. */
static tr_entry_block **first_slot(tr_queue *queue) {
  int wheel = __builtin_ctz(queue->used_wheels);
  return &queue->slots[wheel][__builtin_ctzll(queue->used_slots[wheel])];
}

static tr_entry_block *take_first_slot(tr_queue *queue) {
  int wheel = __builtin_ctz(queue->used_wheels);
  tr_entry_block **slot = first_slot(queue), *taken = *slot;
  *slot = NULL;
  queue->used_slots[wheel] &= queue->used_slots[wheel] - 1;
  queue->used_wheels &= ~((unsigned)!queue->used_slots[wheel] << wheel);
  return taken;
}

/* Makes the block's earliest entries the present ones. Neither loop branches on an entry. */
static void take_earliest(tr_queue *queue, tr_entry_block *block) {
  tr_queue_entry *entries = block->entries, *end = entries + block->count, *kept = entries;
  int64_t now_ps = entries->time_ps;
  for (const tr_queue_entry *at = entries + 1; at < end; at++)
    now_ps = tr_min(now_ps, at->time_ps);
  tr_entry_block *present = add_block(queue, &queue->present);
  tr_queue_entry *due = present->entries;
  for (const tr_queue_entry *at = entries; at < end; at++) {
    bool is_due = at->time_ps == now_ps;
    *kept = *due = *at;
    due += is_due;
    kept += !is_due;
  }
  queue->now_ps = now_ps;
  present->count = due - present->entries;
  block->count = kept - entries;
  if (!block->count)
    recycle(queue, take_first_slot(queue));
}

typedef struct {
  int64_t count, earliest_ps, latest_ps;
} extent;

static extent extent_of(const tr_entry_block *slot) {
  extent all = {0, INT64_MAX, 0};
  for (const tr_entry_block *block = slot; block; block = block->next) {
    all.count += block->count;
    for (int64_t i = 0; i < block->count; i++) {
      all.earliest_ps = tr_min(all.earliest_ps, block->entries[i].time_ps);
      all.latest_ps = tr_max(all.latest_ps, block->entries[i].time_ps);
    }
  }
  return all;
}

static void drop_stale(tr_entry_block *block) {
  tr_queue_entry *kept = block->entries, *end = kept + block->count;
  for (const tr_queue_entry *at = kept; at < end; at++) {
    tr_queue_entry entry = *at;
    *kept = entry;
    kept += entry.event->due_ps == entry.time_ps;
  }
  block->count = kept - block->entries;
}

/* Once the origin has entered a slot, its entries differ from it at lower digits. */
static void refile(tr_queue *queue, tr_entry_block *slot, extent of) {
  bool prepares = of.latest_ps > queue->prepared_ps && of.count <= MOST_PREPARED;
  queue->prepared_ps = prepares ? of.latest_ps : queue->prepared_ps;
  queue->now_ps = queue->origin_ps = of.earliest_ps;
  for (tr_entry_block *block = slot; block; block = recycle(queue, block)) {
    if (prepares)
      drop_stale(block);
    if (prepares && queue->prefetch)
      queue->prefetch(block);
    for (const tr_queue_entry *at = block->entries, *end = at + block->count; at < end; at++)
      tr_file_entry(queue, *at);
  }
}

static void open_first_slot(tr_queue *queue) {
  tr_entry_block *slot = take_first_slot(queue);
  extent all = extent_of(slot);
  if (all.earliest_ps < all.latest_ps) {
    refile(queue, slot, all);
  } else {
    queue->now_ps = queue->origin_ps = all.earliest_ps;
    queue->present = slot;
  }
}

bool tr_queue_advance(tr_queue *queue) {
  assert(!queue->present);
  while (!queue->present && queue->used_wheels) {
    tr_entry_block *first = *first_slot(queue);
    if (!first->next && first->count <= MOST_SEARCHED)
      take_earliest(queue, first);
    else
      open_first_slot(queue);
  }
  return queue->present;
}

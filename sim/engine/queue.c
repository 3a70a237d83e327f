#include "sim/engine/queue.h"

#include <assert.h>
#include <string.h>

static_assert(TR_WHEELS * TR_WHEEL_BITS >= 63, "the wheels hold every digit of a time");

enum {
  MOST_SORTED = 512,  /* what their handlers need stays in the cache until they have run */
  FEW = 8,            /* so few are sorted by insertion alone */
  MOVES_AN_ENTRY = 12 /* cost about as much as its way through the wheels */
};

/* ---- The wheels */

tr_entry_block *tr_queue_add_block(tr_queue *queue, unsigned wheel, unsigned slot) {
  tr_entry_block *added = queue->spare ? queue->spare : TR_LINES(queue->arena, tr_entry_block, 1);
  queue->spare = added->next;
  added->next = queue->slots[wheel][slot];
  added->count = 0;
  queue->used_wheels |= 1U << wheel;
  queue->used_slots[wheel] |= (uint64_t)1 << slot;
  return queue->slots[wheel][slot] = added;
}

/* Returns the block after it. */
static tr_entry_block *recycle(tr_queue *queue, tr_entry_block *block) {
  tr_entry_block *next = block->next;
  block->next = queue->spare;
  queue->spare = block;
  return next;
}

/* The first slot of the lowest wheel holds the earliest entry. */
static tr_entry_block *take_first_slot(tr_queue *queue) {
  int wheel = __builtin_ctz(queue->used_wheels);
  tr_entry_block **slot = &queue->slots[wheel][__builtin_ctzll(queue->used_slots[wheel])];
  tr_entry_block *taken = *slot;
  *slot = NULL;
  queue->used_slots[wheel] &= queue->used_slots[wheel] - 1;
  queue->used_wheels &= ~((unsigned)!queue->used_slots[wheel] << wheel);
  return taken;
}

/* Once the origin has entered a slot, its entries differ from it at lower digits. */
static void refile(tr_queue *queue, tr_entry_block *slot) {
  for (tr_entry_block *block = slot; block; block = recycle(queue, block))
    for (const tr_queue_entry *at = block->entries, *end = at + block->count; at < end; at++)
      tr_file_entry(queue, *at);
}

/* ---- The sorted list */

/* Keeps only the present entries. */
static void return_to_wheels(tr_queue *queue) {
  int64_t kept = 0;
  for (int64_t i = 0; i < queue->soon.count; i++)
    if (queue->soon.items[i].time_ps == queue->now_ps)
      queue->soon.items[kept++] = queue->soon.items[i];
    else
      tr_file_entry(queue, queue->soon.items[i]);
  queue->soon.count = kept;
  queue->horizon_ps = queue->unshown = 0;
}

/* Moves the entry at `place` past the earlier ones before it. False once that has cost too much. */
static inline bool sink(tr_queue *queue, int64_t place) {
  tr_queue_entry *entries = queue->soon.items, entry = entries[place];
  int64_t from = place;
  for (; place && entries[place - 1].time_ps < entry.time_ps; place--)
    entries[place] = entries[place - 1];
  entries[place] = entry;
  return (queue->moves_left += MOVES_AN_ENTRY - (from - place)) >= 0;
}

void tr_queue_insert(tr_queue *queue, tr_queue_entry entry) {
  *TR_PUSH(queue->arena, &queue->soon) = entry;
  if (!sink(queue, queue->soon.count - 1))
    return_to_wheels(queue);
}

void tr_queue_show_more(tr_queue *queue) {
  int count = (int)tr_min(queue->unshown, TR_MOST_SHOWN);
  queue->unshown -= count;
  if (queue->prefetch)
    queue->prefetch(queue->soon.items + queue->unshown, count);
}

/* ---- From a slot to the list */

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

/* Leaves out the stale ones, with no branch, so that the processor fetches many events at once. */
static int64_t unload(tr_queue *queue, tr_entry_block *slot, tr_queue_entry *into) {
  tr_queue_entry *kept = into;
  for (tr_entry_block *block = slot; block; block = recycle(queue, block))
    for (const tr_queue_entry *at = block->entries, *end = at + block->count; at < end; at++) {
      tr_queue_entry entry = *at;
      *kept = entry;
      kept += entry.event->due_ps == entry.time_ps;
    }
  return kept - into;
}

/* A counting sort into about as many bins as entries, which leaves little to do by insertion. */
static void sort_roughly(const tr_queue_entry *from, extent of, tr_queue_entry *into) {
  int bits = tr_log2(of.count),
      shift = (int)tr_max(tr_log2(of.latest_ps - of.earliest_ps) - bits, 0);
  int16_t starts[2 * MOST_SORTED + 1];
  memset(starts, 0, ((2U << bits) + 1) * sizeof *starts);
  for (int64_t i = 0; i < of.count; i++)
    starts[((of.latest_ps - from[i].time_ps) >> shift) + 1]++;
  for (int bin = 0, sum = 0; bin < 2 << bits; bin++)
    starts[bin] = (int16_t)(sum += starts[bin]);
  for (int64_t i = 0; i < of.count; i++)
    into[starts[(of.latest_ps - from[i].time_ps) >> shift]++] = from[i];
}

static void list_slot(tr_queue *queue, tr_entry_block *slot, extent of) {
  bool is_mixed = of.earliest_ps < of.latest_ps;
  TR_RESERVE(queue->arena, &queue->soon, of.count);
  if (is_mixed && of.count > FEW) {
    tr_queue_entry unsorted[MOST_SORTED];
    of.count = unload(queue, slot, unsorted);
    if (of.count)
      sort_roughly(unsorted, of, queue->soon.items);
  } else {
    of.count = unload(queue, slot, queue->soon.items);
  }
  queue->soon.count = of.count;
  queue->unshown = queue->prefetch ? of.count : 0;
  queue->horizon_ps = of.latest_ps;
  queue->moves_left = 0;
  for (int64_t i = 0; is_mixed && i < queue->soon.count; i++)
    if (!sink(queue, i))
      return_to_wheels(queue);
}

bool tr_queue_refill(tr_queue *queue) {
  while (!queue->soon.count && queue->used_wheels) {
    tr_entry_block *slot = take_first_slot(queue);
    extent all = extent_of(slot);
    queue->origin_ps = all.earliest_ps;
    if (all.count <= MOST_SORTED || all.earliest_ps == all.latest_ps)
      list_slot(queue, slot, all);
    else
      refile(queue, slot);
  }
  return queue->soon.count;
}

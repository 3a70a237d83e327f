/* Arenas: memory that is freed all at once. An arena belongs to one thread at a time.
 *
 * Allocation never returns NULL. When memory runs out it unwinds to the innermost tr_guard on the
 * arena or its ancestors, which returns an error; nothing leaks, because the arena owns it all. */
#pragma once

#include "model/base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct tr_arena tr_arena;

/* With a parent, the arena is freed with it at the latest. Without one, it may come back NULL. */
tr_arena *tr_arena_new(tr_arena *parent);
void tr_arena_free(tr_arena *arena);

/* Forgets every allocation and child, and keeps a block for the next use. */
void tr_arena_reset(tr_arena *arena);

/* Makes the arena run out of memory beyond `bytes`, its children included; 0 lifts the limit. */
void tr_arena_limit(tr_arena *arena, size_t bytes);

/* That it holds, its children included. */
size_t tr_arena_bytes(const tr_arena *arena);

tr_arena *tr_arena_root(tr_arena *arena);

/* The place, in the root, of what inputs.h keeps. */
struct tr_watch **tr_arena_watch(tr_arena *arena);

/* Runs `work`, and turns a lack of memory under it into an error. */
bool tr_guard(tr_arena *arena, bool (*work)(void *context, tr_error *error), void *context,
              tr_error *error);

/* Zeroed memory for `count` items. */
void *tr_allocate(tr_arena *arena, int64_t count, size_t size) __attribute__((returns_nonnull));
#define TR_NEW(arena, type) ((type *)tr_allocate(arena, 1, sizeof(type)))
#define TR_ARRAY(arena, type, count) ((type *)tr_allocate(arena, count, sizeof(type)))

/* A growing array, empty when zeroed. TR_PUSH gives a pointer to one more item, which is zero
 * unless `count` was lowered before. Growth moves the items. */
#define TR_LIST(type)                                                                              \
  struct {                                                                                         \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    int64_t count, capacity;                                                                       \
  }
#define TR_PUSH(arena, list)                                                                       \
  ((list)->count == (list)->capacity                                                               \
       ? (list)->items = tr_grow(arena, (list)->items, &(list)->capacity, sizeof *(list)->items)   \
       : NULL,                                                                                     \
   &(list)->items[(list)->count++])
void *tr_grow(tr_arena *arena, const void *items, int64_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Room for `count` items in all, in one step. Pushing that many may take four times the memory. */
#define TR_RESERVE(arena, list, count)                                                             \
  ((list)->items =                                                                                 \
       tr_reserve(arena, (list)->items, &(list)->capacity, count, sizeof *(list)->items))
void *tr_reserve(tr_arena *arena, void *items, int64_t *capacity, int64_t count, size_t size);

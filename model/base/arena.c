#include "model/base/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0 }; /* a block for each allocation, so that the sanitizer sees overruns */
#else
enum { BLOCK_BYTES = 64 << 10 };
#endif

typedef struct block {
  struct block *older;
  size_t size, used;
  alignas(max_align_t) char bytes[];
} block;

struct tr_arena {
  block *newest;
  tr_arena *parent, *first_child, *sibling;
  size_t held, limit; /* bytes in blocks, those of descendants included; 0 is no limit */
  jmp_buf *escape;    /* the innermost guard on this arena */
  struct tr_watch *watch;
};

static _Noreturn void run_out(const tr_arena *arena) {
  for (; arena; arena = arena->parent)
    if (arena->escape)
      longjmp(*arena->escape, 1);
  abort(); /* an entry point lacks its guard */
}

tr_arena *tr_arena_new(tr_arena *parent) {
  tr_arena *arena = calloc(1, sizeof *arena);
  if (!parent)
    return arena;
  if (!arena)
    run_out(parent);
  arena->parent = parent;
  arena->sibling = parent->first_child;
  return parent->first_child = arena;
}

static void drop_newest(tr_arena *arena) {
  assert(arena->newest && arena->held >= arena->newest->size);
  block *dropped = arena->newest;
  for (tr_arena *holder = arena; holder; holder = holder->parent)
    holder->held -= dropped->size;
  arena->newest = dropped->older;
  free(dropped);
}

/* Frees an arena that its parent's list has already let go of. */
static void destroy(tr_arena *arena) {
  tr_arena_reset(arena);
  if (arena->newest)
    drop_newest(arena);
  free(arena);
}

void tr_arena_reset(tr_arena *arena) {
  arena->watch = NULL;
  while (arena->first_child) {
    tr_arena *child = arena->first_child;
    arena->first_child = child->sibling;
    destroy(child);
  }
  while (arena->newest && (arena->newest->older || arena->newest->size != BLOCK_BYTES))
    drop_newest(arena);
  if (arena->newest)
    arena->newest->used = 0;
}

void tr_arena_free(tr_arena *arena) {
  if (!arena)
    return;
  if (arena->parent) {
    tr_arena **link = &arena->parent->first_child;
    while (*link != arena)
      link = &(*link)->sibling;
    *link = arena->sibling;
  }
  destroy(arena);
}

void tr_arena_limit(tr_arena *arena, size_t bytes) {
  arena->limit = bytes;
}

size_t tr_arena_bytes(const tr_arena *arena) {
  return arena->held;
}

tr_arena *tr_arena_root(tr_arena *arena) {
  while (arena->parent)
    arena = arena->parent;
  return arena;
}

struct tr_watch **tr_arena_watch(tr_arena *arena) {
  return &tr_arena_root(arena)->watch;
}

bool tr_guard(tr_arena *arena, bool (*work)(void *context, tr_error *error), void *context,
              tr_error *error) {
  jmp_buf here, *const outer = arena->escape;
  if (setjmp(here)) {
    arena->escape = outer;
    return tr_fail(error, "out of memory");
  }
  arena->escape = &here;
  bool done = work(context, error);
  assert(arena->escape == &here); /* so the work has not freed the arena or left a guard open */
  arena->escape = outer;
  return done;
}

static void add_block(tr_arena *arena, size_t size) {
  for (const tr_arena *holder = arena; holder; holder = holder->parent)
    if (holder->limit && holder->held + size > holder->limit)
      run_out(arena);
  block *added = malloc(sizeof *added + size);
  if (!added)
    run_out(arena);
  *added = (block){.older = arena->newest, .size = size};
  arena->newest = added;
  for (tr_arena *holder = arena; holder; holder = holder->parent)
    holder->held += size;
}

void *tr_allocate(tr_arena *arena, int64_t count, size_t size) {
  size_t bytes;
  if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > SIZE_MAX / 4)
    run_out(arena);
  bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
  if (!arena->newest || arena->newest->size - arena->newest->used < bytes)
    add_block(arena, bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES);
  char *start = arena->newest->bytes + arena->newest->used;
  arena->newest->used += bytes;
  return memset(start, 0, bytes);
}

static void *move_to_room(tr_arena *arena, const void *items, int64_t *capacity, int64_t least,
                          size_t size) {
  int64_t room = least > 2 * *capacity ? least : 2 * *capacity;
  void *grown = tr_allocate(arena, room, size);
  if (*capacity)
    memcpy(grown, items, (size_t)*capacity * size);
  *capacity = room;
  return grown;
}

void *tr_grow(tr_arena *arena, const void *items, int64_t *capacity, size_t size) {
  return move_to_room(arena, items, capacity, 1, size);
}

void *tr_reserve(tr_arena *arena, void *items, int64_t *capacity, int64_t count, size_t size) {
  return count <= *capacity ? items : move_to_room(arena, items, capacity, count, size);
}

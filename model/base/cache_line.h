/* For the few structs that every simulated message touches. With a thousand ranks they outgrow the
 * processor's cache, so a run's time follows the lines that they span. */
#pragma once

#include "model/base/arena.h"
#include "model/base/integer.h"

enum { TR_CACHE_LINE = 64 };

/* As tr_allocate, at the start of a line. */
static inline void *tr_allocate_lines(tr_arena *arena, int64_t count, size_t size) {
  char *start = tr_allocate(arena, tr_sum(tr_product(count, (int64_t)size), TR_CACHE_LINE - 1), 1);
  return start + -(uintptr_t)start % TR_CACHE_LINE;
}
#define TR_LINES(arena, type, count) ((type *)tr_allocate_lines(arena, count, sizeof(type)))

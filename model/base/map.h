/* A hash map from byte strings to pointers, living in an arena. Zero it and set `arena`.
 * A struct used as a key must have no padding, or be zeroed with memset first. */
#pragma once

#include "model/base/arena.h"

typedef struct {
  tr_arena *arena;
  struct tr_map_entry **chains;
  struct tr_map_entry *spare; /* removed entries, for reuse */
  int64_t count, capacity;
} tr_map;

/* The place of the key's value, NULL in it if the key is new. The place never moves. */
void **tr_map_at(tr_map *map, const void *key, size_t size);
void tr_map_remove(tr_map *map, const void *key, size_t size);

/* Not cryptographic. Chain calls through `seed`. */
uint64_t tr_hash(uint64_t seed, const void *bytes, size_t size);

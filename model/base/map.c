#include "model/base/map.h"

#include "model/base/random.h"

#include <assert.h>
#include <string.h>

typedef struct tr_map_entry {
  struct tr_map_entry *next;
  void *value;
  uint64_t hash;
  size_t size;
  char key[];
} entry;

uint64_t tr_hash(uint64_t seed, const void *bytes, size_t size) {
  uint64_t hash = tr_scramble(seed + 1) + size, word;
  const char *next = bytes;
  for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = tr_scramble(hash ^ word);
  }
  word = 0;
  memcpy(&word, next, size);
  return tr_scramble(hash ^ word);
}

/* Several times as quick as tr_hash on long keys, and free to change, since nothing stores it. */
static uint64_t hash_key(const char *key, size_t size) {
  uint64_t hash = size, word = 0;
  for (; size >= sizeof word; size -= sizeof word, key += sizeof word) {
    memcpy(&word, key, sizeof word);
    hash = ((hash << 27 | hash >> 37) ^ word) * 0x9e3779b97f4a7c15U;
  }
  for (word = 0; size; size--)
    word = word << 8 | (unsigned char)key[size - 1];
  return tr_scramble(hash + word);
}

static entry **chain_of(const tr_map *map, uint64_t hash) {
  return &map->chains[hash & (uint64_t)(map->capacity - 1)];
}

static void grow(tr_map *map) {
  entry **old = map->chains;
  int64_t old_capacity = map->capacity, capacity = old_capacity ? 4 * old_capacity : 16;
  assert(map->arena && !(capacity & (capacity - 1))); /* chain_of masks by it */
  map->chains = TR_ARRAY(map->arena, entry *, capacity);
  map->capacity = capacity;
  for (int64_t i = 0; i < old_capacity; i++)
    for (entry *moved = old[i], *next; moved; moved = next) {
      entry **chain = chain_of(map, moved->hash);
      next = moved->next;
      moved->next = *chain;
      *chain = moved;
    }
}

/* The link that points to the key's entry, or the NULL link that ends its chain. */
static entry **find(const tr_map *map, uint64_t hash, const void *key, size_t size) {
  entry **link = chain_of(map, hash);
  while (*link &&
         ((*link)->hash != hash || (*link)->size != size || memcmp((*link)->key, key, size) != 0))
    link = &(*link)->next;
  return link;
}

void **tr_map_at(tr_map *map, const void *key, size_t size) {
  if (map->count == map->capacity)
    grow(map);
  uint64_t hash = hash_key(key, size);
  entry **link = find(map, hash, key, size);
  if (!*link) {
    entry *added = map->spare;
    if (added && added->size == size)
      map->spare = added->next;
    else
      added = tr_allocate(map->arena, 1, sizeof *added + size);
    *added = (entry){.hash = hash, .size = size};
    memcpy(added->key, key, size);
    *link = added;
    map->count++;
  }
  return &(*link)->value;
}

void tr_map_remove(tr_map *map, const void *key, size_t size) {
  if (!map->count)
    return;
  entry **link = find(map, hash_key(key, size), key, size), *removed = *link;
  if (!removed)
    return;
  *link = removed->next;
  removed->next = map->spare;
  map->spare = removed;
  map->count--;
}

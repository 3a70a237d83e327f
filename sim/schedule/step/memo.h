/* What is worked out once for a cluster, and serves every later step on it. */
#pragma once

#include "sim/schedule/site.h"

#include <assert.h>
#include <string.h>

/* The place of the value, NULL in it at first. Values belong in the memo's arena. */
static inline void **tr_recall(tr_site site, const char *tag, const void *subject, size_t size) {
  struct {
    uint64_t cluster;
    char tag[8];
    unsigned char subject[640];
  } key;
  assert(size <= sizeof key.subject && strlen(tag) < sizeof key.tag);
  key.cluster = site.cluster->identity;
  strncpy(key.tag, tag, sizeof key.tag - 1)[sizeof key.tag - 1] = '\0';
  memcpy(key.subject, subject, size);
  return tr_map_at(site.memo, &key, sizeof key - sizeof key.subject + size);
}

static inline void *tr_keep(tr_arena *arena, const void *value, size_t size) {
  return memcpy(tr_allocate(arena, 1, size), value, size);
}

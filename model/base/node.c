#include "model/base/node.h"

#include "model/base/text.h"

#include <assert.h>

tr_node *tr_node_new(tr_arena *arena, tr_node_kind kind) {
  tr_node *node = TR_NEW(arena, tr_node);
  node->kind = kind;
  return node;
}

tr_node *tr_node_get(const tr_node *map, const char *key) {
  if (!map || map->kind != TR_NODE_MAP)
    return NULL;
  for (int64_t i = 0; i < map->children.count; i++)
    if (tr_same_name(map->children.items[i]->key, key))
      return map->children.items[i];
  return NULL;
}

const char *tr_node_text(const tr_node *node) {
  return node && node->kind == TR_NODE_TEXT ? node->text : NULL;
}

int64_t tr_node_length(const tr_node *list) {
  return list && list->kind == TR_NODE_LIST ? list->children.count : 0;
}

const tr_node *tr_node_item(const tr_node *list, int64_t index) {
  assert(index >= 0);
  return index < tr_node_length(list) ? list->children.items[index] : NULL;
}

tr_node *tr_add_node(tr_arena *arena, tr_node *parent, const char *key, tr_node_kind kind) {
  tr_node *child = tr_node_new(arena, kind);
  child->key = key;
  return *TR_PUSH(arena, &parent->children) = child;
}

tr_node *tr_add_bool(tr_arena *arena, tr_node *parent, const char *key, bool value) {
  tr_node *child = tr_add_node(arena, parent, key, TR_NODE_BOOL);
  child->integer = value;
  return child;
}

tr_node *tr_add_integer(tr_arena *arena, tr_node *parent, const char *key, int64_t value) {
  tr_node *child = tr_add_node(arena, parent, key, TR_NODE_INTEGER);
  child->integer = value;
  return child;
}

tr_node *tr_add_real(tr_arena *arena, tr_node *parent, const char *key, double value) {
  tr_node *child = tr_add_node(arena, parent, key, TR_NODE_REAL);
  child->real = value;
  return child;
}

tr_node *tr_add_text(tr_arena *arena, tr_node *parent, const char *key, const char *value) {
  tr_node *child = tr_add_node(arena, parent, key, TR_NODE_TEXT);
  child->text = value;
  return child;
}

tr_node *tr_add_pair(tr_arena *arena, tr_node *parent, const char *key, int64_t a, int64_t b) {
  tr_node *pair = tr_add_node(arena, parent, key, TR_NODE_LIST);
  tr_add_integer(arena, pair, NULL, a);
  tr_add_integer(arena, pair, NULL, b);
  return pair;
}

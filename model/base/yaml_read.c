/* Reads YAML into a tree. It takes libyaml's events one at a time, so that a text beyond the
 * limits is refused as soon as it passes them. */
#include "model/base/document.h"
#include "model/base/map.h"
#include "model/base/text.h"

#include <string.h>
#include <yaml.h>

enum { MOST_VALUES = 1000000, MOST_KEYS = 1000 };

typedef struct {
  tr_arena *arena;
  yaml_parser_t parser;
  yaml_event_t event; /* the current one */
  tr_map anchors;
  int64_t values; /* read so far, with aliases expanded */
  int line;
  tr_node *root;
} reader;

bool tr_yaml_means_null(const char *text) {
  static const char *const words[] = {"", "~", "null", NULL};
  return tr_find_name(words, text) >= 0;
}

static bool advance(reader *in, tr_error *error) {
  yaml_event_delete(&in->event);
  if (yaml_parser_parse(&in->parser, &in->event)) {
    in->line = (int)in->event.start_mark.line + 1;
    return true;
  }
  const yaml_parser_t *fault = &in->parser;
  if (fault->error == YAML_MEMORY_ERROR)
    return tr_fail(error, "out of memory");
  if (fault->error == YAML_READER_ERROR) {
    in->line = 1;
    for (size_t i = 0; i < fault->problem_offset; i++)
      in->line += fault->input.string.start[i] == '\n';
    return tr_refuse(error, "%s; save the file as UTF-8 text", fault->problem);
  }
  in->line = (int)fault->problem_mark.line + 1;
  if (fault->error == YAML_SCANNER_ERROR && *fault->buffer.pointer == '\t')
    return tr_refuse(error, "not valid YAML: it has a tab here; indent with spaces");
  return tr_refuse(error, "not valid YAML: %s; check the brackets, the quotes and the indentation",
                   fault->problem);
}

static bool count_value(reader *in, int depth, tr_error *error) {
  if (depth > TR_MAX_NESTING)
    return tr_refuse(error, "nested more than %d deep", TR_MAX_NESTING);
  return ++in->values <= MOST_VALUES ||
         tr_refuse(error, "more than %d values, with aliases expanded", MOST_VALUES);
}

static bool copy_value(reader *in, const tr_node *from, int depth, tr_node *to, tr_error *error) {
  to->kind = from->kind;
  to->text = from->text;
  to->line = in->line;
  for (int64_t i = 0; i < from->children.count; i++) {
    const tr_node *child = from->children.items[i];
    tr_node *copy = tr_add_node(in->arena, to, child->key, TR_NODE_NULL);
    if (!count_value(in, depth + 1, error) || !copy_value(in, child, depth + 1, copy, error))
      return false;
  }
  return true;
}

static void **anchor_place(reader *in, const yaml_char_t *name) {
  return tr_map_at(&in->anchors, name, strlen((const char *)name));
}

static const char *scalar_text(reader *in) {
  return tr_copy_text(in->arena, (char *)in->event.data.scalar.value, in->event.data.scalar.length);
}

static bool read_key(reader *in, const tr_node *map, tr_node *child, tr_error *error) {
  if (in->event.type != YAML_SCALAR_EVENT)
    return tr_refuse(error, "a key must be plain text");
  if (map->children.count == MOST_KEYS)
    return tr_refuse(error, "a map has more than %d keys", MOST_KEYS);
  child->key = scalar_text(in);
  const tr_node *earlier = tr_node_get(map, child->key);
  if (earlier)
    return tr_refuse(error, "the key '%.100s' repeats line %d; keep one of the two", child->key,
                     earlier->line);
  return advance(in, error);
}

/* Replaces the key << by those keys of its map, or maps, that `map` lacks. */
static bool merge_keys(reader *in, tr_node *map, tr_error *error) {
  tr_node *merged = tr_node_get(map, "<<");
  if (!merged)
    return true;
  tr_node own = *map;
  memset(&map->children, 0, sizeof map->children);
  for (int64_t i = 0; i < own.children.count; i++)
    if (own.children.items[i] != merged)
      *TR_PUSH(in->arena, &map->children) = own.children.items[i];
  bool several = merged->kind == TR_NODE_LIST;
  for (int64_t i = 0; i < (several ? merged->children.count : 1); i++) {
    const tr_node *from = several ? merged->children.items[i] : merged;
    if (from->kind != TR_NODE_MAP || map->children.count > MOST_KEYS)
      return tr_refuse(error, "<< takes maps, such as *defaults, of %d keys in all", MOST_KEYS);
    for (int64_t j = 0; j < from->children.count; j++)
      if (!tr_node_get(map, from->children.items[j]->key))
        *TR_PUSH(in->arena, &map->children) = from->children.items[j];
  }
  return true;
}

static bool read_value(reader *in, int depth, tr_node *node, tr_error *error);

static bool read_children(reader *in, int depth, tr_node *node, tr_error *error) {
  while (advance(in, error)) {
    if (in->event.type == YAML_SEQUENCE_END_EVENT || in->event.type == YAML_MAPPING_END_EVENT)
      return merge_keys(in, node, error);
    tr_node *child = tr_node_new(in->arena, TR_NODE_NULL);
    child->line = in->line;
    if ((node->kind == TR_NODE_MAP && !read_key(in, node, child, error)) ||
        !read_value(in, depth + 1, child, error))
      return false;
    *TR_PUSH(in->arena, &node->children) = child;
  }
  return false;
}

/* Reads the value that the current event starts. */
static bool read_value(reader *in, int depth, tr_node *node, tr_error *error) {
  const yaml_event_t *event = &in->event;
  if (!count_value(in, depth, error))
    return false;
  if (event->type == YAML_ALIAS_EVENT) {
    const tr_node *original = *anchor_place(in, event->data.alias.anchor);
    return original ? copy_value(in, original, depth, node, error)
                    : tr_refuse(error, "the alias *%.100s follows no finished anchor of that name",
                                (const char *)event->data.alias.anchor);
  }
  bool is_scalar = event->type == YAML_SCALAR_EVENT,
       is_map = event->type == YAML_MAPPING_START_EVENT;
  const yaml_char_t *anchor = is_scalar ? event->data.scalar.anchor
                              : is_map  ? event->data.mapping_start.anchor
                                        : event->data.sequence_start.anchor;
  void **place = anchor ? anchor_place(in, anchor) : NULL;
  if (!is_scalar) {
    node->kind = is_map ? TR_NODE_MAP : TR_NODE_LIST;
    if (!read_children(in, depth, node, error))
      return false;
  } else if (!event->data.scalar.plain_implicit ||
             !tr_yaml_means_null((char *)event->data.scalar.value)) {
    node->kind = TR_NODE_TEXT;
    node->text = scalar_text(in);
  }
  if (place)
    *place = node;
  return true;
}

/* An empty document, as a closing --- makes, does not count as a second one. */
static bool read_stream(void *context, tr_error *error) {
  reader *in = context;
  in->root = tr_node_new(in->arena, TR_NODE_NULL);
  while (advance(in, error)) {
    if (in->event.type == YAML_STREAM_END_EVENT)
      return true;
    if (in->event.type != YAML_DOCUMENT_START_EVENT)
      continue;
    tr_node *document = tr_node_new(in->arena, TR_NODE_NULL);
    if (!advance(in, error))
      return false;
    document->line = in->line;
    if (!read_value(in, 0, document, error))
      return false;
    if (in->root->kind == TR_NODE_NULL)
      in->root = document;
    else if (document->kind != TR_NODE_NULL)
      return tr_refuse(error, "a second document follows ---; keep one in a file");
  }
  return false;
}

tr_node *tr_parse_yaml(tr_arena *arena, const char *name, const char *text, tr_error *error) {
  reader in = {.arena = arena, .anchors = {.arena = arena}};
  if (!yaml_parser_initialize(&in.parser)) {
    tr_fail(error, "out of memory");
    return NULL;
  }
  yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, strlen(text));
  bool read =
      tr_guard(arena, read_stream, &in, error) || tr_error_at(error, "%s:%d", name, in.line);
  yaml_event_delete(&in.event);
  yaml_parser_delete(&in.parser);
  return read ? in.root : NULL;
}

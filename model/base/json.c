/* The JSON side of document.h, through Jansson, which keeps no line numbers for values. */
#include "model/base/concat.h"
#include "model/base/document.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fifteen digits keep the picoseconds of a quarter of an hour, and show no binary noise. */
#define DUMP_FLAGS (JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

typedef struct {
  tr_arena *arena;
  json_t *json;
  tr_node *root;
} conversion;

static const char *scalar_text(tr_arena *arena, const json_t *json) {
  if (json_is_string(json))
    return tr_format(arena, "%s", json_string_value(json));
  if (json_is_integer(json))
    return tr_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
  if (json_is_real(json))
    return tr_format_quantity(arena, json_real_value(json), TR_UNITLESS);
  return json_is_true(json) ? "true" : "false";
}

static bool fill_node(tr_arena *arena, json_t *json, int depth, tr_node *node) {
  if (depth > TR_MAX_NESTING)
    return false;
  const char *key;
  json_t *child;
  if (json_is_object(json)) {
    node->kind = TR_NODE_MAP;
    json_object_foreach(json, key, child) {
      tr_node *entry = tr_add_node(arena, node, tr_format(arena, "%s", key), TR_NODE_NULL);
      if (!fill_node(arena, child, depth + 1, entry))
        return false;
    }
  } else if (json_is_array(json)) {
    node->kind = TR_NODE_LIST;
    for (size_t i = 0; (child = json_array_get(json, i)); i++)
      if (!fill_node(arena, child, depth + 1, tr_add_node(arena, node, NULL, TR_NODE_NULL)))
        return false;
  } else if (!json_is_null(json)) {
    node->kind = TR_NODE_TEXT;
    node->text = scalar_text(arena, json);
  }
  return true;
}

static bool convert(void *context, tr_error *error) {
  conversion *job = context;
  job->root = tr_node_new(job->arena, TR_NODE_NULL);
  return fill_node(job->arena, job->json, 0, job->root) ||
         tr_refuse(error, "nested more than %d deep", TR_MAX_NESTING);
}

/* Python writes Infinity and NaN, which JSON lacks. They become strings. */
static const char *with_python_words_quoted(tr_arena *arena, const char *text) {
  static const char *const words[] = {"-Infinity", "Infinity", "NaN"};
  tr_string quoted = {arena};
  const char *copied = text;
  bool in_string = false;
  for (const char *next = text; *next; next += 1 + (*next == '\\' && next[1])) {
    in_string ^= *next == '"';
    for (int i = 0; !in_string && next >= copied && i < TR_COUNT(words); i++) {
      if (*next != *words[i] || !tr_starts_with(next, words[i]))
        continue;
      tr_concat(&quoted, "%.*s\"%s\"", (int)(next - copied), copied, words[i]);
      copied = next + strlen(words[i]);
    }
  }
  return quoted.length ? tr_format(arena, "%s%s", quoted.bytes, copied) : text;
}

tr_node *tr_parse_json(tr_arena *arena, const char *name, const char *text, tr_error *error) {
  json_error_t fault;
  text = with_python_words_quoted(arena, text);
  conversion job = {arena, json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault)};
  if (!job.json) {
    tr_refuse(error, "%s:%d: not valid JSON: %s", name, fault.line, fault.text);
    return NULL;
  }
  bool converted = tr_guard(arena, convert, &job, error) || tr_error_at(error, "%s", name);
  json_decref(job.json);
  return converted ? job.root : NULL;
}

static json_t *json_of_text(const char *text) {
  json_t *json = json_string(text);
  char *ascii = json ? NULL : tr_ascii_copy(text);
  json = ascii ? json_string(ascii) : json;
  free(ascii);
  return json;
}

/* NULL when memory runs out. */
static json_t *json_of(const tr_node *node) {
  switch (node->kind) {
  case TR_NODE_NULL:
    return json_null();
  case TR_NODE_BOOL:
    return json_boolean(node->integer);
  case TR_NODE_INTEGER:
    return json_integer(node->integer);
  case TR_NODE_REAL:
    return isfinite(node->real) ? json_real(node->real) : json_null();
  case TR_NODE_TEXT:
    return node->text ? json_of_text(node->text) : json_null();
  default:
    break;
  }
  json_t *json = node->kind == TR_NODE_MAP ? json_object() : json_array();
  for (int64_t i = 0; i < node->children.count; i++) {
    const tr_node *child = node->children.items[i];
    if (node->kind == TR_NODE_MAP ? json_object_set_new(json, child->key, json_of(child))
                                  : json_array_append_new(json, json_of(child))) {
      json_decref(json);
      return NULL;
    }
  }
  return json;
}

char *tr_format_json(tr_arena *arena, const tr_node *node) {
  json_t *json = json_of(node);
  char *dumped = json_dumps(json, DUMP_FLAGS);
  json_decref(json);
  return tr_adopt_text(arena, dumped);
}

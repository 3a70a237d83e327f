#include "sim/study/input/python_config.h"

#include "model/base/document.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/study/input/python_value.h"

#include <assert.h>
#include <string.h>

enum { MOST_VALUES = 1000 }; /* in the variable */

typedef struct {
  tr_map names;
  const char *variable;
  bool in_definition; /* of a function or a class, whose names are its own */
} reader;

static void **place_of(reader *in, const char *name) {
  return tr_map_at(&in->names, name, strlen(name));
}

static void forget(reader *in, const char *name, int line) {
  tr_node *value = *place_of(in, name) = TR_NEW(in->names.arena, tr_node);
  *value = tr_unknown_at(line);
}

/* In place, since other names and dicts may share it. */
static void spoil(tr_node *value, int line, int depth) {
  if (!value || (value->kind != TR_NODE_MAP && value->kind != TR_NODE_LIST))
    return;
  tr_node before = *value;
  *value = tr_unknown_at(line);
  for (int64_t i = 0; depth < TR_MAX_NESTING && i < before.children.count; i++)
    spoil(tr_item_value(&before, i), line, depth + 1);
}

/* The last = or += of the statement, before which its targets stand; else its first token. */
static const tr_token *end_of_targets(tr_tokens all) {
  assert(all.first < all.end);
  static const char *const comparisons[] = {"==", "!=", "<=", ">=", NULL};
  for (const tr_token *token = all.end - 1; token > all.first; token--)
    if (!token->depth && token->kind == TR_PY_SIGN && strchr(token->text, '=') &&
        !tr_token_is_any(token, comparisons))
      return token;
  return all.first;
}

/* A dict may change where it is a target, has a method called, or is handed to a function. */
static void spoil_changed(reader *in, tr_tokens all, const tr_token *targets_end) {
  static const char *const harmless[] = {"dict", "print", "len", "str", "repr", "int", NULL};
  static const char *const changers[] = {"update",     "pop",    "popitem", "clear",
                                         "setdefault", "append", "extend",  "insert",
                                         "reverse",    "sort",   "remove",  NULL};
  bool may_change = tr_token_is(all.first, "del");
  int handed_from = 0; /* the depth of the outermost call's arguments */
  for (const tr_token *token = all.first; token + 1 < all.end; token++)
    may_change = may_change || (tr_token_is(token, ".") && tr_token_is_any(token + 1, changers));
  for (const tr_token *token = all.first; token < all.end; token++) {
    const tr_token *next = token + 1 < all.end ? token + 1 : token;
    handed_from = token->depth < handed_from ? 0 : handed_from;
    if (!handed_from && token > all.first && tr_token_is(token, "(") &&
        token[-1].kind == TR_PY_NAME && !tr_token_is_any(token - 1, harmless))
      handed_from = token->depth + 1;
    bool is_part = tr_token_is(next, "[") || tr_token_is(next, ".");
    bool is_handed = handed_from && !is_part && !tr_token_is(next, "=");
    bool is_target = token < targets_end && (is_part || !tr_token_is(targets_end, "="));
    if (token->kind == TR_PY_NAME && (is_handed || is_target || (may_change && is_part)))
      spoil(*place_of(in, token->text), token->line, 0);
  }
}

static void forget_bound(reader *in, tr_tokens all, const tr_token *targets_end) {
  static const char *const binders[] = {"import", "for", "as", "del", "global", NULL};
  static const char *const definers[] = {"def", "class", NULL};
  bool binds = false;
  for (const tr_token *token = all.first; token < all.end; token++) {
    const tr_token *next = token + 1 < all.end ? token + 1 : token;
    bool is_whole = !tr_token_is(next, "[") && !tr_token_is(next, ".");
    bool is_bound = binds || token < targets_end || tr_token_is(next, ":=");
    if (token->kind == TR_PY_NAME && is_whole && is_bound)
      forget(in, token->text, token->line);
    if (tr_token_is(token, "import") && tr_token_is(next, "*"))
      forget(in, in->variable, token->line);
    binds = tr_token_is_any(token, binders) || tr_token_is_any(token, definers) ||
            (binds && !tr_token_is(token, "in") && !tr_token_is(token, ":") &&
             !tr_token_is_any(all.first, definers));
  }
}

/* a = b = VALUE, or a: TYPE = VALUE. */
static bool assign(reader *in, tr_tokens all, const tr_token *equals) {
  static const char *const blocks[] = {"else", "try", "except", "finally", NULL};
  bool typed =
      all.first < equals && tr_token_is(all.first + 1, ":") && !tr_token_is_any(all.first, blocks);
  const tr_token *names_end = typed ? all.first + 1 : equals;
  if (equals == all.first || !tr_token_is(equals, "="))
    return false;
  for (const tr_token *token = all.first; token < names_end; token++)
    if ((token - all.first) % 2 ? !tr_token_is(token, "=") : token->kind != TR_PY_NAME)
      return false;
  tr_node *value = tr_evaluate_python(&in->names, (tr_tokens){equals + 1, all.end});
  for (const tr_token *token = all.first; token < names_end; token += 2)
    *place_of(in, token->text) = value;
  return true;
}

static void read_statement(reader *in, tr_python_statement statement) {
  tr_tokens all = statement.tokens;
  const tr_token *targets_end = end_of_targets(all);
  if (!statement.indented)
    in->in_definition = tr_token_is(all.first, "def") || tr_token_is(all.first, "class");
  spoil_changed(in, all, targets_end);
  bool is_local = statement.indented && in->in_definition && !tr_token_is(all.first, "global");
  if (!is_local && (statement.indented || !assign(in, all, targets_end)))
    forget_bound(in, all, targets_end);
}

/* Returns the value that is unknown or too large, or NULL. */
static const tr_node *copy_known(tr_arena *arena, const tr_node *value, int *count, tr_node *copy) {
  if (tr_is_unknown(value) || ++*count > MOST_VALUES)
    return value;
  copy->kind = value->kind == TR_NODE_REAL ? TR_NODE_TEXT : value->kind;
  copy->line = value->line;
  copy->text = value->kind == TR_NODE_REAL ? tr_format_quantity(arena, value->real, TR_UNITLESS)
                                           : tr_node_text(value);
  const tr_node *fault = NULL;
  for (int64_t i = 0; !fault && i < value->children.count; i++)
    fault = copy_known(arena, tr_item_value(value, i), count,
                       tr_add_node(arena, copy, value->children.items[i]->key, TR_NODE_NULL));
  return fault;
}

bool tr_parse_python_variable(tr_arena *arena, const char *name, const char *text,
                              const char *variable, const tr_node **value, tr_error *error) {
  tr_python_statements statements;
  if (!tr_split_python(arena, name, text, &statements, error))
    return false;
  if (!statements.count)
    return tr_refuse(error, "%s: the file is empty", name);
  reader in = {{arena}, variable};
  for (int64_t i = 0; i < statements.count; i++)
    read_statement(&in, statements.items[i]);
  const tr_node *last = *place_of(&in, variable);
  tr_node *copy = last ? tr_node_new(arena, TR_NODE_NULL) : NULL;
  const tr_node *fault = last ? copy_known(arena, last, &(int){0}, copy) : NULL;
  *value = copy;
  return !fault || tr_refuse(error,
                             "%s:%d: %s depends on this line, whose effect only running the file "
                             "would tell; assign a plain value, or use the flags",
                             name, fault->line, variable);
}

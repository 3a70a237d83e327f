/* The expressions of a framework file, such as `tp > 1 and not sequence_parallel`. They are parsed
 * and their types are checked once; to evaluate one allocates nothing.
 *
 * A field that a row lacks has no value, and neither has what is computed from it, except that
 * false wins in `and` and true in `or`. So a search can ask about a layout that is half chosen. */
#pragma once

#include "model/base/map.h"
#include "model/base/node.h"
#include "sim/ops/launch/facts.h"

typedef struct tr_expression tr_expression;

/* The names that a file defines. Each is parsed when it is first used. */
typedef struct {
  tr_arena *arena;
  const tr_node *definitions; /* a map, or NULL */
  tr_map parsed;              /* expressions and words, by the address of their node */
  int depth;
} tr_scope;

const tr_expression *tr_parse_expression(tr_scope *scope, const char *text, tr_error *error);

/* The same, but a text is refused. */
const tr_expression *tr_parse_condition(tr_scope *scope, const char *text, tr_error *error);

/* A definition may not hide a field, a fact or a word of the language. */
bool tr_check_new_name(const char *name, tr_error *error);

tr_value tr_evaluate(const tr_expression *expression, const tr_subject *subject);

/* It has a value, and that is not 0. */
bool tr_holds(const tr_expression *condition, const tr_subject *subject);

/* The value as a word of a command; a field's text is quoted if a shell needs that. NULL if it has
 * no value. */
const char *tr_spell(const tr_expression *expression, const tr_subject *subject);

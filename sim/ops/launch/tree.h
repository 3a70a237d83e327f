/* A parsed expression, as parse.c makes it and evaluate.c walks it. */
#pragma once

#include "sim/ops/launch/expression.h"

/* The operators, then the leaves. */
typedef enum {
  TR_EXPR_OR,
  TR_EXPR_AND,
  TR_EXPR_NOT,
  TR_EXPR_EQUAL,
  TR_EXPR_UNEQUAL,
  TR_EXPR_AT_MOST,
  TR_EXPR_AT_LEAST,
  TR_EXPR_LESS,
  TR_EXPR_MORE,
  TR_EXPR_IN,
  TR_EXPR_PLUS,
  TR_EXPR_MINUS,
  TR_EXPR_TIMES,
  TR_EXPR_OVER,
  TR_EXPR_MODULO,
  TR_EXPR_ELSE,
  TR_EXPR_HAS,
  TR_EXPR_CONSTANT,
  TR_EXPR_FIELD,
  TR_EXPR_FACT,
} tr_expression_kind;

struct tr_expression {
  tr_expression_kind kind;
  bool is_text;
  const tr_expression *left, *right; /* `not` and `has` have only the left */
  tr_value constant;
  tr_field_id field, chosen; /* an answer's choice stands in for a question's best or auto */
  const tr_fact *fact;
  const char *const *choices; /* of a text, or NULL */
  int terms;                  /* in the whole tree, with a definition counted wherever it is used */
};

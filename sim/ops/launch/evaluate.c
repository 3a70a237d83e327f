#include "model/base/shell.h"
#include "model/base/text.h"
#include "sim/ops/launch/tree.h"

#include <assert.h>
#include <inttypes.h>

static const tr_value no_value;

static tr_value number(int64_t value) {
  return (tr_value){true, .integer = value};
}

static bool is_among(const char *word, const char *list) {
  for (size_t length = strlen(word);; list++) {
    size_t own = strcspn(list, "+,");
    if (own == length && !strncmp(list, word, length))
      return true;
    if (!*(list += own))
      return false;
  }
}

static tr_value combine(tr_expression_kind kind, int64_t a, int64_t b) {
  int64_t result;
  switch (kind) {
  case TR_EXPR_PLUS:
    return __builtin_add_overflow(a, b, &result) ? no_value : number(result);
  case TR_EXPR_MINUS:
    return __builtin_sub_overflow(a, b, &result) ? no_value : number(result);
  case TR_EXPR_TIMES:
    return __builtin_mul_overflow(a, b, &result) ? no_value : number(result);
  case TR_EXPR_OVER:
  case TR_EXPR_MODULO:
    return b <= 0 ? no_value : number(kind == TR_EXPR_OVER ? a / b : a % b);
  case TR_EXPR_LESS:
  case TR_EXPR_AT_LEAST:
    return number((a < b) == (kind == TR_EXPR_LESS));
  case TR_EXPR_MORE:
  case TR_EXPR_AT_MOST:
    return number((a > b) == (kind == TR_EXPR_MORE));
  default:
    assert(kind == TR_EXPR_EQUAL || kind == TR_EXPR_UNEQUAL);
    return number((a == b) == (kind == TR_EXPR_EQUAL));
  }
}

/* Most operands are fields or constants, and a search evaluates millions. */
static inline tr_value value_of(const tr_expression *e, const tr_subject *subject) {
  if (e->kind == TR_EXPR_FIELD)
    return subject->row->values[tr_has(subject->row, e->chosen) ? e->chosen : e->field];
  return e->kind == TR_EXPR_CONSTANT ? e->constant : tr_evaluate(e, subject);
}

/* `and` and `or`, which one side can decide while the other has no value. */
static tr_value connect(const tr_expression *e, tr_value left, const tr_subject *subject) {
  bool decisive = e->kind == TR_EXPR_OR;
  if (left.given && (left.integer != 0) == decisive)
    return number(decisive);
  tr_value right = value_of(e->right, subject);
  if (right.given && (right.integer != 0) == decisive)
    return number(decisive);
  return left.given && right.given ? number(!decisive) : no_value;
}

tr_value tr_evaluate(const tr_expression *e, const tr_subject *subject) {
  if (e->kind >= TR_EXPR_CONSTANT)
    return e->fact ? e->fact->of(subject) : value_of(e, subject);
  tr_value left = value_of(e->left, subject);
  if (e->kind == TR_EXPR_OR || e->kind == TR_EXPR_AND)
    return connect(e, left, subject);
  if (e->kind == TR_EXPR_HAS)
    return number(left.given);
  if (e->kind == TR_EXPR_ELSE)
    return left.given ? left : value_of(e->right, subject);
  tr_value right = left.given && e->right ? value_of(e->right, subject) : left;
  if (!right.given)
    return no_value;
  if (e->kind == TR_EXPR_NOT)
    return number(!left.integer);
  if (e->kind == TR_EXPR_IN)
    return number(is_among(left.text, right.text));
  return e->left->is_text ? combine(e->kind, strcmp(left.text, right.text), 0)
                          : combine(e->kind, left.integer, right.integer);
}

bool tr_holds(const tr_expression *condition, const tr_subject *subject) {
  assert(!condition->is_text);
  tr_value value = tr_evaluate(condition, subject);
  return value.given && value.integer;
}

const char *tr_spell(const tr_expression *e, const tr_subject *subject) {
  if (e->kind == TR_EXPR_ELSE)
    return tr_spell(tr_evaluate(e->left, subject).given ? e->left : e->right, subject);
  tr_value value = tr_evaluate(e, subject);
  if (!value.given)
    return NULL;
  if (!e->is_text)
    return tr_format(subject->arena, "%" PRId64, value.integer);
  return e->kind == TR_EXPR_FIELD ? tr_shell_word(subject->arena, value.text) : value.text;
}

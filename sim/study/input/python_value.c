#include "sim/study/input/python_value.h"

#include "model/base/text.h"
#include "model/base/units.h"

#include <math.h>
#include <string.h>

enum { LONGEST_CHAIN = 64 }; /* of operators and subscripts, which bounds the recursion */

static tr_node *kept(const tr_map *names, tr_node value) {
  return memcpy(TR_NEW(names->arena, tr_node), &value, sizeof value);
}

static tr_node *unknown(const tr_map *names, const tr_token *at) {
  return kept(names, tr_unknown_at(at->line));
}

static tr_node *number(const tr_map *names, const tr_token *at, double value) {
  return isfinite(value) ? kept(names, (tr_node){TR_NODE_REAL, at->line, .real = value})
                         : unknown(names, at);
}

static double number_in(const tr_node *value) {
  return value->kind == TR_NODE_REAL ? value->real : NAN;
}

static tr_node *evaluate_token(tr_map *names, const tr_token *token) {
  if (token->kind == TR_PY_STRING)
    return kept(names, (tr_node){TR_NODE_TEXT, token->line, .text = token->text});
  if (tr_token_is(token, "None"))
    return kept(names, (tr_node){TR_NODE_NULL, token->line});
  if (token->kind == TR_PY_NAME) {
    tr_node *value = *tr_map_at(names, token->text, strlen(token->text));
    return value ? value : unknown(names, token);
  }
  char *digits = TR_ARRAY(names->arena, char, (int64_t)strlen(token->text) + 1), *end = digits;
  for (const char *letter = token->text; *letter; letter++)
    if (*letter != '_')
      *end++ = *letter;
  double value;
  return number(names, token, tr_parse_real(digits, &value, NULL) ? value : NAN);
}

/* `mark` parts a key from its value: = in dict(), : in braces, and NULL in a list. A later key
 * replaces an earlier one. */
static tr_node *evaluate_items(tr_map *names, tr_tokens inside, const char *mark) {
  tr_node *all = kept(names, (tr_node){mark ? TR_NODE_MAP : TR_NODE_LIST, inside.end->line});
  for (const tr_token *comma; inside.first < inside.end; inside.first = comma + 1) {
    comma = tr_find_token(inside, ",");
    const tr_token *key = inside.first;
    bool has_key = mark && comma - key > 2 && tr_token_is(key + 1, mark) &&
                   key->kind == (*mark == '=' ? TR_PY_NAME : TR_PY_STRING);
    if (mark ? !has_key : comma == key || tr_token_is(key, "*"))
      return unknown(names, key);
    tr_node *item = mark ? tr_node_get(all, key->text) : NULL;
    item = item ? item : tr_add_node(names->arena, all, mark ? key->text : NULL, TR_NODE_LIST);
    item->children.count = 0;
    *TR_PUSH(names->arena, &item->children) =
        tr_evaluate_python(names, (tr_tokens){key + (mark ? 2 : 0), comma});
  }
  return all;
}

static tr_node *subscript(const tr_map *names, tr_node *of, const tr_node *index,
                          const tr_token *at) {
  const tr_node *item = index->kind == TR_NODE_TEXT ? tr_node_get(of, index->text) : NULL;
  double place = number_in(index) + (number_in(index) < 0 ? (double)tr_node_length(of) : 0);
  if (place >= 0 && place < (double)tr_node_length(of))
    item = tr_node_item(of, (int64_t)place);
  return item ? item->children.items[0] : tr_is_unknown(of) ? of : unknown(names, at);
}

/* The expression ends with a bracket. */
static tr_node *evaluate_brackets(tr_map *names, tr_tokens all) {
  const tr_token *open = all.end - 2;
  while (open->depth > all.first->depth)
    open--;
  tr_tokens before = {all.first, open}, inside = {open + 1, all.end - 1};
  bool is_call = open == all.first + 1 && tr_token_is(open, "(");
  if (open == all.first && tr_token_is(open, "(") && tr_find_token(inside, ",") == inside.end)
    return tr_evaluate_python(names, inside);
  if (open == all.first)
    return evaluate_items(names, inside, tr_token_is(open, "{") ? ":" : NULL);
  if (is_call && tr_token_is(all.first, "dict"))
    return evaluate_items(names, inside, "=");
  if (is_call && tr_token_is(all.first, "int"))
    return number(names, open, trunc(number_in(tr_evaluate_python(names, inside))));
  if (tr_token_is(open, "["))
    return subscript(names, tr_evaluate_python(names, before), tr_evaluate_python(names, inside),
                     open);
  return unknown(names, open);
}

static bool ends_operand(const tr_token *token) {
  return token->kind != TR_PY_SIGN || strchr(")]}", *token->text);
}

/* The operator that is applied last, or NULL. Only powers group from the right. */
static const tr_token *last_applied(tr_tokens all) {
  static const char *const levels[][5] = {{"+", "-"}, {"*", "/", "//", "%"}};
  for (int level = 0; level < 2; level++)
    for (const tr_token *sign = all.end - 2; sign > all.first; sign--)
      if (sign->depth == all.first->depth && tr_token_is_any(sign, levels[level]) &&
          ends_operand(sign - 1))
        return sign;
  const tr_token *power = tr_token_is(all.first, "-") ? all.first : tr_find_token(all, "**");
  return power < all.end ? power : NULL;
}

static double apply(const tr_token *sign, double a, double b) {
  if (isnan(a) || isnan(b))
    return NAN;
  if (tr_token_is(sign, "**"))
    return pow(a, b);
  if (tr_token_is(sign, "//"))
    return floor(a / b);
  switch (*sign->text) {
  case '+':
    return a + b;
  case '-':
    return a - b;
  case '*':
    return a * b;
  case '/':
    return a / b;
  default:
    return a - b * floor(a / b);
  }
}

static tr_node *evaluate_operator(tr_map *names, tr_tokens all, const tr_token *sign) {
  bool negates = sign == all.first && tr_token_is(sign, "-");
  tr_node *left =
      negates ? number(names, sign, 0) : tr_evaluate_python(names, (tr_tokens){all.first, sign});
  tr_node *right = tr_evaluate_python(names, (tr_tokens){sign + 1, all.end});
  if (tr_is_unknown(left) || tr_is_unknown(right))
    return tr_is_unknown(left) ? left : right;
  return number(names, sign, apply(sign, number_in(left), number_in(right)));
}

tr_node *tr_evaluate_python(tr_map *names, tr_tokens all) {
  int64_t chain = 0;
  for (const tr_token *token = all.first; token < all.end; token++)
    chain += token->depth == all.first->depth;
  const tr_token *before = all.first - 1; /* an expression follows its = or its bracket */
  if (!chain || chain > LONGEST_CHAIN)
    return unknown(names, chain ? all.first : before);
  if (all.end - all.first == 1)
    return evaluate_token(names, all.first);
  const tr_token *sign = last_applied(all), *last = all.end - 1;
  if (sign)
    return evaluate_operator(names, all, sign);
  return last->kind == TR_PY_SIGN && ends_operand(last) ? evaluate_brackets(names, all)
                                                        : unknown(names, all.first);
}

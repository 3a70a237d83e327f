#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/ops/launch/tree.h"

#include <assert.h>
#include <ctype.h>

/* A definition counts in full wherever it is used, so these bound the stack and the time. */
enum { MOST_DEPTH = 64, MOST_TERMS = 1000 };

/* The higher precedence binds the tighter. Of two that start alike, the longer comes first. */
static const struct {
  const char *spelling;
  int precedence;
} operators[TR_EXPR_CONSTANT] = {
    [TR_EXPR_OR] = {"or", 1},       [TR_EXPR_AND] = {"and", 2},    [TR_EXPR_NOT] = {"not", 3},
    [TR_EXPR_EQUAL] = {"==", 4},    [TR_EXPR_UNEQUAL] = {"!=", 4}, [TR_EXPR_AT_MOST] = {"<=", 4},
    [TR_EXPR_AT_LEAST] = {">=", 4}, [TR_EXPR_LESS] = {"<", 4},     [TR_EXPR_MORE] = {">", 4},
    [TR_EXPR_IN] = {"in", 4},       [TR_EXPR_PLUS] = {"+", 5},     [TR_EXPR_MINUS] = {"-", 5},
    [TR_EXPR_TIMES] = {"*", 6},     [TR_EXPR_OVER] = {"/", 6},     [TR_EXPR_MODULO] = {"%", 6},
    [TR_EXPR_ELSE] = {"else", 7},   [TR_EXPR_HAS] = {"has", 8},
};
_Static_assert(TR_EXPR_AT_MOST < TR_EXPR_LESS && TR_EXPR_AT_LEAST < TR_EXPR_MORE,
               "<= is tried before <");

/* ---- Names */

typedef struct {
  tr_scope *scope;
  const char *next;
  tr_error *error;
} parser;

static const tr_fact *find_fact(const char *name) {
  for (const tr_fact *fact = tr_facts; fact->name; fact++)
    if (tr_same_name(fact->name, name))
      return fact;
  return NULL;
}

static int find_truth(const char *name) {
  return tr_find_name((const char *[]){"false", "true", NULL}, name);
}

bool tr_check_new_name(const char *name, tr_error *error) {
  bool is_taken = tr_find_field(name) >= 0 || find_fact(name) || find_truth(name) >= 0;
  for (int i = 0; i < TR_COUNT(operators); i++)
    is_taken |= tr_same_name(operators[i].spelling, name);
  if (!isalpha((unsigned char)*name) || name[tr_name_length(name)])
    return tr_refuse(error, "a name is a letter, then letters, digits and _");
  return !is_taken || tr_refuse(error, "the name has a meaning already; choose another");
}

static const tr_expression *leaf(const parser *p, tr_expression made) {
  tr_expression *kept = TR_NEW(p->scope->arena, tr_expression);
  *kept = made;
  kept->terms = 1;
  return kept;
}

static const tr_expression *read_field(const parser *p, tr_field_id id) {
  const tr_field *field = &tr_fields[id];
  int chosen = tr_find_field(tr_format(p->scope->arena, "chosen_%s", field->name));
  if (field->type == TR_TYPE_REAL) {
    tr_refuse(p->error, "%s is no whole number, and expressions have no others", field->name);
    return NULL;
  }
  return leaf(p, (tr_expression){TR_EXPR_FIELD, field->type == TR_TYPE_TEXT, .field = id,
                                 .chosen = chosen < 0 ? id : (tr_field_id)chosen,
                                 .choices = field->choices});
}

static const tr_expression *read_definition(const parser *p, const tr_node *node) {
  if (node->kind != TR_NODE_TEXT) {
    tr_refuse(p->error, "%.100s stands for words, so it can only stand alone in {}", node->key);
    return NULL;
  }
  void **place = tr_map_at(&p->scope->parsed, &node, sizeof node);
  if (!*place)
    *place = (void *)tr_parse_expression(p->scope, node->text, p->error);
  return *place;
}

static const tr_expression *refuse_name(const parser *p, const char *name) {
  const tr_node *defined = p->scope->definitions;
  tr_nearest nearest = {name};
  for (int field = 0; field < TR_FIELD_COUNT; field++)
    tr_nearest_offer(&nearest, tr_fields[field].name);
  for (const tr_fact *fact = tr_facts; fact->name; fact++)
    tr_nearest_offer(&nearest, fact->name);
  for (int64_t i = 0; defined && i < defined->children.count; i++)
    tr_nearest_offer(&nearest, defined->children.items[i]->key);
  tr_refuse(p->error, "unknown name '%.100s'", name);
  tr_suggest(&nearest, "a text needs 'quotes', and `tilerank frameworks --help` lists the facts",
             p->error);
  return NULL;
}

static const tr_expression *read_name(const parser *p, const char *name) {
  const tr_node *defined = tr_node_get(p->scope->definitions, name);
  const tr_fact *fact = find_fact(name);
  int field = tr_find_field(name);
  int64_t value = find_truth(name);
  if (value >= 0 || isdigit((unsigned char)*name))
    return value >= 0 || tr_parse_integer(name, 0, INT64_MAX, &value, p->error)
               ? leaf(p, (tr_expression){TR_EXPR_CONSTANT, .constant = {true, .integer = value}})
               : NULL;
  if (fact)
    return leaf(
        p, (tr_expression){TR_EXPR_FACT, fact->is_text, .fact = fact, .choices = fact->choices});
  return field >= 0 ? read_field(p, (tr_field_id)field)
         : defined  ? read_definition(p, defined)
                    : refuse_name(p, name);
}

/* ---- Types */

/* A misspelt choice would never be equal. */
static bool check_choices(const parser *p, const tr_expression *named, const tr_expression *typed) {
  if (!named->choices || typed->kind != TR_EXPR_CONSTANT)
    return true;
  for (const char *next = typed->constant.text;; next++) {
    const char *word = tr_copy_text(p->scope->arena, next, strcspn(next, "+"));
    int index;
    if (!tr_choose_name("value", named->choices, word, &index, p->error))
      return false;
    if (strcmp(named->choices[index], word) != 0)
      return tr_refuse(p->error, "write '%s', not '%s'", named->choices[index], word);
    if (!*(next += strlen(word)))
      return true;
  }
}

static bool check_types(const parser *p, const tr_expression *e) {
  const char *spelling = operators[e->kind].spelling;
  bool left = e->left->is_text, right = e->right && e->right->is_text;
  if (e->kind == TR_EXPR_IN && !(left && right))
    return tr_refuse(p->error, "'in' takes a text and a list, as in dtype in 'fp8+fp4'");
  if (e->kind != TR_EXPR_EQUAL && e->kind != TR_EXPR_UNEQUAL && e->kind != TR_EXPR_IN &&
      e->kind != TR_EXPR_ELSE)
    return e->kind == TR_EXPR_HAS || !(left || right) ||
           tr_refuse(p->error, "'%s' does not take a text; compare it with ==", spelling);
  if (left != right)
    return tr_refuse(p->error, "'%s' has a text on one side and a number on the other", spelling);
  return check_choices(p, e->left, e->right) && check_choices(p, e->right, e->left);
}

static const tr_expression *apply(const parser *p, tr_expression_kind kind,
                                  const tr_expression *left, const tr_expression *right) {
  assert(kind < TR_EXPR_CONSTANT && !right == (kind == TR_EXPR_NOT || kind == TR_EXPR_HAS));
  tr_expression *e = TR_NEW(p->scope->arena, tr_expression);
  *e = (tr_expression){kind,
                       kind == TR_EXPR_ELSE && left->is_text,
                       left,
                       right,
                       .choices = kind == TR_EXPR_ELSE ? left->choices : NULL,
                       .terms = 1 + left->terms + (right ? right->terms : 0)};
  if (e->terms > MOST_TERMS) {
    tr_refuse(p->error, "with its definitions it has over %d terms", MOST_TERMS);
    return NULL;
  }
  return check_types(p, e) ? e : NULL;
}

/* ---- Parsing, by precedence climbing */

static bool take(parser *p, const char *spelling) {
  p->next += strspn(p->next, " \t\r\n");
  size_t length = strlen(spelling);
  bool is_next = !strncmp(p->next, spelling, length) &&
                 (!tr_name_length(spelling) || tr_name_length(p->next) == length);
  p->next += is_next ? length : 0;
  return is_next;
}

static const tr_expression *expected(const parser *p, const char *what) {
  tr_refuse(p->error, *p->next ? "expected %s before \"%.30s\"" : "expected %s at the end%s", what,
            p->next);
  return NULL;
}

/* Reads on while the operators have at least this precedence. */
static const tr_expression *read_binding(parser *p, int precedence);

static const tr_expression *read_operand(parser *p) {
  tr_expression_kind prefix = take(p, "not")   ? TR_EXPR_NOT
                              : take(p, "has") ? TR_EXPR_HAS
                                               : TR_EXPR_CONSTANT;
  if (prefix != TR_EXPR_CONSTANT) {
    const tr_expression *operand = read_binding(p, operators[prefix].precedence);
    return operand ? apply(p, prefix, operand, NULL) : NULL;
  }
  if (take(p, "(")) {
    const tr_expression *inner = read_binding(p, 0);
    return !inner || take(p, ")") ? inner : expected(p, "')'");
  }
  bool is_quoted = take(p, "'");
  size_t length = is_quoted ? strcspn(p->next, "'") : tr_name_length(p->next);
  const char *text = tr_copy_text(p->scope->arena, p->next, length);
  p->next += length;
  if (!is_quoted)
    return length ? read_name(p, text) : expected(p, "a name, a number or a 'text'");
  return take(p, "'")
             ? leaf(p, (tr_expression){TR_EXPR_CONSTANT, true, .constant = {true, .text = text}})
             : expected(p, "a closing quote");
}

/* TR_EXPR_CONSTANT if none follows. */
static tr_expression_kind take_infix(parser *p, int precedence) {
  tr_expression_kind kind = 0;
  while (kind < TR_EXPR_CONSTANT &&
         (kind == TR_EXPR_NOT || kind == TR_EXPR_HAS || operators[kind].precedence < precedence ||
          !take(p, operators[kind].spelling)))
    kind++;
  return kind;
}

static const tr_expression *read_binding(parser *p, int precedence) {
  if (p->scope->depth == MOST_DEPTH) {
    tr_refuse(p->error, "it nests too deeply; does a definition use itself?");
    return NULL;
  }
  p->scope->depth++;
  const tr_expression *left = read_operand(p);
  for (tr_expression_kind kind; left && (kind = take_infix(p, precedence)) != TR_EXPR_CONSTANT;) {
    const tr_expression *right = read_binding(p, operators[kind].precedence + 1);
    left = right ? apply(p, kind, left, right) : NULL;
  }
  p->scope->depth--;
  return left;
}

const tr_expression *tr_parse_expression(tr_scope *scope, const char *text, tr_error *error) {
  parser p = {scope, text, error};
  const tr_expression *whole = read_binding(&p, 0);
  return !whole || !*p.next ? whole : expected(&p, "an operator, such as == or and,");
}

const tr_expression *tr_parse_condition(tr_scope *scope, const char *text, tr_error *error) {
  const tr_expression *condition = tr_parse_expression(scope, text, error);
  if (!condition || !condition->is_text)
    return condition;
  tr_refuse(error, "a text is no condition; compare it with ==, or put `has` before it");
  return NULL;
}

#include "sim/ops/launch/expression.h"

#include "model/base/integer.h"
#include "model/base/shell.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* A definition counts in full wherever it is used, so these bound the stack and the time. */
enum { MOST_DEPTH = 64, MOST_TERMS = 1000 };

// clang-format off
typedef enum {
  OR, AND, NOT, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, MORE, IN,
  PLUS, MINUS, TIMES, OVER, MODULO, ELSE, HAS, CONSTANT, FIELD, FACT
} operation;

/* The higher rank binds the tighter. */
static const struct { const char *spelling; int rank; } operators[CONSTANT] = {
    [OR] = {"or", 1}, [AND] = {"and", 2}, [NOT] = {"not", 3},
    [EQUAL] = {"==", 4}, [UNEQUAL] = {"!=", 4}, [AT_MOST] = {"<=", 4}, [AT_LEAST] = {">=", 4},
    [LESS] = {"<", 4}, [MORE] = {">", 4}, [IN] = {"in", 4},
    [PLUS] = {"+", 5}, [MINUS] = {"-", 5}, [TIMES] = {"*", 6}, [OVER] = {"/", 6},
    [MODULO] = {"%", 6}, [ELSE] = {"else", 7}, [HAS] = {"has", 8},
};
// clang-format on

struct tr_expression {
  operation does;
  bool is_text;
  const tr_expression *left, *right; /* `not` and `has` have only the left */
  tr_value constant;
  tr_field_id field, chosen; /* an answer's choice stands in for a question's best or auto */
  const tr_fact *fact;
  const char *const *choices; /* of a text, or NULL */
  int terms;
};

/* ---- Evaluating */

static const tr_value open_value;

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

static tr_value combine(operation does, int64_t a, int64_t b) {
  int64_t result;
  switch (does) {
  case PLUS:
    return __builtin_add_overflow(a, b, &result) ? open_value : number(result);
  case MINUS:
    return __builtin_sub_overflow(a, b, &result) ? open_value : number(result);
  case TIMES:
    return __builtin_mul_overflow(a, b, &result) ? open_value : number(result);
  case OVER:
  case MODULO:
    return b <= 0 ? open_value : number(does == OVER ? a / b : a % b);
  case LESS:
  case AT_LEAST:
    return number((a < b) == (does == LESS));
  case MORE:
  case AT_MOST:
    return number((a > b) == (does == MORE));
  default:
    return number((a == b) == (does == EQUAL));
  }
}

static tr_value connect(const tr_expression *e, tr_value left, const tr_subject *subject) {
  bool decisive = e->does == OR;
  if (left.given && (left.integer != 0) == decisive)
    return number(decisive);
  tr_value right = tr_evaluate(e->right, subject);
  if (right.given && (right.integer != 0) == decisive)
    return number(decisive);
  return left.given && right.given ? number(!decisive) : open_value;
}

tr_value tr_evaluate(const tr_expression *e, const tr_subject *subject) {
  if (e->does == FIELD)
    return subject->row->values[tr_has(subject->row, e->chosen) ? e->chosen : e->field];
  if (e->does >= CONSTANT)
    return e->fact ? e->fact->of(subject) : e->constant;
  tr_value left = tr_evaluate(e->left, subject);
  if (e->does == OR || e->does == AND)
    return connect(e, left, subject);
  if (e->does == HAS)
    return number(left.given);
  if (e->does == ELSE)
    return left.given ? left : tr_evaluate(e->right, subject);
  tr_value right = left.given && e->right ? tr_evaluate(e->right, subject) : left;
  if (!right.given)
    return open_value;
  if (e->does == NOT)
    return number(!left.integer);
  if (e->does == IN)
    return number(is_among(left.text, right.text));
  return e->left->is_text ? combine(e->does, strcmp(left.text, right.text), 0)
                          : combine(e->does, left.integer, right.integer);
}

bool tr_holds(const tr_expression *condition, const tr_subject *subject) {
  tr_value value = tr_evaluate(condition, subject);
  return value.given && value.integer;
}

const char *tr_spell(const tr_expression *e, const tr_subject *subject) {
  if (e->does == ELSE)
    return tr_spell(tr_evaluate(e->left, subject).given ? e->left : e->right, subject);
  tr_value value = tr_evaluate(e, subject);
  if (!value.given)
    return NULL;
  if (!e->is_text)
    return tr_format(subject->arena, "%" PRId64, value.integer);
  return e->does == FIELD ? tr_shell_word(subject->arena, value.text) : value.text;
}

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
  return leaf(p, (tr_expression){FIELD, field->type == TR_TYPE_TEXT, .field = id,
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
               ? leaf(p, (tr_expression){CONSTANT, .constant = number(value)})
               : NULL;
  if (fact)
    return leaf(p, (tr_expression){FACT, fact->is_text, .fact = fact, .choices = fact->choices});
  return field >= 0 ? read_field(p, (tr_field_id)field)
         : defined  ? read_definition(p, defined)
                    : refuse_name(p, name);
}

/* ---- Types */

/* A misspelt choice would never be equal. */
static bool check_choices(const parser *p, const tr_expression *named, const tr_expression *typed) {
  if (!named->choices || typed->does != CONSTANT)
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
  const char *spelling = operators[e->does].spelling;
  bool left = e->left->is_text, right = e->right && e->right->is_text;
  if (e->does == IN && !(left && right))
    return tr_refuse(p->error, "'in' takes a text and a list, as in dtype in 'fp8+fp4'");
  if (e->does != EQUAL && e->does != UNEQUAL && e->does != IN && e->does != ELSE)
    return e->does == HAS || !(left || right) ||
           tr_refuse(p->error, "'%s' does not take a text; compare it with ==", spelling);
  if (left != right)
    return tr_refuse(p->error, "'%s' has a text on one side and a number on the other", spelling);
  return check_choices(p, e->left, e->right) && check_choices(p, e->right, e->left);
}

static const tr_expression *apply(const parser *p, operation does, const tr_expression *left,
                                  const tr_expression *right) {
  tr_expression *e = TR_NEW(p->scope->arena, tr_expression);
  *e = (tr_expression){does,
                       does == ELSE && left->is_text,
                       left,
                       right,
                       .choices = does == ELSE ? left->choices : NULL,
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

static const tr_expression *read_from_rank(parser *p, int rank);

static const tr_expression *read_operand(parser *p) {
  operation prefix = take(p, "not") ? NOT : take(p, "has") ? HAS : CONSTANT;
  if (prefix != CONSTANT) {
    const tr_expression *operand = read_from_rank(p, operators[prefix].rank);
    return operand ? apply(p, prefix, operand, NULL) : NULL;
  }
  if (take(p, "(")) {
    const tr_expression *inner = read_from_rank(p, 0);
    return !inner || take(p, ")") ? inner : expected(p, "')'");
  }
  bool is_quoted = take(p, "'");
  size_t length = is_quoted ? strcspn(p->next, "'") : tr_name_length(p->next);
  const char *text = tr_copy_text(p->scope->arena, p->next, length);
  p->next += length;
  if (!is_quoted)
    return length ? read_name(p, text) : expected(p, "a name, a number or a 'text'");
  return take(p, "'") ? leaf(p, (tr_expression){CONSTANT, true, .constant = {true, .text = text}})
                      : expected(p, "a closing quote");
}

/* CONSTANT if none follows. */
static operation take_infix(parser *p, int rank) {
  operation does = 0;
  while (does < CONSTANT && (does == NOT || does == HAS || operators[does].rank < rank ||
                             !take(p, operators[does].spelling)))
    does++;
  return does;
}

static const tr_expression *read_from_rank(parser *p, int rank) {
  if (p->scope->depth == MOST_DEPTH) {
    tr_refuse(p->error, "it nests too deeply; does a definition use itself?");
    return NULL;
  }
  p->scope->depth++;
  const tr_expression *left = read_operand(p);
  for (operation does; left && (does = take_infix(p, rank)) != CONSTANT;) {
    const tr_expression *right = read_from_rank(p, operators[does].rank + 1);
    left = right ? apply(p, does, left, right) : NULL;
  }
  p->scope->depth--;
  return left;
}

const tr_expression *tr_parse_expression(tr_scope *scope, const char *text, tr_error *error) {
  parser p = {scope, text, error};
  const tr_expression *whole = read_from_rank(&p, 0);
  return !whole || !*p.next ? whole : expected(&p, "an operator, such as == or and,");
}

const tr_expression *tr_parse_condition(tr_scope *scope, const char *text, tr_error *error) {
  const tr_expression *condition = tr_parse_expression(scope, text, error);
  if (!condition || !condition->is_text)
    return condition;
  tr_refuse(error, "a text is no condition; compare it with ==, or put `has` before it");
  return NULL;
}

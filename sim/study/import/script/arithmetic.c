/* The shell's whole-number arithmetic, by precedence climbing. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64 };

/* Values are doubles, so that NAN can stand for any failure. They are exact up to this. */
static const double LARGEST = 0x1p53;

typedef struct {
  tr_shell *shell;
  const char *next;
  tr_string marks;
  int depth;
} calculation;

static const struct {
  const char *sign;
  int precedence;
} operators[] = {{"**", 7}, {"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4},
                 {"<", 4},  {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6},  {"%", 6}};

static double apply(int index, double a, double b) {
  const double results[] = {
      pow(a, b),    a != 0 || b != 0, a != 0 && b != 0, a == b, a != b, a <= b,
      a >= b,       (a < b),          (a > b),          a + b,  a - b,  a * b,
      trunc(a / b), fmod(a, b)};
  _Static_assert(TR_COUNT(results) == TR_COUNT(operators), "a result for each operator");
  return isnan(a) || isnan(b) || !(fabs(results[index]) < LARGEST) ? NAN : trunc(results[index]);
}

static double whole_number(const char *text) {
  char *end;
  double value = (double)strtoll(text, &end, 10);
  return end > text && !*end && fabs(value) < LARGEST ? value : NAN;
}

static double read_expression(calculation *c, int least_precedence);

static double read_operand(calculation *c) {
  c->next += strspn(c->next, " \t\n");
  char first = *c->next;
  if (first == '(' || first == '-') {
    c->next++;
    double value = read_expression(c, first == '(' ? 1 : 8);
    return first == '-' ? -value : *c->next == ')' ? (c->next++, value) : NAN;
  }
  const char *word = tr_copy_text(c->shell->arena, c->next, tr_name_length(c->next));
  c->next += strlen(word);
  if (*word && !isdigit((unsigned char)first))
    word = tr_unmarked(c->shell, tr_expand_again(c->shell, tr_format(c->shell->arena, "$%s", word)),
                       &c->marks);
  return whole_number(word);
}

static double read_expression(calculation *c, int least_precedence) {
  if (++c->depth > DEEPEST)
    return NAN;
  double value = read_operand(c);
  for (int i = 0; i < TR_COUNT(operators) && !isnan(value); i++) {
    c->next += strspn(c->next, " \t\n");
    if (!tr_starts_with(c->next, operators[i].sign))
      continue;
    if (operators[i].precedence < least_precedence)
      break;
    c->next += strlen(operators[i].sign);
    value = apply(i, value, read_expression(c, operators[i].precedence + (i > 0)));
    i = -1;
  }
  c->depth--;
  return value;
}

const char *tr_calculate(tr_shell *shell, const char *expression) {
  calculation c = {shell, .marks = {shell->arena}};
  c.next = tr_unmarked(shell, tr_expand_again(shell, expression), &c.marks);
  double value = read_expression(&c, 1);
  const char *marks = tr_string_text(&c.marks);
  if (tr_doubt_in(shell, marks) <= TR_IS_UNKNOWN)
    return marks;
  return isnan(value) || *c.next
             ? tr_new_mark(shell, TR_IS_UNKNOWN, "'%.60s' cannot be worked out", expression)
             : tr_format(shell->arena, "%" PRId64 "%s", (int64_t)value, marks);
}

/* Quotes, variables and substitutions. An array is its items between spaces. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 32 };

tr_variable *tr_variable_named(tr_shell *shell, const char *name) {
  if (shell->shifted && *name >= '1' && *name <= '9' && strlen(name) < 4)
    name = tr_format(shell->arena, "%ld", strtol(name, NULL, 10) + shell->shifted);
  tr_variable **own = (tr_variable **)tr_map_at(&shell->by_name, name, strlen(name));
  if (!*own) {
    *TR_PUSH(shell->arena, &shell->variables) = *own = TR_NEW(shell->arena, tr_variable);
    (*own)->name = name;
  }
  return *own;
}

void tr_advance(tr_shell *shell) {
  shell->line += *shell->next == '\n';
  shell->next += *shell->next != 0;
}

bool tr_accept(tr_shell *shell, const char *text) {
  bool found = tr_starts_with(shell->next, text);
  shell->next += found ? strlen(text) : 0;
  return found;
}

void tr_skip_blank(tr_shell *shell, bool lines) {
  for (;; tr_advance(shell)) {
    const char *next = shell->next;
    if (*next == '#')
      shell->next += strcspn(next, "\n");
    if (*next == '\\' && next[1 + strspn(next + 1, " \t")] == '\n')
      shell->next += strcspn(next, "\n");
    else if (*shell->next != ' ' && *shell->next != '\t' && !(lines && *shell->next == '\n'))
      return;
  }
}

/* The text up to the closer that matches an opener already read; and skips that too. */
static const char *read_enclosed(tr_shell *shell, char opener, char closer) {
  const char *start = shell->next;
  for (int depth = 1; *shell->next; tr_advance(shell)) {
    depth += *shell->next == closer ? -1 : *shell->next == opener;
    if (!depth)
      break;
  }
  const char *inside = tr_copy_text(shell->arena, start, (size_t)(shell->next - start));
  tr_advance(shell);
  return inside;
}

const char *tr_expand_again(tr_shell *shell, const char *text) {
  const char *next = shell->next;
  int line = shell->line;
  shell->next = text;
  const char *expanded = ++shell->depth < DEEPEST
                             ? tr_read_word(shell, "")
                             : tr_new_mark(shell, TR_IS_UNKNOWN, "this is nested too deeply");
  shell->depth--;
  shell->next = next;
  shell->line = line;
  return expanded;
}

/* The script's own arguments are taken to be none, unless one is asked for by its number. */
static const char *value_of(tr_shell *shell, const char *name) {
  tr_variable *variable = tr_variable_named(shell, name);
  variable->was_read = true;
  if (variable->value || strchr("@*#", *name))
    return variable->value ? variable->value : *name == '#' ? "0" : "";
  return tr_new_mark(shell, TR_IS_UNSET, "$%.60s is not set in the file", variable->name);
}

/* ${NAME:-DEFAULT}, and the same with = or +; with or without the colon. */
static const char *with_default(tr_shell *shell, const char *name, const char *rule) {
  tr_variable *variable = tr_variable_named(shell, name);
  bool is_set = variable->value && (*rule != ':' || *variable->value);
  rule += *rule == ':';
  if (*rule == '+' && !variable->value)
    return tr_mark_words(shell, tr_expand_again(shell, rule + 1), value_of(shell, name));
  if (*rule == '+')
    return is_set ? tr_expand_again(shell, rule + 1) : "";
  if (is_set || *rule == '?')
    return value_of(shell, name);
  const char *value = tr_expand_again(shell, rule + 1);
  if (!variable->value)
    value = tr_mark_words(shell, value,
                          tr_new_mark(shell, TR_IS_ASSUMED,
                                      "$%.60s is taken to have its default; "
                                      "--var %.60s=VALUE gives another",
                                      variable->name, variable->name));
  variable->value = *rule == '=' ? value : variable->value;
  return value;
}

static const char *expand_braces(tr_shell *shell, const char *inside) {
  size_t length = *inside && strchr("@*", *inside) ? 1 : tr_name_length(inside);
  const char *name = tr_copy_text(shell->arena, inside, length), *rest = inside + length;
  if (tr_starts_with(rest, "[@]") || tr_starts_with(rest, "[*]"))
    rest += 3;
  if (length && (!*rest || strchr("@*", *name)))
    return value_of(shell, name);
  if (length && rest[*rest == ':'] && strchr("-=+?", rest[*rest == ':']))
    return with_default(shell, name, rest);
  return tr_new_mark(shell, TR_IS_UNKNOWN, "${%.60s} takes a shell to expand", inside);
}

/* Backquotes round a comment are a way to put one inside a long command. */
static const char *substitute(tr_shell *shell, const char *command) {
  command += strspn(command, " ");
  if (*command == '#')
    return "";
  if (tr_starts_with(command, "expr "))
    return tr_calculate(shell, command + 5);
  return tr_new_mark(shell, TR_IS_UNKNOWN, "$(%.*s) would have to be run",
                     (int)tr_min((int64_t)strcspn(command, "\n"), 60), command);
}

/* After the dollar sign. */
static const char *expand(tr_shell *shell) {
  char opener = *shell->next;
  if (opener == '{' || opener == '(' || opener == '[') {
    tr_advance(shell);
    const char *inside = read_enclosed(shell, opener, (char)(opener == '(' ? ')' : opener + 2));
    return opener == '{'                     ? expand_braces(shell, inside)
           : opener == '[' || *inside == '(' ? tr_calculate(shell, inside)
                                             : substitute(shell, inside);
  }
  size_t length = opener && strchr("0123456789@*#?!$", opener) ? 1 : tr_name_length(shell->next);
  const char *name = tr_copy_text(shell->arena, shell->next, length);
  shell->next += length;
  return length ? value_of(shell, name) : "$";
}

/* After the backslash. Space before the line's end is taken to be a slip. */
static void read_escape(tr_shell *shell, tr_string *word) {
  size_t blank = strspn(shell->next, " \t");
  if (shell->next[blank] == '\n')
    shell->next += blank;
  else
    tr_concat_bytes(word, shell->next, *shell->next != 0);
  tr_advance(shell);
}

/* A flag carries its line, as it may reach its command by way of a variable. */
const char *tr_read_word(tr_shell *shell, const char *stops) {
  tr_string word = {shell->arena};
  char quote = 0;
  while (*shell->next && (quote || !strchr(stops, *shell->next))) {
    char letter = *shell->next;
    if (tr_starts_with(shell->next, "--") && !shell->depth &&
        (!word.length || isspace((unsigned char)word.bytes[word.length - 1])))
      tr_concat(&word, "%s", tr_new_mark(shell, TR_IS_LINE, "a flag"));
    tr_advance(shell);
    if (quote ? letter == quote : letter == '"' || letter == '\'')
      quote = (char)(quote ? 0 : letter);
    else if (quote != '\'' && letter == '\\')
      read_escape(shell, &word);
    else if (quote != '\'' && letter == '$')
      tr_concat(&word, "%s", expand(shell));
    else if (quote != '\'' && letter == '`')
      tr_concat(&word, "%s", substitute(shell, read_enclosed(shell, '`', '`')));
    else
      tr_concat_bytes(&word, &letter, 1);
  }
  return tr_string_text(&word);
}

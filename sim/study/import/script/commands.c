/* Simple commands: tests, built-ins and calls are followed, and the rest are kept. */
#include "sim/study/import/script/reader.h"

#include <ctype.h>
#include <stdlib.h>

enum { NUMBERED_ARGUMENTS = 9 };

static bool read_redirection(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  const char *sign = shell->next + (isdigit((unsigned char)*shell->next) || *shell->next == '&');
  if (*sign != '<' && *sign != '>')
    return false;
  shell->next = sign + strspn(sign, "<>&-");
  bool opens_heredoc = strspn(sign, "<") == 2;
  tr_skip_blank(shell, false);
  const char *target = tr_read_word(shell, TR_WORD_ENDS);
  r->heredoc = opens_heredoc ? target : r->heredoc;
  return true;
}

int64_t tr_read_command_words(tr_script_reader *r, tr_shell_words *all) {
  tr_shell *shell = &r->shell;
  int64_t first = 0;
  for (tr_skip_blank(shell, false); *shell->next; tr_skip_blank(shell, false)) {
    const char *name = first < all->count ? all->items[first] : "";
    bool in_test = TR_IS_ONE_OF(name, "[[") && !TR_IS_ONE_OF(all->items[all->count - 1], "]]");
    if (!in_test && read_redirection(r))
      continue;
    if (strchr(in_test ? "\n;" : TR_WORD_ENDS, *shell->next))
      break;
    bool declares = TR_IS_ONE_OF(name, "export", "local", "declare", "readonly", "env");
    if (TR_IS_ONE_OF(name, "local") && tr_reached(r) != TR_NO)
      tr_make_local(r, tr_copy_text(shell->arena, shell->next, tr_name_length(shell->next)));
    const char *word = first == all->count || declares ? tr_read_assignment(r) : NULL;
    first += word && !declares;
    *TR_PUSH(shell->arena, all) =
        word ? word : tr_read_word(shell, in_test ? " \t\n;" : TR_WORD_ENDS);
  }
  return first;
}

static void keep_command(tr_script_reader *r, const tr_shell_words *all, int line) {
  tr_shell *shell = &r->shell;
  tr_script_command command = {0};
  for (int64_t i = 0; i < all->count; i++) {
    const char *word = all->items[i];
    tr_split_words(shell, strchr(word, '$') ? tr_expand_again(shell, word) : word, line, &command);
  }
  int64_t count = r->script->commands.count;
  if (!count || !command.count || !tr_starts_with(command.items->text, "--")) {
    *TR_PUSH(shell->arena, &r->script->commands) = command;
    return;
  }
  for (int64_t i = 0; i < command.count; i++)
    *TR_PUSH(shell->arena, &r->script->commands.items[count - 1]) = command.items[i];
}

/* A function has arguments of its own, unless it is handed the script's: "$@" reads as empty. */
static void set_arguments(tr_script_reader *r, const char *const *arguments, int64_t count) {
  tr_arena *arena = r->shell.arena;
  if (count == 1 && !**arguments)
    return;
  tr_string all = {arena};
  r->shell.shifted = 0;
  for (int i = 0; i < tr_max(count, NUMBERED_ARGUMENTS); i++) {
    tr_make_local(r, tr_format(arena, "%d", i + 1))->value = i < count ? arguments[i] : "";
    tr_concat(&all, "%s%s", i < count ? " " : "", i < count ? arguments[i] : "");
  }
  tr_make_local(r, "@")->value = tr_make_local(r, "*")->value = tr_string_text(&all);
  tr_make_local(r, "#")->value = tr_format(arena, "%d", (int)count);
}

static void call(tr_script_reader *r, const tr_shell_function *called, const char *const *arguments,
                 int64_t count) {
  tr_shell *shell = &r->shell;
  if (r->depth > TR_DEEPEST_BLOCK / 2)
    return;
  tr_open_block(r, (tr_shell_block){tr_joined(r), .resume = shell->next, .resume_line = shell->line,
                                    .resume_shifted = shell->shifted});
  set_arguments(r, arguments, count);
  shell->next = called->body;
  shell->line = called->line;
}

static void shift(tr_script_reader *r, const char *count) {
  tr_shell *shell = &r->shell;
  if (tr_reached(r) == TR_YES) {
    shell->shifted += (int)tr_min(tr_max(strtol(count, NULL, 10), 1), NUMBERED_ARGUMENTS);
    return;
  }
  for (int i = 1; i <= NUMBERED_ARGUMENTS; i++)
    tr_variable_named(shell, tr_format(shell->arena, "%d", i))->value = tr_doubt_of_branch(r);
}

/* `text` starts with the name of a variable that only running the command would give. */
static void forget(tr_script_reader *r, const char *text, const char *command) {
  tr_assign(r, tr_copy_text(r->shell.arena, text, tr_name_length(text)),
            tr_new_mark(&r->shell, TR_IS_UNKNOWN, "%s would have to be run", command));
}

/* False for a command that may start a job. */
static bool run_built_in(tr_script_reader *r, const char *name, const char *const *arguments,
                         int64_t count) {
  if (TR_IS_ONE_OF(name, "shift"))
    shift(r, count ? *arguments : "1");
  for (int64_t i = 0; i < count; i++)
    if (TR_IS_ONE_OF(name, "read", "let"))
      forget(r, arguments[i], name);
    else if (TR_IS_ONE_OF(name, "unset"))
      tr_assign(r, tr_unmarked(&r->shell, arguments[i], NULL), "");
  return TR_IS_ONE_OF(name, "echo", "printf", "export", "local", "declare", "readonly", ":");
}

/* Outside a condition, a command is taken to succeed. */
static tr_truth run_command(tr_script_reader *r, const tr_shell_words *all, int64_t first,
                            int line) {
  tr_shell *shell = &r->shell;
  const char *name = all->items[first], *const *arguments = all->items + first + 1;
  int64_t count = all->count - first - 1;
  const tr_shell_function *called = *tr_map_at(&r->functions, name, strlen(name));
  if (TR_IS_ONE_OF(name, "[", "[[", "test"))
    return tr_test(shell, arguments, count - (*name == '[' && count), &r->assumed);
  if (tr_doubt_in(shell, name) > TR_IS_UNKNOWN &&
      TR_IS_ONE_OF(tr_unmarked(shell, name, NULL), "true", "false"))
    return *name == 't' ? TR_YES : TR_NO;
  if (tr_reached(r) != TR_NO && called)
    call(r, called, arguments, count);
  else if (tr_reached(r) != TR_NO && !run_built_in(r, name, arguments, count))
    keep_command(r, all, line);
  return tr_innermost(r)->in_condition ? TR_MAYBE : TR_YES;
}

/* After the (( of an arithmetic command, which may assign as `let` does. */
static tr_truth read_arithmetic(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  const char *expression = tr_read_word(shell, ")\n"),
             *plain = tr_unmarked(shell, expression, NULL);
  const char *name = plain + strspn(plain, " +-"), *rest = name + tr_name_length(name);
  const char *equals = rest + strspn(rest, " +-*/%");
  if ((*equals == '=' && equals[1] != '=') || strstr(plain, "++") || strstr(plain, "--"))
    forget(r, name, "((...))");
  const char *result = tr_calculate(shell, expression);
  return tr_doubt_in(shell, result) <= TR_IS_UNKNOWN ? TR_MAYBE : *result == '0' ? TR_NO : TR_YES;
}

tr_truth tr_read_command(tr_script_reader *r) {
  tr_shell_words all = {0};
  int line = r->shell.line;
  if (tr_accept(&r->shell, "(("))
    return read_arithmetic(r);
  int64_t first = tr_read_command_words(r, &all);
  if (all.count == 1 && !first && tr_accept(&r->shell, "()"))
    r->defined = all.items[0];
  else if (first < all.count)
    return run_command(r, &all, first, line);
  return TR_YES;
}

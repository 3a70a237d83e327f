/* Assignments, and the variables that a function keeps to itself. */
#include "sim/study/import/script/reader.h"

#include <ctype.h>

/* Puts the mark on a value that may or may not replace the old one. What the variable held stays
 * certain if the new value only adds to it. */
static const char *perhaps(tr_shell *shell, const char *old, const char *value, const char *mark) {
  old = old ? old : "";
  const char *kept = *old ? strstr(value, old) : NULL;
  if (strcmp(old, value) == 0)
    return old;
  if (!kept || !strchr(value, ' '))
    return tr_mark_words(shell, tr_format(shell->arena, "%s%s%s", value, *old ? " " : "", old),
                         mark);
  const char *before = tr_copy_text(shell->arena, value, (size_t)(kept - value));
  return tr_format(shell->arena, "%s%s%s", tr_mark_words(shell, before, mark), old,
                   tr_mark_words(shell, kept + strlen(old), mark));
}

void tr_assign(tr_script_reader *r, const char *name, const char *value) {
  tr_variable *variable = tr_variable_named(&r->shell, name);
  if (variable->is_fixed || tr_reached(r) == TR_NO)
    return;
  if (tr_reached(r) == TR_MAYBE)
    value = perhaps(&r->shell, variable->value, value, tr_doubt_of_branch(r));
  for (int i = 0; i <= r->depth; i++)
    value = r->blocks[i].assumed ? tr_mark_words(&r->shell, value, r->blocks[i].assumed) : value;
  variable->value =
      r->joiner ? tr_mark_words(&r->shell, value, tr_string_text(&r->assumed)) : value;
  variable->was_read = false;
}

static const char *read_array(tr_shell *shell) {
  tr_string items = {shell->arena};
  for (tr_skip_blank(shell, true); *shell->next && !tr_accept(shell, ")");
       tr_skip_blank(shell, true))
    tr_concat(&items, " %s", tr_read_word(shell, " \t\n)"));
  return tr_string_text(&items);
}

static bool is_in_loop(const tr_script_reader *r) {
  for (int i = 0; i <= r->depth; i++)
    if (r->blocks[i].repeats)
      return true;
  return false;
}

/* A value that builds on the old one would change with each turn of a loop. */
static const char *read_value(tr_script_reader *r, tr_variable *variable, bool appends) {
  tr_shell *shell = &r->shell;
  bool was_read = variable->was_read;
  variable->was_read = false;
  const char *value = tr_accept(shell, "(") ? read_array(shell) : tr_read_word(shell, TR_WORD_ENDS);
  bool builds_on_old = appends || variable->was_read;
  variable->was_read |= was_read;
  if (appends && variable->value)
    value = tr_format(shell->arena, "%s%s", variable->value, value);
  if (!builds_on_old || !is_in_loop(r))
    return value;
  return perhaps(
      shell, variable->value, value,
      tr_new_mark(shell, TR_IS_UNKNOWN, "$%.60s changes with each turn of a loop", variable->name));
}

const char *tr_read_assignment(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  size_t length = tr_name_length(shell->next);
  bool appends = length && shell->next[length] == '+';
  if (!length || isdigit((unsigned char)*shell->next) || shell->next[length + appends] != '=')
    return NULL;
  const char *name = tr_copy_text(shell->arena, shell->next, length);
  shell->next += length + appends + 1;
  const char *value = read_value(r, tr_variable_named(shell, name), appends);
  tr_assign(r, name, value);
  return tr_format(shell->arena, "%s=%s", name, value);
}

tr_variable *tr_make_local(tr_script_reader *r, const char *name) {
  tr_variable *variable = tr_variable_named(&r->shell, name);
  tr_shell_block *call = tr_innermost(r);
  while (call > r->blocks && !call->resume)
    call--;
  if (call->resume)
    *TR_PUSH(r->shell.arena, &call->shadowed) = (tr_shadowed){variable, variable->value};
  return variable;
}

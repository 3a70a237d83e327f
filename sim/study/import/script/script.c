/* A script, statement by statement. */
#include "sim/study/import/script/reader.h"

enum { LEAST_LIMIT_BYTES = 4 << 20, LIMIT_PER_LETTER = 256 };

static void skip_heredoc(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  while (r->heredoc && *shell->next) {
    shell->next += strspn(shell->next, " \t");
    r->heredoc = tr_accept(shell, r->heredoc) && strchr(" \t\n", *shell->next) ? NULL : r->heredoc;
    shell->next += strcspn(shell->next, "\n");
    tr_advance(shell);
  }
}

static void read_statement(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  if (tr_accept(shell, "&&") || tr_accept(shell, "||")) {
    r->joiner = shell->next[-1];
    tr_skip_blank(shell, true);
  } else if (tr_accept(shell, ";;")) {
    r->joiner = 0;
    tr_read_patterns(r);
  } else if (strchr("\n;&|()", *shell->next) && !tr_starts_with(shell->next, "((")) {
    bool ends_line = *shell->next == '\n';
    r->joiner = 0;
    r->assumed = tr_innermost(r)->in_condition ? r->assumed : (tr_string){shell->arena};
    tr_advance(shell);
    if (ends_line)
      skip_heredoc(r);
  } else if (!tr_read_keyword(r)) {
    bool negates = tr_accept(shell, "! ");
    tr_truth own = tr_read_command(r);
    own = negates ? TR_YES - own : own;
    r->status = (tr_truth)(r->joiner == '&'   ? tr_min(r->status, own)
                           : r->joiner == '|' ? tr_max(r->status, own)
                                              : own);
  }
}

/* With plain line ends, and without the bytes that marks are made of. */
static const char *plain_text(tr_arena *arena, const char *text) {
  char *plain = tr_format(arena, "%s", text), *end = plain;
  for (; *text; text++)
    if (*text != TR_MARK && *text != TR_MARK_END && strncmp(text, "\r\n", 2) != 0)
      *end++ = (char)(*text == '\r' ? '\n' : *text);
  *end = 0;
  return plain;
}

static bool read_all(void *context, tr_error *error) {
  (void)error;
  tr_script_reader *r = context;
  tr_shell *shell = &r->shell;
  shell->next = plain_text(shell->arena, shell->next);
  tr_read_slurm_directives(shell, shell->next);
  for (tr_skip_blank(shell, false); *shell->next; tr_skip_blank(shell, false))
    read_statement(r);
  for (int64_t i = 0; i < shell->variables.count; i++) {
    const tr_variable *variable = shell->variables.items[i];
    if (variable->value && !variable->was_read && strstr(variable->value, "--"))
      tr_split_words(shell, variable->value, 1, &r->script->unused);
  }
  return true;
}

/* Every step takes memory, so the arena's limit also ends a script that calls itself for ever. */
bool tr_read_script(tr_arena *arena, const char *path, const char *text, const tr_node *variables,
                    tr_script *script, tr_error *error) {
  tr_arena *own = tr_arena_new(arena);
  *script = (tr_script){0};
  tr_script_reader r = {{own, path, text, 1, .by_name = {own}},
                        script,
                        {{TR_YES}},
                        .functions = {own},
                        .assumed = {own}};
  for (int64_t i = 0; i < variables->children.count; i++) {
    const tr_node *given = variables->children.items[i];
    *tr_variable_named(&r.shell, given->key) = (tr_variable){given->key, given->text, true, true};
  }
  tr_arena_limit(own, LEAST_LIMIT_BYTES + LIMIT_PER_LETTER * strlen(text));
  return tr_guard(own, read_all, &r, error) ||
         tr_refuse(error, "%s:%d: the script expands without end", path, r.shell.line);
}

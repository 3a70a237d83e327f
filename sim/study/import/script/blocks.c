/* Conditions, loops and braces, and the keywords that open and close them. */
#include "sim/study/import/script/reader.h"

#include <assert.h>

void tr_open_block(tr_script_reader *r, tr_shell_block opened) {
  r->depth += r->depth < TR_DEEPEST_BLOCK - 1;
  *tr_innermost(r) = opened;
  tr_innermost(r)->line = r->shell.line;
}

static void close_block(tr_script_reader *r) {
  const tr_shell_block *closed = tr_innermost(r);
  assert(closed->resume || !closed->shadowed.count);
  if (closed->resume) {
    r->shell.next = closed->resume;
    r->shell.line = closed->resume_line;
    r->shell.shifted = closed->resume_shifted;
  }
  for (int64_t i = closed->shadowed.count - 1; i >= 0; i--)
    closed->shadowed.items[i].variable->value = closed->shadowed.items[i].value;
  r->depth -= r->depth > 0;
}

tr_truth tr_joined(const tr_script_reader *r) {
  return r->joiner == '&' ? r->status : r->joiner == '|' ? TR_YES - r->status : TR_YES;
}

tr_truth tr_reached(const tr_script_reader *r) {
  int64_t runs = tr_joined(r);
  for (int i = 0; i <= r->depth; i++)
    runs = tr_min(runs, r->blocks[i].runs);
  return (tr_truth)runs;
}

const char *tr_doubt_of_branch(tr_script_reader *r) {
  int line = r->shell.line;
  for (int i = r->depth; i > 0; i--)
    line = r->blocks[i].runs == TR_MAYBE ? r->blocks[i].line : line;
  int own_line = r->shell.line;
  r->shell.line = line;
  const char *mark =
      tr_new_mark(&r->shell, TR_IS_UNKNOWN, "the file alone does not decide this condition");
  r->shell.line = own_line;
  return mark;
}

static void take_branch(tr_script_reader *r, tr_truth holds) {
  tr_shell_block *own = tr_innermost(r);
  own->runs = (tr_truth)tr_min(holds, TR_YES - own->taken);
  own->taken = (tr_truth)tr_max(own->taken, holds);
  own->in_condition = false;
}

void tr_read_patterns(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  int64_t holds = TR_NO;
  tr_skip_blank(shell, true);
  if (tr_starts_with(shell->next, "esac") || !tr_innermost(r)->subject)
    return;
  tr_accept(shell, "(");
  do {
    tr_skip_blank(shell, false);
    holds = tr_max(holds,
                   tr_matches(shell, tr_innermost(r)->subject, tr_read_word(shell, TR_WORD_ENDS)));
    tr_skip_blank(shell, false);
  } while (tr_accept(shell, "|"));
  tr_accept(shell, ")");
  take_branch(r, (tr_truth)holds);
}

/* ---- Keywords */

static void open_for(tr_script_reader *r) {
  tr_shell_words all = {0};
  tr_read_command_words(r, &all);
  bool runs_once = all.count == 3 && !strpbrk(all.items[2], " {");
  tr_open_block(r, (tr_shell_block){tr_joined(r), .repeats = !runs_once});
  if (all.count > 1)
    tr_assign(r, all.items[0],
              runs_once ? all.items[2]
                        : tr_new_mark(&r->shell, TR_IS_UNKNOWN, "$%.60s takes several values",
                                      all.items[0]));
  r->status = TR_YES;
}

static void open_case(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  tr_string assumed = {shell->arena};
  const char *subject = tr_read_word(shell, TR_WORD_ENDS);
  if (tr_doubt_in(shell, subject) == TR_IS_ASSUMED)
    tr_unmarked(shell, subject, &assumed);
  tr_open_block(r, (tr_shell_block){TR_NO, .subject = subject, .assumed = assumed.bytes});
  tr_skip_blank(shell, true);
  tr_accept(shell, "in");
  tr_read_patterns(r);
}

static void open_brace(tr_script_reader *r) {
  if (r->defined) {
    tr_shell_function *own = TR_NEW(r->shell.arena, tr_shell_function);
    *own = (tr_shell_function){r->shell.next, r->shell.line};
    *tr_map_at(&r->functions, r->defined, strlen(r->defined)) = own;
  }
  tr_open_block(r, (tr_shell_block){r->defined ? TR_NO : tr_joined(r)});
  r->defined = NULL;
}

static void start_elif(tr_script_reader *r) {
  tr_shell_block *own = tr_innermost(r);
  own->runs = TR_YES - own->taken;
  own->in_condition = true;
  own->line = r->shell.line;
}

/* At `then`, `do` or `else`. */
static void start_body(tr_script_reader *r) {
  tr_shell_block *own = tr_innermost(r);
  if (own->in_condition && r->assumed.length)
    own->assumed = r->assumed.bytes;
  take_branch(r, own->in_condition ? r->status : TR_YES);
}

static const char *take_keyword(tr_shell *shell) {
  static const char *const keywords[] = {"if",  "while", "until",    "elif", "then",
                                         "do",  "else",  "fi",       "done", "esac",
                                         "for", "case",  "function", "{",    "}"};
  size_t length = strcspn(shell->next, TR_WORD_ENDS);
  for (int i = 0; i < TR_COUNT(keywords); i++)
    if (strlen(keywords[i]) == length && tr_accept(shell, keywords[i]))
      return keywords[i];
  return NULL;
}

bool tr_read_keyword(tr_script_reader *r) {
  tr_shell *shell = &r->shell;
  const char *word = take_keyword(shell);
  if (!word)
    return false;
  tr_skip_blank(shell, false);
  if (TR_IS_ONE_OF(word, "if", "while", "until"))
    tr_open_block(r, (tr_shell_block){TR_YES, TR_YES - tr_joined(r), .in_condition = true,
                                      .repeats = !TR_IS_ONE_OF(word, "if")});
  else if (TR_IS_ONE_OF(word, "elif") && r->depth)
    start_elif(r);
  else if (TR_IS_ONE_OF(word, "then", "do", "else") && r->depth)
    start_body(r);
  else if (TR_IS_ONE_OF(word, "for"))
    open_for(r);
  else if (TR_IS_ONE_OF(word, "case"))
    open_case(r);
  else if (TR_IS_ONE_OF(word, "function"))
    r->defined = tr_read_word(shell, TR_WORD_ENDS);
  else if (TR_IS_ONE_OF(word, "{"))
    open_brace(r);
  else
    close_block(r);
  r->joiner = 0;
  r->assumed = (tr_string){shell->arena};
  return true;
}

/* Statements. Each runs for certain, perhaps, or not at all, by the blocks round it; a loop's body
 * is read once. What is assigned only perhaps is marked as unknown. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64, LEAST_LIMIT_BYTES = 4 << 20, LIMIT_PER_LETTER = 256 };

static const char WORD_ENDS[] = " \t\n;&|<>()";

typedef struct {
  tr_truth runs;       /* the current branch, if the block itself is reached */
  tr_truth taken;      /* some branch before it */
  bool in_condition;   /* between `if` and `then` */
  int line;            /* of its condition */
  const char *assumed; /* the marks of what the condition takes for granted */
  const char *subject; /* of a `case` */
  const char *resume;  /* after a function's call, and then the caller's line */
  int resume_line;
} block;

typedef struct {
  const char *body; /* after its brace */
  int line;
} function;

typedef TR_LIST(const char *) words;

typedef struct {
  tr_shell shell;
  tr_script *script;
  block blocks[DEEPEST];
  int depth;
  tr_map functions;
  const char *defined; /* the function whose brace comes next */
  const char *heredoc; /* the word that ends the one that the next line starts */
  tr_truth status;     /* of the list so far */
  char joiner;         /* & or | after && or ||; else 0 */
  tr_string assumed;   /* by the list's tests */
} reader;

static bool is(const char *word, const char *text) {
  return strcmp(word, text) == 0;
}

static bool is_one_of(const char *word, const char *const *texts) {
  while (*texts && !is(word, *texts))
    texts++;
  return *texts;
}
#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

static bool accept(tr_shell *shell, const char *text) {
  bool found = tr_starts_with(shell->next, text);
  shell->next += found ? strlen(text) : 0;
  return found;
}

/* Passes space, joined lines and a comment; and with `lines`, line ends too. */
static void skip_blank(tr_shell *shell, bool lines) {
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

/* ---- Blocks */

static block *top(reader *r) {
  return &r->blocks[r->depth];
}

static void open_block(reader *r, block opened) {
  r->depth += r->depth < DEEPEST - 1;
  *top(r) = opened;
  top(r)->line = r->shell.line;
}

static void close_block(reader *r) {
  if (top(r)->resume) {
    r->shell.next = top(r)->resume;
    r->shell.line = top(r)->resume_line;
  }
  r->depth -= r->depth > 0;
}

static tr_truth guard(const reader *r) {
  return r->joiner == '&' ? r->status : r->joiner == '|' ? TR_YES - r->status : TR_YES;
}

static tr_truth reached(const reader *r) {
  int64_t runs = guard(r);
  for (int i = 0; i <= r->depth; i++)
    runs = tr_min(runs, r->blocks[i].runs);
  return (tr_truth)runs;
}

static void take_branch(reader *r, tr_truth holds) {
  block *own = top(r);
  own->runs = (tr_truth)tr_min(holds, TR_YES - own->taken);
  own->taken = (tr_truth)tr_max(own->taken, holds);
  own->in_condition = false;
}

/* "a|b)" */
static void read_patterns(reader *r) {
  tr_shell *shell = &r->shell;
  int64_t holds = TR_NO;
  skip_blank(shell, true);
  if (tr_starts_with(shell->next, "esac") || !top(r)->subject)
    return;
  accept(shell, "(");
  do {
    skip_blank(shell, false);
    holds = tr_max(holds, tr_matches(shell, top(r)->subject, tr_read_word(shell, WORD_ENDS)));
    skip_blank(shell, false);
  } while (accept(shell, "|"));
  accept(shell, ")");
  take_branch(r, (tr_truth)holds);
}

/* ---- Assignments */

static const char *doubt_of_branch(reader *r) {
  int line = r->shell.line;
  for (int i = r->depth; i > 0; i--)
    line = r->blocks[i].runs == TR_MAYBE ? r->blocks[i].line : line;
  int own_line = r->shell.line;
  r->shell.line = line;
  const char *mark =
      tr_mark(&r->shell, TR_IS_UNKNOWN, "the file alone does not decide this condition");
  r->shell.line = own_line;
  return mark;
}

/* What a variable held stays certain if the new value only adds to it. */
static const char *perhaps(reader *r, const char *old, const char *value) {
  const char *mark = doubt_of_branch(r), *kept = *old ? strstr(value, old) : NULL;
  tr_shell *shell = &r->shell;
  if (is(old, value))
    return old;
  if (!kept || !strchr(value, ' '))
    return tr_mark_words(shell, tr_format(shell->arena, "%s%s%s", value, *old ? " " : "", old),
                         mark);
  const char *before = tr_copy_text(shell->arena, value, (size_t)(kept - value));
  return tr_format(shell->arena, "%s%s%s", tr_mark_words(shell, before, mark), old,
                   tr_mark_words(shell, kept + strlen(old), mark));
}

static void assign(reader *r, const char *name, const char *value) {
  tr_variable *variable = tr_variable_named(&r->shell, name);
  if (variable->is_fixed || reached(r) == TR_NO)
    return;
  if (reached(r) == TR_MAYBE)
    value = perhaps(r, variable->value ? variable->value : "", value);
  for (int i = 0; i <= r->depth; i++)
    value = r->blocks[i].assumed ? tr_mark_words(&r->shell, value, r->blocks[i].assumed) : value;
  variable->value =
      r->joiner ? tr_mark_words(&r->shell, value, tr_string_text(&r->assumed)) : value;
  variable->was_read = false;
}

static const char *read_array(tr_shell *shell) {
  tr_string items = {shell->arena};
  for (skip_blank(shell, true); *shell->next && !accept(shell, ")"); skip_blank(shell, true))
    tr_concat(&items, " %s", tr_read_word(shell, " \t\n)"));
  return tr_string_text(&items);
}

/* Makes the assignment that comes next, and returns it as a word; NULL if none does. */
static const char *read_assignment(reader *r) {
  tr_shell *shell = &r->shell;
  size_t length = tr_name_length(shell->next);
  bool appends = length && shell->next[length] == '+';
  if (!length || isdigit((unsigned char)*shell->next) || shell->next[length + appends] != '=')
    return NULL;
  const char *name = tr_copy_text(shell->arena, shell->next, length);
  shell->next += length + appends + 1;
  const char *value = accept(shell, "(") ? read_array(shell) : tr_read_word(shell, WORD_ENDS);
  const char *old = tr_variable_named(shell, name)->value;
  assign(r, name, appends && old ? tr_format(shell->arena, "%s%s", old, value) : value);
  return tr_format(shell->arena, "%s=%s", name, value);
}

/* ---- Simple commands */

static bool read_redirection(reader *r) {
  tr_shell *shell = &r->shell;
  const char *sign = shell->next + (isdigit((unsigned char)*shell->next) || *shell->next == '&');
  if (*sign != '<' && *sign != '>')
    return false;
  shell->next = sign + strspn(sign, "<>&-");
  bool opens_heredoc = strspn(sign, "<") == 2;
  skip_blank(shell, false);
  const char *target = tr_read_word(shell, WORD_ENDS);
  r->heredoc = opens_heredoc ? target : r->heredoc;
  return true;
}

static void skip_heredoc(reader *r) {
  tr_shell *shell = &r->shell;
  while (r->heredoc && *shell->next) {
    shell->next += strspn(shell->next, " \t");
    r->heredoc = accept(shell, r->heredoc) && strchr(" \t\n", *shell->next) ? NULL : r->heredoc;
    shell->next += strcspn(shell->next, "\n");
    tr_advance(shell);
  }
}

/* Returns the index of the first word that is no assignment. */
static int64_t read_words(reader *r, words *all) {
  tr_shell *shell = &r->shell;
  int64_t first = 0;
  for (skip_blank(shell, false); *shell->next; skip_blank(shell, false)) {
    const char *name = first < all->count ? all->items[first] : "";
    bool in_test = is(name, "[[") && !is(all->items[all->count - 1], "]]");
    if (!in_test && read_redirection(r))
      continue;
    if (strchr(in_test ? "\n;" : WORD_ENDS, *shell->next))
      break;
    bool declares = IS_ONE_OF(name, "export", "local", "declare", "readonly", "env");
    const char *word = first == all->count || declares ? read_assignment(r) : NULL;
    first += word && !declares;
    *TR_PUSH(shell->arena, all) = word ? word : tr_read_word(shell, in_test ? " \t\n;" : WORD_ENDS);
  }
  return first;
}

static void keep_command(reader *r, const words *all, int line) {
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

static void call(reader *r, const function *called, const char *const *arguments, int64_t count) {
  if (r->depth > DEEPEST / 2)
    return;
  tr_string all = {r->shell.arena};
  for (int i = 0; i < count; i++) {
    tr_variable_named(&r->shell, tr_format(r->shell.arena, "%d", i + 1))->value = arguments[i];
    tr_concat(&all, " %s", arguments[i]);
  }
  tr_variable_named(&r->shell, "@")->value = tr_string_text(&all);
  open_block(r, (block){guard(r), .resume = r->shell.next, .resume_line = r->shell.line});
  r->shell.next = called->body;
  r->shell.line = called->line;
}

/* Outside a condition, a command is taken to succeed. */
static tr_truth run_command(reader *r, const words *all, int64_t first, int line) {
  tr_shell *shell = &r->shell;
  const char *name = all->items[first], *const *arguments = all->items + first + 1;
  int64_t count = all->count - first - 1;
  const function *called = *tr_map_at(&r->functions, name, strlen(name));
  if (IS_ONE_OF(name, "[", "[[", "test"))
    return tr_test(shell, arguments, count - (*name == '[' && count), &r->assumed);
  if (tr_doubt_in(shell, name) > TR_IS_UNKNOWN &&
      IS_ONE_OF(tr_unmarked(shell, name, NULL), "true", "false"))
    return *name == 't' ? TR_YES : TR_NO;
  for (int64_t i = 0; IS_ONE_OF(name, "unset", "read", "let") && i < count; i++)
    assign(r, tr_copy_text(shell->arena, arguments[i], tr_name_length(arguments[i])),
           is(name, "unset") ? "" : tr_mark(shell, TR_IS_UNKNOWN, "%s would have to be run", name));
  if (reached(r) != TR_NO && called)
    call(r, called, arguments, count);
  else if (reached(r) != TR_NO &&
           !IS_ONE_OF(name, "echo", "printf", "export", "local", "declare", "readonly", ":"))
    keep_command(r, all, line);
  return top(r)->in_condition ? TR_MAYBE : TR_YES;
}

static tr_truth read_command(reader *r) {
  tr_shell *shell = &r->shell;
  words all = {0};
  int line = shell->line;
  if (accept(shell, "((")) {
    const char *result = tr_calculate(shell, tr_read_word(shell, ")\n"));
    return tr_doubt_in(shell, result) <= TR_IS_UNKNOWN ? TR_MAYBE : *result == '0' ? TR_NO : TR_YES;
  }
  int64_t first = read_words(r, &all);
  if (all.count == 1 && !first && accept(shell, "()"))
    r->defined = all.items[0];
  else if (first < all.count)
    return run_command(r, &all, first, line);
  return TR_YES;
}

/* ---- Keywords */

static void open_loop(reader *r) {
  words all = {0};
  read_words(r, &all);
  open_block(r, (block){guard(r)});
  if (all.count > 1)
    assign(r, all.items[0],
           all.count == 3 && !strpbrk(all.items[2], " {")
               ? all.items[2]
               : tr_mark(&r->shell, TR_IS_UNKNOWN, "$%.60s takes several values", all.items[0]));
  r->status = TR_YES;
}

static void open_case(reader *r) {
  tr_shell *shell = &r->shell;
  tr_string assumed = {shell->arena};
  const char *subject = tr_read_word(shell, WORD_ENDS);
  if (tr_doubt_in(shell, subject) == TR_IS_ASSUMED)
    tr_unmarked(shell, subject, &assumed);
  open_block(r, (block){TR_NO, .subject = subject, .assumed = assumed.bytes});
  skip_blank(shell, true);
  accept(shell, "in");
  read_patterns(r);
}

static void open_brace(reader *r) {
  if (r->defined) {
    function *own = TR_NEW(r->shell.arena, function);
    *own = (function){r->shell.next, r->shell.line};
    *tr_map_at(&r->functions, r->defined, strlen(r->defined)) = own;
  }
  open_block(r, (block){r->defined ? TR_NO : guard(r)});
  r->defined = NULL;
}

static bool read_keyword(reader *r) {
  tr_shell *shell = &r->shell;
  const char *word = tr_copy_text(shell->arena, shell->next, strcspn(shell->next, WORD_ENDS) % 16);
  if (!IS_ONE_OF(word, "if", "while", "until", "elif", "then", "do", "else", "fi", "done", "esac",
                 "for", "case", "function", "{", "}") ||
      !strchr(WORD_ENDS, shell->next[strlen(word)]))
    return false;
  shell->next += strlen(word);
  skip_blank(shell, false);
  if (IS_ONE_OF(word, "if", "while", "until")) {
    open_block(r, (block){TR_YES, TR_YES - guard(r), .in_condition = true});
  } else if (is(word, "elif") && r->depth) {
    *top(r) = (block){TR_YES - top(r)->taken, top(r)->taken, true, shell->line, top(r)->assumed};
  } else if (IS_ONE_OF(word, "then", "do", "else") && r->depth) {
    top(r)->assumed =
        r->assumed.length && top(r)->in_condition ? r->assumed.bytes : top(r)->assumed;
    take_branch(r, top(r)->in_condition ? r->status : TR_YES);
  } else if (is(word, "for")) {
    open_loop(r);
  } else if (is(word, "case")) {
    open_case(r);
  } else if (is(word, "function")) {
    r->defined = tr_read_word(shell, WORD_ENDS);
  } else if (is(word, "{")) {
    open_brace(r);
  } else {
    close_block(r);
  }
  r->joiner = 0;
  r->assumed = (tr_string){shell->arena};
  return true;
}

/* ---- The file */

static void read_statement(reader *r) {
  tr_shell *shell = &r->shell;
  if (accept(shell, "&&") || accept(shell, "||")) {
    r->joiner = shell->next[-1];
    skip_blank(shell, true);
  } else if (accept(shell, ";;")) {
    r->joiner = 0;
    read_patterns(r);
  } else if (strchr("\n;&|()", *shell->next) && !tr_starts_with(shell->next, "((")) {
    bool ends_line = *shell->next == '\n';
    r->joiner = 0;
    r->assumed = top(r)->in_condition ? r->assumed : (tr_string){shell->arena};
    tr_advance(shell);
    if (ends_line)
      skip_heredoc(r);
  } else if (!read_keyword(r)) {
    bool negates = accept(shell, "! ");
    tr_truth own = read_command(r);
    own = negates ? TR_YES - own : own;
    r->status = (tr_truth)(r->joiner == '&'   ? tr_min(r->status, own)
                           : r->joiner == '|' ? tr_max(r->status, own)
                                              : own);
  }
}

/* Slurm gives a job the variables that its #SBATCH lines ask for. */
static void read_directives(tr_shell *shell, const char *text) {
  static const char *const given[] = {"--nodes",
                                      "SLURM_NNODES",
                                      "--nodes",
                                      "SLURM_JOB_NUM_NODES",
                                      "-N",
                                      "SLURM_NNODES",
                                      "-N",
                                      "SLURM_JOB_NUM_NODES",
                                      "--gpus-per-node",
                                      "SLURM_GPUS_ON_NODE",
                                      "--gpus-per-node",
                                      "SLURM_GPUS_PER_NODE",
                                      "--gres=gpu",
                                      "SLURM_GPUS_ON_NODE",
                                      "--ntasks",
                                      "SLURM_NTASKS",
                                      NULL};
  for (; *text; text = tr_next_line(text))
    for (const char *const *pair = given; *pair && tr_starts_with(text, "#SBATCH"); pair += 2) {
      const char *option = text + 7 + strspn(text + 7, " \t");
      const char *value = option + strnlen(option, strlen(pair[0]));
      value += strspn(value, "=: ");
      size_t digits = strspn(value, "0123456789");
      if (tr_starts_with(option, pair[0]) && digits && strchr(" \t\n", value[digits]))
        tr_variable_named(shell, pair[1])->value = tr_copy_text(shell->arena, value, digits);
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
  reader *r = context;
  tr_shell *shell = &r->shell;
  shell->next = plain_text(shell->arena, shell->next);
  read_directives(shell, shell->next);
  for (skip_blank(shell, false); *shell->next; skip_blank(shell, false))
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
  reader r = {{own, path, text, 1, .by_name = {own}},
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

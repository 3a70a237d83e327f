/* The reader of a script's statements. Each runs for certain, perhaps, or not at all, by the blocks
 * round it; a loop's body is read once. What is assigned only perhaps is marked as unknown. */
#pragma once

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

enum { TR_DEEPEST_BLOCK = 64 };

#define TR_WORD_ENDS " \t\n;&|<>()"

/* A variable as it was before a function took its name. */
typedef struct {
  tr_variable *variable;
  const char *value;
} tr_shadowed;

typedef struct {
  tr_truth runs;       /* the current branch, if the block itself is reached */
  tr_truth taken;      /* some branch before it */
  bool in_condition;   /* between `if` and `then` */
  int line;            /* of its condition */
  const char *assumed; /* the marks of what the condition takes for granted */
  const char *subject; /* of a `case` */
  bool repeats;        /* a loop that may go round more than once */

  /* Of a function's call: where the caller goes on, and what it gets back. */
  const char *resume;
  int resume_line, resume_shifted;
  TR_LIST(tr_shadowed) shadowed;
} tr_shell_block;

typedef struct {
  const char *body; /* after its brace */
  int line;
} tr_shell_function;

typedef TR_LIST(const char *) tr_shell_words;

typedef struct {
  tr_shell shell;
  tr_script *script;
  tr_shell_block blocks[TR_DEEPEST_BLOCK]; /* the first is the file */
  int depth;
  tr_map functions;
  const char *defined; /* the function whose brace comes next */
  const char *heredoc; /* the word that ends the here-document that the next line starts */
  tr_truth status;     /* of the list of commands so far */
  char joiner;         /* & or | after && or ||; else 0 */
  tr_string assumed;   /* the marks of what the list's tests take for granted */
} tr_script_reader;

static inline bool tr_is_one_of(const char *word, const char *const *texts) {
  while (*texts && strcmp(word, *texts) != 0)
    texts++;
  return *texts;
}
#define TR_IS_ONE_OF(word, ...) tr_is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

/* ---- blocks.c */

static inline tr_shell_block *tr_innermost(tr_script_reader *r) {
  return &r->blocks[r->depth];
}

void tr_open_block(tr_script_reader *r, tr_shell_block opened);

/* Does the next command of a list run, by the && or || before it; and by its blocks too? */
tr_truth tr_joined(const tr_script_reader *r);
tr_truth tr_reached(const tr_script_reader *r);

/* The mark for what a statement does that is only perhaps reached. */
const char *tr_doubt_of_branch(tr_script_reader *r);

/* Reads the `a|b)` of a `case`. */
void tr_read_patterns(tr_script_reader *r);

/* False if the next word opens, parts or closes no block. */
bool tr_read_keyword(tr_script_reader *r);

/* ---- assignments.c */

void tr_assign(tr_script_reader *r, const char *name, const char *value);

/* Makes the assignment that comes next, and returns it as a word; NULL if none does. */
const char *tr_read_assignment(tr_script_reader *r);

/* The variable gets its present value back when the innermost function returns. */
tr_variable *tr_make_local(tr_script_reader *r, const char *name);

/* ---- commands.c */

/* Returns the index of the first word that is no assignment. */
int64_t tr_read_command_words(tr_script_reader *r, tr_shell_words *all);

/* Gives the command's status. */
tr_truth tr_read_command(tr_script_reader *r);

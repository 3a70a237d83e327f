/* The state of a script's reader. Text carries marks with it through variables and arithmetic: a
 * mark is TR_MARK, a number and TR_MARK_END, and says that the word round it is in doubt. */
#pragma once

#include "model/base/concat.h"
#include "model/base/map.h"
#include "sim/study/import/script/script.h"

enum { TR_MARK = 1, TR_MARK_END = 2 };

/* In this order, `and` is the least of two and `or` the greatest. */
typedef enum { TR_NO, TR_MAYBE, TR_YES } tr_truth;

_Static_assert(TR_YES - TR_NO == TR_YES && TR_YES - TR_MAYBE == TR_MAYBE, "TR_YES - x is not x");

/* The gravest first. The last is no doubt, and only carries the line of a flag. */
typedef enum { TR_IS_UNSET, TR_IS_UNKNOWN, TR_IS_ASSUMED, TR_IS_LINE } tr_doubt_kind;

typedef struct {
  tr_doubt_kind kind;
  const char *why; /* "FILE:LINE: ..." */
  int line;
} tr_doubt;

typedef struct {
  const char *name, *value; /* the value is NULL while it is unset */
  bool is_fixed;            /* by the user, so that assignments leave it alone */
  bool was_read;            /* since it was last assigned */
} tr_variable;

typedef struct {
  tr_arena *arena;
  const char *path, *next; /* `next` is the text not yet read */
  int line;
  int depth;   /* of expansions within expansions */
  int shifted; /* the arguments that `shift` has dropped */
  tr_map by_name;
  TR_LIST(tr_variable *) variables;
  TR_LIST(tr_doubt) doubts;
} tr_shell;

/* ---- marks.c */

const char *tr_new_mark(tr_shell *shell, tr_doubt_kind kind, const char *format, ...) TR_PRINTF(3);

/* The text without its marks, which are added to `marks` unless that is NULL. */
const char *tr_unmarked(const tr_shell *shell, const char *text, tr_string *marks);

/* The gravest kind among the text's marks; TR_IS_LINE if none is a doubt. */
tr_doubt_kind tr_doubt_in(const tr_shell *shell, const char *text);

/* Puts the mark on each word. */
const char *tr_mark_words(const tr_shell *shell, const char *text, const char *mark);

void tr_split_words(const tr_shell *shell, const char *text, int line, tr_script_command *words);

/* ---- words.c */

/* It is made if it is new. An argument's number counts from those that are shifted out. */
tr_variable *tr_variable_named(tr_shell *shell, const char *name);

/* Skips one character. */
void tr_advance(tr_shell *shell);

/* Skips the text if it comes next. */
bool tr_accept(tr_shell *shell, const char *text);

/* Skips space, joined lines and a comment; and with `lines`, line ends too. */
void tr_skip_blank(tr_shell *shell, bool lines);

/* Reads up to an unquoted character of `stops`, dropping quotes and expanding what it can. */
const char *tr_read_word(tr_shell *shell, const char *stops);

/* The same for a text of its own, as `eval` would. */
const char *tr_expand_again(tr_shell *shell, const char *text);

/* ---- slurm.c */

void tr_read_slurm_directives(tr_shell *shell, const char *text);

/* ---- arithmetic.c */

/* The result, with the marks of all that went into it; or only marks, if it cannot be known. */
const char *tr_calculate(tr_shell *shell, const char *expression);

/* ---- conditions.c */

/* Of the words between the brackets of a test. What it assumes is added to `marks`. */
tr_truth tr_test(tr_shell *shell, const char *const *words, int64_t count, tr_string *marks);

tr_truth tr_matches(const tr_shell *shell, const char *text, const char *pattern);

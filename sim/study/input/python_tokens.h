/* Cuts Python source into statements of tokens, without its comments. */
#pragma once

#include "model/base/arena.h"

typedef enum { TR_PY_NAME, TR_PY_NUMBER, TR_PY_STRING, TR_PY_SIGN } tr_token_kind;

typedef struct {
  tr_token_kind kind;
  const char *text; /* a string's is what its quotes hold, with escapes as typed */
  int line;
  int depth; /* the brackets round it; a bracket does not count itself */
} tr_token;

/* The tokens from `first` up to `end`. */
typedef struct {
  const tr_token *first, *end;
} tr_tokens;

typedef struct {
  tr_tokens tokens; /* at least one */
  bool indented;
} tr_python_statement;

typedef TR_LIST(tr_python_statement) tr_python_statements;

/* Refuses an unclosed string or bracket. `name` is what errors call the text. */
bool tr_split_python(tr_arena *arena, const char *name, const char *text,
                     tr_python_statements *statements, tr_error *error);

/* Is it this name or sign? */
bool tr_token_is(const tr_token *token, const char *text);

/* `texts` ends with NULL. */
bool tr_token_is_any(const tr_token *token, const char *const *texts);

/* The first such name or sign outside any inner brackets; else the end. */
const tr_token *tr_find_token(tr_tokens tokens, const char *text);

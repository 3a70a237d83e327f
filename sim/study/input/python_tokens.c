#include "sim/study/input/python_tokens.h"

#include "model/base/document.h"
#include "model/base/text.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  const char *next;
  int line, depth;
  bool indented, in_header; /* the line is within a block; it has had a block's colon */
  TR_LIST(tr_token) open;   /* the statement so far */
  tr_python_statements *done;
} lexer;

bool tr_token_is(const tr_token *token, const char *text) {
  return token->kind != TR_PY_STRING && strcmp(token->text, text) == 0;
}

bool tr_token_is_any(const tr_token *token, const char *const *texts) {
  while (*texts && !tr_token_is(token, *texts))
    texts++;
  return *texts;
}

const tr_token *tr_find_token(tr_tokens tokens, const char *text) {
  const tr_token *token = tokens.first;
  while (token < tokens.end && (token->depth > tokens.first->depth || !tr_token_is(token, text)))
    token++;
  return token;
}

static void end_statement(lexer *in) {
  if (in->open.count)
    *TR_PUSH(in->arena, in->done) =
        (tr_python_statement){{in->open.items, in->open.items + in->open.count}, in->indented};
  memset(&in->open, 0, sizeof in->open);
}

static void take(lexer *in, tr_token_kind kind, size_t length) {
  *TR_PUSH(in->arena, &in->open) =
      (tr_token){kind, tr_copy_text(in->arena, in->next, length), in->line, in->depth};
  in->next += length;
}

static bool take_string(lexer *in, tr_error *error) {
  const char *quotes = in->next;
  size_t marks = quotes[1] == *quotes && quotes[2] == *quotes ? 3 : 1;
  const char *end = in->next += marks;
  int lines = 0;
  for (; strncmp(end, quotes, marks) != 0; end++) {
    if (!*end || (marks == 1 && *end == '\n'))
      return tr_refuse(error, "a string is not closed");
    if (*end == '\\' && end[1])
      end += strncmp(end + 1, "\r\n", 2) == 0 ? 2 : 1;
    lines += *end == '\n';
  }
  take(in, TR_PY_STRING, (size_t)(end - in->next));
  in->next += marks;
  in->line += lines;
  return true;
}

static size_t word_length(const char *text, bool is_number) {
  const char *end = text;
  while (isalnum((unsigned char)*end) || *end == '_' || *end & 0x80 ||
         (is_number &&
          (*end == '.' || (*end && strchr("+-", *end) && tolower((unsigned char)end[-1]) == 'e'))))
    end++;
  return (size_t)(end - text);
}

static size_t sign_length(const char *text) {
  size_t length = text[1] == *text && strchr("*/<>", *text) ? 2 : 1;
  return length + (text[length] == '=' && strchr("+-*/%&|^@<>=!:", *text));
}

static bool take_sign(lexer *in, tr_error *error) {
  bool opens = strchr("([{", *in->next);
  if (strchr(")]}", *in->next) && --in->depth < 0)
    return tr_refuse(error, "a bracket closes that was not opened");
  in->in_header = in->in_header || (*in->next == ':' && !in->depth);
  take(in, TR_PY_SIGN, sign_length(in->next));
  in->depth += opens;
  return in->depth <= TR_MAX_NESTING ||
         tr_refuse(error, "nested more than %d deep", TR_MAX_NESTING);
}

static void end_line(lexer *in, bool continues) {
  in->next = tr_next_line(in->next);
  in->line++;
  if (continues)
    return;
  end_statement(in);
  in->indented = *in->next == ' ' || *in->next == '\t';
  in->in_header = false;
}

static bool advance(lexer *in, tr_error *error) {
  const char *at = in->next;
  bool is_number = isdigit((unsigned char)at[*at == '.']);
  if (strchr("\r\n#\\", *at)) {
    end_line(in, in->depth || *at == '\\');
  } else if (isspace((unsigned char)*at)) {
    in->next++;
  } else if (*at == ';' && !in->depth) {
    end_statement(in);
    in->indented = in->indented || in->in_header;
    in->next++;
  } else if (word_length(at, is_number)) {
    take(in, is_number ? TR_PY_NUMBER : TR_PY_NAME, word_length(at, is_number));
  } else {
    return (*at == '"' || *at == '\'' ? take_string : take_sign)(in, error);
  }
  return true;
}

bool tr_split_python(tr_arena *arena, const char *name, const char *text,
                     tr_python_statements *statements, tr_error *error) {
  lexer in = {arena, text, 1, .done = statements};
  *statements = (tr_python_statements){0};
  while (*in.next)
    if (!advance(&in, error))
      return tr_error_at(error, "%s:%d", name, in.line);
  if (in.depth)
    return tr_refuse(error, "%s:%d: a bracket is not closed", name, in.open.items[0].line);
  end_statement(&in);
  return true;
}

#include "sim/ops/launch/words.h"

#include "model/base/concat.h"
#include "model/base/text.h"

#include <assert.h>
#include <string.h>

enum { MOST_DEPTH = 48, MOST_PIECES = 10000 }; /* with a definition in full wherever it is used */

typedef enum { LITERAL, VALUE, TOGETHER, SPACED, FIRST_THAT_HOLDS } form;

struct tr_words {
  form form;
  const char *text; /* of a literal; of a value, as it was typed */
  const tr_expression *value;
  TR_LIST(struct part) parts;
  int pieces;
};

typedef struct part {
  const tr_words *words;
  const tr_expression *condition; /* NULL always holds */
} part;

/* ---- Parsing */

typedef struct {
  tr_scope *scope;
  int *line;
  tr_error *error;
} parser;

static const tr_words *read_node(const parser *p, const tr_node *node);

static tr_words *new_words(const parser *p, form kind, const char *text) {
  tr_words *words = TR_NEW(p->scope->arena, tr_words);
  *words = (tr_words){kind, text, .pieces = 1};
  return words;
}

static bool add_part(const parser *p, tr_words *whole, part added) {
  if (!added.words)
    return false;
  *TR_PUSH(p->scope->arena, &whole->parts) = added;
  whole->pieces += added.words->pieces;
  return whole->pieces <= MOST_PIECES ||
         tr_refuse(p->error, "with its definitions it has over %d pieces", MOST_PIECES);
}

static const tr_words *read_braces(const parser *p, const char *inside) {
  const tr_node *defined = tr_node_get(p->scope->definitions, inside);
  if (defined && defined->kind != TR_NODE_TEXT) {
    void **place = tr_map_at(&p->scope->parsed, &defined, sizeof defined);
    if (!*place)
      *place = (void *)read_node(p, defined);
    return *place;
  }
  tr_words *words = new_words(p, VALUE, inside);
  return (words->value = tr_parse_expression(p->scope, inside, p->error)) ? words : NULL;
}

/* Reads one literal, or one pair of braces, and moves past it. */
static const tr_words *read_piece(const parser *p, const char **text) {
  const char *start = *text;
  if (*start != '{' || start[1] == '{') {
    size_t length = *start == '{' ? 1 : strcspn(start, "{");
    *text += *start == '{' ? 2 : length;
    return new_words(p, LITERAL, tr_copy_text(p->scope->arena, start, length));
  }
  const char *end = strchr(start, '}');
  if (!end) {
    tr_refuse(p->error, "a '{' is not closed; write {{ for a brace itself");
    return NULL;
  }
  *text = end + 1;
  return read_braces(p, tr_copy_text(p->scope->arena, start + 1, (size_t)(end - start - 1)));
}

static bool read_child(const parser *p, const tr_node *child, tr_words *whole) {
  part read = {0};
  *p->line = child->line;
  if (whole->form == FIRST_THAT_HOLDS) {
    if (whole->parts.count && !whole->parts.items[whole->parts.count - 1].condition)
      return tr_refuse(p->error, "nothing can follow `else`");
    if (child->kind == TR_NODE_NULL)
      return tr_refuse(p->error,
                       "'%.100s' is read as a condition, and has no words; a text that starts with "
                       "{ needs quotes",
                       child->key);
    if (strcmp(child->key, "else") != 0 &&
        !(read.condition = tr_parse_condition(p->scope, child->key, p->error)))
      return false;
  }
  read.words = read_node(p, child);
  return add_part(p, whole, read);
}

static const tr_words *read_node(const parser *p, const tr_node *node) {
  tr_words *whole = new_words(p,
                              node->kind == TR_NODE_MAP    ? FIRST_THAT_HOLDS
                              : node->kind == TR_NODE_LIST ? SPACED
                                                           : TOGETHER,
                              NULL);
  bool read = ++p->scope->depth < MOST_DEPTH ||
              tr_refuse(p->error, "it nests too deeply; does a definition use itself?");
  for (const char *text = tr_node_text(node); read && text && *text;) {
    *p->line = node->line;
    read = add_part(p, whole, (part){read_piece(p, &text)});
  }
  for (int64_t i = 0; read && i < node->children.count; i++)
    read = read_child(p, node->children.items[i], whole);
  p->scope->depth--;
  return read ? whole : NULL;
}

const tr_words *tr_parse_words(tr_scope *scope, const tr_node *node, int *line, tr_error *error) {
  *line = node->line;
  return read_node(&(parser){scope, line, error}, node);
}

/* ---- Writing */

static bool needs_space(const tr_string *before, const char *next) {
  return before->length && before->bytes[before->length - 1] != '\n' && *next && *next != '\n';
}

const char *tr_write_words(const tr_words *words, const tr_subject *subject, tr_error *error) {
  assert(subject->arena);
  if (words->form == LITERAL)
    return words->text;
  if (words->form == VALUE) {
    const char *spelt = tr_spell(words->value, subject);
    if (!spelt)
      tr_refuse(error, "{%.100s} has no value for this step; put it under a condition",
                words->text);
    return spelt;
  }
  tr_string text = {subject->arena};
  for (int64_t i = 0; i < words->parts.count; i++) {
    part own = words->parts.items[i];
    if (own.condition && !tr_holds(own.condition, subject))
      continue;
    const char *written = tr_write_words(own.words, subject, error);
    if (!written || words->form == FIRST_THAT_HOLDS)
      return written;
    tr_concat(&text, "%s%s", words->form == SPACED && needs_space(&text, written) ? " " : "",
              written);
  }
  return tr_string_text(&text);
}

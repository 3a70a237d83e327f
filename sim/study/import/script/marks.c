#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *tr_new_mark(tr_shell *shell, tr_doubt_kind kind, const char *format, ...) {
  char why[256];
  va_list values;
  va_start(values, format);
  vsnprintf(why, sizeof why, format, values);
  va_end(values);
  const char *plain = tr_unmarked(shell, why, NULL);
  *TR_PUSH(shell->arena, &shell->doubts) = (tr_doubt){
      kind, tr_format(shell->arena, "%s:%d: %s", shell->path, shell->line, plain), shell->line};
  return tr_format(shell->arena, "%c%" PRId64 "%c", TR_MARK, shell->doubts.count - 1, TR_MARK_END);
}

/* Of the mark that the text starts with, or 0. */
static size_t mark_length(const char *text) {
  size_t length = *text == TR_MARK ? 1 + strspn(text + 1, "0123456789") : 0;
  return length + (length && text[length] == TR_MARK_END);
}

/* NULL unless the text starts with a whole mark. */
static const tr_doubt *doubt_at(const tr_shell *shell, const char *text) {
  int64_t index = *text == TR_MARK ? strtoll(text + 1, NULL, 10) : -1;
  return index >= 0 && index < shell->doubts.count ? &shell->doubts.items[index] : NULL;
}

const char *tr_unmarked(const tr_shell *shell, const char *text, tr_string *marks) {
  tr_string plain = {shell->arena};
  while (*text) {
    size_t length = mark_length(text);
    if (!length || marks)
      tr_concat_bytes(length ? marks : &plain, text, length ? (int64_t)length : 1);
    text += length ? length : 1;
  }
  return tr_string_text(&plain);
}

tr_doubt_kind tr_doubt_in(const tr_shell *shell, const char *text) {
  tr_doubt_kind gravest = TR_IS_LINE;
  for (; *text; text++) {
    const tr_doubt *doubt = doubt_at(shell, text);
    gravest = doubt && doubt->kind < gravest ? doubt->kind : gravest;
  }
  return gravest;
}

const char *tr_mark_words(const tr_shell *shell, const char *text, const char *mark) {
  tr_string marked = {shell->arena};
  for (; *text; text++) {
    tr_concat_bytes(&marked, text, 1);
    if (!isspace((unsigned char)*text) && (!text[1] || isspace((unsigned char)text[1])))
      tr_concat(&marked, "%s", mark);
  }
  return tr_string_text(&marked);
}

/* Quotes and backslashes that are left were meant for a second shell. */
static const char *read_marked_word(const tr_shell *shell, const char *text, tr_script_word *word) {
  tr_string plain = {shell->arena};
  while (*text && !isspace((unsigned char)*text)) {
    const tr_doubt *doubt = doubt_at(shell, text);
    if (doubt && doubt->kind == TR_IS_LINE)
      word->line = doubt->line;
    else if (doubt && doubt->kind == TR_IS_ASSUMED)
      word->assumed = word->assumed ? word->assumed : doubt->why;
    else if (doubt)
      word->unknown = word->unknown ? word->unknown : doubt->why;
    else if (!strchr("\"'\\", *text))
      tr_concat_bytes(&plain, text, 1);
    text += mark_length(text) ? mark_length(text) : 1;
  }
  word->text = tr_string_text(&plain);
  return text;
}

/* Comments and redirections that are left were meant for a second shell too. A comment hides the
 * rest of its line, and a redirection all up to the next flag. */
void tr_split_words(const tr_shell *shell, const char *text, int line, tr_script_command *words) {
  bool is_hidden = false;
  while (*(text += strspn(text, " \t\n\v\f\r"))) {
    tr_script_word word = {.line = line};
    text = read_marked_word(shell, text, &word);
    line = word.line;
    is_hidden = (is_hidden && !tr_starts_with(word.text, "--")) ||
                (*word.text && strchr("|&;>", word.text[*word.text == '2' && word.text[1]]));
    if (*word.text == '#')
      text += strcspn(text, "\n");
    else if (!is_hidden && (*word.text || word.unknown))
      *TR_PUSH(shell->arena, words) = word;
  }
}

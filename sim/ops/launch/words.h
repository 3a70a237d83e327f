/* The words of a command, as a framework file gives them:
 *
 *     a text, in which {EXPRESSION} stands for its value and {{ for a brace;
 *     a list of words, which are joined by spaces;
 *     a map from conditions to words, of which the first that holds is taken; `else` always does.
 */
#pragma once

#include "sim/ops/launch/expression.h"

typedef struct tr_words tr_words;

/* `line` is set to that of an error. */
const tr_words *tr_parse_words(tr_scope *scope, const tr_node *node, int *line, tr_error *error);

/* In the subject's arena. Refuses, with NULL, to leave a gap where a value is missing. */
const char *tr_write_words(const tr_words *words, const tr_subject *subject, tr_error *error);

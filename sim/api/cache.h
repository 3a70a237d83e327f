/* What an opened machine remembers between questions: a workspace with its memo, and the inputs
 * that the memo may point into. One thread at a time has it; another starts afresh. */
#pragma once

#include "sim/api/entry.h"
#include "sim/ops/question/ask.h"

typedef struct tr_cache tr_cache;

tr_cache *tr_cache_take(const tr_opened_machine *opened); /* NULL if memory has run out */
void tr_cache_return(const tr_opened_machine *opened, tr_cache *cache);
void tr_cache_free(tr_cache *cache);

/* Reads the files that the question names, so that a changed one counts, and asks it. The readers'
 * notices go to `scratch`. */
bool tr_cache_ask(tr_cache *cache, tr_arena *scratch, tr_question question, tr_ask_options options,
                  tr_answer *answer, tr_error *error);

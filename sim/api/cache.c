#include "sim/api/cache.h"

#include "model/base/concat.h"
#include "model/base/map.h"
#include "sim/study/catalog.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUTS = 32 };

struct tr_cache {
  tr_workspace *workspace;
  tr_map inputs; /* an attached question for each key of inputs_key, in a root arena */
};

void tr_cache_free(tr_cache *cache) {
  if (!cache)
    return;
  tr_workspace_free(cache->workspace);
  tr_arena_free(cache->inputs.arena);
  free(cache);
}

tr_cache *tr_cache_take(const tr_opened_machine *opened) {
  tr_cache *cache = atomic_exchange(opened->idle, NULL);
  if (cache || !(cache = calloc(1, sizeof *cache)))
    return cache;
  if ((cache->workspace = tr_workspace_new()) && (cache->inputs.arena = tr_arena_new(NULL)))
    return cache;
  tr_cache_free(cache);
  return NULL;
}

void tr_cache_return(const tr_opened_machine *opened, tr_cache *cache) {
  tr_cache_free(atomic_exchange(opened->idle, cache));
}

/* Questions with the same key have the same inputs. The op decides which are there by default. */
static tr_string inputs_key(tr_arena *arena, const tr_row *row) {
  tr_string key = {arena};
  tr_concat(&key, "%s\n%s", tr_text(row, TR_OP),
            tr_has(row, TR_INPUT_DIGEST) ? tr_text(row, TR_INPUT_DIGEST) : "");
  TR_EACH_FIELD (input, TR_ROLE_INPUT)
    tr_concat(&key, "\n%s", tr_has(row, input) ? tr_text(row, input) : "");
  return key;
}

static void forget(tr_cache *cache) {
  tr_workspace_forget(cache->workspace);
  tr_arena_reset(cache->inputs.arena);
  cache->inputs = (tr_map){cache->inputs.arena};
}

typedef struct {
  tr_map *inputs;
  tr_string key;
  tr_question *question;
} exchange;

/* Puts the lasting copy of the question's inputs in place of its own. */
static bool use_kept_inputs(void *context, tr_error *error) {
  const exchange *e = context;
  tr_arena *arena = e->inputs->arena;
  void **kept = tr_map_at(e->inputs, e->key.bytes, (size_t)e->key.length);
  if (!*kept) {
    tr_question *copy = TR_NEW(arena, tr_question);
    *copy = *e->question;
    if (!tr_catalog_attach_inputs(tr_catalog_new(arena), copy, error))
      return false;
    if (strcmp(inputs_key(arena, &copy->row).bytes, e->key.bytes) != 0)
      return tr_fail(error, "an input file changed while it was read; ask again");
    *kept = copy;
  }
  tr_row row = e->question->row;
  *e->question = *(const tr_question *)*kept;
  e->question->row = row;
  return true;
}

bool tr_cache_ask(tr_cache *cache, tr_arena *scratch, tr_question question, tr_ask_options options,
                  tr_answer *answer, tr_error *error) {
  assert(question.machine && tr_has(&question.row, TR_OP));
  if (!tr_catalog_attach_inputs(tr_catalog_new(scratch), &question, error))
    return false;
  bool has_pattern = question.entries; /* which may be large, and no memo holds */
  if (cache->inputs.count >= MOST_INPUTS)
    forget(cache);
  exchange e = {&cache->inputs, inputs_key(scratch, &question.row), &question};
  return (has_pattern || tr_guard(cache->inputs.arena, use_kept_inputs, &e, error)) &&
         tr_ask(cache->workspace, &question, options, answer, error);
}

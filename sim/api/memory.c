#include "sim/api/memory.h"

#include "model/base/concat.h"
#include "model/base/map.h"
#include "sim/study/catalog.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUTS = 32 };

struct tr_memory {
  tr_workspace *workspace;
  tr_map inputs; /* an attached question for each key of inputs_key, in a root arena */
};

void tr_memory_free(tr_memory *memory) {
  if (!memory)
    return;
  tr_workspace_free(memory->workspace);
  tr_arena_free(memory->inputs.arena);
  free(memory);
}

tr_memory *tr_memory_take(const tr_opened_machine *opened) {
  tr_memory *memory = atomic_exchange(opened->idle, NULL);
  if (memory || !(memory = calloc(1, sizeof *memory)))
    return memory;
  if ((memory->workspace = tr_workspace_new()) && (memory->inputs.arena = tr_arena_new(NULL)))
    return memory;
  tr_memory_free(memory);
  return NULL;
}

void tr_memory_return(const tr_opened_machine *opened, tr_memory *memory) {
  tr_memory_free(atomic_exchange(opened->idle, memory));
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

static void forget(tr_memory *memory) {
  tr_workspace_forget(memory->workspace);
  tr_arena_reset(memory->inputs.arena);
  memory->inputs = (tr_map){memory->inputs.arena};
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

bool tr_memory_ask(tr_memory *memory, tr_arena *scratch, tr_question question,
                   tr_ask_options options, tr_answer *answer, tr_error *error) {
  if (!tr_catalog_attach_inputs(tr_catalog_new(scratch), &question, error))
    return false;
  bool has_pattern = question.entries; /* which may be large, and no memo holds */
  if (memory->inputs.count >= MOST_INPUTS)
    forget(memory);
  exchange e = {&memory->inputs, inputs_key(scratch, &question.row), &question};
  return (has_pattern || tr_guard(memory->inputs.arena, use_kept_inputs, &e, error)) &&
         tr_ask(memory->workspace, &question, options, answer, error);
}

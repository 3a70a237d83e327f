/* Asks a query, and keeps a copy of the answer that depends on nothing else. */
#include "model/base/document.h"
#include "model/base/inputs.h"
#include "model/base/text.h"
#include "sim/api/entry.h"
#include "sim/api/query.h"
#include "sim/ops/answer/tree.h"
#include "sim/study/catalog.h"

#include <math.h>

struct tr_result {
  tr_arena *arena;
  double numbers[TR_FIELD_COUNT];
  const char *texts[TR_FIELD_COUNT];
  const char *json;
};

typedef struct {
  const tr_query *query;
  const tr_opened_machine *opened;
  tr_ask_options options;
  tr_workspace *workspace;
  tr_result *result;
} inquiry;

static tr_result *keep_answer(tr_arena *arena, const tr_answer *answer, const tr_node *tree) {
  tr_result *result = TR_NEW(arena, tr_result);
  result->arena = arena;
  for (tr_field_id field = 0; field < TR_FIELD_COUNT; field++) {
    tr_value value = answer->row.values[field];
    tr_field_type type = tr_fields[field].type;
    result->numbers[field] = !value.given || type == TR_TYPE_TEXT ? NAN
                             : type == TR_TYPE_REAL               ? value.real
                                                                  : (double)value.integer;
    if (value.given)
      result->texts[field] = tr_format(arena, "%s", tr_format_value(arena, field, value));
  }
  result->json = tr_format_json(arena, tree);
  return result;
}

typedef struct {
  tr_arena *arena;
  TR_LIST(const char *) list;
} notices;

static void keep_notice(void *context, const char *notice) {
  notices *said = context;
  *TR_PUSH(said->arena, &said->list) = notice;
}

static bool ask(tr_arena *arena, void *context, tr_error *error) {
  inquiry *asked = context;
  const tr_opened_machine *opened = asked->opened;
  if (!asked->workspace)
    return tr_fail(error, "out of memory");
  tr_arena *inputs = tr_arena_new(arena);
  notices said = {inputs};
  tr_watch_inputs(arena, keep_notice, &said);
  tr_question question = {asked->query->row, &opened->machine};
  tr_set_text(&question.row, TR_MACHINE, opened->machine.name);
  if (asked->options.custom && tr_is(&question.row, TR_FIDELITY, "estimate"))
    return tr_refuse(error, "a schedule of your own has no estimate; use fidelity event");
  tr_answer answer;
  if (!tr_catalog_attach_inputs(tr_catalog_new(inputs), &question, error) ||
      !tr_ask(asked->workspace, &question, asked->options, &answer, error))
    return false;
  for (int64_t i = 0; i < said.list.count; i++)
    *TR_PUSH(inputs, &answer.notes) = said.list.items[i];
  asked->result = keep_answer(
      arena, &answer,
      tr_answer_tree(inputs, &answer, opened->settings.items, (int)opened->settings.count));
  tr_arena_free(inputs);
  return true;
}

tr_result *tr_query_ask(const tr_query *query, const tr_machine *machine, unsigned flags,
                        tr_error *error) {
  if (!tr_api_given(query, "query", error) || !tr_api_given(machine, "machine", error))
    return NULL;
  inquiry asked = {query,
                   (const tr_opened_machine *)machine,
                   {.verify = flags & TR_VERIFY,
                    .explain = true,
                    .custom = query->custom.write ? &query->custom : NULL},
                   tr_workspace_new()};
  bool answered = tr_api_make(ask, &asked, error);
  tr_workspace_free(asked.workspace);
  return answered ? asked.result : NULL;
}

void tr_result_free(tr_result *result) {
  if (result)
    tr_arena_free(result->arena);
}

double tr_result_number(const tr_result *result, const char *field) {
  int id = result && field ? tr_find_field(field) : -1;
  return id < 0 ? NAN : result->numbers[id];
}

const char *tr_result_text(const tr_result *result, const char *field) {
  int id = result && field ? tr_find_field(field) : -1;
  return id < 0 ? NULL : result->texts[id];
}

const char *tr_result_json(const tr_result *result) {
  return result ? result->json : NULL;
}

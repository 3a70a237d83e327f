#include "sim/api/cache.h"
#include "sim/api/query.h"
#include "sim/api/result.h"
#include "sim/ops/answer/tree.h"

typedef struct {
  const tr_query *query;
  const tr_opened_machine *opened;
  tr_ask_options options;
  tr_cache *cache;
} request;

static bool ask(void *context, tr_finding *found, tr_error *error) {
  const request *asked = context;
  const tr_opened_machine *opened = asked->opened;
  if (!asked->cache)
    return tr_fail(error, "out of memory");
  tr_question question = {asked->query->row, &opened->machine};
  tr_set_text(&question.row, TR_MACHINE, opened->machine.name);
  if (asked->options.custom && tr_is(&question.row, TR_FIDELITY, "estimate"))
    return tr_refuse(error, "a schedule of your own has no estimate; use fidelity event");
  tr_answer answer;
  if (!tr_cache_ask(asked->cache, found->arena, question, asked->options, &answer, error))
    return false;
  found->row = answer.row;
  found->tree =
      tr_answer_tree(found->arena, &answer, opened->settings.items, (int)opened->settings.count);
  return true;
}

tr_result *tr_query_ask(const tr_query *query, const tr_machine *machine, unsigned flags,
                        tr_error *error) {
  if (!tr_api_given(query, "query", error) || !tr_api_given(machine, "machine", error))
    return NULL;
  const tr_opened_machine *opened = (const tr_opened_machine *)machine;
  request asked = {query,
                   opened,
                   {.verify = flags & TR_VERIFY,
                    .explain = true,
                    .custom = query->custom.write ? &query->custom : NULL},
                   tr_cache_take(opened)};
  tr_result *result = tr_api_find(ask, &asked, error);
  tr_cache_return(opened, asked.cache);
  return result;
}

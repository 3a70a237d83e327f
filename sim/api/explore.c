#include "sim/api/query.h"
#include "sim/api/result.h"
#include "sim/study/cases/cases.h"

typedef struct {
  const tr_query *query;
  const tr_explore_request *request;
} inquiry;

static bool explore(void *context, tr_finding *found, tr_error *error) {
  const inquiry *asked = context;
  const tr_explore_request *own = asked->request;
  tr_api_settings settings = {0};
  if (!tr_read_settings(found->arena, own->settings, &settings, error))
    return false;
  tr_cases_request request = {asked->query->row,
                              own->machines,
                              own->ranks,
                              own->prices,
                              settings.items,
                              (int)settings.count,
                              own->top ? own->top : TR_USUAL_TOP,
                              own->exhaustive,
                              own->database,
                              tr_stop_flag(own->stop),
                              own->threads};
  tr_cases cases;
  if (!tr_explore_cases(found->arena, &request, &cases, error))
    return false;
  const tr_row *best = tr_best_fit(cases.winner ? cases.winner : cases.cases.items);
  if (best)
    found->row = *best;
  for (int64_t i = 0; i < cases.notices.count; i++)
    tr_add_notice(found, cases.notices.items[i]);
  return (found->tree = tr_cases_tree(found->arena, &cases, error));
}

tr_result *tr_query_explore(const tr_query *query, const tr_explore_request *request,
                            tr_error *error) {
  return tr_api_given(query, "query", error) && tr_api_given(request, "request", error)
             ? tr_api_find(explore, &(inquiry){query, request}, error)
             : NULL;
}

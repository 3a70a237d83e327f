#include "sim/api/result.h"
#include "sim/study/sweep/run.h"

typedef struct {
  tr_sweep_request asked;
  tr_tally tally;
} job;

static bool run(void *context, tr_finding *found, tr_error *error) {
  tr_arena *arena = found->arena;
  const tr_sweep_request *asked = &((job *)context)->asked;
  tr_tally *tally = &((job *)context)->tally;
  if (!tr_api_given(asked->source, "source", error) ||
      !tr_api_given(asked->database, "database", error))
    return false;
  if (!tr_check_threads(asked->threads, error))
    return false;
  const tr_sweep *sweep = asked->text ? tr_sweep_parse(arena, asked->source, asked->text, error)
                                      : tr_sweep_load(arena, asked->source, error);
  tr_sweep_options options = {asked->threads, {0, 1}, tr_stop_flag(asked->stop)};
  if (!sweep || !tr_sweep_run(arena, sweep, asked->database, &options, tally, error))
    return false;
  found->tree = tr_node_new(arena, TR_NODE_MAP);
  tr_add_integer(arena, found->tree, "answered", tally->answered);
  tr_add_integer(arena, found->tree, "infeasible", tally->infeasible);
  tr_add_integer(arena, found->tree, "known", tally->known);
  for (int64_t i = 0; i < tally->notes.count; i++)
    tr_add_notice(found, tally->notes.items[i]);
  return tally->finished || tr_fail(error, "interrupted");
}

tr_result *tr_request_sweep(const tr_sweep_request *request, tr_error *error) {
  return tr_api_given(request, "request", error) ? tr_api_find(run, &(job){*request}, error) : NULL;
}

bool tr_run_sweep(const char *source, const char *database, int threads, tr_sweep_counts *counts,
                  tr_error *error) {
  job own = {{source, NULL, database, threads}};
  tr_result *result = tr_api_find(run, &own, error);
  bool done = result;
  tr_result_free(result);
  if (counts)
    *counts = (tr_sweep_counts){own.tally.answered, own.tally.infeasible, own.tally.known};
  return done;
}

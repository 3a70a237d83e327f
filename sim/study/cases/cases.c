#include "sim/study/cases/cases.h"

#include "model/base/concat.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/ops/step/run.h"
#include "sim/study/threads.h"

typedef struct {
  tr_arena *arena;
  const tr_cases_request *request;
  tr_cases *found;
  tr_workspace *workspace;
  tr_store *store;
} study;

/* The searches for the upgrades simulate nothing, and so take about as long as this many cases. */
static const double work_of_upgrades = 2;

static double all_work(const study *s) {
  return (double)s->found->cases.count + work_of_upgrades;
}

/* Among several, a case that cannot run keeps its reason, and the rest go on. */
static bool explore_case(const study *s, tr_case *own, tr_error *error) {
  own->problem.workspace = s->workspace;
  own->problem.threads = s->request->threads;
  own->problem.store = s->store;
  if (!tr_explore(s->arena, &own->problem, s->request->top, s->request->exhaustive, &own->found,
                  error)) {
    own->found = (tr_exploration){0};
    own->reason = tr_format(s->arena, "%s", error->message);
    return error->status == TR_IMPOSSIBLE && s->found->cases.count > 1;
  }
  const char *idle = tr_idle_run_field(s->arena, &own->problem.question.row);
  if (idle)
    *TR_PUSH(s->arena, &own->found.notes) = idle;
  return true;
}

static const char *upgrade_words(tr_arena *arena, const tr_offer *winner, tr_upgrades upgrades) {
  tr_string words = {arena};
  tr_concat(&words, "On %s, twice the %s would gain most: %+.0f%% in throughput",
            tr_offer_words(arena, winner), upgrades.items[0].value, upgrades.items[0].gain_pct);
  for (int64_t i = 1; i < upgrades.count; i++)
    tr_concat(&words, "%s%s %+.0f%%", i > 1 ? ", " : " (", upgrades.items[i].value,
              upgrades.items[i].gain_pct);
  tr_concat(&words, upgrades.count > 1 ? ")." : ".");
  return words.bytes;
}

static bool conclude(const study *s, tr_error *error) {
  tr_cases *found = s->found;
  TR_LIST(tr_offer) offers = {0};
  TR_LIST(const tr_case *) offered = {0};
  for (const tr_case *own = found->cases.items; own < found->cases.items + found->cases.count;
       own++)
    if (tr_best_fit(own)) {
      *TR_PUSH(s->arena, &offers) = (tr_offer){own->hardware, tr_best_fit(own)};
      *TR_PUSH(s->arena, &offered) = own;
    }
  if (!offers.count)
    return true;
  tr_verdict *verdict = &found->verdict;
  *verdict = tr_weigh_offers(s->arena, offers.items, offers.count);
  found->winner = offered.items[verdict->fastest - offers.items];
  found->cheapest = verdict->cheapest ? offered.items[verdict->cheapest - offers.items] : NULL;
  tr_layout_problem winning = found->winner->problem;
  winning.part = (tr_task_part){(double)found->cases.count, work_of_upgrades, all_work(s)};
  if (!tr_rate_upgrades(s->arena, &winning, &found->upgrades, error))
    return false;
  if (found->upgrades.count)
    *TR_PUSH(s->arena, &verdict->sentences) =
        upgrade_words(s->arena, verdict->fastest, found->upgrades);
  return true;
}

static bool check_one_runs(tr_case_list cases, tr_error *error) {
  for (int64_t i = 0; i < cases.count; i++)
    if (!cases.items[i].reason)
      return true;
  return tr_impossible(error, "no case can run; in the first, %.900s", cases.items[0].reason);
}

static bool explore_all(void *context, tr_error *error) {
  study *s = context;
  tr_case_list cases = s->found->cases;
  if (s->request->database && !(s->store = tr_store_open(s->arena, s->request->database, error)))
    return false;
  if (cases.count > 1)
    tr_begin_task(s->arena, "exploring %d cases", (int)cases.count);
  for (int64_t i = 0; i < cases.count; i++) {
    if (cases.count > 1)
      cases.items[i].problem.part = (tr_task_part){(double)i, 1, all_work(s)};
    if (!explore_case(s, &cases.items[i], error))
      return false;
  }
  if (s->store)
    s->found->notices = tr_store_notes(s->store);
  return cases.count == 1 || (check_one_runs(cases, error) && conclude(s, error));
}

bool tr_explore_cases(tr_arena *arena, const tr_cases_request *request, tr_cases *found,
                      tr_error *error) {
  *found = (tr_cases){0};
  if (request->top < 1 || request->top > TR_MOST_TOP)
    return tr_refuse(error, "top must be from 1 to %d, not %d", TR_MOST_TOP, request->top);
  if ((request->threads && !tr_check_threads(request->threads, error)) ||
      !tr_list_cases(arena, request, &found->cases, error))
    return false;
  study s = {arena, request, found, tr_workspace_new()};
  if (!s.workspace)
    return tr_fail(error, "out of memory");
  tr_workspace_watch(s.workspace, request->stop);
  bool explored = tr_guard(arena, explore_all, &s, error);
  tr_end_task(arena);
  tr_store_close(s.store);
  tr_workspace_free(s.workspace);
  return explored;
}

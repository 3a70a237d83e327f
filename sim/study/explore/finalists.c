#include "sim/study/explore/finalists.h"

#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/explore/workers.h"

#include <math.h>
#include <stdlib.h>

/* A simulation may take gigabytes. */
enum { MOST_AT_ONCE = 8 };

/* ---- Who takes part */

static bool takes_part(const tr_exploration *found, const tr_rated_layout *candidate,
                       bool or_its_split) {
  for (int64_t i = 0; i < found->best.count; i++) {
    const tr_rated_layout *own = &found->best.items[i].candidate;
    if (!tr_compare_layouts(&own->layout, &candidate->layout) ||
        (or_its_split && own->split == candidate->split))
      return true;
  }
  return false;
}

/* The best of each leading split; their variants, if there are too few splits; and the best of
 * each merit. One that does not fit takes part only if none does. */
static void choose(tr_arena *arena, const tr_estimates *estimates, int top, tr_exploration *found) {
  const tr_rated_layout *first = estimates->ranked.items, *end = first, *next;
  while (end < first + estimates->ranked.count && end->fits == first->fits)
    end++;
  for (int variants = 0; variants < 2; variants++)
    for (next = first; next < end && found->best.count < top; next++)
      if (!takes_part(found, next, !variants))
        TR_PUSH(arena, &found->best)->candidate = *next;
  for (unsigned merit = 1; merit < TR_MERITS; merit++) {
    for (next = first; next < end && !tr_has_merit(next, merit);)
      next++;
    if (next < end && !takes_part(found, next, false))
      TR_PUSH(arena, &found->best)->candidate = *next;
  }
}

static void put_in_order(tr_exploration *found) {
  _Static_assert(offsetof(tr_finalist, candidate) == 0, "finalists are compared as candidates");
  qsort(found->best.items, (size_t)found->best.count, sizeof(tr_finalist),
        tr_compare_rated_layouts);
}

int64_t tr_first_with_merit(const tr_exploration *found, unsigned merit) {
  for (int64_t i = 0; i < found->best.count; i++)
    if (tr_has_merit(&found->best.items[i].candidate, merit))
      return i;
  return -1;
}

/* ---- Their runs */

/* The engine does a few million events a second. */
static const double most_events_in_all = 1.5e7, most_events_of_a_loser = 2e6;

/* An estimate this far behind the fastest will not overtake it in the engine. */
static bool contends(const tr_exploration *found, const tr_finalist *own) {
  return own->candidate.time_us <= 1.1 * found->best.items[0].candidate.time_us;
}

/* Those that contend are all simulated or none is, so that like is compared with like. */
static bool is_simulated(const tr_row *asked, const tr_exploration *found, const tr_finalist *own) {
  if (!own->candidate.fits || tr_has(asked, TR_FIDELITY))
    return own->candidate.fits && tr_is(asked, TR_FIDELITY, "event");
  double events = 0;
  for (int64_t i = 0; i < found->best.count; i++)
    events += contends(found, &found->best.items[i]) ? found->best.items[i].candidate.events : 0;
  return events <= most_events_in_all &&
         (contends(found, own) || own->candidate.events <= most_events_of_a_loser);
}

enum { PROGRESS_STEPS = 1000 };

typedef struct {
  bool is_simulated;
  _Atomic int steps; /* of PROGRESS_STEPS */
  tr_question question;
  const tr_row *answer; /* in a worker's arena */
  tr_error refusal;     /* the engine's, if any */
} trial;

typedef struct {
  tr_arena *arena;
  const tr_layout_problem *problem;
  tr_exploration *found;
  trial *trials; /* by finalist */
} judging;

static void follow_engine(void *context, int64_t done_us, int64_t expected_us) {
  trial *t = context;
  t->steps = (int)(PROGRESS_STEPS * fmin((double)done_us / fmax((double)expected_us, 1), 1));
}

static bool ask_at(tr_worker *worker, trial *t, const char *fidelity, tr_error *error) {
  tr_ask_options options = {.report = follow_engine, .context = t};
  tr_answer answer;
  tr_set_text(&t->question.row, TR_FIDELITY, fidelity);
  if (!tr_ask(worker->problem.workspace, &t->question, options, &answer, error))
    return false;
  t->answer = tr_keep_row(worker->arena, &answer.row);
  t->steps = PROGRESS_STEPS;
  return true;
}

/* A run that is beyond the engine's limits keeps its estimate. */
static bool run_trial(void *context, tr_worker *worker, int index, tr_error *error) {
  trial *t = &((judging *)context)->trials[index];
  if (t->is_simulated) {
    if (ask_at(worker, t, "event", error))
      return true;
    if (error->status == TR_FAILED)
      return false;
    t->refusal = *error;
  }
  return ask_at(worker, t, "estimate", error);
}

static void report_progress(void *context) {
  const judging *j = context;
  double done = 0, all = 0;
  for (int64_t i = 0; i < j->found->best.count; i++) {
    double events = j->trials[i].is_simulated ? j->found->best.items[i].candidate.events : 0;
    done += events * j->trials[i].steps / PROGRESS_STEPS;
    all += events;
  }
  tr_advance_task(j->arena, (int64_t)done, (int64_t)all);
}

static bool keep_answer(const judging *j, const trial *t, tr_finalist *own, tr_error *error) {
  own->row = *tr_keep_row(j->arena, t->answer);
  tr_rate_by_answer(&own->row, &own->candidate);
  j->found->simulated += tr_is(&own->row, TR_FIDELITY, "event");
  if (t->refusal.status && !j->found->notes.count)
    *TR_PUSH(j->arena, &j->found->notes) =
        tr_format(j->arena, "A finalist keeps its estimate, because %s.", t->refusal.message);
  return !j->problem->store || tr_store_answer(j->problem, &t->question, &own->row, error);
}

static bool run_trials(void *context, tr_workers *workers, tr_error *error) {
  judging *j = context;
  tr_jobs jobs = {(int)j->found->best.count, MOST_AT_ONCE, run_trial,
                  .watch = tr_is_followed(j->arena) ? report_progress : NULL, .context = j};
  if (!tr_run_jobs(workers, jobs, error))
    return false;
  for (int i = 0; i < jobs.count; i++)
    if (!keep_answer(j, &j->trials[i], &j->found->best.items[i], error))
      return false;
  return !j->problem->store || tr_store_commit(j->problem->store, error);
}

bool tr_judge_finalists(tr_arena *arena, const tr_layout_problem *problem,
                        const tr_estimates *estimates, int top, tr_exploration *found,
                        tr_error *error) {
  choose(arena, estimates, top, found);
  put_in_order(found);
  judging j = {arena, problem, found, TR_ARRAY(arena, trial, found->best.count)};
  for (int64_t i = 0; i < found->best.count; i++) {
    const tr_finalist *own = &found->best.items[i];
    j.trials[i].is_simulated = is_simulated(&problem->question.row, found, own);
    j.trials[i].question = tr_layout_question(problem, &own->candidate.layout);
  }
  if (!tr_with_workers(arena, problem, run_trials, &j, error))
    return false;
  put_in_order(found);
  return true;
}

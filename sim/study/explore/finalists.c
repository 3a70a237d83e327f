#include "sim/study/explore/finalists.h"

#include "model/base/integer.h"
#include "model/base/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 8 };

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

typedef struct {
  tr_finalist *finalist;
  bool is_simulated;
  tr_question question;
  tr_workspace *workspace; /* its own, which holds the answer */
  tr_answer answer;
  tr_error refusal, error; /* the engine's, and what then stopped the run */
  bool answered, threaded;
  pthread_t thread;
} trial;

static bool ask_at(trial *t, const char *fidelity) {
  tr_set_text(&t->question.row, TR_FIDELITY, fidelity);
  return t->answered = t->workspace ? tr_ask(t->workspace, &t->question, (tr_ask_options){0},
                                             &t->answer, &t->error)
                                    : tr_fail(&t->error, "out of memory");
}

/* A run that is beyond the engine's limits keeps its estimate. */
static void *run_trial(void *context) {
  trial *t = context;
  if (!ask_at(t, t->is_simulated ? "event" : "estimate") && t->is_simulated &&
      t->error.status != TR_FAILED) {
    t->refusal = t->error;
    ask_at(t, "estimate");
  }
  return NULL;
}

typedef struct {
  tr_arena *arena;
  const tr_layout_problem *problem;
  tr_exploration *found;
  const bool *is_simulated; /* by finalist */
  trial *trials;
  int64_t count;
} trial_batch;

static bool keep_answers(void *context, tr_error *error) {
  const trial_batch *batch = context;
  for (const trial *t = batch->trials; t < batch->trials + batch->count; t++) {
    if (!t->answered) {
      *error = t->error;
      return false;
    }
    tr_row *row = &t->finalist->row;
    *row = t->answer.row;
    for (tr_field_id id = 0; id < TR_FIELD_COUNT; id++)
      if (tr_has(row, id) && tr_fields[id].type == TR_TYPE_TEXT)
        tr_set_text(row, id, tr_format(batch->arena, "%s", tr_text(row, id)));
    batch->found->simulated += tr_is(row, TR_FIDELITY, "event");
    if (t->refusal.status && !batch->found->notes.count)
      *TR_PUSH(batch->arena, &batch->found->notes) =
          tr_format(batch->arena, "A finalist keeps its estimate, because %s.", t->refusal.message);
    if (!tr_take_answer(batch->problem, &t->question, row, &t->finalist->candidate, error))
      return false;
  }
  return !batch->problem->store || tr_store_commit(batch->problem->store, error);
}

static bool run_batch(trial_batch *batch, int64_t first, tr_error *error) {
  for (int64_t i = 0; i < batch->count; i++) {
    trial *t = &batch->trials[i];
    tr_finalist *own = &batch->found->best.items[first + i];
    *t = (trial){own, batch->is_simulated[first + i],
                 tr_layout_question(batch->problem, &own->candidate.layout), tr_workspace_new()};
    t->threaded = pthread_create(&t->thread, NULL, run_trial, t) == 0;
  }
  for (trial *t = batch->trials; t < batch->trials + batch->count; t++)
    if (t->threaded)
      pthread_join(t->thread, NULL);
    else
      run_trial(t);
  bool kept = tr_guard(batch->arena, keep_answers, batch, error);
  for (int64_t i = 0; i < batch->count; i++)
    tr_workspace_free(batch->trials[i].workspace);
  return kept;
}

bool tr_judge_finalists(tr_arena *arena, const tr_layout_problem *problem,
                        const tr_estimates *estimates, int top, tr_exploration *found,
                        tr_error *error) {
  int64_t threads = tr_max(1, tr_min(sysconf(_SC_NPROCESSORS_ONLN), MOST_THREADS));
  choose(arena, estimates, top, found);
  put_in_order(found);
  bool *simulated = TR_ARRAY(arena, bool, found->best.count);
  for (int64_t i = 0; i < found->best.count; i++)
    simulated[i] = is_simulated(&problem->question.row, found, &found->best.items[i]);
  trial_batch batch = {arena, problem, found, simulated, TR_ARRAY(arena, trial, threads)};
  for (int64_t done = 0; done < found->best.count; done += batch.count) {
    batch.count = tr_min(threads, found->best.count - done);
    if (!run_batch(&batch, done, error))
      return false;
  }
  put_in_order(found);
  return true;
}

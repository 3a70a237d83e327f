#include "sim/study/explore/workers.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/threads.h"

#include <stdatomic.h>

typedef struct {
  tr_worker worker;
  const tr_jobs *jobs;
  int job;        /* in hand */
  int failed_job; /* the first of its own that failed, or the count of jobs */
  tr_error failure;
} thread_state;

struct tr_workers {
  tr_arena *arena, *scratch; /* the second lasts for one list of jobs */
  const tr_layout_problem *problem;
  TR_LIST(thread_state *) threads; /* those needed so far; the first has the problem's workspace */
  int running;
  atomic_bool *is_taken; /* by job */
};

/* ---- Their memory */

static bool add_worker(tr_workers *w, tr_error *error) {
  thread_state *added = TR_NEW(w->arena, thread_state);
  *TR_PUSH(w->arena, &w->threads) = added;
  tr_worker *own = &added->worker;
  *own = (tr_worker){tr_arena_new(NULL), *w->problem}; /* a guard catches only its own thread */
  if (w->threads.count > 1)
    own->problem.workspace = tr_workspace_beside(w->problem->workspace);
  return (own->arena && own->problem.workspace) || tr_fail(error, "out of memory");
}

typedef struct {
  bool (*work)(void *context, tr_workers *workers, tr_error *error);
  void *context;
  tr_workers workers;
} guarded_work;

static bool run_guarded(void *context, tr_error *error) {
  guarded_work *g = context;
  return g->work(g->context, &g->workers, error);
}

bool tr_with_workers(tr_arena *arena, const tr_layout_problem *problem,
                     bool (*work)(void *context, tr_workers *workers, tr_error *error),
                     void *context, tr_error *error) {
  tr_arena *own = tr_arena_new(arena);
  guarded_work g = {work, context, {own, tr_arena_new(own), problem}};
  bool done = tr_guard(arena, run_guarded, &g, error);
  for (int64_t i = 0; i < g.workers.threads.count; i++) {
    tr_worker *worker = &g.workers.threads.items[i]->worker;
    tr_arena_free(worker->arena);
    if (i)
      tr_workspace_free(worker->problem.workspace);
  }
  tr_arena_free(own);
  return done;
}

/* ---- Their jobs */

static bool run_job(void *context, tr_error *error) {
  thread_state *t = context;
  return t->jobs->run(t->jobs->context, &t->worker, t->job, error);
}

static void take_job(tr_workers *w, thread_state *t, int job) {
  tr_error error;
  t->job = job;
  if (job < t->failed_job && !atomic_exchange(&w->is_taken[job], true) &&
      !tr_guard(t->worker.arena, run_job, t, &error)) {
    t->failed_job = job;
    t->failure = error;
  }
}

/* Its own groups first; then what is left, from the end, which their owners come to last. */
static void take_jobs(void *context, int thread) {
  tr_workers *w = context;
  thread_state *t = w->threads.items[thread];
  const tr_jobs *jobs = t->jobs;
  for (int job = 0; job < jobs->count; job++)
    if (!jobs->group_of || jobs->group_of(jobs->context, job) % w->running == thread)
      take_job(w, t, job);
  for (int job = jobs->count - 1; job >= 0; job--)
    take_job(w, t, job);
}

static void watch_jobs(void *context) {
  const tr_jobs *jobs = ((tr_workers *)context)->threads.items[0]->jobs;
  jobs->watch(jobs->context);
}

bool tr_run_jobs(tr_workers *w, tr_jobs jobs, tr_error *error) {
  int threads = w->problem->threads ? w->problem->threads : tr_usual_threads();
  w->running = (int)tr_max(1, tr_min(threads, tr_min(jobs.most_threads, jobs.count)));
  while (w->threads.count < w->running)
    if (!add_worker(w, error))
      return false;
  tr_arena_reset(w->scratch);
  w->is_taken = TR_ARRAY(w->scratch, atomic_bool, jobs.count);
  for (int i = 0; i < w->running; i++) {
    thread_state *t = w->threads.items[i];
    tr_arena_reset(t->worker.arena);
    t->jobs = &jobs;
    t->failed_job = jobs.count;
  }
  tr_run_on_threads(w->running, (tr_threaded_work){take_jobs, jobs.watch ? watch_jobs : NULL, w});
  const thread_state *first = w->threads.items[0];
  for (int i = 1; i < w->running; i++)
    first = w->threads.items[i]->failed_job < first->failed_job ? w->threads.items[i] : first;
  if (first->failed_job < jobs.count)
    *error = first->failure;
  return first->failed_job == jobs.count;
}

tr_row *tr_keep_row(tr_arena *arena, const tr_row *answer) {
  tr_row *row = TR_NEW(arena, tr_row);
  *row = *answer;
  for (tr_field_id id = 0; id < TR_FIELD_COUNT; id++)
    if (tr_has(row, id) && tr_fields[id].type == TR_TYPE_TEXT)
      tr_set_text(row, id, tr_copy_text(arena, tr_text(row, id), strlen(tr_text(row, id))));
  return row;
}

#include "sim/study/calibrate/folds.h"

#include "model/base/integer.h"
#include "model/base/task.h"

#include <assert.h>
#include <gsl/gsl_errno.h>
#include <pthread.h>
#include <time.h>

static const double LOOSENED = 3; /* how much wider the prior is for a base that saw the rows */

typedef struct {
  const tr_problem *problem;
  const tr_unknowns *unknowns;
  const tr_trial *start;
  tr_fit_options options;
  tr_fitted *fitted;
  double *held_out_errors; /* shared; each job writes those of its own fold */

  tr_arena *arena;
  tr_workspace *workspace;
  pthread_t thread;
  bool threaded, done;
  _Atomic int steps;
  _Atomic bool ended;
  tr_error error;
} job;

static bool fit_and_test(void *context, tr_error *error) {
  job *j = context;
  tr_trial *trial = tr_trial_new(j->arena, j->problem, j->workspace, j->start);
  if (!tr_fit(j->arena, j->problem, j->unknowns, j->options, trial, j->fitted, error))
    return false;
  for (int64_t i = 0; i < j->problem->samples.count; i++) {
    const tr_sample *sample = &j->problem->samples.items[i];
    if (sample->fold == j->options.held_out_fold &&
        !tr_trial_miss(trial, i, &j->held_out_errors[i], error))
      return false;
  }
  return true;
}

static void *work(void *context) {
  job *j = context;
  j->arena = tr_arena_new(NULL);
  j->workspace = tr_workspace_new();
  j->done = j->arena && j->workspace ? tr_guard(j->arena, fit_and_test, j, &j->error)
                                     : tr_fail(&j->error, "out of memory");
  tr_workspace_free(j->workspace);
  tr_arena_free(j->arena);
  j->ended = true;
  return NULL;
}

/* No one knows how long a fit takes to converge. Most need about USUAL_STEPS, and one that needs
 * more is taken to have a fifth of its way to go. */
static void follow(tr_arena *arena, const job *jobs, int count) {
  enum { USUAL_STEPS = 16, PAUSE_NS = 20000000 };
  for (bool running = tr_is_followed(arena); running;) {
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    int64_t taken = 0, expected = 0;
    running = false;
    for (const job *j = jobs; j < jobs + count; j++) {
      int steps = j->steps;
      taken += steps;
      expected += j->ended ? steps : tr_max(USUAL_STEPS, steps + steps / 4);
      running |= j->threaded && !j->ended;
    }
    tr_advance_task(arena, taken, expected);
  }
}

bool tr_cross_validate(tr_arena *arena, const tr_problem *problem, const tr_unknowns *unknowns,
                       const tr_trial *start, bool base_saw_rows, tr_cross_validated *result,
                       tr_error *error) {
  assert(problem->fold_count <= TR_FOLDS);
  job jobs[1 + TR_FOLDS] = {0};
  int count = problem->fold_count > 1 ? 1 + problem->fold_count : 1;
  result->held_out_errors = count > 1 ? TR_ARRAY(arena, double, problem->samples.count) : NULL;
  for (int i = 0; i < count; i++)
    jobs[i] = (job){problem,
                    unknowns,
                    start,
                    (tr_fit_options){i - 1, i && base_saw_rows ? LOOSENED : 1, &jobs[i].steps},
                    TR_ARRAY(arena, tr_fitted, unknowns->count),
                    result->held_out_errors};
  result->fitted = jobs[0].fitted;
  gsl_set_error_handler_off();
  for (int i = 0; i < count; i++)
    jobs[i].threaded = pthread_create(&jobs[i].thread, NULL, work, &jobs[i]) == 0;
  follow(arena, jobs, count);
  for (int i = 0; i < count; i++)
    if (jobs[i].threaded)
      pthread_join(jobs[i].thread, NULL);
    else
      work(&jobs[i]);
  for (int i = 0; i < count; i++)
    if (!jobs[i].done) {
      *error = jobs[i].error;
      return false;
    }
  return true;
}

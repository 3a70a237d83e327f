/* The question runs on a thread of its own, so that the clock moves even while nothing reports: as
 * a plan is estimated or proved, or a million messages start in one instant. */
#include "sim/cli/watched_ask.h"

#include "model/base/clock.h"
#include "sim/cli/progress.h"
#include "sim/study/threads.h"

#include <math.h>
#include <unistd.h>

static const double quiet_s = 0.3; /* a quicker answer shows no bar */

typedef struct {
  tr_workspace *workspace;
  const tr_question *question;
  tr_ask_options options;
  tr_answer *answer;
  tr_error *error;
  bool answered;

  _Atomic double share; /* of the estimated time, that the engine's latest run has simulated */
  double start_s, drawn_share;
  tr_progress bar;
} watched_ask;

static void follow_engine(void *context, int64_t done_us, int64_t expected_us) {
  ((watched_ask *)context)->share = fmin((double)done_us / fmax((double)expected_us, 1), 0.99);
}

static void ask(void *context, int thread) {
  (void)thread;
  watched_ask *w = context;
  w->answered = tr_ask(w->workspace, w->question, w->options, w->answer, w->error);
}

/* A search runs the engine once for each candidate, and each run starts the bar anew. */
static void draw(void *context) {
  watched_ask *w = context;
  double share = w->share;
  if (tr_clock_s() < w->start_s + quiet_s)
    return;
  if (share < w->drawn_share)
    tr_progress_follow_task(&w->bar, NULL, 0);
  tr_progress_follow_task(&w->bar, share > 0 ? "simulating" : "planning", w->drawn_share = share);
}

bool tr_ask_with_progress(tr_workspace *workspace, const tr_question *question,
                          tr_ask_options options, tr_answer *answer, tr_error *error) {
  if (!isatty(STDERR_FILENO))
    return tr_ask(workspace, question, options, answer, error);
  watched_ask w = {workspace, question, options, answer, error, .start_s = tr_clock_s()};
  w.options.report = follow_engine;
  w.options.context = &w;
  tr_run_on_threads(1, (tr_threaded_work){ask, draw, &w});
  tr_progress_finish(&w.bar);
  return w.answered;
}

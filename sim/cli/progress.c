#include "sim/cli/progress.h"

#include "model/base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 }; /* the whole line stays within 80 columns */
static const double redraw_s = 0.1;

tr_progress tr_progress_start(int64_t total, bool total_is_exact) {
  return (tr_progress){total, total_is_exact, isatty(STDERR_FILENO), tr_clock_s()};
}

/* The rate is a mean over the last tenth of the time, or the last seconds, so that it soon forgets
 * the stored points that a resumed sweep rushes through. */
static void update_rate(tr_progress *bar, int64_t done, double now_s) {
  double span_s = now_s - fmax(bar->drawn_s, bar->start_s), elapsed_s = now_s - bar->start_s;
  double weight = bar->drawn_s > 0 ? 1 - exp(-span_s / fmax(0.5, elapsed_s / 10)) : 1;
  bar->rate += weight * ((double)(done - bar->drawn_done) / span_s - bar->rate);
}

void tr_progress_update(void *progress, int64_t done) {
  tr_progress *bar = progress;
  double now_s = tr_clock_s();
  if (!bar->is_visible || !done || now_s < fmax(bar->drawn_s, bar->start_s) + redraw_s)
    return;
  update_rate(bar, done, now_s);
  bar->drawn_s = now_s;
  bar->drawn_done = done;
  int64_t total = bar->total > done ? bar->total : done;
  int filled = (int)(BAR_WIDTH * done / total);
  int left_s = (int)fmin(ceil((double)(total - done) / bar->rate), 1000 * 3600 - 1);
  fprintf(stderr, "\r[%.*s%*s] %3d%%  %" PRId64 " of %s%" PRId64 "%s  %d:%02d:%02d left\033[K",
          filled, "########################", BAR_WIDTH - filled, "", (int)(100 * done / total),
          done, bar->total_is_exact ? "" : "about ", total, bar->unit ? bar->unit : "",
          left_s / 3600, left_s / 60 % 60, left_s % 60);
}

void tr_progress_follow_run(void *progress, int64_t done_us, int64_t expected_us) {
  tr_progress *bar = progress;
  if (expected_us != bar->total || done_us < bar->drawn_done) {
    tr_progress_finish(bar);
    *bar = tr_progress_start(expected_us, false);
    bar->unit = " us";
  }
  tr_progress_update(bar, done_us);
}

double tr_progress_finish(tr_progress *progress) {
  if (progress->drawn_s > 0)
    fputs("\r\033[K", stderr);
  return tr_clock_s() - progress->start_s;
}

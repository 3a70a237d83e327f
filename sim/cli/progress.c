#include "sim/cli/progress.h"

#include "model/base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, LONGEST_NAME = 29 }; /* the whole line stays within 80 columns */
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

static void draw_bar(double share) {
  int filled = (int)(BAR_WIDTH * share);
  fprintf(stderr, "\r[%.*s%*s] %3d%%  ", filled, "########################", BAR_WIDTH - filled, "",
          (int)(100 * share));
}

static void end_with_time(double time_s, const char *meaning) {
  int whole_s = (int)fmin(time_s, 1000 * 3600 - 1);
  fprintf(stderr, "  %d:%02d:%02d %s\033[K", whole_s / 3600, whole_s / 60 % 60, whole_s % 60,
          meaning);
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
  draw_bar((double)done / (double)total);
  fprintf(stderr, "%" PRId64 " of %s%" PRId64, done, bar->total_is_exact ? "" : "about ", total);
  end_with_time(ceil((double)(total - done) / bar->rate), "left");
}

double tr_progress_finish(tr_progress *progress) {
  if (progress->drawn_s > 0)
    tr_progress_wipe();
  return tr_clock_s() - progress->start_s;
}

/* A task is drawn as it begins, since its first report may be long in coming. */
void tr_progress_follow_task(void *progress, const char *name, double share) {
  tr_progress *bar = progress;
  if (!name) {
    tr_progress_finish(bar);
    *bar = (tr_progress){0};
    return;
  }
  double now_s = tr_clock_s();
  if (bar->drawn_s == 0)
    bar->start_s = now_s;
  else if (now_s < bar->drawn_s + redraw_s)
    return;
  bar->drawn_s = now_s;
  draw_bar(fmax(share, 0));
  fprintf(stderr, "%.*s", LONGEST_NAME, name);
  if (share > 0.05 || (share > 0 && now_s > bar->start_s + 5)) /* sooner, it would be a guess */
    end_with_time(ceil((now_s - bar->start_s) * (1 - share) / share), "left");
  else
    end_with_time(now_s - bar->start_s, "so far");
}

void tr_progress_wipe(void) {
  if (isatty(STDERR_FILENO))
    fputs("\r\033[K", stderr);
}

#include "sim/schedule/step/read/estimate.h"

#include "sim/schedule/step/memo.h"
#include "sim/schedule/step/read/replay.h"

#include <math.h>

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 48, MOST_PASSES = 1 << 20 };

/* ---- From clocks to accounts */

/* Of the passes of one stage, or with -1, of all. */
static tr_work add_up_passes(const tr_lowering *lowering, int stage) {
  const struct tr_lowered_parts *parts = lowering->parts;
  double *times = TR_ARRAY(lowering->pieces->site.arena, double, parts->tours.count);
  for (const tr_course *course = lowering->courses;
       course < lowering->courses + lowering->order->kinds.count; course++)
    if (stage < 0 || tr_stage_of_chunk(lowering, course->kind->halves[0].chunk) == stage)
      times[course->tour->index] += (double)course->kind->times;
  tr_work work = {0};
  for (int64_t i = 0; i < parts->tours.count; i++)
    if (times[i] > 0)
      tr_add_work(&work, &parts->tours.items[i]->cost.work, times[i]);
  return work;
}

/* What other traffic costs the layers' own goes to the axes in proportion. */
static void add_slower_links(double *spent_s, double slower_s) {
  double exposed_s = 0;
  for (tr_account account = TR_TENSOR_TRAFFIC_TIME; account < TR_PIPELINE_TRAFFIC_TIME; account++)
    exposed_s += spent_s[account];
  for (tr_account account = TR_TENSOR_TRAFFIC_TIME;
       exposed_s > 0 && account < TR_PIPELINE_TRAFFIC_TIME; account++)
    spent_s[account] *= 1 + slower_s / exposed_s;
  spent_s[TR_DATA_TRAFFIC_TIME] += exposed_s > 0 ? 0 : slower_s;
}

static void add_waits(tr_work *work, const tr_stage_clock *clock, const tr_step_prices *prices) {
  double *spent_s = work->spent_s;
  double launching = clock->data.time_s > 0 ? clock->data.overhead_s / clock->data.time_s : 0;
  tr_stretch_compute(work, clock->slower_kernels_s);
  add_slower_links(spent_s, clock->slower_links_s);
  tr_add_work(work, &prices->receiving, (double)clock->received);
  spent_s[TR_LAUNCH_TIME] += clock->data_s * launching + clock->update.overhead_s;
  spent_s[TR_DATA_TRAFFIC_TIME] += clock->data_s * (1 - launching);
  spent_s[TR_PIPELINE_TRAFFIC_TIME] += clock->pipeline_s;
  spent_s[TR_BUBBLE_TIME] += clock->bubble_s;
  spent_s[TR_OTHER_KERNEL_TIME] += clock->update.compute_s;
  work->time_s = clock->now_s;
}

static tr_work count_everything(const tr_lowering *lowering, const tr_step_prices *prices,
                                const tr_stage_clock *clocks) {
  tr_work all = add_up_passes(lowering, -1);
  double received = 0;
  for (int stage = 0; stage < lowering->order->stage_count; stage++) {
    bool trades = tr_trading_partner(lowering, stage) >= 0;
    received += (double)clocks[stage].received;
    all.messages += clocks[stage].data.messages_per_rank + trades;
    all.received_bytes += clocks[stage].data.bytes_per_rank + trades * lowering->traded_bytes;
  }
  tr_add_work(&all, &prices->receiving, received);
  all.messages += received;
  all.received_bytes += received * lowering->message_bytes;
  return all;
}

/* One stage's times, with the mean counts. */
static tr_work seen_from(const tr_lowering *lowering, const tr_step_prices *prices,
                         const tr_stage_clock *clocks, int stage) {
  tr_work seen = add_up_passes(lowering, stage), all = count_everything(lowering, prices, clocks);
  double stages = lowering->order->stage_count;
  add_waits(&seen, &clocks[stage], prices);
  seen.messages = all.messages / stages;
  seen.received_bytes = all.received_bytes / stages;
  seen.kernels = all.kernels / stages;
  return seen;
}

/* ---- A line */

typedef struct {
  tr_step_estimate estimate;
  tr_work further; /* for each further microbatch */
  bool steady;     /* else that is only a guess, and more rounds would improve it */
} line;

static double busy_s(const tr_stage_clock *clock) {
  return clock->now_s - clock->bubble_s - clock->pipeline_s;
}

/* The slope over the last round. A stage that is busier than that is still using up its slack, and
 * will set the pace once it has. An account that shrinks will stop doing so. */
static void find_slope(line *made, const tr_work *from, const tr_stage_clock *before,
                       const tr_stage_clock *after, int pp) {
  const double tolerance = 0.005;
  tr_work *slope = &made->further;
  tr_add_work(slope, &made->estimate.work, 1.0 / pp);
  tr_add_work(slope, from, -1.0 / pp);
  double seen_s = slope->time_s, others_s = 0;
  for (int stage = 0; stage < pp; stage++)
    slope->time_s = fmax(slope->time_s, (busy_s(&after[stage]) - busy_s(&before[stage])) / pp);
  slope->spent_s[TR_BUBBLE_TIME] = 0;
  for (int account = 0; account < TR_ACCOUNT_COUNT; account++)
    others_s += slope->spent_s[account] = fmax(slope->spent_s[account], 0);
  slope->time_s = fmax(slope->time_s, others_s);
  slope->spent_s[TR_BUBBLE_TIME] = slope->time_s - others_s;
  made->steady = slope->time_s <= seen_s * (1 + tolerance);
}

static tr_lowering *lower(tr_site site, const tr_step *step, tr_error *error) {
  tr_pieces *pieces = tr_open_pieces(site, &step->sharded, error);
  return pieces ? tr_lower_step(step, pieces, error) : NULL;
}

static bool draw_line(tr_site site, const tr_step *step, bool with_slope, line *made,
                      tr_error *error) {
  int pp = step->pipeline.pp, last = 0;
  const tr_lowering *all = lower(site, step, error), *fewer = all;
  tr_step_prices prices;
  if (all && with_slope)
    fewer = tr_lower_again(all, step->pipeline.microbatches - pp, error);
  if (!fewer || !tr_price_step(all, &prices, error))
    return false;
  const tr_stage_clock *clocks = tr_replay_step(all, &prices);
  for (int stage = 1; stage < pp; stage++)
    last = clocks[stage].now_s > clocks[last].now_s ? stage : last;
  *made = (line){{seen_from(all, &prices, clocks, last), tr_count_step_memory(all)}};
  if (with_slope) {
    const tr_stage_clock *before = tr_replay_step(fewer, &prices);
    tr_work from = seen_from(fewer, &prices, before, last);
    find_slope(made, &from, before, clocks, pp);
  }
  return true;
}

static const line *recall_line(tr_site site, const tr_step *step, bool with_slope,
                               tr_error *error) {
  void **known = tr_recall(site, with_slope ? "line" : "point", step, TR_STEP_KEY_SIZE);
  line made;
  if (!*known && draw_line(site, step, with_slope, &made, error))
    *known = tr_keep(site.memo->arena, &made, sizeof made);
  return *known;
}

static bool recount_memory(tr_site site, const tr_step *step, tr_step_memory *memory,
                           tr_error *error) {
  const tr_lowering *lowering = lower(site, step, error);
  if (lowering)
    *memory = tr_count_step_memory(lowering);
  return lowering;
}

/* Doubles the rounds until they are steady, or are the whole step, or would take too long. */
bool tr_estimate_step(tr_site site, const tr_step *step, tr_step_estimate *estimate,
                      tr_error *error) {
  tr_step followed = *step;
  tr_pipeline_spec *spec = &followed.pipeline;
  for (int rounds = LEAST_ROUNDS;; rounds *= 2) {
    if (!step->listed)
      spec->microbatches = (int)tr_min(step->pipeline.microbatches, (int64_t)rounds * spec->pp);
    int left = step->pipeline.microbatches - spec->microbatches;
    const line *known = recall_line(site, &followed, left, error);
    if (!known)
      return false;
    if (!left || known->steady || rounds == MOST_ROUNDS ||
        (int64_t)2 * spec->microbatches * tr_count_chunks(step) > MOST_PASSES) {
      *estimate = known->estimate;
      tr_add_work(&estimate->work, &known->further, left);
      return !left || !estimate->memory.grows ||
             recount_memory(site, step, &estimate->memory, error);
    }
  }
}

#include "sim/schedule/step/read/estimate.h"

#include "sim/schedule/step/memo.h"
#include "sim/schedule/step/read/replay.h"

#include <math.h>

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 48, MOST_PASSES = 1 << 20 };

/* ---- From clocks to accounts */

/* A step, replayed. */
typedef struct {
  const tr_lowering *lowering;
  const tr_step_prices *prices;
  const tr_stage_clock *clocks;
} replayed;

static tr_summary update_of(const replayed *r, int stage) {
  tr_summary update = r->prices->stages[stage].all.update;
  double further_s = tr_straggling(r->lowering, stage) * update.compute_s;
  update.compute_s += further_s;
  update.time_s += further_s;
  return update;
}

static double end_s(const replayed *r, int stage) {
  return r->clocks[stage].now_s + update_of(r, stage).time_s;
}

typedef struct {
  tr_work work;
  double received; /* messages from other stages */
} pass_sum;

/* Of the passes of one stage, and of all. */
static void add_up_passes(const replayed *r, int stage, pass_sum *own, pass_sum *all) {
  const tr_lowering *lowering = r->lowering;
  const struct tr_lowered_parts *parts = lowering->parts;
  pass_sum *sums[] = {all, own};
  double(*times)[2] = tr_allocate(lowering->pieces->site.arena, parts->tours.count, sizeof *times);
  for (const tr_course *course = lowering->courses;
       course < lowering->courses + lowering->order->kinds.count; course++) {
    bool is_own = tr_stage_of_chunk(lowering, course->kind->halves[0].chunk) == stage;
    for (int sum = 0; sum <= is_own; sum++) {
      times[course->tour->index][sum] += (double)course->kind->times;
      sums[sum]->received +=
          (double)course->kind->times * ((course->sources[0] >= 0) + (course->sources[1] >= 0));
    }
  }
  for (int sum = 0; sum < 2; sum++)
    for (int64_t i = 0; i < parts->tours.count; i++)
      if (times[i][sum] > 0)
        tr_add_work(&sums[sum]->work, &parts->tours.items[i]->cost.work, times[i][sum]);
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

static tr_work add_waits(const replayed *r, int stage, pass_sum passes) {
  const tr_stage_clock *clock = &r->clocks[stage];
  tr_summary data = tr_data_traffic(r->lowering, r->prices, stage), update = update_of(r, stage);
  double *spent_s = passes.work.spent_s;
  double launching = data.time_s > 0 ? data.overhead_s / data.time_s : 0;
  tr_stretch_compute(&passes.work, clock->slower_kernels_s);
  add_slower_links(spent_s, clock->slower_links_s);
  tr_add_work(&passes.work, &r->prices->receiving, passes.received);
  spent_s[TR_LAUNCH_TIME] += clock->data_s * launching + update.overhead_s;
  spent_s[TR_DATA_TRAFFIC_TIME] += clock->data_s * (1 - launching);
  spent_s[TR_PIPELINE_TRAFFIC_TIME] += clock->pipeline_s;
  spent_s[TR_BUBBLE_TIME] += clock->waited_s - clock->pipeline_s;
  spent_s[TR_OTHER_KERNEL_TIME] += update.compute_s;
  passes.work.time_s = end_s(r, stage);
  return passes.work;
}

static tr_work add_messages(const replayed *r, pass_sum passes) {
  const tr_lowering *lowering = r->lowering;
  tr_work *all = &passes.work;
  for (int stage = 0; stage < lowering->order->stage_count; stage++) {
    tr_summary data = tr_data_traffic(lowering, r->prices, stage);
    bool trades = tr_trading_partner(lowering, stage) >= 0;
    all->messages += data.messages_per_rank + trades;
    all->received_bytes += data.bytes_per_rank + trades * lowering->traded_bytes;
  }
  tr_add_work(all, &r->prices->receiving, passes.received);
  all->messages += passes.received;
  all->received_bytes += passes.received * lowering->message_bytes;
  return *all;
}

/* One stage's times, with the mean counts. */
static tr_work seen_from(const replayed *r, int stage) {
  pass_sum own_passes = {0}, all_passes = {0};
  add_up_passes(r, stage, &own_passes, &all_passes);
  tr_work seen = add_waits(r, stage, own_passes), all = add_messages(r, all_passes);
  double stages = r->lowering->order->stage_count;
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
  return clock->now_s - clock->waited_s;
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
  replayed after = {all, &prices}, before = {fewer, &prices};
  after.clocks = with_slope ? tr_replay_two_steps(all, fewer, &prices, &before.clocks)
                            : tr_replay_step(all, &prices);
  for (int stage = 1; stage < pp; stage++)
    last = end_s(&after, stage) > end_s(&after, last) ? stage : last;
  *made = (line){{seen_from(&after, last), tr_count_step_memory(all)}};
  if (with_slope) {
    tr_work from = seen_from(&before, last);
    find_slope(made, &from, before.clocks, after.clocks, pp);
  }
  return true;
}

/* A line serves every batch that is long enough. */
static bool recall_line(tr_site site, const tr_step *step, bool with_slope, line *found,
                        tr_error *error) {
  if (site.asked_once)
    return draw_line(site, step, with_slope, found, error);
  void **known = tr_recall(site, with_slope ? "line" : "point", step, TR_STEP_KEY_SIZE);
  if (*known)
    *found = *(const line *)*known;
  else if (draw_line(site, step, with_slope, found, error))
    *known = tr_keep(site.memo->arena, found, sizeof *found);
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
    line known;
    if (!recall_line(site, &followed, left, &known, error))
      return false;
    if (!left || known.steady || rounds == MOST_ROUNDS ||
        (int64_t)2 * spec->microbatches * tr_count_chunks(step) > MOST_PASSES) {
      *estimate = known.estimate;
      tr_add_work(&estimate->work, &known.further, left);
      return !left || !estimate->memory.grows ||
             recount_memory(site, step, &estimate->memory, error);
    }
  }
}

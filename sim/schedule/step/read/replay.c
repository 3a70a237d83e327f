#include "sim/schedule/step/read/replay.h"

#include "sim/schedule/step/read/sorted.h"

#include <string.h>

/* What a kind of pass needs in the inner loop, in one place. */
typedef struct {
  int stage;
  bool is_plain; /* one message in and one out; no straggler, and no duties in every pass */
  double time_s;
  const tr_hop_price *from[2], *to[2]; /* by half; NULL where it has no message */
  const tr_tour *tour;
  const tr_visit_price *visits; /* its stage's */
} priced_kind;

typedef struct {
  const tr_lowering *lowering;
  const tr_step_prices *prices;
  tr_data_policy policy;
  const priced_kind *kinds;
  const tr_sorted_passes *sorted;
  tr_stage_clock *clocks;
  double *arrivals_s; /* by mailbox */
} replay;

/* fmax and fmin would be calls. */
static double later(double a, double b) {
  return a > b ? a : b;
}

static double sooner(double a, double b) {
  return a < b ? a : b;
}

/* ---- One stage's clock */

static double backlog_s(const tr_stage_clock *clock) {
  return later(clock->drained_s, clock->now_s) - clock->now_s;
}

static void queue_data(tr_stage_clock *clock, double time_s) {
  clock->drained_s = later(clock->drained_s, clock->now_s) + time_s;
  clock->latest_s += time_s;
}

static void drain_data(tr_stage_clock *clock) {
  clock->data_s += backlog_s(clock);
  clock->now_s = later(clock->drained_s, clock->now_s);
}

/* A wait is traffic while a message to or from the stage is under way, and else the bubble. */
static inline void await_message(tr_stage_clock *clock, double arrival_s, double hop_s) {
  double now_s = clock->now_s, end_s = later(arrival_s, now_s);
  clock->pipeline_s += sooner(end_s, later(clock->sent_s, now_s) + hop_s) - now_s;
  clock->waited_s += end_s - now_s;
  clock->now_s = end_s;
}

static inline void receive(tr_stage_clock *restrict clock, double arrival_s,
                           const tr_hop_price *hop, double handling_s) {
  double held_up_s = clock->held_up_s + hop->layers_s;
  await_message(clock, arrival_s, hop->time_s);
  clock->now_s += handling_s + held_up_s;
  clock->slower_links_s += held_up_s;
  clock->held_up_s = 0;
}

/* Returns when the message lands. */
static inline double send(tr_stage_clock *restrict clock, const tr_hop_price *hop, double time_s) {
  clock->held_up_s += hop->layers_s;
  return clock->sent_s = later(clock->sent_s, clock->now_s) + time_s;
}

/* A stage sends and receives at about the same moments, so only the sending is counted against its
 * data stream. */
static double send_beside_data(tr_stage_clock *clock, const tr_hop_price *hop) {
  if (backlog_s(clock) == 0)
    return send(clock, hop, hop->time_s);
  clock->drained_s += sooner(hop->data_s, backlog_s(clock));
  return send(clock, hop, hop->crowded_s);
}

/* A blocking send. */
static inline void await_sent(tr_stage_clock *clock) {
  double end_s = later(clock->sent_s, clock->now_s);
  clock->pipeline_s += end_s - clock->now_s;
  clock->waited_s += end_s - clock->now_s;
  clock->now_s = end_s;
}

/* ---- Passes */

/* For visit `turn` of the pass, or beyond its last, for the first of the next pass. */
static inline double gathering_s(const replay *r, const tr_sorted_pass *pass, int turn) {
  if (pass && turn == r->kinds[pass->kind].tour->count) {
    pass = tr_pass_after(pass);
    turn = 0;
  }
  if (!pass || !pass->gathers[r->policy.gathers])
    return 0;
  const priced_kind *kind = &r->kinds[pass->kind];
  return kind->visits[kind->tour->visits[turn]->index].gather_s[pass->gathers[r->policy.gathers]];
}

/* A visit is crowded for as long as the backlog lasts. */
static void run_visits(const replay *r, const tr_sorted_pass *pass,
                       tr_stage_clock *restrict clock) {
  const priced_kind *kind = &r->kinds[pass->kind];
  int lead = r->policy.lead;
  unsigned sums = pass->sums[r->policy.sums];
  bool awaits = tr_awaits_data(r->policy, pass->gathers[r->policy.gathers]);
  double straggling = tr_straggling(r->lowering, kind->stage), left_s = backlog_s(clock);
  double latest_s = clock->latest_s, waited_s = 0, kernels_s = 0, links_s = 0;
  for (int turn = 0; turn < kind->tour->count; turn++) {
    const tr_visit_price *visit = &kind->visits[kind->tour->visits[turn]->index];
    double gather_s = turn ? gathering_s(r, pass, turn + lead - 1) : 0;
    left_s += gather_s;
    if (awaits) {
      double ahead_s = sooner(left_s, lead > 1 ? latest_s + gather_s : 0);
      waited_s += left_s - ahead_s;
      left_s = ahead_s;
    }
    double crowded = left_s < visit->data_done_s ? left_s / visit->data_done_s : 1;
    double straggled_s = straggling * visit->compute_s, done_s = visit->data_done_s + straggled_s;
    kernels_s += crowded * visit->slower_kernels_s + straggled_s;
    links_s += crowded * visit->slower_links_s;
    latest_s = visit->sum_s[sums];
    left_s = later(left_s, done_s) - done_s + latest_s;
  }
  clock->data_s += waited_s;
  clock->slower_kernels_s += kernels_s;
  clock->slower_links_s += links_s;
  clock->now_s += kind->time_s + waited_s + kernels_s + links_s;
  clock->drained_s = clock->now_s + left_s;
  clock->latest_s = latest_s;
}

static bool has_duties(const replay *r, const tr_sorted_pass *pass) {
  const tr_sorted_pass *next = tr_pass_after(pass);
  return pass->gathers[r->policy.gathers] || pass->sums[r->policy.sums] ||
         (next && next->gathers[r->policy.gathers]);
}

__attribute__((noinline)) static void run_any_pass(const replay *r, const tr_sorted_pass *pass) {
  const priced_kind *kind = &r->kinds[pass->kind];
  tr_stage_clock *clock = &r->clocks[kind->stage];
  for (int half = 0; half < 2; half++)
    if (kind->from[half])
      receive(clock, r->arrivals_s[pass->inputs[half]], kind->from[half],
              r->prices->receiving.time_s);
  if (backlog_s(clock) > 0 || kind->stage == r->lowering->slow_stage || has_duties(r, pass))
    run_visits(r, pass, clock);
  else
    clock->now_s += kind->time_s;
  queue_data(clock, gathering_s(r, tr_pass_after(pass), r->policy.lead - 1));
  for (int half = 0; half < 2; half++)
    if (kind->to[half])
      r->arrivals_s[pass->outputs[half]] = send_beside_data(clock, kind->to[half]);
  if (r->lowering->sends_block)
    await_sent(clock);
}

/* The inner loop of every search and sweep. Most passes are plain, with an idle data stream. */
static void run_passes(const replay *r, int64_t first, int64_t end) {
  const double handling_s = r->prices->receiving.time_s;
  const replay own = *r; /* so that it stays in registers */
  const bool sends_block = r->lowering->sends_block;
  const tr_sorted_pass *passes = r->sorted->passes;
  for (const tr_sorted_pass *pass = passes + first; pass < passes + end; pass++) {
    const priced_kind *kind = &own.kinds[pass->kind];
    tr_stage_clock *clock = &own.clocks[kind->stage];
    if (!kind->is_plain || pass->is_near_an_end || clock->drained_s > clock->now_s) {
      run_any_pass(r, pass);
      continue;
    }
    receive(clock, own.arrivals_s[pass->inputs[0]], kind->from[0], handling_s);
    clock->now_s += kind->time_s;
    double lands_s = send(clock, kind->to[0], kind->to[0]->time_s);
    if (sends_block)
      await_sent(clock);
    own.arrivals_s[pass->outputs[0]] = lands_s;
  }
}

/* ---- Before and after them */

static const tr_hop_price *hop_between(const tr_step_prices *prices, int chunk, int other) {
  return other < 0 ? NULL : &prices->hops[chunk < other ? chunk : other];
}

static const priced_kind *price_kinds(const tr_lowering *lowering, const tr_step_prices *prices) {
  int64_t count = lowering->order->kinds.count;
  priced_kind *kinds = TR_ARRAY(lowering->pieces->site.arena, priced_kind, count);
  bool is_ever_idle =
      lowering->policy.gathers != TR_EVERY_PASS && lowering->policy.sums != TR_EVERY_PASS;
  for (int64_t i = 0; i < count; i++) {
    const tr_course *course = &lowering->courses[i];
    const tr_chunk_pass *halves = course->kind->halves;
    priced_kind *kind = &kinds[i];
    kind->stage = tr_stage_of_chunk(lowering, halves[0].chunk);
    kind->time_s = course->tour->cost.work.time_s;
    kind->tour = course->tour;
    kind->visits = prices->stages[kind->stage].visits;
    for (int half = 0; half < course->kind->count; half++) {
      kind->from[half] = hop_between(prices, halves[half].chunk, course->sources[half]);
      kind->to[half] = hop_between(prices, halves[half].chunk, course->targets[half]);
    }
    kind->is_plain = is_ever_idle && kind->stage != lowering->slow_stage &&
                     course->kind->count == 1 && kind->from[0] && kind->to[0];
  }
  return kinds;
}

static void start_stage(const replay *r, int stage) {
  tr_stage_clock *clock = &r->clocks[stage];
  if (r->policy.gathers == TR_OUTSIDE_PASSES)
    queue_data(clock, r->prices->stages[stage].all.gather.time_s);
  drain_data(clock);
  for (int turn = 0; turn < r->policy.lead; turn++) {
    clock->latest_s = 0;
    queue_data(clock, gathering_s(r, r->sorted->firsts[stage], turn));
  }
}

static replay new_replay(const tr_lowering *lowering, const tr_step_prices *prices,
                         const priced_kind *kinds) {
  tr_arena *arena = lowering->pieces->site.arena;
  const tr_sorted_passes *sorted = tr_sort_passes(lowering);
  return (replay){lowering,
                  prices,
                  lowering->policy,
                  kinds,
                  sorted,
                  TR_ARRAY(arena, tr_stage_clock, lowering->order->stage_count),
                  TR_ARRAY(arena, double, sorted->mailboxes)};
}

static replay start(const tr_lowering *lowering, const tr_step_prices *prices) {
  replay r = new_replay(lowering, prices, price_kinds(lowering, prices));
  for (int stage = 0; stage < lowering->order->stage_count; stage++)
    start_stage(&r, stage);
  return r;
}

/* A replay of `other` that has come as far as `r`, whose passes so far it shares. */
static replay branch_off(const replay *r, const tr_lowering *other) {
  replay copy = new_replay(other, r->prices, r->kinds);
  int64_t mailboxes = tr_min(r->sorted->mailboxes, copy.sorted->mailboxes);
  memcpy(copy.clocks, r->clocks, (size_t)other->order->stage_count * sizeof *r->clocks);
  memcpy(copy.arrivals_s, r->arrivals_s, (size_t)mailboxes * sizeof *r->arrivals_s);
  return copy;
}

static void trade(const replay *r) {
  int first = tr_stage_of_chunk(r->lowering, 0), last = tr_trading_partner(r->lowering, first);
  if (last < 0)
    return;
  double traded_s = later(r->clocks[first].now_s, r->clocks[last].now_s) + r->prices->trade_s;
  await_message(&r->clocks[first], traded_s, r->prices->trade_s);
  await_message(&r->clocks[last], traded_s, r->prices->trade_s);
}

static const tr_stage_clock *finish(replay r, int64_t passes_done) {
  run_passes(&r, passes_done, r.sorted->count);
  for (int stage = 0; stage < r.lowering->order->stage_count; stage++) {
    if (r.policy.sums == TR_OUTSIDE_PASSES)
      queue_data(&r.clocks[stage], r.prices->stages[stage].all.sum.time_s);
    drain_data(&r.clocks[stage]);
  }
  trade(&r);
  return r.clocks;
}

const tr_stage_clock *tr_replay_step(const tr_lowering *lowering, const tr_step_prices *prices) {
  return finish(start(lowering, prices), 0);
}

const tr_stage_clock *tr_replay_two_steps(const tr_lowering *lowering, const tr_lowering *other,
                                          const tr_step_prices *prices,
                                          const tr_stage_clock **other_clocks) {
  int64_t shared = tr_count_shared_passes(lowering, other);
  replay r = start(lowering, prices);
  run_passes(&r, 0, shared);
  *other_clocks = finish(shared ? branch_off(&r, other) : start(other, prices), shared);
  return finish(r, shared);
}

#include "sim/study/explore/explore.h"

#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/explore/advice.h"
#include "sim/study/explore/finalists.h"
#include "sim/study/explore/nearest.h"
#include "sim/study/explore/preparation.h"
#include "sim/study/explore/reason.h"
#include "sim/study/plot/axis.h"

#include <math.h>
#include <string.h>

/* The estimate may miss the engine by this much, so a smaller lead never means much. */
#define LEAST_TIE_PCT 3.0

/* Most of a wide interval is the stack's overall rate, which two layouts share. */
#define MOST_TIE_PCT 5.0

#define USUAL_IMBALANCE 1.2

/* The model's error is half the width of the fastest layout's 90% interval. */
static void measure_the_tie(tr_exploration *found) {
  const tr_row *fastest = &found->best.items[0].row;
  double error_pct = 50 * (tr_real(fastest, TR_HIGH_US) - tr_real(fastest, TR_LOW_US)) /
                     tr_real(fastest, TR_TIME_US);
  found->tie_is_measured = error_pct > LEAST_TIE_PCT;
  found->tie_pct = fmin(fmax(error_pct, LEAST_TIE_PCT), MOST_TIE_PCT);
}

static double behind_pct(const tr_finalist *own, const tr_finalist *other) {
  return 100 * (own->candidate.time_us / other->candidate.time_us - 1);
}

static const char *lacking_merit(const tr_finalist *loser, const tr_finalist *winner) {
  return tr_is_safe(&winner->candidate) && !tr_is_safe(&loser->candidate)
             ? "it fits by less than the model's error in memory"
             : "no built-in framework can run it";
}

/* Of those that tie with the fastest, the first of the greatest merit wins. */
static void break_the_tie(tr_arena *arena, tr_exploration *found) {
  tr_finalist *best = found->best.items;
  int64_t place = 0;
  for (int64_t i = 1; i < found->best.count && behind_pct(&best[i], best) <= found->tie_pct; i++)
    place = tr_merit(&best[i].candidate) > tr_merit(&best[place].candidate) ? i : place;
  tr_finalist winner = best[place];
  found->won_a_tie = place > 0;
  if (place)
    *TR_PUSH(arena, &found->notes) = tr_format(
        arena, "Layout 1 takes %.1f%% longer than the fastest, which was passed over: %s.",
        behind_pct(&winner, best), lacking_merit(best, &winner));
  memmove(best + 1, best, (size_t)place * sizeof *best);
  best[0] = winner;
}

/* Beyond the top, only the first that a framework can run is shown. */
static void keep_the_top(int top, tr_exploration *found) {
  found->runnable = tr_first_with_merit(found, TR_IS_RUNNABLE);
  if (found->runnable > top) {
    found->best.items[top] = found->best.items[found->runnable];
    found->runnable = top;
  }
  found->best.count = tr_min(found->best.count, top + (found->runnable == top));
}

static void compare_with_the_winner(tr_arena *arena, const tr_machine *machine,
                                    tr_exploration *found) {
  const tr_finalist *winner = &found->best.items[0];
  for (int64_t i = 1; i < found->best.count; i++) {
    tr_finalist *loser = &found->best.items[i];
    loser->behind_pct = behind_pct(loser, winner);
    loser->ties = loser->behind_pct <= found->tie_pct;
    loser->reason = loser->behind_pct < 0
                        ? lacking_merit(loser, winner)
                        : tr_why_it_loses(arena, machine, &loser->row, &winner->row);
  }
  if (winner->candidate.tight)
    *TR_PUSH(arena, &found->notes) =
        "Layout 1 fits by less than the model's error in memory, and no "
        "safer one ties with it. To leave more room, raise --memory-reserve.";
}

/* Routing is never quite even, and the search takes it to be. Both figures are estimates. */
static bool price_imbalance(tr_arena *arena, const tr_layout_problem *problem,
                            tr_exploration *found, tr_error *error) {
  const tr_finalist *winner = &found->best.items[0];
  if (tr_int(&winner->row, TR_EP) <= 1 || tr_has(&problem->question.row, TR_IMBALANCE))
    return true;
  tr_question question = tr_layout_question(problem, &winner->candidate.layout);
  tr_rated_layout even, uneven;
  tr_answer answer;
  if (!tr_ask(problem->workspace, &question, (tr_ask_options){0}, &answer, error))
    return false;
  tr_rate_by_answer(&answer.row, &even);
  tr_set_real(&question.row, TR_IMBALANCE, USUAL_IMBALANCE);
  if (!tr_ask(problem->workspace, &question, (tr_ask_options){0}, &answer, error))
    return false;
  tr_rate_by_answer(&answer.row, &uneven);
  *TR_PUSH(arena, &found->notes) = tr_format(
      arena,
      "Routing is taken to be even. With an imbalance of %g, layout 1 takes %.1f%% longer and "
      "%s more memory%s; --imbalance %g searches for that case.",
      USUAL_IMBALANCE, 100 * (uneven.time_us / even.time_us - 1),
      tr_amount(arena, (double)(uneven.peak_bytes - even.peak_bytes), "bytes", 3),
      uneven.fits ? "" : ", and no longer fits", USUAL_IMBALANCE);
  return true;
}

/* Starts a phase that fills the problem's part from one share to another. If the two are equal,
 * nobody knows how long it takes. */
static void begin_phase(tr_arena *arena, const tr_layout_problem *problem, const char *name,
                        double from, double to) {
  tr_task_part part = problem->part;
  if (part.total > 0) {
    tr_begin_part(arena, part.done + from * part.size, (to - from) * part.size, part.total);
    return;
  }
  tr_begin_task(arena, "%s", name);
  if (from == to)
    tr_begin_part(arena, 0, 0, 0);
}

static bool explore(tr_arena *arena, const tr_layout_problem *asked, int top, bool exhaustive,
                    tr_exploration *found, tr_error *error) {
  tr_layout_problem implied = *asked, *problem = &implied;
  if (!tr_pin_implied(arena, problem, error))
    return false;
  tr_reach reach = exhaustive ? TR_FIND_ALL : problem->store ? TR_FIND_EACH_SPLIT : TR_FIND_THE_TOP;
  double searching = tr_is(&problem->question.row, TR_FIDELITY, "estimate") ? 1 : 0.5;
  tr_estimates estimates;
  begin_phase(arena, problem, "searching the layouts", 0, searching);
  if (!tr_estimate_layouts(arena, problem, top, reach, &estimates, error)) {
    begin_phase(arena, problem, "trying other rank counts", 1, 1);
    return error->status == TR_IMPOSSIBLE && tr_name_nearest_ranks(arena, problem, error);
  }
  *found = (tr_exploration){estimates.layouts, estimates.ranked.count, .runnable = -1};
  begin_phase(arena, problem, "simulating the finalists", searching, 1);
  if (!tr_judge_finalists(arena, problem, &estimates, top, found, error))
    return false;
  if (!found->best.items[0].candidate.fits) {
    begin_phase(arena, problem, "looking for what would fit", 1, 1);
    return tr_advise(arena, asked, &found->best.items[0].row, &found->advice, error);
  }
  measure_the_tie(found);
  break_the_tie(arena, found);
  keep_the_top(top, found);
  compare_with_the_winner(arena, problem->question.machine, found);
  return price_imbalance(arena, problem, found, error);
}

bool tr_explore(tr_arena *arena, const tr_layout_problem *asked, int top, bool exhaustive,
                tr_exploration *found, tr_error *error) {
  bool explored = explore(arena, asked, top, exhaustive, found, error);
  if (asked->part.total == 0)
    tr_end_task(arena);
  return explored;
}

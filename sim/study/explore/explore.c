#include "sim/study/explore/explore.h"

#include "sim/study/explore/advice.h"
#include "sim/study/explore/finalists.h"
#include "sim/study/explore/preparation.h"
#include "sim/study/explore/reason.h"

#include <math.h>

/* The estimate may miss the engine by this much, so a smaller lead never means much. */
#define LEAST_TIE_PCT 3.0

/* The model's error is half the width of the winner's 90% interval. */
static void compare_with_the_winner(tr_arena *arena, const tr_machine *machine,
                                    tr_exploration *found) {
  const tr_row *winner = &found->best.items[0].row;
  double time_us = tr_real(winner, TR_TIME_US);
  double error_pct = 50 * (tr_real(winner, TR_HIGH_US) - tr_real(winner, TR_LOW_US)) / time_us;
  found->tie_is_measured = error_pct > LEAST_TIE_PCT;
  found->tie_pct = fmax(error_pct, LEAST_TIE_PCT);
  for (int64_t i = 1; i < found->best.count; i++) {
    tr_finalist *loser = &found->best.items[i];
    loser->behind_pct = 100 * (loser->candidate.time_us / time_us - 1);
    loser->ties = loser->behind_pct <= found->tie_pct;
    loser->reason = tr_why_it_loses(arena, machine, &loser->row, winner);
  }
}

/* An allocator's fragmentation varies by more than this share of the peak. */
static void warn_of_a_tight_fit(tr_arena *arena, tr_exploration *found) {
  const tr_row *winner = &found->best.items[0].row;
  if (tr_integer(winner, TR_HEADROOM_BYTES) < tr_integer(winner, TR_PEAK_MEMORY_BYTES) / 50)
    *TR_PUSH(arena, &found->notes) =
        "Layout 1 fits with under 2% to spare. For a safer one, raise --memory-reserve.";
}

bool tr_explore(tr_arena *arena, const tr_layout_problem *asked, int top, bool exhaustive,
                tr_exploration *found, tr_error *error) {
  tr_layout_problem implied = *asked, *problem = &implied;
  if (!tr_pin_implied(arena, problem, error))
    return false;
  tr_reach reach = exhaustive ? TR_FIND_ALL : problem->store ? TR_FIND_EACH_SPLIT : TR_FIND_THE_TOP;
  tr_estimates estimates;
  if (!tr_estimate_layouts(arena, problem, top, reach, &estimates, error))
    return false;
  *found = (tr_exploration){estimates.layouts, estimates.ranked.count};
  if (!tr_judge_finalists(arena, problem, &estimates, top, found, error))
    return false;
  if (!found->best.items[0].candidate.fits)
    return tr_advise(arena, asked, &found->best.items[0].row, &found->advice, error);
  compare_with_the_winner(arena, problem->question.machine, found);
  warn_of_a_tight_fit(arena, found);
  return true;
}

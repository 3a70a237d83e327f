#include "sim/schedule/experts/load.h"

#include "model/base/random.h"

#include <assert.h>
#include <math.h>

/* The experts are dealt to the ranks until this many have been, which evens out the luck. */
enum { DEALT_EXPERTS = 1024 };

/* The law's quantiles, largest first. */
static double *power_law(tr_arena *arena, tr_routing routing) {
  double *weights = TR_ARRAY(arena, double, routing.experts);
  double log_range = log(fmax(0.8 * (double)routing.tokens, 1)), rise = 1 - routing.skew;
  double area = expm1(rise * log_range);
  for (int i = 0; i < routing.experts; i++) {
    double below = 1 - (i + 0.5) / routing.experts;
    weights[i] = exp(rise == 0 ? below * log_range : log1p(below * area) / rise);
  }
  return weights;
}

/* Whole rows, in proportion. What an expert cannot take, or loses to rounding, goes to the rest. */
static void share_out_rows(tr_routing routing, double *loads) {
  double rows = (double)(routing.tokens * routing.top_k);
  double weight = 0;
  for (int i = routing.experts - 1; i >= 0; i--)
    weight += loads[i];
  for (int i = 0; i < routing.experts; i++) {
    double own = loads[i], share = fmax(round(rows * own / fmax(weight, own)), rows > 0);
    loads[i] = fmin(share, (double)routing.tokens);
    rows -= loads[i];
    weight -= own;
  }
}

static tr_expert_load deal(tr_routing routing, double *loads, uint64_t *seed) {
  int on_rank = routing.experts / routing.ranks;
  tr_expert_load busiest = {0}, rank = {0};
  for (int i = 0; i < routing.experts; i++) {
    double *drawn = &loads[tr_random_between(seed, i, routing.experts - 1)], rows = *drawn;
    *drawn = loads[i];
    loads[i] = rows;
    rank.rows += rows;
    rank.active_experts += rows > 0;
    if ((i + 1) % on_rank)
      continue;
    busiest = rank.rows > busiest.rows ? rank : busiest;
    rank = (tr_expert_load){0};
  }
  return busiest;
}

tr_expert_load tr_busiest_load(tr_arena *arena, tr_routing routing) {
  assert(routing.top_k <= routing.experts && routing.experts % routing.ranks == 0);
  if (routing.skew == 0) {
    double rows = ceil((double)(routing.tokens * routing.top_k) / routing.ranks);
    return (tr_expert_load){rows, fmin(rows, (double)routing.experts / routing.ranks)};
  }
  double *loads = power_law(arena, routing);
  share_out_rows(routing, loads);
  int deals = DEALT_EXPERTS / routing.experts + 1;
  uint64_t seed = 1;
  tr_expert_load sum = {0};
  for (int i = 0; i < deals; i++) {
    tr_expert_load busiest = deal(routing, loads, &seed);
    sum.rows += busiest.rows;
    sum.active_experts += busiest.active_experts;
  }
  return (tr_expert_load){sum.rows / deals, sum.active_experts / deals};
}

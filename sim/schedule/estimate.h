/* The parts from which a plan's closed-form estimate is put together. They use the engine's own
 * costs, so the two differ only where activities disturb each other. */
#pragma once

#include "sim/schedule/site.h"

/* A kernel on an idle chip, launch included. */
tr_summary tr_estimate_kernel(tr_site site, const tr_kernel *kernel);

/* The plan's own launch. */
tr_summary tr_estimate_launch(tr_site site, const tr_plan *plan);

typedef struct {
  tr_summary summary;
  double lone_s[TR_MAX_LEVELS]; /* the mean message of each tier, if it had the fabric to itself */
} tr_round;

/* The puts of one step of the plan, on all its streams and ranks at once and without their waits.
 * A message takes its latency, and then as long as its cap or its busiest link needs. */
tr_round tr_estimate_round(tr_site site, const tr_plan *plan, int64_t step);

/* The plan's first steps, each as such a round, one after the other. */
tr_summary tr_estimate_rounds(tr_site site, const tr_plan *plan, int64_t steps);

/* The ranks of the cluster that are left once the plan is folded. */
int tr_count_representatives(tr_site site, const tr_plan *plan);

/* The time that is neither compute nor overhead. */
double tr_exposed_s(tr_summary summary);

/* One after the other. */
static inline tr_summary tr_then(tr_summary first, tr_summary second) {
  return (tr_summary){first.time_s + second.time_s, first.compute_s + second.compute_s,
                      first.overhead_s + second.overhead_s,
                      first.messages_per_rank + second.messages_per_rank,
                      first.bytes_per_rank + second.bytes_per_rank};
}

tr_summary tr_repeated(tr_summary once, double times);

/* Both at once, if they share nothing. At most one of them may compute. */
tr_summary tr_beside(tr_summary a, tr_summary b);

/* Parts that would take `in_sequence` one after the other, and overlap so as to take `time_s`. */
tr_summary tr_overlapped(tr_summary in_sequence, double time_s);

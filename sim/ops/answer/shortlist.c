#include "sim/ops/answer/shortlist.h"

#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/schedule/estimate.h"

#include <math.h>
#include <string.h>

static const double quick_messages = 1e5; /* a tenth of a second of the engine's time */
static const double far_behind = 2;       /* more than an estimate has been seen to be too high */

static bool decline(tr_search *search, tr_candidate *candidate, const tr_error *error) {
  candidate->reason = tr_format(search->job->arena, "%s", error->message);
  return error->status == TR_IMPOSSIBLE;
}

bool tr_shortlist_add(tr_search *search, const char *name, const tr_plan *plan, tr_error *error) {
  tr_candidate *added = TR_PUSH(search->job->arena, &search->candidates);
  *added = (tr_candidate){name};
  if (!plan)
    return decline(search, added, error);
  added->timing = (tr_timing){plan, plan->estimate, tr_estimate_memory(plan)};
  return true;
}

static bool is_quick(const tr_job *job, const tr_plan *plan) {
  double each = plan->estimate.messages_per_rank;
  return each * job->cluster.ranks <= quick_messages ||
         each * tr_count_representatives(tr_job_site(job), plan) <= quick_messages;
}

/* Of those that are still to be simulated, the one with the least estimate; or NULL. */
static tr_candidate *next_to_simulate(tr_search *search, const char *baseline, double best_s) {
  tr_candidate *next = NULL;
  for (int64_t i = 0; i < search->candidates.count; i++) {
    tr_candidate *candidate = &search->candidates.items[i];
    double estimate_s = candidate->timing.summary.time_s;
    if (candidate->reason || candidate->timing.outcome ||
        (next && next->timing.summary.time_s <= estimate_s))
      continue;
    if (estimate_s <= far_behind * best_s || is_quick(search->job, candidate->timing.plan) ||
        (baseline && strcmp(candidate->name, baseline) == 0))
      next = candidate;
  }
  return next;
}

static void note_estimates(const tr_search *search) {
  tr_string names = {search->job->arena};
  for (int64_t i = 0; i < search->candidates.count; i++) {
    const tr_candidate *candidate = &search->candidates.items[i];
    if (!candidate->reason && !candidate->timing.outcome)
      tr_concat_item(&names, candidate->name);
  }
  if (names.length)
    tr_job_note(search->job,
                "Only estimated, being far behind and slow to simulate: %s. Give one as the %s to "
                "simulate it.",
                names.bytes, search->what);
}

bool tr_shortlist_time(tr_search *search, const char *baseline, tr_error *error) {
  if (tr_job_estimates(search->job))
    return true;
  double best_s = INFINITY;
  for (tr_candidate *next; (next = next_to_simulate(search, baseline, best_s));) {
    if (!tr_job_time(search->job, next->timing.plan, &next->timing, error)) {
      if (!decline(search, next, error))
        return false;
    } else if (tr_job_fits(search->job, next->timing.peak_bytes)) {
      best_s = fmin(best_s, next->timing.summary.time_s);
    }
  }
  note_estimates(search);
  return true;
}

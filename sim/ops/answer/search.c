#include "sim/ops/answer/search.h"

#include "model/base/text.h"
#include "sim/schedule/estimate.h"

#include <assert.h>
#include <string.h>

bool tr_search_try(tr_search *search, const char *name, const tr_plan *plan, tr_error *error) {
  tr_candidate tried = {name};
  if (!plan || !tr_job_time(search->job, plan, &tried.timing, error)) {
    if (error->status != TR_IMPOSSIBLE)
      return false;
    tried.reason = tr_format(search->job->arena, "%s", error->message);
  }
  *TR_PUSH(search->job->arena, &search->candidates) = tried;
  return true;
}

const tr_candidate *tr_search_find(const tr_search *search, const char *name) {
  for (int64_t i = 0; i < search->candidates.count; i++) {
    const tr_candidate *candidate = &search->candidates.items[i];
    if (!candidate->reason && strcmp(candidate->name, name) == 0)
      return candidate;
  }
  return NULL;
}

static bool beats(const tr_job *job, const tr_candidate *a, const tr_candidate *b) {
  if (a->reason || b->reason)
    return !a->reason;
  bool fits = tr_job_fits(job, a->timing.peak_bytes);
  if (fits != tr_job_fits(job, b->timing.peak_bytes))
    return fits;
  return a->timing.summary.time_s < b->timing.summary.time_s * (1 - 1e-9);
}

/* An insertion sort, which keeps the order of a tie. */
static const tr_candidate **rank_candidates(const tr_search *search) {
  const tr_candidate **ranked =
      TR_ARRAY(search->job->arena, const tr_candidate *, search->candidates.count);
  for (int64_t i = 0; i < search->candidates.count; i++) {
    int64_t place = i;
    for (; place > 0 && beats(search->job, &search->candidates.items[i], ranked[place - 1]);
         place--)
      ranked[place] = ranked[place - 1];
    ranked[place] = &search->candidates.items[i];
  }
  return ranked;
}

static void describe(const tr_search *search, const tr_candidate *candidate, double baseline_s,
                     tr_node *list) {
  tr_arena *arena = search->job->arena;
  tr_node *line = tr_add_node(arena, list, NULL, TR_NODE_MAP);
  tr_summary summary = candidate->timing.summary;
  if (search->label)
    search->label(arena, candidate->timing.plan, line);
  else
    tr_add_text(arena, line, search->what, candidate->name);
  tr_add_real(arena, line, "time_us", tr_microseconds(summary.time_s));
  if (baseline_s > 0 && summary.time_s > 0)
    tr_add_real(arena, line, "speedup", baseline_s / summary.time_s);
  tr_add_real(arena, line, "compute_us", tr_microseconds(summary.compute_s));
  tr_add_real(arena, line, "exposed_comm_us", tr_microseconds(tr_exposed_s(summary)));
  tr_add_real(arena, line, "overhead_us", tr_microseconds(summary.overhead_s));
  tr_add_real(arena, line, "bytes_per_rank", summary.bytes_per_rank);
  tr_add_integer(arena, line, "peak_memory_bytes", candidate->timing.peak_bytes);
  tr_add_bool(arena, line, "fits", tr_job_fits(search->job, candidate->timing.peak_bytes));
}

static void explain(const tr_search *search, const tr_candidate **ranked, double baseline_s) {
  tr_arena *arena = search->job->arena;
  tr_node *details = search->job->answer->details, *declined = NULL;
  tr_node *alternatives = tr_add_node(arena, details, "alternatives", TR_NODE_LIST);
  for (int64_t i = 1; i < search->candidates.count; i++) {
    if (!ranked[i]->reason) {
      describe(search, ranked[i], baseline_s, alternatives);
      continue;
    }
    declined = declined ? declined : tr_add_node(arena, details, "declined", TR_NODE_MAP);
    tr_add_text(arena, declined, ranked[i]->name, ranked[i]->reason);
  }
}

const tr_candidate *tr_search_finish(tr_search *search, double baseline_s, tr_error *error) {
  assert(search->candidates.count > 0);
  const tr_candidate **ranked = rank_candidates(search);
  if (ranked[0]->reason) {
    tr_impossible(error, "%s", ranked[0]->reason);
    return NULL;
  }
  if (search->job->options.explain && search->candidates.count > 1)
    explain(search, ranked, baseline_s);
  return ranked[0];
}

void tr_search_list(const tr_search *search, const char *key) {
  const tr_candidate **ranked = rank_candidates(search);
  tr_node *list = tr_add_node(search->job->arena, search->job->answer->details, key, TR_NODE_LIST);
  for (int64_t i = 0; i < search->candidates.count && !ranked[i]->reason; i++)
    describe(search, ranked[i], 0, list);
}

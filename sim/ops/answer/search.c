#include "sim/ops/answer/search.h"

#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/schedule/estimate.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const double quick_messages = 1e5; /* a tenth of a second of the engine's time */
static const double far_behind = 2;       /* more than an estimate has been seen to be too high */

static bool decline(const tr_search *search, tr_candidate *candidate, const tr_error *error) {
  candidate->reason = tr_format(search->job->arena, "%s", error->message);
  return error->status == TR_IMPOSSIBLE;
}

bool tr_search_try(tr_search *search, const char *name, const tr_plan *plan, tr_error *error) {
  tr_candidate *added = TR_PUSH(search->job->arena, &search->candidates);
  *added = (tr_candidate){name};
  if (!plan)
    return decline(search, added, error);
  added->timing = (tr_timing){plan, plan->estimate, tr_estimate_memory(plan)};
  return true;
}

tr_choices tr_search_choices(const tr_job *job, tr_field_id field) {
  tr_choices choices = {0};
  int asked = *TR_PUSH(job->arena, &choices) = tr_choice(job->row, field);
  for (int i = 0; tr_is(job->row, field, "best") && tr_fields[field].choices[i]; i++)
    if (i != asked)
      *TR_PUSH(job->arena, &choices) = i;
  return choices;
}

/* ---- Ranking */

static bool beats(const tr_job *job, const tr_candidate *a, const tr_candidate *b) {
  if (a->reason || b->reason)
    return !a->reason;
  bool fits = tr_job_fits(job, a->timing.peak_bytes);
  if (fits != tr_job_fits(job, b->timing.peak_bytes))
    return fits;
  if (a->simulated != b->simulated)
    return a->simulated;
  return a->timing.summary.time_s < b->timing.summary.time_s * (1 - 1e-9);
}

static const tr_candidate *best_named(const tr_search *search, const char *name) {
  const tr_candidate *best = NULL;
  for (int64_t i = 0; i < search->candidates.count; i++) {
    const tr_candidate *candidate = &search->candidates.items[i];
    if (strcmp(candidate->name, name) == 0 && (!best || beats(search->job, candidate, best)))
      best = candidate;
  }
  return best;
}

const tr_candidate *tr_search_find(const tr_search *search, const char *name) {
  const tr_candidate *best = best_named(search, name);
  return best && !best->reason ? best : NULL;
}

typedef TR_LIST(const tr_candidate *) ranking;

/* The best of each name, by an insertion sort, which keeps the order of a tie. */
static ranking rank_candidates(const tr_search *search) {
  ranking ranked = {0};
  for (int64_t i = 0; i < search->candidates.count; i++) {
    const tr_candidate *candidate = &search->candidates.items[i];
    if (best_named(search, candidate->name) != candidate)
      continue;
    const tr_candidate **place = TR_PUSH(search->job->arena, &ranked);
    for (; place > ranked.items && beats(search->job, candidate, place[-1]); place--)
      *place = place[-1];
    *place = candidate;
  }
  return ranked;
}

/* ---- Simulating */

/* Folding is worked out only where it matters. */
static double count_messages(const tr_job *job, tr_candidate *candidate) {
  const tr_plan *plan = candidate->timing.plan;
  if (plan && candidate->messages == 0) {
    double each = plan->estimate.messages_per_rank;
    candidate->messages = each * job->cluster.ranks <= quick_messages
                              ? each * job->cluster.ranks
                              : each * tr_count_representatives(tr_job_site(job), plan);
  }
  return candidate->messages;
}

typedef struct {
  double best_s;         /* simulated, whether it fits or not */
  double best_fitting_s; /* both are infinite at first */
  int slow;              /* of those simulated */
} progress;

static bool is_worth_simulating(const tr_search *search, tr_candidate *candidate, progress so_far) {
  bool fits = tr_job_fits(search->job, candidate->timing.peak_bytes);
  double rival_s = fits ? so_far.best_fitting_s : so_far.best_s;
  bool spent = search->most_slow && so_far.slow >= search->most_slow && isfinite(rival_s);
  if (!spent && candidate->timing.summary.time_s <= far_behind * rival_s)
    return true;
  bool is_baseline = search->baseline && best_named(search, search->baseline) == candidate;
  return is_baseline || count_messages(search->job, candidate) <= quick_messages;
}

/* Of those that are still worth simulating, the one with the least estimate; or NULL. */
static tr_candidate *next_to_simulate(tr_search *search, progress so_far) {
  tr_candidate *next = NULL;
  for (int64_t i = 0; i < search->candidates.count; i++) {
    tr_candidate *candidate = &search->candidates.items[i];
    if (!candidate->reason && !candidate->simulated &&
        (!next || candidate->timing.summary.time_s < next->timing.summary.time_s * (1 - 1e-9)) &&
        is_worth_simulating(search, candidate, so_far))
      next = candidate;
  }
  return next;
}

static bool simulate(tr_search *search, tr_candidate *candidate, progress *so_far,
                     tr_error *error) {
  tr_job *job = search->job;
  tr_timing *timing = &candidate->timing;
  if (search->most_messages > 0 && count_messages(job, candidate) > search->most_messages)
    return tr_impossible(
        error, "%s would simulate %.2g messages, and the limit is %.0g; use fidelity estimate",
        candidate->name, candidate->messages, search->most_messages);
  if (!(timing->plan ? tr_job_time(job, timing->plan, timing, error)
                     : search->simulate(search, candidate, error)))
    return decline(search, candidate, error);
  candidate->simulated = true;
  so_far->slow += search->most_slow && count_messages(job, candidate) > quick_messages;
  so_far->best_s = fmin(so_far->best_s, timing->summary.time_s);
  if (tr_job_fits(job, timing->peak_bytes))
    so_far->best_fitting_s = fmin(so_far->best_fitting_s, timing->summary.time_s);
  return true;
}

static void note_estimates(const tr_search *search) {
  tr_string names = {search->job->arena};
  for (int64_t i = 0; i < search->candidates.count; i++) {
    const tr_candidate *candidate = &search->candidates.items[i];
    if (!candidate->simulated && tr_search_find(search, candidate->name) == candidate)
      tr_concat_item(&names, candidate->name);
  }
  if (names.length)
    tr_job_note(search->job,
                "Only estimated, being far behind and slow to simulate: %s. Give one as the %s to "
                "simulate it.",
                names.bytes, search->what);
}

bool tr_search_time(tr_search *search, tr_error *error) {
  if (search->timed || tr_job_estimates(search->job))
    return true;
  search->timed = true;
  progress so_far = {INFINITY, INFINITY};
  for (tr_candidate *next; (next = next_to_simulate(search, so_far));)
    if (!simulate(search, next, &so_far, error))
      return false;
  note_estimates(search);
  return true;
}

/* ---- Explaining */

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

static void explain(const tr_search *search, ranking ranked, double baseline_s) {
  tr_arena *arena = search->job->arena;
  tr_node *details = search->job->answer->details, *declined = NULL;
  tr_node *alternatives = tr_add_node(arena, details, "alternatives", TR_NODE_LIST);
  for (int64_t i = 1; i < ranked.count; i++) {
    if (!ranked.items[i]->reason) {
      describe(search, ranked.items[i], baseline_s, alternatives);
      continue;
    }
    declined = declined ? declined : tr_add_node(arena, details, "declined", TR_NODE_MAP);
    tr_add_text(arena, declined, ranked.items[i]->name, ranked.items[i]->reason);
  }
}

const tr_candidate *tr_search_finish(tr_search *search, double baseline_s, tr_error *error) {
  assert(search->candidates.count > 0);
  if (!tr_search_time(search, error))
    return NULL;
  ranking ranked = rank_candidates(search);
  if (ranked.items[0]->reason) {
    tr_impossible(error, "%s", ranked.items[0]->reason);
    return NULL;
  }
  if (search->job->options.explain && ranked.count > 1)
    explain(search, ranked, baseline_s);
  return ranked.items[0];
}

void tr_search_list(const tr_search *search, const char *key) {
  ranking ranked = rank_candidates(search);
  tr_node *list = tr_add_node(search->job->arena, search->job->answer->details, key, TR_NODE_LIST);
  for (int64_t i = 0; i < ranked.count && !ranked.items[i]->reason; i++)
    describe(search, ranked.items[i], 0, list);
}

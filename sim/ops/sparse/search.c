/* Which of the planner's plans are simulated. The planner knows nothing of spills, and where a
 * bucket holds only a few blocks, hundreds of its best plans may spill and be several times slower
 * than it thinks. So the search takes the best as they come, more of them if all spill, and then
 * the best few that have room for the pattern, while they could still win. */
#include "sim/ops/sparse/sparse.h"
#include "sim/schedule/sparse/pass_costs.h"

#include <assert.h>

enum { USUAL_TRIES = 8, TRIES_IF_ALL_SPILL = 32, WITH_ROOM = 4 };

/* A stretch of a row takes 12 bytes, and a step of propagation some 4 KB. These keep a search
 * within about 100 MB, so large products and lopsided patterns try fewer plans. */
enum { SEARCH_STRETCHES = 1 << 22, SEARCH_STEPS = 1 << 14, MOST_STRETCHES = 1 << 24 };

/* Rows of partitions that may be counted in the search for room: a few tenths of a second. */
enum { COUNTED_ROWS = 1 << 25 };

/* What the plans that were tried add up to. */
typedef struct {
  int64_t stretches, steps, unspilled, counted_rows;
  int64_t best_cycles; /* INT64_MAX until one has held the pattern */
} progress;

static bool try_plan(tr_sparse_trial *trial, progress *so_far, const tr_planned *planned,
                     tr_sparse_layout layout, const tr_pattern *pattern, tr_error *error) {
  assert(trial->search.candidates.count < TR_MOST_SPARSE_TRIES);
  tr_job *job = trial->search.job;
  const tr_sparse_schedule *schedule = tr_schedule_sparse(tr_job_site(job), layout, pattern, error);
  trial->plans[trial->search.candidates.count] = (tr_tried_plan){planned, schedule};
  if (schedule) {
    so_far->steps += schedule->propagation_steps;
    so_far->unspilled += !schedule->propagation_steps || layout.linear->options.force_spills;
    so_far->best_cycles = tr_min(so_far->best_cycles, schedule->phases->cycles);
  }
  return tr_search_try(&trial->search, tr_name_sparse_choice(job->arena, planned->choice),
                       schedule ? &schedule->phases->plan : NULL, error);
}

/* A simulation only adds to the planner's cost. Dense passes are the same in every plan. */
static bool has_seen_enough(const progress *so_far, int64_t tries, const tr_sparse_options *options,
                            const tr_planned *next) {
  if (so_far->best_cycles < INT64_MAX && options->use_dense && !options->passes[TR_GRAD_W])
    return true;
  return tries == TR_MOST_SPARSE_TRIES || so_far->steps > 2 * (int64_t)SEARCH_STEPS ||
         so_far->counted_rows > COUNTED_ROWS ||
         (tries >= USUAL_TRIES &&
          (so_far->unspilled >= WITH_ROOM || next->cycles >= so_far->best_cycles));
}

static bool needs_room(const progress *so_far, int64_t tries) {
  return so_far->steps > SEARCH_STEPS ||
         tries >= (so_far->unspilled ? USUAL_TRIES : TRIES_IF_ALL_SPILL);
}

bool tr_sparse_plan_fits(const tr_job *job, const tr_sparse_linear *linear,
                         tr_sparse_choice choice) {
  tr_sparse_layout layout = tr_as_executed(tr_lay_out(linear, choice));
  return tr_job_fits(job, tr_product(linear->ipu->tiles, tr_tile_peak_bytes(&layout)));
}

/* Once PopSparse has had to raise its limit on memory, it takes its cheapest plan whether or not
 * that fits. If it does not, the program fails to compile, and no other plan stands in. */
static bool overflows(const tr_job *job, const tr_sparse_linear *linear,
                      const tr_ranking *ranking) {
  return ranking->proportion > linear->options.memory_proportion && !linear->options.use_dense &&
         !tr_sparse_plan_fits(job, linear, ranking->plans.items[0].choice);
}

bool tr_try_sparse_plans(tr_sparse_trial *trial, const tr_sparse_linear *linear,
                         const tr_pattern *pattern, const tr_ranking *ranking, tr_error *error) {
  progress so_far = {.best_cycles = INT64_MAX};
  bool first_is_final = overflows(trial->search.job, linear, ranking);
  for (int64_t i = 0; i < ranking->plans.count; i++) {
    const tr_planned *planned = &ranking->plans.items[i];
    int64_t tries = trial->search.candidates.count;
    if ((first_is_final && so_far.best_cycles < INT64_MAX) ||
        has_seen_enough(&so_far, tries, &linear->options, planned))
      break;
    tr_sparse_layout layout = tr_lay_out(linear, planned->choice);
    if (needs_room(&so_far, tries)) {
      so_far.counted_rows += pattern->rows * planned->choice.split.y;
      if (tr_must_spill(&layout, pattern))
        continue;
    }
    so_far.stretches += tr_most_stretches(pattern, planned->choice.split);
    if (tries > 0 && so_far.stretches > SEARCH_STRETCHES)
      break;
    if (so_far.stretches > MOST_STRETCHES)
      return tr_impossible(error,
                           "the product is too large to fill its buckets; reduce m or density");
    if (!try_plan(trial, &so_far, planned, layout, pattern, error))
      return false;
  }
  return true;
}

/* A step's estimate, from remembered parts: a slice's costs serve every pipeline and every ZeRO
 * stage, a collective's every step that has it, and a layout's line every long enough batch. */
#include "sim/ops/step/step.h"
#include "sim/schedule/step/step_estimate.h"

#include <string.h>

typedef struct {
  uint64_t cluster;
  char tag[8];
  union {
    tr_model_slice slice;
    tr_step step;
    struct {
      tr_group group;
      tr_stage stage;
      int kind;
      double bytes;
    } transfer;
  } of;
} memo_key;

static void **memo_of(tr_job *job, const char tag[8], const void *subject, size_t size) {
  memo_key key = {job->cluster.identity};
  memcpy(key.tag, tag, sizeof key.tag);
  memcpy(&key.of, subject, size);
  return tr_job_memo(job, &key, offsetof(memo_key, of) + size);
}

static void *keep(const tr_job *job, const void *value, size_t size) {
  return memcpy(tr_allocate(tr_job_memo_arena(job), 1, size), value, size);
}

static const tr_slice_costs *recall_slice(tr_job *job, const tr_step *step, tr_error *error) {
  void **place = memo_of(job, "step:tp", &step->slice, sizeof step->slice);
  tr_routines routines;
  if (!*place && tr_plan_routines(tr_site_within(tr_job_site(job), tr_step_groups(step).tensor),
                                  &step->slice, &routines, error))
    *place = keep(job, &routines.costs, sizeof routines.costs);
  return *place;
}

static bool recall_transfer(void *context, tr_stage stage, tr_transfer transfer,
                            tr_transfer_price *price, tr_error *error) {
  tr_job *job = context;
  memo_key key = {.of.transfer = {transfer.group, stage, transfer.spec.kind, transfer.spec.bytes}};
  void **place = memo_of(job, "step:dp", &key.of.transfer, sizeof key.of.transfer);
  if (!*place && tr_price_transfer(tr_job_site(job), stage, transfer, price, error))
    *place = keep(job, price, sizeof *price);
  if (*place)
    *price = *(const tr_transfer_price *)*place;
  return *place;
}

typedef struct {
  tr_step_figures figures;
  tr_work further;
  bool steady;
} line;

static const line *recall_line(tr_job *job, const tr_step *step, tr_error *error) {
  void **place = memo_of(job, "step:pp", step, sizeof *step);
  if (*place)
    return *place;
  const tr_slice_costs *costs = recall_slice(job, step, error);
  tr_step_prices prices;
  if (!costs || !tr_price_step(tr_job_site(job), step, costs, (tr_pricer){recall_transfer, job},
                               &prices, error))
    return NULL;
  tr_step_estimate estimate = tr_estimate_step(job->arena, step, &prices);
  line made = {{estimate.work,
                tr_count_step_memory(job->arena, step, &prices.buckets, costs->footprints),
                costs->model},
               estimate.further,
               estimate.steady};
  return *place = keep(job, &made, sizeof made);
}

/* Doubles the rounds until they are steady, or are the whole step, or would take too long. */
bool tr_figure_step(tr_job *job, const tr_step *step, tr_step_figures *figures, tr_error *error) {
  enum { MOST_ROUNDS = 48, MOST_PASSES = 1 << 20 };
  tr_step followed = *step;
  for (int rounds = TR_LEAST_ROUNDS;; rounds *= 2) {
    followed.microbatches = (int)tr_min(step->microbatches, (int64_t)rounds * step->pp);
    const line *known = recall_line(job, &followed, error);
    if (!known)
      return false;
    int left = step->microbatches - followed.microbatches;
    if (!left || known->steady || rounds == MOST_ROUNDS ||
        tr_count_passes(&followed) * step->pp > MOST_PASSES) {
      *figures = known->figures;
      tr_add_work(&figures->work, &known->further, left);
      return true;
    }
  }
}

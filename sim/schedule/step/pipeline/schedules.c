/* The table of pipeline schedules. */
#include "sim/schedule/step/pipeline/writer.h"

#include <assert.h>

#define SCHEDULES(X)                                                                               \
  X("1f1b", tr_one_f_one_b)                                                                        \
  X("gpipe", tr_gpipe)                                                                             \
  X("zero_bubble", tr_zero_bubble)                                                                 \
  X("zb_v", tr_zb_v)                                                                               \
  X("dualpipe_v", tr_dualpipe_v)

#define DECLARED(name, schedule) extern const tr_pipeline_schedule schedule;
#define NAME_OF(name, schedule) (name),
#define ADDRESS_OF(name, schedule) &(schedule),

SCHEDULES(DECLARED)
const char *const tr_pipeline_schedule_names[] = {SCHEDULES(NAME_OF) NULL};
static const tr_pipeline_schedule *const schedules[] = {SCHEDULES(ADDRESS_OF)};

/* An order's size, and the estimate's work, grow as pp^2 x interleave. */
enum { MOST_PIPELINE_AREA = 1 << 20 };

int tr_fixed_interleave(int schedule) {
  assert(schedule >= 0 && schedule < TR_COUNT(schedules));
  return schedules[schedule]->is_v ? 2 : 0;
}

static bool check_microbatches(tr_pipeline_spec spec, tr_error *error) {
  const tr_pipeline_schedule *schedule = schedules[spec.schedule];
  if (spec.microbatches < schedule->least_rounds * spec.pp)
    return tr_impossible(error,
                         "%s on pp %d needs at least %d microbatches on each replica, not %d; "
                         "change global_batch or microbatch",
                         tr_pipeline_schedule_names[spec.schedule], spec.pp,
                         schedule->least_rounds * spec.pp, spec.microbatches);
  return schedule->is_v || spec.interleave == 1 || spec.microbatches % spec.pp == 0 ||
         tr_impossible(error,
                       "interleave needs a multiple of pp %d microbatches on each replica, not "
                       "%d; change global_batch or microbatch, or set interleave to 1",
                       spec.pp, spec.microbatches);
}

bool tr_check_schedule(tr_pipeline_spec spec, tr_error *error) {
  const tr_pipeline_schedule *schedule = schedules[spec.schedule];
  const char *name = tr_pipeline_schedule_names[spec.schedule];
  if (schedule->is_v && spec.pp == 1)
    return tr_impossible(error, "pipeline_schedule %s needs a pipeline; raise pp", name);
  if (schedule->is_v && spec.interleave != 2)
    return tr_impossible(error, "%s has two chunks on each stage, not %d; leave interleave out",
                         name, spec.interleave);
  if (spec.interleave > 1 && spec.pp == 1)
    return tr_impossible(error, "interleave %d needs a pipeline; raise pp, or set interleave to 1",
                         spec.interleave);
  if (spec.pairs && !schedule->takes_pairs)
    return tr_impossible(error,
                         "ep_overlap runs a forward and a backward pass together, which %s never "
                         "does; use 1f1b or dualpipe_v",
                         name);
  if ((int64_t)spec.pp * spec.pp * spec.interleave > MOST_PIPELINE_AREA)
    return tr_impossible(error, "the pipeline is too deep: pp x pp x interleave is at most %d",
                         MOST_PIPELINE_AREA);
  return check_microbatches(spec, error);
}

const tr_pipeline_order *tr_order_passes(tr_arena *arena, tr_pipeline_spec spec) {
  const tr_pipeline_schedule *schedule = schedules[spec.schedule];
  assert(!schedule->is_v || spec.interleave == 2);
  assert(spec.microbatches >= schedule->least_rounds * spec.pp);
  int chunks = spec.pp * spec.interleave;
  tr_order_writer writer = tr_start_order(arena, spec, chunks);
  for (int chunk = 0; chunk < chunks; chunk++)
    writer.order->chunks[chunk].stage =
        schedule->is_v && chunk >= spec.pp ? chunks - 1 - chunk : chunk % spec.pp;
  for (int stage = 0; stage < spec.pp; stage++) {
    tr_start_stage(&writer, stage);
    schedule->write(&writer);
    tr_end_stage(&writer);
  }
  return writer.order;
}

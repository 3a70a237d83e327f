#include "sim/schedule/sequence.h"

#include "sim/schedule/estimate.h"

#include <math.h>

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_sequence *self = (const tr_sequence *)plan;
  return at.step < self->kernels.count && tr_run(batch, &self->kernels.items[at.step], NULL, 0);
}

tr_sequence *tr_sequence_new(tr_arena *arena, const char *name) {
  tr_sequence *sequence = TR_NEW(arena, tr_sequence);
  sequence->plan = (tr_plan){name, .ranks = 1, .streams = 1, .emit = emit};
  return sequence;
}

void tr_sequence_add(tr_site site, tr_sequence *sequence, tr_kernel kernel) {
  *TR_PUSH(site.arena, &sequence->kernels) = kernel;
  sequence->plan.estimate = tr_then(sequence->plan.estimate, tr_estimate_kernel(site, &kernel));
}

void tr_sequence_hold(tr_sequence *sequence, const char *name, double bytes) {
  int64_t whole = bytes < 0x1p63 ? (int64_t)ceil(bytes) : INT64_MAX;
  tr_add_argument(&sequence->plan, (tr_buffer){name, 1, whole, 1});
}

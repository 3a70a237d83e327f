/* 1F1B, and Megatron-LM's interleaved form of it. A stage warms up with forward passes, alternates
 * forward and backward, and ends with the backward passes that are left.
 * The bubble is (pp - 1)(F + B) of one chunk, and stage r holds its warm-up and one more. */
#include "model/base/integer.h"
#include "sim/schedule/step/pipeline/writer.h"

/* A pair needs both of its inputs at its start, and so a deeper warm-up. */
static int64_t warm_up(const tr_order_writer *w) {
  int later = w->spec.pp - 1 - w->stage, laps = w->spec.interleave;
  int passes = laps > 1 || w->spec.pairs ? 2 * later + (laps - 1) * w->spec.pp : later;
  return tr_min(passes + w->spec.pairs, tr_loop_passes(w));
}

static void alternate(tr_order_writer *w, int64_t j) {
  int forward = tr_loop_lap(w, TR_FORWARD_PHASE, j + warm_up(w));
  int backward = tr_loop_lap(w, TR_BACKWARD_PHASE, j);
  if (w->spec.pairs) {
    tr_write_pair(w, forward, backward);
  } else {
    tr_write_pass(w, TR_FORWARD_PHASE, forward);
    tr_write_pass(w, TR_BACKWARD_PHASE, backward);
  }
}

static void write_stage(tr_order_writer *w) {
  int64_t passes = tr_loop_passes(w), ahead = warm_up(w);
  for (int64_t j = 0; j < ahead; j++)
    tr_write_loop_pass(w, TR_FORWARD_PHASE, j);
  tr_write_cycle(w, 0, passes - ahead, tr_loop_period(w), alternate);
  for (int64_t j = passes - ahead; j < passes; j++)
    tr_write_loop_pass(w, TR_BACKWARD_PHASE, j);
}

const tr_pipeline_schedule tr_one_f_one_b = {write_stage, .takes_pairs = true};

/* ZB-H1 (arXiv 2401.10241) and PyTorch's interleaved form of it: 1F1B with I for B, in which stage
 * r runs each W r passes late.
 * The bubble is (pp - 1)(F + I - W) of one chunk, and every stage holds pp x interleave passes. */
#include "model/base/integer.h"
#include "sim/schedule/step/pipeline/writer.h"

static int64_t warm_up(const tr_order_writer *w) {
  return tr_min(w->spec.interleave * w->spec.pp - 1 - w->stage, tr_loop_passes(w));
}

static void take_turn(tr_order_writer *w, int64_t j) {
  if (j + warm_up(w) < tr_loop_passes(w))
    tr_write_loop_pass(w, TR_FORWARD_PHASE, j + warm_up(w));
  if (j < tr_loop_passes(w))
    tr_write_loop_pass(w, TR_INPUT_PHASE, j);
  if (j >= w->stage)
    tr_write_loop_pass(w, TR_WEIGHT_PHASE, j - w->stage);
}

static void write_stage(tr_order_writer *w) {
  int64_t passes = tr_loop_passes(w), steady_end = tr_max(passes - warm_up(w), w->stage);
  for (int64_t j = 0; j < warm_up(w); j++)
    tr_write_loop_pass(w, TR_FORWARD_PHASE, j);
  for (int64_t j = 0; j < w->stage; j++)
    take_turn(w, j);
  tr_write_cycle(w, w->stage, steady_end, tr_loop_period(w), take_turn);
  for (int64_t j = steady_end; j < passes + w->stage; j++)
    take_turn(w, j);
}

const tr_pipeline_schedule tr_zero_bubble = {write_stage};

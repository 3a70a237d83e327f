/* ZB-V (arXiv 2401.10241), in PyTorch's order. A stage's chunk on the way down is x, and that on
 * the way up y. With F = I = W the bubble is (pp - 1) F, and every stage holds 2 pp passes.
 * The list is that for at least 2 pp - 1 microbatches, less those that the step lacks. */
#include "model/base/integer.h"
#include "sim/schedule/step/pipeline/writer.h"

enum { X, Y };

static void backward(tr_order_writer *w, int lap) {
  tr_write_pass(w, TR_INPUT_PHASE, lap);
  tr_write_pass(w, TR_WEIGHT_PHASE, lap);
}

static void steady(tr_order_writer *w, int64_t j) {
  (void)j;
  tr_write_pass(w, TR_FORWARD_PHASE, X);
  backward(w, X);
  tr_write_pass(w, TR_FORWARD_PHASE, Y);
  backward(w, Y);
}

static void warm_up(tr_order_writer *w, int pp, int r) {
  for (int i = 0; i < 2 * (pp - r) - 1; i++)
    tr_write_pass(w, TR_FORWARD_PHASE, X);
  for (int i = 0; i < r; i++) {
    tr_write_pass(w, TR_FORWARD_PHASE, Y);
    tr_write_pass(w, TR_FORWARD_PHASE, X);
  }
  for (int i = 0; i < pp - r; i++) {
    tr_write_pass(w, TR_FORWARD_PHASE, Y);
    backward(w, Y);
  }
}

static void cool_down(tr_order_writer *w, int pp, int r) {
  for (int i = 0; i < r; i++) {
    tr_write_pass(w, TR_INPUT_PHASE, X);
    tr_write_pass(w, TR_INPUT_PHASE, Y);
  }
  for (int i = 0; i < pp - r; i++)
    backward(w, X);
  for (int i = 0; i < 2 * r; i++)
    tr_write_pass(w, TR_WEIGHT_PHASE, i < r ? Y : X);
}

static void write_stage(tr_order_writer *w) {
  int pp = w->spec.pp, r = w->stage, microbatches = w->spec.microbatches;
  int whole_turns = (int)tr_max(microbatches - (2 * pp - 1 - r), 0); /* in which x has an F left */
  warm_up(w, pp, r);
  tr_write_cycle(w, 0, whole_turns, 1, steady);
  for (int j = whole_turns; j < tr_max(microbatches, 2 * pp - 1) - pp; j++)
    steady(w, j);
  cool_down(w, pp, r);
}

const tr_pipeline_schedule tr_zb_v = {write_stage, .is_v = true};

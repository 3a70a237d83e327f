/* DeepSeek's DualPipeV. A stage's chunk on the way down is x, and that on the way up y. Most passes
 * run in pairs, so that each can hide the other's expert traffic.
 * The bubble is (pp - 1)(pair + B - 3 W), and every stage holds 2 pp + 1 passes. */
#include "sim/schedule/step/pipeline/writer.h"

enum { X, Y };

static void warm_up(tr_order_writer *w, int r, int later) {
  for (int i = 0; i < 2 * later; i++)
    tr_write_pass(w, TR_FORWARD_PHASE, X);
  for (int i = 0; i < 2 * (r + 1); i++)
    tr_write_pass(w, TR_FORWARD_PHASE, i % 2 ? Y : X);
  for (int i = 0; i < later; i++) {
    tr_write_pass(w, TR_INPUT_PHASE, Y);
    tr_write_oldest_weight_pass(w);
    tr_write_pass(w, TR_FORWARD_PHASE, Y);
  }
}

/* The stage at the turn of the V runs its first pair apart. */
static void steady(tr_order_writer *w, int64_t j) {
  if (j == 0 && w->stage == w->spec.pp - 1) {
    tr_write_pass(w, TR_FORWARD_PHASE, X);
    tr_write_pass(w, TR_BACKWARD_PHASE, Y);
  } else {
    tr_write_pair(w, X, Y);
  }
  tr_write_pair(w, Y, X);
}

static void cool_down(tr_order_writer *w, int r, int later) {
  for (int i = 0; i < later; i++) {
    tr_write_pass(w, TR_BACKWARD_PHASE, Y);
    tr_write_pair(w, Y, X);
  }
  for (int i = 0; i < 2 * (r + 1); i++)
    tr_write_pass(w, i <= r ? TR_BACKWARD_PHASE : TR_INPUT_PHASE, i % 2 ? X : Y);
  for (int i = 0; i < later; i++) {
    tr_write_oldest_weight_pass(w);
    tr_write_pass(w, TR_INPUT_PHASE, X);
  }
  for (int i = 0; i <= r; i++)
    tr_write_oldest_weight_pass(w);
}

static void write_stage(tr_order_writer *w) {
  int pp = w->spec.pp, r = w->stage;
  warm_up(w, r, pp - 1 - r);
  steady(w, 0);
  tr_write_cycle(w, 1, w->spec.microbatches - 2 * pp + r + 1, 1, steady);
  cool_down(w, r, pp - 1 - r);
}

const tr_pipeline_schedule tr_dualpipe_v = {write_stage, .is_v = true, .takes_pairs = true,
                                            .least_rounds = 2};

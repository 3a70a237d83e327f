/* GPipe: all the forward passes, then all the backward passes.
 * The bubble is (pp - 1)(F + B) of one chunk, and every stage holds every microbatch. */
#include "sim/schedule/step/pipeline/writer.h"

static void forward(tr_order_writer *w, int64_t j) {
  tr_write_loop_pass(w, TR_FORWARD_PHASE, j);
}

static void backward(tr_order_writer *w, int64_t j) {
  tr_write_loop_pass(w, TR_BACKWARD_PHASE, j);
}

static void write_stage(tr_order_writer *w) {
  tr_write_cycle(w, 0, tr_loop_passes(w), tr_loop_period(w), forward);
  tr_write_cycle(w, 0, tr_loop_passes(w), tr_loop_period(w), backward);
}

const tr_pipeline_schedule tr_gpipe = {write_stage};

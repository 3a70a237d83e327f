/* A replay follows each stage's passes with a clock and no events: a pass starts when its stage is
 * free and its input has come, and the data stream is a backlog that drains beside it. It costs the
 * number of passes, or with ZeRO 2 and 3, of visits. */
#pragma once

#include "sim/schedule/step/read/prices.h"

typedef struct {
  double now_s;
  double sent_s;     /* when its last message lands */
  double waited_s;   /* for other stages */
  double pipeline_s; /* of that, with a message under way; the rest is the bubble */
  double held_up_s;  /* what messages have yet to cost its layers' traffic */

  double drained_s; /* when the data stream's backlog ends, if that runs at its full rate */
  double latest_s;  /* of the backlog, what the next visit need not wait for */
  double data_s;    /* waited for the data stream */
  double slower_kernels_s, slower_links_s; /* what it has lost to other traffic */
} tr_stage_clock;

/* Each stage's clock when its update can start. */
const tr_stage_clock *tr_replay_step(const tr_lowering *lowering, const tr_step_prices *prices);

/* The same, and for `other`, which is the step lowered again. What they start with runs once. */
const tr_stage_clock *tr_replay_two_steps(const tr_lowering *lowering, const tr_lowering *other,
                                          const tr_step_prices *prices,
                                          const tr_stage_clock **other_clocks);

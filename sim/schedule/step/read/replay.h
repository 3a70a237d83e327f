/* A replay follows each stage's passes with a clock and no events: a pass starts when its stage is
 * free and its input has come, and the data stream is a backlog that drains beside it. It costs the
 * number of passes, or with ZeRO 2 and 3, of visits. */
#pragma once

#include "sim/schedule/step/read/prices.h"

typedef struct {
  double now_s;
  double sent_s;    /* when its last message lands */
  double backlog_s; /* the data stream's work to do, at its full rate */
  double latest_s;  /* of that, what the next visit need not wait for */
  double held_up_s; /* what messages have yet to cost its layers' traffic */

  double slower_kernels_s, slower_links_s; /* what it has lost to other traffic */
  double pipeline_s, bubble_s, data_s;     /* and to waits */
  tr_summary data, update;                 /* all that the data stream, and the optimiser, do */
  int64_t received;                        /* messages from other stages */
} tr_stage_clock;

/* Each stage's clock at its end. */
const tr_stage_clock *tr_replay_step(const tr_lowering *lowering, const tr_step_prices *prices);

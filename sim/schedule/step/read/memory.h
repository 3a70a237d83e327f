/* What a step holds on its fullest rank: the sum of what is taken and freed, in the order of issue.
 * A run adds its repeats times its net growth, so this costs pp^2 x interleave whatever the batch.
 */
#pragma once

#include "sim/schedule/step/lowering.h"

typedef struct {
  int stage;
  double bytes[TR_MEMORY_KINDS], total_bytes;
  bool grows; /* with further microbatches, on some stage */
} tr_step_memory;

tr_step_memory tr_count_step_memory(const tr_lowering *lowering);

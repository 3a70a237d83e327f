/* Lower bounds on a step's time and memory, for a search to rule layouts out by. The time is the
 * busiest stream's sum. The memory is the memory itself, once the pipeline is settled. */
#pragma once

#include "sim/schedule/step/read/memory.h"

/* What a bound leaves open, and so also holds for every other choice of. */
enum {
  TR_ANY_SHARDING = 1, /* ZeRO's stage, up to the step's own; shard_size; the order of the ranks */
  TR_ANY_PIPELINE = 2, /* also the schedule, interleave, and the even or the balanced split */
  TR_ANY_OVERLAP = 4,  /* also tp_overlap and ep_overlap */
  TR_ANY_EXPERTS = 16, /* also ep, expert_tp and the dispatcher, for a step with neither cut */
  TR_ROUGHLY = 8,      /* without a lowering, which is far quicker */
};

typedef struct {
  double time_s;
  tr_step_memory memory;
} tr_step_bound;

/* The site's group is the world. A step that needs more than `usable_bytes` gets a looser bound on
 * its time, since its traffic is not worth planning. */
bool tr_bound_step(tr_site site, const tr_step *step, unsigned open, double usable_bytes,
                   tr_step_bound *bound, tr_error *error);

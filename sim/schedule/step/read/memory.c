#include "sim/schedule/step/read/memory.h"

/* Inlined, this loop finds no registers for its sums, and takes three times as long. */
__attribute__((noinline)) static tr_footprint
add_up_passes(const tr_course *courses, const tr_stage_pass *passes, int count) {
  tr_footprint sum = {0};
  for (int i = 0; i < count; i++)
    tr_add_footprint(&sum, &courses[passes[i].kind].footprint);
  return sum;
}

static tr_step_memory count_stage(const tr_lowering *lowering, int stage) {
  const tr_stage_order *order = &lowering->order->stages[stage];
  tr_step_memory memory = {stage};
  tr_footprint all = {0};
  for (const tr_pass_run *run = order->runs.items; run < order->runs.items + order->runs.count;
       run++) {
    tr_footprint once =
        add_up_passes(lowering->courses, &order->passes.items[run->first], run->count);
    tr_footprint repeated = tr_repeat_footprint(once, run->repeats);
    tr_add_footprint(&all, &repeated);
    memory.grows |= run->repeats > 1 && once.net[TR_ALL_BYTES] > 0;
  }
  for (int kind = 0; kind < TR_MEMORY_KINDS; kind++)
    memory.total_bytes += memory.bytes[kind] = lowering->stages[stage].lasting_bytes[kind];
  if (lowering->stages[stage].update_bytes > all.peak[TR_ALL_BYTES])
    all = (tr_footprint){.peak[TR_ALL_BYTES] = lowering->stages[stage].update_bytes};
  memory.total_bytes += all.peak[TR_ALL_BYTES];
  memory.bytes[TR_ACTIVATION_MEMORY] = all.peak[TR_ACTIVATION_BYTES];
  memory.bytes[TR_BUFFER_MEMORY] += all.peak[TR_ALL_BYTES] - all.peak[TR_ACTIVATION_BYTES];
  return memory;
}

tr_step_memory tr_count_step_memory(const tr_lowering *lowering) {
  tr_step_memory fullest = {0};
  bool grows = false;
  for (int stage = 0; stage < lowering->order->stage_count; stage++) {
    tr_step_memory memory = count_stage(lowering, stage);
    grows |= memory.grows;
    if (memory.total_bytes > fullest.total_bytes)
      fullest = memory;
  }
  fullest.grows = grows;
  return fullest;
}

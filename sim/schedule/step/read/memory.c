#include "sim/schedule/step/read/memory.h"

static tr_step_memory count_stage(const tr_lowering *lowering, int stage) {
  const tr_stage_order *order = &lowering->order->stages[stage];
  tr_step_memory memory = {stage};
  tr_footprint all = {0};
  for (const tr_pass_run *run = order->runs.items; run < order->runs.items + order->runs.count;
       run++) {
    tr_footprint once = {0};
    for (int i = run->first; i < run->first + run->count; i++)
      tr_add_footprint(&once, &lowering->courses[order->passes.items[i].kind].footprint);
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

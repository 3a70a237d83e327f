#include "sim/schedule/ipu/phases.h"

#include <assert.h>
#include <math.h>

tr_phases *tr_phases_new(tr_site site, const char *name, tr_account account) {
  assert(tr_site_machine(site)->chip.kind == TR_CHIP_IPU);
  tr_phases *phases = TR_NEW(site.arena, tr_phases);
  tr_start_action_list(&phases->list, tr_site_within(site, TR_ALONE), name);
  phases->account = account;
  return phases;
}

tr_kernel *tr_add_compute(tr_phases *phases, const char *name, int64_t tiles, int64_t cycles) {
  assert(tiles > 0 && tiles <= tr_site_machine(phases->list.site)->chip.ipu.tiles);
  tr_kernel kernel = {TR_KERNEL_TILES, name, phases->account,
                      .tiles = {(int)tiles, TR_ALL_WORKERS, cycles}};
  phases->cycles = tr_sum(phases->cycles, cycles);
  return tr_enqueue_kernel(&phases->list, kernel, NULL, 0);
}

tr_kernel *tr_add_exchange(tr_phases *phases, const char *name, int64_t tiles, int64_t cycles) {
  const tr_ipu *ipu = &tr_site_machine(phases->list.site)->chip.ipu;
  if (cycles > 0)
    tr_add_compute(phases, "sync", ipu->tiles, ipu->sync_cycles)->tiles.exchanging = true;
  tr_kernel *exchange = tr_add_compute(phases, name, tiles, cycles);
  exchange->tiles.exchanging = true;
  return exchange;
}

void tr_phase_runs(tr_phases *phases, tr_kernel *latest,
                   void (*routine)(const tr_kernel *, tr_kernel_io *), const void *data,
                   const tr_operand *operands, int count) {
  assert(phases->list.entries.items[phases->list.entries.count - 1].kernel == latest);
  latest->routine = routine;
  latest->data = data;
  tr_set_last_operands(&phases->list, operands, count);
}

void tr_add_phase_call(tr_phases *phases, const tr_plan *called, const tr_operand *operands,
                       int count) {
  assert(called->ranks == 1);
  tr_enqueue_plan(&phases->list, called, operands, count);
  phases->cycles = tr_sum(phases->cycles, tr_plan_cycles(phases->list.site, called));
}

void tr_reserve_tile_memory(tr_plan *plan, int first, int64_t tiles, int64_t tile_bytes) {
  int64_t missing = tr_product(tiles, tile_bytes) - tr_buffer_bytes(plan, first);
  tr_add_scratch(plan, (tr_buffer){"tile memory", 1, 1, tr_max(missing, 0)});
}

int64_t tr_whole_cycles(double cycles) {
  return cycles < 0x1p63 ? llround(cycles) : INT64_MAX;
}

int64_t tr_plan_cycles(tr_site site, const tr_plan *plan) {
  return tr_whole_cycles(plan->estimate.time_s * tr_site_machine(site)->chip.ipu.clock_hz);
}

/* A plan for one IPU, built phase by phase. The tiles compute, meet at a sync, exchange, and
 * compute again, so a phase lasts as long as its slowest tile, which stands for all of them.
 *
 *   tr_phases *phases = tr_phases_new(site, "gemm", TR_GEMM_TIME);
 *   tr_add_exchange(phases, "spread", tiles, tr_exchange_cycles(ipu, bytes, false));
 *   tr_kernel *amp = tr_add_compute(phases, "amp", tiles, cycles);
 *   tr_phase_runs(phases, amp, routine, data, TR_WITH({x}));
 *
 * Traffic between tiles is part of the kernel, as a GPU's memory traffic is. */
#pragma once

#include "sim/schedule/action_list.h"

typedef struct {
  union {
    tr_plan plan; /* the caller adds the buffers */
    tr_action_list list;
  };
  tr_account account; /* of its kernels */
  int64_t cycles;     /* of all that has been added */
} tr_phases;

tr_phases *tr_phases_new(tr_site site, const char *name, tr_account account);

/* All workers of `tiles` tiles compute. The result is for tr_phase_runs. */
tr_kernel *tr_add_compute(tr_phases *phases, const char *name, int64_t tiles, int64_t cycles);

/* The same for an exchange, after the sync of the whole chip. With no cycles, both are free. */
tr_kernel *tr_add_exchange(tr_phases *phases, const char *name, int64_t tiles, int64_t cycles);

/* Says what the latest phase computes, and on which buffers. */
void tr_phase_runs(tr_phases *phases, tr_kernel *latest,
                   void (*routine)(const tr_kernel *, tr_kernel_io *), const void *data,
                   const tr_operand *operands, int count);

/* Runs another plan for one chip, such as a transpose. */
void tr_add_phase_call(tr_phases *phases, const tr_plan *called, const tr_operand *operands,
                       int count);

/* Memory is not shared, so the fullest tile decides what fits. This adds the scratch that brings
 * the buffers from `first` on up to `tile_bytes` on each of `tiles`. */
void tr_reserve_tile_memory(tr_plan *plan, int first, int64_t tiles, int64_t tile_bytes);

/* Rounds, and sticks at INT64_MAX. */
int64_t tr_whole_cycles(double cycles);

/* The cycles of a plan for one IPU. */
int64_t tr_plan_cycles(tr_site site, const tr_plan *plan);

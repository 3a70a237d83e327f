/* The kernels and callees that a step's plan runs, each built once. */
#pragma once

#include "sim/schedule/step/read/plan.h"

typedef struct {
  tr_issued issued;
  const tr_kernel *kernel; /* or else the callee, or neither */
  const tr_callee *callee;
  double stall_s, compute_s;
} tr_bound_operation;

typedef struct {
  int count, asides;
  tr_bound_operation *operations;
} tr_bound_item;

typedef struct {
  const tr_callee *gathers[TR_MOST_TRANSFERS], *sums[TR_MOST_TRANSFERS];
  double update_s;
} tr_bound_bucket;

typedef struct {
  const tr_bound_item ***items; /* by the visit's index, then the item */
  const int **asides;           /* likewise */
  tr_bound_bucket *buckets;     /* by index */
  const tr_callee *receiving;   /* or NULL */
} tr_binding;

/* The callees are added to `plan`, which has its buffers. */
bool tr_bind_step(tr_site site, const tr_lowering *lowering, tr_step_plan_options options,
                  tr_plan *plan, tr_binding *binding, tr_error *error);

/* A task is what one operation of a step runs: a kernel, or a plan that some axis of the mesh
 * calls. It is only a description, so that a plan is built when it is first priced or when it is
 * run. */
#pragma once

#include "sim/schedule/layout/layout.h"
#include "sim/schedule/step/work.h"

typedef const tr_plan *tr_planner(tr_site site, const void *spec, tr_error *error);

/* All zero for none. */
typedef struct {
  const tr_kernel *kernel; /* or else: */
  tr_planner *planner;
  const void *spec; /* its bytes are a key, so it should have no padding */
  size_t spec_size;
  tr_group group;              /* of the world */
  tr_account compute, traffic; /* where the plan's time goes */
} tr_step_task;

static inline bool tr_has_task(const tr_step_task *task) {
  return task->kernel || task->planner;
}

/* Each copies what it is given. A collective among fewer than two ranks is no task. */
tr_step_task tr_kernel_task(tr_arena *arena, tr_kernel kernel);
tr_step_task tr_plan_task(tr_arena *arena, tr_step_task task);
tr_step_task tr_projection_task(tr_arena *arena, tr_linear linear, int ranks);
tr_step_task tr_collective_task(tr_arena *arena, tr_collective_kind kind, tr_group group,
                                double bytes, tr_account account);

/* NULL unless the task is a projection. */
const tr_linear *tr_projection_of(const tr_step_task *task);

/* A collective of which only the size matters. The step counts its buffers' memory itself. */
static inline tr_collective tr_step_collective(tr_collective_kind kind, int ranks, double bytes) {
  return (tr_collective){kind, ranks, 1, .bytes = bytes};
}

/* Equal for tasks that run the same plan. */
typedef struct {
  unsigned char bytes[192];
  size_t size;
} tr_task_key;
tr_task_key tr_key_of_task(tr_site site, const tr_step_task *task);

typedef struct {
  tr_work work;
  int64_t scratch_bytes; /* that its plan takes while it runs */
  int64_t units;         /* of the chip, that its plan holds */
} tr_task_price;

/* The site's group is the world, and it has a memo. */
bool tr_price_task(tr_site site, const tr_step_task *task, tr_task_price *price, tr_error *error);

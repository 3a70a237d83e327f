#include "sim/schedule/step/task.h"

#include "model/cost/message_cost.h"
#include "sim/schedule/step/memo.h"

#include <assert.h>
#include <math.h>

tr_step_task tr_kernel_task(tr_arena *arena, tr_kernel kernel) {
  return (tr_step_task){tr_keep(arena, &kernel, sizeof kernel)};
}

tr_step_task tr_plan_task(tr_arena *arena, tr_step_task task) {
  task.spec = tr_keep(arena, task.spec, task.spec_size);
  return task;
}

/* ---- Projections */

static const tr_plan *plan_projection(tr_site site, const void *spec, tr_error *error) {
  const tr_linear *linear = spec;
  const tr_plan *plan = tr_plan_linear(site, *linear, error);
  if (!plan && linear->schedule > TR_SCHEDULE_SERIAL)
    tr_error_prefix(error, "with tp_overlap %s and sequence_parallel %s",
                    tr_schedule_names[linear->schedule],
                    linear->sequence_parallel ? "true" : "false");
  return plan;
}

tr_step_task tr_projection_task(tr_arena *arena, tr_linear linear, int ranks) {
  return tr_plan_task(arena, (tr_step_task){NULL,
                                            plan_projection,
                                            &linear,
                                            sizeof linear,
                                            {1, ranks},
                                            TR_GEMM_TIME,
                                            TR_TENSOR_TRAFFIC_TIME});
}

const tr_linear *tr_projection_of(const tr_step_task *task) {
  return task->planner == plan_projection ? task->spec : NULL;
}

/* ---- Collectives */

typedef struct {
  int64_t kind;
  double bytes;
} collective_spec;

static const tr_plan *plan_collective(tr_site site, const void *spec, tr_error *error) {
  const collective_spec *own = spec;
  const tr_collective_plan *built = tr_plan_collective(
      site, tr_step_collective((tr_collective_kind)own->kind, site.group.size, own->bytes), error);
  return built ? &built->plan : NULL;
}

tr_step_task tr_collective_task(tr_arena *arena, tr_collective_kind kind, tr_group group,
                                double bytes, tr_account account) {
  collective_spec spec = {kind, ceil(bytes)};
  if (group.size == 1 || bytes == 0)
    return (tr_step_task){0};
  return tr_plan_task(arena, (tr_step_task){NULL, plan_collective, &spec, sizeof spec, group,
                                            TR_OTHER_KERNEL_TIME, account});
}

/* ---- Prices */

tr_task_key tr_key_of_task(tr_site site, const tr_step_task *task) {
  struct {
    uint64_t cluster;
    tr_planner *planner;
    tr_group group;
    tr_account compute, traffic;
  } head = {site.cluster->identity, task->planner, task->group, task->compute, task->traffic};
  tr_task_key key = {.size = sizeof head + task->spec_size};
  assert(key.size <= sizeof key.bytes);
  memcpy(key.bytes, &head, sizeof head);
  memcpy(key.bytes + sizeof head, task->spec, task->spec_size);
  return key;
}

static bool price_plan(tr_site site, const tr_step_task *task, tr_task_price *price,
                       tr_error *error) {
  site = tr_site_within(site, task->group);
  site.arena = tr_arena_new(site.arena);
  const tr_plan *plan = task->planner(site, task->spec, error);
  if (plan) {
    tr_charge_plan(&price->work, site, plan, task->compute, task->traffic);
    price->scratch_bytes = tr_estimate_memory(plan) - tr_buffer_bytes(plan, 0) +
                           tr_buffer_bytes(plan, plan->arguments);
    price->units = price->work.exchange_units;
    if (plan->launch)
      price->units += tr_cost_launch(tr_site_machine(site), plan->launch, &plan->transport).units;
  }
  tr_arena_free(site.arena);
  return plan;
}

bool tr_price_task(tr_site site, const tr_step_task *task, tr_task_price *price, tr_error *error) {
  *price = (tr_task_price){0};
  if (task->kernel)
    tr_charge_kernel(&price->work, site, task->kernel);
  if (!task->planner)
    return true;
  tr_task_key key = tr_key_of_task(site, task);
  void **known = tr_recall(site, "task", key.bytes, key.size);
  if (*known)
    *price = *(const tr_task_price *)*known;
  else if (price_plan(site, task, price, error))
    *known = tr_keep(site.memo->arena, price, sizeof *price);
  return *known;
}

#include "sim/schedule/layout/script.h"

#include "model/cost/kernel_cost.h"
#include "model/cost/message_cost.h"
#include "sim/schedule/estimate.h"

#include <math.h>

/* Each line bumps the counter that has its stream's number. */
struct tr_line {
  tr_action_kind kind;
  int stream;
  tr_wait after;
  const tr_callee *callee;
  tr_kernel kernel;
  int count;
  tr_operand operands[TR_MAX_OPERANDS];
};

static tr_region region_of(const tr_plan *plan, tr_operand operand, int rank) {
  if (!operand.among.size)
    return tr_whole(plan, operand.buffer);
  return tr_rows(plan, operand.buffer,
                 tr_cut(plan->buffers[operand.buffer].rows, operand.among.size,
                        tr_group_index(operand.among, rank)));
}

static tr_action *emit_line(const tr_plan *plan, const tr_line *line, int rank, tr_batch *batch) {
  tr_region on[TR_MAX_OPERANDS] = {0};
  for (int i = 0; i < line->count; i++)
    on[i] = region_of(plan, line->operands[i], rank);
  switch (line->kind) {
  case TR_DO_CALL:
    return tr_call(batch, line->callee, on, line->count);
  case TR_DO_KERNEL:
    return tr_run(batch, &line->kernel, on, line->count);
  case TR_DO_PUT:
    return tr_put(batch, rank, TR_NO_COUNTER, 0, on[0], on[1]);
  default:
    return tr_await(batch, line->after.counter, line->after.at_least);
  }
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_script *self = (const tr_script *)plan;
  if (at.step >= self->lines.count)
    return false;
  const tr_line *line = &self->lines.items[at.step];
  if (line->stream == at.stream)
    emit_line(plan, line, at.rank, batch)->signal = at.stream;
  return true;
}

void tr_script_start(tr_script *script, tr_site site, const char *name) {
  *script = (tr_script){
      {name, site.group.size, TR_SCRIPT_STREAMS, TR_SCRIPT_STREAMS, emit, tr_any_shift}, site};
}

static tr_line *add_line(tr_script *script, tr_action_kind kind, int stream,
                         const tr_operand *operands, int count) {
  tr_line *line = TR_PUSH(script->site.arena, &script->lines);
  *line = (tr_line){kind, stream, .count = count};
  for (int i = 0; i < count; i++)
    line->operands[i] = operands[i];
  script->given[stream]++;
  return line;
}

tr_summary tr_crowded(tr_site site, tr_summary work, const tr_plan *collective, double beside_s) {
  const tr_machine *machine = tr_site_machine(site);
  tr_launch_cost launch = tr_cost_launch(machine, collective->launch, &collective->transport);
  if (!launch.units)
    return work;
  double share = fmin((double)launch.units / (double)tr_chip_units(&machine->chip), 0.5);
  double held_s = fmax(beside_s - launch.time_s, 0);
  double lost_s = share * fmin(held_s, work.compute_s / (1 - share));
  return tr_then(work, (tr_summary){lost_s, lost_s});
}

static void account_for(tr_script *script, int stream, tr_summary part, tr_port_use ports) {
  double *ready_s = &script->ready_s[stream], *free_s = &script->ports_free_s[ports.tier];
  if (stream == TR_MAIN && script->beside && script->ready_s[TR_SIDE] > *ready_s)
    part = tr_crowded(script->site, part, script->beside, script->ready_s[TR_SIDE] - *ready_s);
  if (ports.busy_s > 0)
    *free_s = fmax(*free_s, *ready_s + part.overhead_s) + ports.busy_s;
  *ready_s = fmax(*ready_s + part.time_s, ports.busy_s > 0 ? *free_s : 0);
  tr_summary *whole = &script->plan.estimate;
  double time_s = fmax(whole->time_s, *ready_s);
  *whole = tr_then(*whole, part);
  whole->time_s = time_s;
  whole->overhead_s = fmin(whole->overhead_s, fmax(time_s - whole->compute_s, 0));
}

tr_port_use tr_estimate_ports(tr_site site, const tr_callee *callee) {
  int tier = tr_outermost_tier(site.cluster, tr_group_within(site.group, callee->group));
  const tr_level *level = tier < 0 ? NULL : site.cluster->tiers[tier].level;
  if (!level || level->topology == TR_FULL_MESH || level->topology == TR_TORUS)
    return (tr_port_use){0};
  tr_summary run = callee->plan->estimate;
  return (tr_port_use){tier,
                       fmin(run.bytes_per_rank / level->bandwidth, run.time_s - run.overhead_s)};
}

bool tr_script_call(tr_script *script, int stream, const tr_callee *callee,
                    const tr_operand *operands, int count) {
  if (!callee)
    return false;
  add_line(script, TR_DO_CALL, stream, operands, count)->callee = callee;
  if (stream == TR_SIDE)
    script->beside = callee->plan;
  account_for(script, stream, callee->plan->estimate, tr_estimate_ports(script->site, callee));
  return true;
}

void tr_script_move(tr_script *script, int stream, tr_operand from, tr_operand to) {
  add_line(script, TR_DO_PUT, stream, TR_WITH(from, to));
}

void tr_script_run(tr_script *script, tr_kernel kernel, const tr_operand *operands, int count) {
  add_line(script, TR_DO_KERNEL, TR_MAIN, operands, count)->kernel = kernel;
  account_for(script, TR_MAIN, tr_estimate_kernel(script->site, &kernel), (tr_port_use){0});
}

void tr_script_add(tr_script *script, tr_operand from, int to) {
  const tr_buffer *sum = &script->plan.buffers[to];
  int64_t bytes = tr_product(tr_product(sum->rows, sum->cols), sum->element_bytes);
  tr_script_run(script, tr_sum_kernel(bytes), TR_WITH(from, {to}));
}

void tr_script_wait(tr_script *script, int stream, int other) {
  add_line(script, TR_DO_NOTHING, stream, NULL, 0)->after = (tr_wait){other, script->given[other]};
  script->ready_s[stream] = fmax(script->ready_s[stream], script->ready_s[other]);
}

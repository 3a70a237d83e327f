#include "sim/schedule/step/work.h"

#include "model/base/integer.h"
#include "model/cost/kernel_cost.h"
#include "model/cost/message_cost.h"
#include "sim/schedule/estimate.h"

#include <math.h>

void tr_add_work(tr_work *sum, const tr_work *part, double times) {
  sum->time_s += times * part->time_s;
  for (int account = 0; account < TR_ACCOUNT_COUNT; account++)
    sum->spent_s[account] += times * part->spent_s[account];
  sum->messages += times * part->messages;
  sum->received_bytes += times * part->received_bytes;
  sum->kernels += times * part->kernels;
  for (int crowd = 0; crowd < TR_CROWDS; crowd++)
    sum->crowding_s[crowd] += times * part->crowding_s[crowd];
  sum->memory_bound_s += times * part->memory_bound_s;
  for (int tier = 0; tier < TR_MAX_LEVELS; tier++) {
    sum->link_s[tier] += times * part->link_s[tier];
    sum->exposed_link_s[tier] += times * part->exposed_link_s[tier];
  }
}

tr_summary tr_work_summary(const tr_work *work) {
  const double *spent_s = work->spent_s;
  return (tr_summary){
      work->time_s,
      spent_s[TR_GEMM_TIME] + spent_s[TR_ATTENTION_TIME] + spent_s[TR_OTHER_KERNEL_TIME],
      spent_s[TR_LAUNCH_TIME] + spent_s[TR_BUBBLE_TIME], work->messages, work->received_bytes};
}

/* ---- Charges */

static void charge(tr_work *work, tr_summary summary, tr_account compute, tr_account traffic) {
  work->time_s += summary.time_s;
  work->spent_s[compute] += summary.compute_s;
  work->spent_s[TR_LAUNCH_TIME] += summary.overhead_s;
  work->spent_s[traffic] += tr_exposed_s(summary);
  work->messages += summary.messages_per_rank;
  work->received_bytes += summary.bytes_per_rank;
}

static int64_t crowd_units(const tr_machine *machine, int crowd) {
  const int64_t sixths[TR_CROWDS] = {1, 2, 4, 6};
  return machine->library.sms * sixths[crowd] / 6;
}

/* Prices the kernel again with fewer cores, and with less bandwidth. */
static void probe_kernel(tr_work *work, tr_site site, const tr_kernel *kernel) {
  const double stretch = 1.25;
  const tr_machine *machine = tr_site_machine(site);
  const tr_chip *chip = &machine->chip;
  work->kernels++;
  if (chip->kind != TR_CHIP_GPU)
    return;
  tr_demand demand = tr_kernel_demand(chip, kernel);
  if (kernel->kind == TR_KERNEL_EXCHANGE)
    work->exchange_units = tr_max(work->exchange_units, demand.units);
  tr_grant all = {demand.units, chip->memory_bandwidth, site.sustained};
  tr_grant crowded = all, starved = all;
  starved.memory_bandwidth /= stretch;
  double lone_s = tr_kernel_body_s(chip, kernel, &demand, all);
  for (int crowd = 0; crowd < TR_CROWDS; crowd++) {
    int64_t left = tr_max(tr_chip_units(chip) - crowd_units(machine, crowd), 1);
    crowded.units = tr_min(demand.units, left);
    work->crowding_s[crowd] += tr_kernel_body_s(chip, kernel, &demand, crowded) - lone_s;
  }
  work->memory_bound_s +=
      (tr_kernel_body_s(chip, kernel, &demand, starved) - lone_s) / (stretch - 1);
}

/* The same for every kernel that the plan's first rank runs. */
static void probe_plan(tr_work *work, tr_site site, const tr_plan *plan) {
  if (plan->launch == TR_LAUNCH_COLLECTIVE)
    return;
  tr_batch batch = {site.arena};
  for (tr_cursor at = {0}; at.stream < plan->streams; at.stream++)
    for (at.step = 0; plan->emit(plan, at, &batch); at.step++, batch.actions.count = 0)
      for (int64_t i = 0; i < batch.actions.count; i++) {
        const tr_action *action = &batch.actions.items[i];
        if (action->kind == TR_DO_KERNEL)
          probe_kernel(work, site, action->kernel);
        else if (action->kind == TR_DO_CALL)
          probe_plan(work, site, action->callee->plan);
      }
}

double tr_tier_bandwidth(const tr_cluster *cluster, int tier) {
  return tr_ingress_bandwidth(cluster, tier) - tr_ingress_bandwidth(cluster, tier - 1);
}

/* All its bytes are put down to its outermost tier, but no more than its time would carry. */
static void charge_links(tr_work *work, tr_site site, tr_summary run) {
  int tier = tr_outermost_tier(site.cluster, site.group);
  if (tier < 0 || run.bytes_per_rank == 0)
    return;
  tr_message all = {tier, 1, run.bytes_per_rank};
  double wire_bytes =
      tr_cost_message(tr_site_machine(site), &(tr_transport){TR_BY_LIBRARY}, all).wire_bytes;
  double busy_s =
      fmin(wire_bytes / tr_tier_bandwidth(site.cluster, tier), run.time_s - run.overhead_s);
  work->link_s[tier] += busy_s;
  work->exposed_link_s[tier] += fmin(busy_s, tr_exposed_s(run));
}

void tr_charge_kernel(tr_work *work, tr_site site, const tr_kernel *kernel) {
  charge(work, tr_estimate_kernel(site, kernel), kernel->account, kernel->account);
  probe_kernel(work, site, kernel);
}

void tr_charge_plan(tr_work *work, tr_site site, const tr_plan *plan, tr_account compute,
                    tr_account traffic) {
  charge(work, plan->estimate, compute, traffic);
  charge_links(work, site, plan->estimate);
  probe_plan(work, site, plan);
}

/* ---- Neighbours */

double tr_flowing_share(tr_neighbour neighbour) {
  tr_summary run = neighbour.summary;
  return run.time_s > run.overhead_s ? 1 - run.overhead_s / run.time_s : 0;
}

/* Between the counts that were priced, a line. */
static double crowding_s(const tr_machine *machine, const tr_work *work, int64_t units) {
  double below_s = 0;
  for (int64_t crowd = 0, below = 0; crowd < TR_CROWDS; crowd++) {
    int64_t above = crowd_units(machine, (int)crowd);
    if (units < above)
      return below_s + (work->crowding_s[crowd] - below_s) * (double)(units - below) /
                           (double)(above - below);
    below = above;
    below_s = work->crowding_s[crowd];
  }
  return below_s;
}

double tr_slower_kernels_s(const tr_machine *machine, const tr_work *work, tr_neighbour neighbour) {
  double flowing = tr_flowing_share(neighbour), flow_s = flowing * neighbour.summary.time_s;
  if (flow_s <= 0)
    return 0;
  double memory_share =
      fmin(2 * neighbour.summary.bytes_per_rank / flow_s / machine->chip.memory_bandwidth, 0.9);
  double starved_s = work->memory_bound_s * memory_share / (1 - memory_share);
  return flowing * (crowding_s(machine, work, neighbour.units) + starved_s);
}

void tr_stretch_compute(tr_work *work, double further_s) {
  double compute_s = tr_work_summary(work).compute_s;
  for (tr_account account = TR_GEMM_TIME; compute_s > 0 && account <= TR_OTHER_KERNEL_TIME;
       account++)
    work->spent_s[account] *= 1 + further_s / compute_s;
}

#include "sim/schedule/contention.h"

#include "model/cost/interference.h"
#include "model/cost/message_cost.h"

#include <assert.h>

tr_neighbour tr_neighbour_of(tr_site site, const tr_plan *collective) {
  tr_launch_cost launch =
      tr_cost_launch(tr_site_machine(site), collective->launch, &collective->transport);
  return (tr_neighbour){collective->estimate, launch.units};
}

tr_summary tr_kernel_loss(tr_site site, const tr_kernel *kernel, tr_neighbour neighbour,
                          double left_s) {
  assert(neighbour.units >= 0);
  const tr_chip *chip = &tr_site_machine(site)->chip;
  double flow_s = neighbour.summary.time_s - neighbour.summary.overhead_s;
  double shared_s = left_s - neighbour.summary.overhead_s;
  if (!kernel || chip->kind != TR_CHIP_GPU || flow_s <= 0 || shared_s <= 0)
    return (tr_summary){0};
  tr_demand demand = tr_kernel_demand(chip, kernel);
  tr_grant grant = {demand.units, chip->memory_bandwidth, site.sustained};
  double alone_s = tr_kernel_body_s(chip, kernel, &demand, grant);
  double traffic = 2 * neighbour.summary.bytes_per_rank / flow_s; /* read here, written there */
  double dependence = tr_memory_dependence(chip, kernel, &demand, site.sustained);
  grant.units = tr_min(demand.units, tr_max(chip->gpu.sms - neighbour.units, 1));
  double slowed_s = tr_kernel_body_s(chip, kernel, &demand, grant) *
                    tr_traffic_slowdown(chip, dependence, traffic);
  double lost_s = tr_time_lost_s(alone_s, slowed_s, shared_s);
  return (tr_summary){lost_s, lost_s};
}

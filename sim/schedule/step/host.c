/* The host launches a piece's operations ahead of the device, which waits only when it has caught
 * up: where the launches take longer than the kernels, or after the host has waited for a result.
 * A piece is one of many alike, so it starts with the lead that the same piece leaves. */
#include "sim/schedule/step/pieces.h"

#include <math.h>

/* A library launches the parts of one GEMM or of one collective in one call. */
static double launches_of(const tr_operation *operation, const tr_work *work) {
  enum { GEMMS_OF_A_BACKWARD_PASS = 2 };
  if (!tr_has_task(operation->task))
    return 0;
  double calls = operation->task == &operation->node->both_gradients ? GEMMS_OF_A_BACKWARD_PASS : 1;
  return calls * (1 + operation->node->further_launches) +
         (work->kernels > 0 && work->messages > 0);
}

static void follow_host(double launch_s, tr_issue_order order, tr_timed_operation *timed) {
  double lead_s = 0; /* the device's work that has been launched and is not done */
  for (int lap = 0; lap < 2; lap++)
    for (int64_t i = 0; i < order.count; i++) {
      const tr_operation *operation = order.items[i].operation;
      const tr_work *work = &timed[i].price.work;
      lead_s -= launch_s * launches_of(operation, work);
      timed[i].stall_s = fmax(-lead_s, 0);
      lead_s = fmax(lead_s, 0) + (order.items[i].aside ? 0 : work->time_s);
      if (operation->node->stops_host && operation->makes == TR_MAKES_OUTPUT)
        lead_s = 0;
    }
}

const tr_timed_operation *tr_time_operations(const tr_pieces *pieces, tr_issue_order order,
                                             tr_error *error) {
  tr_timed_operation *timed = TR_ARRAY(pieces->site.arena, tr_timed_operation, order.count + 1);
  for (int64_t i = 0; i < order.count; i++) {
    const tr_operation *operation = order.items[i].operation;
    if (!tr_price_task(pieces->site, operation->task, &timed[i].price, error)) {
      tr_error_prefix(error, "%s", operation->node->name);
      return NULL;
    }
  }
  follow_host(pieces->sharded.software.host_launch_s, order, timed);
  return timed;
}

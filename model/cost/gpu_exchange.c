#include "model/cost/gpu_exchange.h"

#include <assert.h>
#include <math.h>

/* The ranks meet before and after, and one warp sums a whole row. */
static double start_up_s(const tr_dispatch_fit *fit, const tr_exchange *exchange) {
  return fit->handshake_s + fit->node_s * (exchange->nodes - 1) +
         (exchange->sums ? exchange->row_bytes / fit->warp_bandwidth : 0);
}

double tr_gpu_exchange_body_s(const tr_dispatch_fit *fit, const tr_exchange *exchange,
                              int64_t sms) {
  assert(sms > 0);
  double row_s = exchange->row_bytes / (exchange->sums ? fit->sum_bandwidth : fit->read_bandwidth);
  double cores_s = (exchange->rows * row_s + exchange->copies * fit->copy_s) / (double)sms;
  double in_node_s = tr_drain_s(exchange->in_node) / fit->link_efficiency;
  double powers = pow(cores_s, 4) + pow(in_node_s, 4) + pow(tr_drain_s(exchange->across_nodes), 4);
  return start_up_s(fit, exchange) + sqrt(sqrt(powers));
}

/* The state of one put, or of a train of them. */
#pragma once

#include "sim/engine/state.h"

/* A repeat needs only the first cache line, and the second if it has a latency or several waits. */
typedef struct tr_message_state {
  _Alignas(TR_CACHE_LINE) tr_flow *flow; /* NULL for a signal */
  double wire_bytes, latency_ps;
  tr_train train;
  tr_event event; /* fires when it has waited its latency */

  tr_ticket ticket;
  tr_account account;
  const tr_route *route;
  double bytes;
  int64_t start_ps, cause;
  struct tr_message_state *spare;
} tr_message_state;

/* What one message costs, and what it costs to start a plan that sends them. A message waits its
 * latency, then drains its wire bytes at its share of the links, or at its cap if that is less. */
#pragma once

#include "model/machine/machine.h"
#include "model/program/transport.h"

typedef struct {
  int level;    /* the innermost that joins the two ranks */
  int hops;     /* on that level */
  double bytes; /* of payload; 0 for a signal */
  bool reduces; /* the receiver adds it to what it holds */
  bool follows; /* it is not of its stream's first step */
} tr_message;

typedef struct {
  double latency_s;
  double wire_bytes;
  double rate_cap; /* in wire bytes a second; INFINITY if only the links limit it */
} tr_message_cost;

tr_message_cost tr_cost_message(const tr_machine *machine, const tr_transport *transport,
                                tr_message message);

typedef struct {
  double time_s;
  int64_t units; /* of the chip, held until the plan ends */
} tr_launch_cost;

tr_launch_cost tr_cost_launch(const tr_machine *machine, tr_launch launch,
                              const tr_transport *transport);

/* The kernel of a deduplicated dispatch or combine on one rank. It moves rows with its own loads
 * and stores, and stalls on the links, so it holds its SMs until the last row has gone. */
#pragma once

#include <stdbool.h>

typedef struct {
  double bytes, bandwidth; /* that the rank sends over one kind of link; that link's datasheet */
} tr_outflow;

static inline double tr_drain_s(tr_outflow flow) {
  return flow.bytes > 0 ? flow.bytes / flow.bandwidth : 0;
}

typedef struct {
  double rows;   /* that it reads to send on, or sums */
  double copies; /* of those rows, one for each destination */
  double row_bytes;
  tr_outflow in_node, across_nodes;
  int nodes, sms;
  bool sums;
} tr_exchange;

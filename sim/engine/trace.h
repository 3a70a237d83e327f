/* What happened when, on the ranks that were simulated. */
#pragma once

#include "model/program/action.h"

typedef struct {
  int rank;
  const char *track; /* such as "SMs", "tiles, worker 3", "launches" or "network link" */
  const char *name;
  tr_account account;
  int64_t start_ps, end_ps;
  int64_t bytes;       /* of a message */
  int64_t cause;       /* the index of the span whose end let this one start, or -1 */
  bool critical;       /* on the chain of causes that ends the run */
  bool is_pass;        /* it covers the kernels of one pass of a training step */
  const tr_mark *mark; /* or NULL */
  const char *shape;   /* of a GEMM or of attention; else NULL */
} tr_span;

/* Spans of one track may overlap, as messages that share a link do. */
typedef struct {
  TR_LIST(tr_span) spans; /* by start time */
  int ranks;              /* in the run */
  int fold_factor;        /* ranks that each rank in the spans stands for */
} tr_trace;

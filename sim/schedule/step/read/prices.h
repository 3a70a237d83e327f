/* What each part of a lowered step costs by itself, and what it costs when the data stream runs
 * beside it. The replay strings these together. */
#pragma once

#include "sim/schedule/estimate.h"
#include "sim/schedule/step/lowering.h"

typedef struct {
  double time_s, compute_s;
  double slower_kernels_s, slower_links_s; /* if the data stream is busy throughout */
  double data_done_s;                      /* of that stream's work, in that time */
  double gather_s[TR_BOTH_HALVES + 1], sum_s[TR_BOTH_HALVES + 1]; /* for each set of its halves */
} tr_visit_price;

typedef struct {
  tr_summary sum, gather; /* of its gradients; of its weights */
  tr_summary update;
} tr_bucket_price;

/* Stages that straddle nodes unevenly have different links, and so prices of their own. */
typedef struct {
  tr_bucket_price *buckets; /* by their index */
  tr_visit_price *visits;   /* likewise */
  tr_bucket_price all;      /* of the buckets that the stage holds */
} tr_stage_prices;

/* A message between a chunk and the next, either way. */
typedef struct {
  double time_s;
  double crowded_s; /* if the data stream is busy at the sender */
  double data_s;    /* that it then sets that stream back */
  double layers_s;  /* that it costs the layers' own traffic at each end, on average */
} tr_hop_price;

typedef struct {
  tr_stage_prices *stages;
  tr_hop_price *hops; /* by the earlier chunk */
  tr_work receiving;
  double trade_s;
} tr_step_prices;

/* They serve every lowering that shares this one's parts and was made before. */
bool tr_price_step(const tr_lowering *lowering, tr_step_prices *prices, tr_error *error);

/* All that the stage's data stream carries in the step. */
tr_summary tr_data_traffic(const tr_lowering *lowering, const tr_step_prices *prices, int stage);

/* Messages between stages travel as the library's sendrecv does, with no launch of their own. */
const tr_plan *tr_plan_stage_message(tr_site world, tr_group pipeline, double bytes,
                                     tr_error *error);

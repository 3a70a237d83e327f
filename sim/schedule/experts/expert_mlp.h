/* One rank's part of a layer of gated experts, as a fused library runs it: it picks the experts of
 * all the group's tokens, gathers its own rows, runs two grouped GEMMs with the gate between them,
 * and sums the results by token. The router's GEMM and the traffic are not in it. */
#pragma once

#include "sim/schedule/action_list.h"
#include "sim/schedule/experts/load.h"

typedef struct {
  tr_routing routing;
  tr_expert_load load;
  int64_t hidden, ffn; /* the rank's part of an expert's width */
  tr_dtype dtype;
  tr_scaling scaling;
  bool forward, backward;
} tr_expert_mlp;

const tr_action_list *tr_plan_expert_mlp(tr_site site, const tr_expert_mlp *mlp, tr_error *error);

/* Of its GEMMs. A row meets three matrices of hidden x ffn, and the backward pass has two products
 * for each. */
double tr_expert_mlp_flops(const tr_expert_mlp *mlp);

/* The work that routing leaves on the busiest rank of an expert-parallel group. */
#pragma once

#include "model/base/arena.h"

typedef struct {
  int64_t tokens; /* of the whole group */
  int experts, top_k, ranks;
  /* 0 deals the rows out evenly. Else experts' loads are drawn from x^-skew on [1, 0.8 tokens],
   * scaled to the rows, and capped at one row a token. */
  double skew;
} tr_routing;

/* Expected values. */
typedef struct {
  double rows;
  double active_experts; /* those with a row */
} tr_expert_load;

tr_expert_load tr_busiest_load(tr_arena *arena, tr_routing routing);

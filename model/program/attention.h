/* Fused attention, as a shape. */
#pragma once

#include "model/base/dtype.h"

#include <stdbool.h>

typedef struct {
  int64_t batch, heads, kv_heads;
  int64_t queries, keys;        /* of one sequence; under a causal mask, the queries are the last */
  int64_t head_dim, v_head_dim; /* of queries and keys; of values and the output */
  int64_t window;               /* keys that a causal query sees at most; 0 for all before it */
  tr_dtype dtype;
  bool causal, backward;
} tr_attention;

/* The pairs of a query and a key that the mask leaves, in one head of one sequence. */
double tr_attended_pairs(const tr_attention *attention);

/* Fused attention, as a shape. */
#pragma once

#include "model/base/dtype.h"

typedef enum {
  TR_FLASH,  /* the chip's best kernels: cuDNN's in training, a serving library's with kv_write */
  TR_FLASH2, /* FlashAttention-2, which keeps to the A100's matrix instructions */
} tr_attention_generation;

typedef struct {
  int64_t batch, heads, kv_heads;
  int64_t queries, keys;        /* of one sequence; under a causal mask, the queries are the last */
  int64_t head_dim, v_head_dim; /* of queries and keys; of values and the output */
  int64_t window;               /* keys that a causal query sees at most; 0 for all before it */
  tr_dtype dtype;
  bool causal, backward;
  tr_attention_generation generation;
  bool kv_write; /* a server's forward pass, which also writes keys and values to its cache */
} tr_attention;

/* The pairs of a query and a key that the mask leaves, in one head of one sequence. */
double tr_attended_pairs(const tr_attention *attention);

/* The work on one pair in one head. The backward pass has five products for the forward's two. */
double tr_flops_per_pair(const tr_attention *attention);

/* Queries, keys, values and the output, each moved once; in the backward pass their gradients too.
 */
double tr_attention_bytes(const tr_attention *attention);

/* A transformer, and the units that it is a chain of: the embedding, its layers and the head. */
#pragma once

#include <stdbool.h>

/* It has no padding, so that it can be a key. */
typedef struct {
  int layers, hidden, ffn, heads, kv_heads, head_dim, vocab;
  int positions; /* rows of a learned position table; 0 for rotary positions */
  int window;    /* keys that a query sees at most; 0 for all before it */
  bool gated;    /* the MLP has a gate, as in SwiGLU */
  bool tied;     /* the head multiplies by the embedding's own table */
  bool dropout;
  bool qk_norm; /* each head's queries and keys are normalised */
  bool norm_bias, qkv_bias, output_bias, mlp_bias;
} tr_transformer;

typedef enum { TR_EMBEDDING_UNIT, TR_LAYER_UNIT, TR_HEAD_UNIT, TR_UNIT_KINDS } tr_unit;

static inline int tr_count_units(const tr_transformer *model) {
  return model->layers + 2;
}

/* Layer i has position i + 1. */
static inline tr_unit tr_unit_at(const tr_transformer *model, int position) {
  return !position ? TR_EMBEDDING_UNIT : position <= model->layers ? TR_LAYER_UNIT : TR_HEAD_UNIT;
}

static inline bool tr_is_layer(tr_unit unit) {
  return unit != TR_EMBEDDING_UNIT && unit != TR_HEAD_UNIT;
}

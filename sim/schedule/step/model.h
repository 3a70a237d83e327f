/* A transformer, and the units that it is a chain of: the embedding, its layers, any depths of
 * multi-token prediction, and the head. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { TR_GELU, TR_SWIGLU, TR_RELU2 } tr_activation;

/* Queries and keys are normalised head by head, or over all heads together. */
typedef enum { TR_NO_QK_NORM, TR_HEAD_QK_NORM, TR_WHOLE_QK_NORM } tr_qk_norm;

/* Layers that a config.json lists against its pattern. Layer i is bit i % 32 of word i / 32. */
enum { TR_MOST_LISTED_LAYERS = 128 };
typedef struct {
  uint32_t words[TR_MOST_LISTED_LAYERS / 32];
} tr_layer_set;

/* It has no padding, so that it can be a key. */
typedef struct {
  int layers, hidden, ffn, heads, kv_heads, head_dim, vocab;
  int v_head_dim;
  int positions; /* rows of a learned position table; 0 for rotary positions */
  tr_activation activation;
  tr_qk_norm qk_norm;

  int window;     /* keys that a query sees at most; 0 for all before it */
  int full_every; /* layer i has no window if this divides i + 1; 0 for none */
  tr_layer_set odd_spans;

  int experts, top_k, expert_ffn; /* 0 in a dense model */
  int shared_ffn;                 /* the width of all shared experts */
  int dense_layers;               /* the first so many have no experts */
  int expert_every;               /* of the rest, layer i has them if this divides i + 1, or is 0 */
  tr_layer_set odd_mlps;
  int groups, top_groups; /* a token's experts lie in so many of so many runs of them; or 0 */

  int q_rank, kv_rank, rope_dim; /* latent attention, if there is a kv_rank; q_rank may be 0 */
  int mtp_layers;
  int lora_rank; /* unless 0, only adapters of this rank on the layers' projections are trained */

  bool tied; /* the head multiplies by the embedding's own table */
  bool dropout;
  bool chunked;     /* the window does not slide: a query sees the keys of its own chunk */
  bool post_norms;  /* each branch also ends in a norm */
  bool sinks;       /* each head has a learned score */
  bool shared_gate; /* a learned gate scales the shared experts */
  bool norm_bias, qkv_bias, output_bias, mlp_bias;
  bool router_bias, expert_bias;
} tr_transformer;

static inline bool tr_is_gated(const tr_transformer *model) {
  return model->activation == TR_SWIGLU;
}

static inline bool tr_lists_layer(const tr_layer_set *set, int layer) {
  return layer < TR_MOST_LISTED_LAYERS && set->words[layer / 32] >> layer % 32 & 1;
}

static inline bool tr_has_window(const tr_transformer *model, int layer) {
  bool is_full = model->full_every && (layer + 1) % model->full_every == 0;
  return model->window && is_full == tr_lists_layer(&model->odd_spans, layer);
}

static inline bool tr_has_experts(const tr_transformer *model, int layer) {
  bool in_pattern = layer >= model->dense_layers &&
                    (!model->expert_every || (layer + 1) % model->expert_every == 0);
  return model->experts && in_pattern != tr_lists_layer(&model->odd_mlps, layer);
}

/* A layer's kind is TR_LAYER_UNIT, plus 1 with a window, plus 2 with experts. */
typedef enum {
  TR_EMBEDDING_UNIT,
  TR_LAYER_UNIT,
  TR_WINDOW_LAYER_UNIT,
  TR_EXPERT_LAYER_UNIT,
  TR_EXPERT_WINDOW_LAYER_UNIT,
  TR_PREDICTION_UNIT,
  TR_HEAD_UNIT,
  TR_UNIT_KINDS
} tr_unit;

static inline int tr_count_units(const tr_transformer *model) {
  return model->layers + model->mtp_layers + 2;
}

/* Layer i has position i + 1. */
static inline tr_unit tr_unit_at(const tr_transformer *model, int position) {
  if (!position)
    return TR_EMBEDDING_UNIT;
  if (position > model->layers)
    return position + 1 < tr_count_units(model) ? TR_PREDICTION_UNIT : TR_HEAD_UNIT;
  return (tr_unit)(TR_LAYER_UNIT + tr_has_window(model, position - 1) +
                   2 * tr_has_experts(model, position - 1));
}

/* Recomputation applies to it. */
static inline bool tr_holds_layer(tr_unit unit) {
  return unit != TR_EMBEDDING_UNIT && unit != TR_HEAD_UNIT;
}

static inline bool tr_is_layer(tr_unit unit) {
  return unit >= TR_LAYER_UNIT && unit < TR_PREDICTION_UNIT;
}

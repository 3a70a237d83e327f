#include "sim/ops/step/model_config.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/ops/question/field.h"

#include <string.h>

/* What a model_type implies where its file is silent. */
typedef struct {
  const char *name;
  tr_transformer model;
} family;

#define BIASES .norm_bias = true, .qkv_bias = true, .output_bias = true, .mlp_bias = true

enum { LLAMA, GPT2, MISTRAL, QWEN, QWEN2 };
static const family families[] = {
    [LLAMA] = {"llama", {.activation = TR_SWIGLU}},
    [GPT2] = {"gpt2", {.positions = 1, .tied = true, .dropout = true, BIASES}},
    [MISTRAL] = {"mistral", {.activation = TR_SWIGLU}},
    [QWEN] = {"qwen", {.activation = TR_SWIGLU, .qkv_bias = true}},
    [QWEN2] = {"qwen2", {.activation = TR_SWIGLU, .qkv_bias = true}},
    {"qwen3", {.head_dim = 128, .activation = TR_SWIGLU, .qk_norm = TR_HEAD_QK_NORM}},
    {"gpt_neox", {BIASES}},
};

tr_transformer tr_usual_transformer(bool gated) {
  return families[gated ? LLAMA : GPT2].model;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first of the keys that has a value. */
static const tr_node *find(const tr_node *config, const char *const *keys) {
  for (; *keys; keys++) {
    const tr_node *node = tr_node_get(config, *keys);
    if (node && node->kind != TR_NODE_NULL)
      return node;
  }
  return NULL;
}

static const char *text_of(const tr_node *node) {
  return node->kind == TR_NODE_TEXT ? node->text : "[...]";
}

/* These three leave the value alone if the file has none. */
static bool read_size(const tr_node *node, int least, tr_field_id like, int *size,
                      tr_error *error) {
  int64_t value = *size;
  if (node && !tr_parse_integer(text_of(node), least, tr_fields[like].most, &value, error))
    return tr_error_at(error, "%s", node->key);
  *size = (int)value;
  return true;
}

static bool read_flag(const tr_node *node, bool *flag, tr_error *error) {
  return !node || tr_parse_bool(text_of(node), flag, error) || tr_error_at(error, "%s", node->key);
}

static bool read_dropout(const tr_node *node, bool *dropout, tr_error *error) {
  double rate = *dropout;
  if (node && !tr_parse_real(text_of(node), &rate, error))
    return tr_error_at(error, "%s", node->key);
  *dropout = rate > 0;
  return true;
}

/* ---- What is not modelled */

static bool is_set(const tr_node *node) {
  return node->kind != TR_NODE_NULL && tr_find_name(KEYS("0", "false"), text_of(node)) < 0;
}

static const char *unmodelled_part(const char *key) {
  static const struct {
    const char *part_of_key, *what;
  } signs[] = {
      {"expert", "a mixture of experts"},
      {"moe", "a mixture of experts"},
      {"kv_lora_rank", "latent attention"},
      {"is_encoder_decoder", "an encoder and a decoder"},
      {"add_cross_attention", "cross attention"},
      {"vision_config", "a vision tower"},
      {"text_config", "a multimodal model"},
      {"mamba", "a state-space model"},
  };
  for (int i = 0; i < TR_COUNT(signs); i++)
    if (strstr(key, signs[i].part_of_key))
      return signs[i].what;
  return NULL;
}

/* The most deeply nested sign, since that says the most. */
static const tr_node *find_unmodelled(const tr_node *map) {
  const tr_node *found = NULL;
  for (int64_t i = 0; map->kind == TR_NODE_MAP && i < map->children.count; i++) {
    const tr_node *child = map->children.items[i];
    const tr_node *inner = strstr(child->key, "_config") ? find_unmodelled(child) : NULL;
    if (inner)
      return inner;
    if (!found && unmodelled_part(child->key) && is_set(child))
      found = child;
  }
  return found;
}

/* A file without a model_type is known by its keys. */
static const char *type_of(const tr_node *config) {
  const tr_node *type = find(config, KEYS("model_type")), *act = find(config, KEYS("hidden_act"));
  if (type)
    return text_of(type);
  if (find(config, KEYS("n_embd")))
    return "gpt2";
  if (find(config, KEYS("rotary_pct")))
    return "gpt_neox";
  bool gated = act && tr_same_name(text_of(act), "silu");
  return gated || find(config, KEYS("rms_norm_eps", "num_key_value_heads")) ? "llama" : NULL;
}

static const family *find_family(const tr_node *config, tr_error *error) {
  const char *type = type_of(config);
  const tr_node *sign = find_unmodelled(config);
  if (sign) {
    tr_refuse(error, "%s has %s (%s), and step models only dense transformers",
              type ? type : "this model", unmodelled_part(sign->key), sign->key);
    return NULL;
  }
  for (int i = 0; type && i < TR_COUNT(families); i++)
    if (tr_same_name(families[i].name, type))
      return &families[i];
  tr_refuse(error,
            "model_type %s is not modelled; llama, mistral, qwen, qwen2, qwen3, gpt2 and gpt_neox "
            "are. For another dense transformer, and never for a mixture of experts, give layers, "
            "hidden, ffn, heads and vocab in place of model",
            type ? type : "(missing)");
  return NULL;
}

/* ---- The keys */

static bool read_sizes(const tr_node *config, const family *kin, tr_transformer *model,
                       tr_error *error) {
  const struct {
    const char *const *keys;
    tr_field_id like;
    int *size;
    bool required;
  } sizes[] = {
      {KEYS("num_hidden_layers", "n_layer"), TR_LAYERS, &model->layers, true},
      {KEYS("hidden_size", "n_embd"), TR_HIDDEN, &model->hidden, true},
      {KEYS("intermediate_size", "n_inner"), TR_FFN, &model->ffn, tr_is_gated(model)},
      {KEYS("num_attention_heads", "n_head"), TR_HEADS, &model->heads, true},
      {KEYS("vocab_size"), TR_VOCAB, &model->vocab, true},
      {KEYS("num_key_value_heads"), TR_KV_HEADS, &model->kv_heads},
      {KEYS("head_dim", "kv_channels"), TR_HEAD_DIM, &model->head_dim},
  };
  for (int i = 0; i < TR_COUNT(sizes); i++) {
    const tr_node *node = find(config, sizes[i].keys);
    if (!node && sizes[i].required)
      return tr_refuse(error, "%s is missing",
                       sizes[i].keys[kin == &families[GPT2] && sizes[i].keys[1]]);
    if (!read_size(node, 1, sizes[i].like, sizes[i].size, error))
      return false;
  }
  if (!model->ffn)
    model->ffn = 4 * model->hidden;
  if (kin == &families[QWEN]) /* its intermediate_size counts the gate too */
    model->ffn = (int)tr_ceil_div(model->ffn, 2);
  return !model->positions ||
         read_size(find(config, KEYS("n_positions", "max_position_embeddings", "n_ctx")), 1, TR_SEQ,
                   &model->positions, error);
}

/* Mistral's window is on every layer. Qwen's, if it is used, starts at layer max_window_layers. */
static bool read_window(const tr_node *config, const family *kin, tr_transformer *model,
                        tr_error *error) {
  const tr_node *window = find(config, KEYS("sliding_window"));
  bool used = kin == &families[MISTRAL];
  int first = 0;
  if (!read_flag(find(config, KEYS("use_sliding_window")), &used, error) ||
      !read_size(find(config, KEYS("max_window_layers")), 0, TR_LAYERS, &first, error))
    return false;
  if (!used || !window || first >= model->layers)
    return true;
  if (first)
    return tr_refuse(error,
                     "%s has a window on only some layers (max_window_layers), which is not "
                     "modelled; set use_sliding_window to false to time full attention",
                     kin->name);
  return read_size(window, 0, TR_SEQ, &model->window, error);
}

bool tr_read_model_config(const tr_node *config, tr_transformer *model, tr_error *error) {
  const family *kin = find_family(config, error);
  if (!kin)
    return false;
  *model = kin->model;
  /* Qwen2's biases are fixed, whatever a file says. */
  const tr_node *attention_bias =
      kin == &families[QWEN2] ? NULL : find(config, KEYS("attention_bias"));
  return read_sizes(config, kin, model, error) && read_window(config, kin, model, error) &&
         read_flag(find(config, KEYS("tie_word_embeddings")), &model->tied, error) &&
         read_flag(attention_bias, &model->qkv_bias, error) &&
         read_flag(attention_bias, &model->output_bias, error) &&
         read_flag(find(config, KEYS("mlp_bias")), &model->mlp_bias, error) &&
         read_dropout(find(config, KEYS("resid_pdrop", "hidden_dropout")), &model->dropout, error);
}

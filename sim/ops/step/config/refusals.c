/* Why a config.json is refused, and the flags that would describe its model instead. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/step/config/family.h"

#include <stdio.h>
#include <string.h>

static bool is_set(const tr_node *node) {
  return node->kind != TR_NODE_NULL &&
         tr_find_name(TR_KEYS("0", "false"), tr_config_text(node)) < 0;
}

/* ---- Mechanisms that a step lacks */

/* By a part of a key, or of an entry in layer_types. */
static const char *mechanism_in(const char *word) {
  static const struct {
    const char *part, *mechanism;
  } signs[] = {
      {"mamba", "Mamba layers"},
      {"ssm_", "Mamba layers"},
      {"time_step_rank", "Mamba layers"},
      {"linear_att", "linear attention"},
      {"linear_key_head", "linear attention"},
      {"lightning", "linear attention"},
      {"index_topk", "sparse attention"},
      {"sparse_att", "sparse attention"},
      {"blocksparse", "sparse attention"},
      {"conv_L_cache", "convolutions"},
      {"is_encoder_decoder", "an encoder and a decoder"},
      {"cross_attention", "cross attention"},
      {"bidirectional", "attention to later tokens"},
      {"block_configs", "layers of many widths"},
      {"num_kv_shared_layers", "layers that share their keys"},
  };
  for (int i = 0; i < TR_COUNT(signs); i++)
    if (strstr(word, signs[i].part))
      return signs[i].mechanism;
  return NULL;
}

/* MiniMax marks a layer of linear attention with a 0 in attn_type_list, and its files keep the
 * norms' settings for such layers even when they have none. */
static const char *mechanism_of(const tr_node *setting) {
  for (int64_t i = 0; i < tr_node_length(setting); i++) {
    const tr_node *entry = tr_node_item(setting, i);
    if (tr_same_name(setting->key, "attn_type_list") && !is_set(entry))
      return mechanism_in("linear_attention");
    if (strstr(setting->key, "_type") && mechanism_in(tr_config_text(entry)))
      return mechanism_in(tr_config_text(entry));
  }
  return is_set(setting) && !strstr(setting->key, "layernorm") ? mechanism_in(setting->key) : NULL;
}

bool tr_check_mechanisms(const tr_node *config, const char *type, tr_error *error) {
  for (int64_t i = 0; i < config->children.count; i++) {
    const tr_node *setting = config->children.items[i];
    if (mechanism_of(setting))
      return tr_refuse(error, "%s has %s (%s), which step does not model",
                       type ? type : "the model", mechanism_of(setting), setting->key);
  }
  return true;
}

/* ---- Advice */

typedef struct {
  char text[640];
} advice;

static void advise(advice *flags, const char *field, const char *value) {
  size_t start = strlen(flags->text);
  snprintf(flags->text + start, sizeof flags->text - start, " --%s %s", field, value);
  for (char *letter = flags->text + start; *letter; letter++)
    if (*letter == '_')
      *letter = '-';
}

/* -1 if the file does not tell. */
static int guess(const tr_node *config, tr_trait trait) {
  int value;
  tr_error ignored;
  return tr_read_trait(config, &tr_unknown_family, trait, &value, &ignored) ? value : -1;
}

_Static_assert(TR_TRAIT_WINDOW + 1 == TR_TRAIT_FULL_EVERY &&
                   TR_TRAIT_EXPERTS + 2 == TR_TRAIT_EXPERT_FFN &&
                   TR_TRAIT_EXPERTS + 4 == TR_TRAIT_DENSE_LAYERS &&
                   TR_TRAIT_Q_RANK + 3 == TR_TRAIT_V_HEAD_DIM,
               "the sizes of one mechanism stand together");

/* The size that must be there for this one to mean anything. */
static tr_trait owner_of(tr_trait size) {
  if (size >= TR_TRAIT_WINDOW && size <= TR_TRAIT_FULL_EVERY)
    return TR_TRAIT_WINDOW;
  if (size >= TR_TRAIT_EXPERTS && size <= TR_TRAIT_DENSE_LAYERS)
    return TR_TRAIT_EXPERTS;
  return size >= TR_TRAIT_Q_RANK && size <= TR_TRAIT_V_HEAD_DIM ? TR_TRAIT_KV_RANK : size;
}

static void advise_size(const tr_node *config, tr_trait size, bool has_experts, advice *flags) {
  tr_trait owner = owner_of(size);
  int value = guess(config, size);
  bool is_needed = has_experts && size >= TR_TRAIT_EXPERTS && size <= TR_TRAIT_EXPERT_FFN;
  bool is_idle = (owner == TR_TRAIT_WINDOW && !guess(config, TR_TRAIT_USES_WINDOW)) ||
                 (size == TR_TRAIT_KV_HEADS && guess(config, TR_TRAIT_KV_RANK));
  char number[16];
  snprintf(number, sizeof number, "%d", value);
  if (is_needed || (value && guess(config, owner) && !is_idle))
    advise(flags, tr_trait_field_name(size), value > 0 ? number : "N");
}

/* A GELU may or may not have a gate, and the file does not say. */
static const char *guess_mlp(const tr_node *config) {
  const tr_node *activation =
      tr_config_value(config, TR_KEYS("hidden_act", "hidden_activation", "activation_function"));
  const char *name = activation ? tr_config_text(activation) : "";
  if (tr_find_name(TR_KEYS("silu", "swish", "swiglu", "geglu"), name) >= 0)
    return "swiglu";
  return tr_same_name(name, "relu2") ? "relu2" : "swiglu|gelu";
}

static const tr_node *find_sign(const tr_node *config, const char *const *parts) {
  for (int64_t i = 0; i < config->children.count; i++) {
    const tr_node *setting = config->children.items[i];
    for (const char *const *part = parts; *part; part++)
      if (strstr(setting->key, *part) && is_set(setting))
        return setting;
    if (tr_same_name(setting->key, "ffn_config") && find_sign(setting, parts))
      return setting;
  }
  return NULL;
}

static const tr_node *find_experts(const tr_node *config) {
  return find_sign(config, TR_KEYS("expert", "moe"));
}

static advice advise_flags(const tr_node *config) {
  advice flags = {""};
  for (tr_trait size = 0; size < TR_TRAIT_POSITIONS; size++)
    advise_size(config, size, find_experts(config), &flags);
  int tied = guess(config, TR_TRAIT_TIED);
  advise(&flags, "mlp", guess_mlp(config));
  advise(&flags, "tied", tied < 0 ? "true|false" : tied ? "true" : "false");
  if (find_sign(config, TR_KEYS("bias")))
    advise(&flags, "biases", "none|qkv|all");
  if (find_sign(config, TR_KEYS("qk_norm", "qk_layernorm")))
    advise(&flags, "qk_norm", "true");
  return flags;
}

static bool has_trait(const tr_family *family, tr_trait trait) {
  return tr_family_rule(family, trait).keys[0];
}

bool tr_check_family(const tr_node *config, const char *type, const tr_family *family,
                     tr_error *error) {
  if (!family)
    return tr_refuse(error,
                     "model_type %s is not modelled. If it is a usual decoder, give in place of "
                     "model:%s (swiglu is any MLP with a gate)",
                     type ? type : "(missing)", advise_flags(config).text);
  const tr_node *experts = has_trait(family, TR_TRAIT_EXPERTS) ? NULL : find_experts(config);
  const tr_node *latent =
      has_trait(family, TR_TRAIT_KV_RANK) ? NULL : find_sign(config, TR_KEYS("kv_lora_rank"));
  if (experts || latent)
    return tr_refuse(error, "%s means %s, which model_type %s lacks. Give in place of model:%s",
                     (experts ? experts : latent)->key,
                     experts ? "a mixture of experts" : "latent attention", type,
                     advise_flags(config).text);
  return true;
}

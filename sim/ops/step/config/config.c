#include "sim/ops/step/config/config.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/step/config/family.h"

/* ---- From traits to a transformer */

static void take_experts(const int *traits, tr_transformer *model) {
  model->experts = traits[TR_TRAIT_EXPERTS];
  model->top_k = traits[TR_TRAIT_TOP_K];
  model->expert_ffn = traits[TR_TRAIT_EXPERT_FFN];
  model->shared_ffn =
      traits[TR_TRAIT_SHARED_FFN] + traits[TR_TRAIT_SHARED_EXPERTS] * model->expert_ffn;
  model->shared_gate = traits[TR_TRAIT_SHARED_GATE];
  model->dense_layers = traits[TR_TRAIT_DENSE_LAYERS];
  model->expert_every = traits[TR_TRAIT_EXPERT_EVERY] > 1 ? traits[TR_TRAIT_EXPERT_EVERY] : 0;
  model->router_bias = model->expert_bias = traits[TR_TRAIT_EXPERT_BIAS];
  if (traits[TR_TRAIT_TOP_GROUPS] && traits[TR_TRAIT_TOP_GROUPS] < traits[TR_TRAIT_GROUPS]) {
    model->groups = traits[TR_TRAIT_GROUPS];
    model->top_groups = traits[TR_TRAIT_TOP_GROUPS];
  }
}

static int mlp_width(const int *traits) {
  if (!traits[TR_TRAIT_FFN] && traits[TR_TRAIT_ACTIVATION] == TR_GELU)
    return 4 * traits[TR_TRAIT_HIDDEN];
  return (int)tr_ceil_div(traits[TR_TRAIT_FFN], traits[TR_TRAIT_FFN_COUNTS_GATE] ? 2 : 1);
}

static tr_transformer transformer_of(const int *traits) {
  tr_transformer model = {
      .layers = traits[TR_TRAIT_LAYERS],
      .hidden = traits[TR_TRAIT_HIDDEN],
      .ffn = mlp_width(traits),
      .heads = traits[TR_TRAIT_HEADS],
      .kv_heads = traits[TR_TRAIT_KV_HEADS],
      .head_dim = traits[TR_TRAIT_HEAD_DIM],
      .vocab = traits[TR_TRAIT_VOCAB],
      .v_head_dim = traits[TR_TRAIT_V_HEAD_DIM],
      .positions = traits[TR_TRAIT_POSITIONS],
      .activation = (tr_activation)traits[TR_TRAIT_ACTIVATION],
      .qk_norm =
          traits[TR_TRAIT_USES_QK_NORM] ? (tr_qk_norm)traits[TR_TRAIT_QK_NORM] : TR_NO_QK_NORM,
      .window = traits[TR_TRAIT_USES_WINDOW] ? traits[TR_TRAIT_WINDOW] : 0,
      .full_every = traits[TR_TRAIT_FULL_EVERY],
      .q_rank = traits[TR_TRAIT_Q_RANK],
      .kv_rank = traits[TR_TRAIT_KV_RANK],
      .rope_dim = traits[TR_TRAIT_ROPE_DIM],
      .mtp_layers = traits[TR_TRAIT_MTP_LAYERS],
      .tied = traits[TR_TRAIT_TIED],
      .dropout = traits[TR_TRAIT_DROPOUT],
      .chunked = traits[TR_TRAIT_CHUNKED],
      .post_norms = traits[TR_TRAIT_POST_NORMS],
      .sinks = traits[TR_TRAIT_SINKS],
      .norm_bias = traits[TR_TRAIT_NORM_BIAS],
      .qkv_bias = traits[TR_TRAIT_QKV_BIAS],
      .output_bias = traits[TR_TRAIT_OUTPUT_BIAS],
      .mlp_bias = traits[TR_TRAIT_MLP_BIAS],
  };
  if (traits[TR_TRAIT_EXPERTS])
    take_experts(traits, &model);
  return model;
}

tr_transformer tr_usual_transformer(tr_activation activation) {
  bool is_gpt2 = activation == TR_GELU;
  return (tr_transformer){.activation = activation,
                          .positions = is_gpt2,
                          .tied = is_gpt2,
                          .dropout = is_gpt2,
                          .norm_bias = is_gpt2,
                          .qkv_bias = is_gpt2,
                          .output_bias = is_gpt2,
                          .mlp_bias = is_gpt2};
}

/* ---- The file */

/* The map that holds the text model's keys. */
static const tr_node *find_text_model(const tr_node *config) {
  const tr_node *inner = tr_config_value(
      config, TR_KEYS("text_config", "llm_config", "language_config", "thinker_config"));
  return inner && inner->kind == TR_NODE_MAP ? find_text_model(inner) : config;
}

static const char *stated_type(const tr_node *config) {
  const tr_node *type = tr_config_value(config, TR_KEYS("model_type"));
  return type ? tr_config_text(type) : NULL;
}

/* For a file without a model_type. */
static const char *type_by_keys(const tr_node *config) {
  const tr_node *activation = tr_config_value(config, TR_KEYS("hidden_act"));
  if (tr_config_value(config, TR_KEYS("n_embd")))
    return "gpt2";
  if (tr_config_value(config, TR_KEYS("rotary_pct")))
    return "gpt_neox";
  bool is_llama = (activation && tr_same_name(tr_config_text(activation), "silu")) ||
                  tr_config_value(config, TR_KEYS("rms_norm_eps", "num_key_value_heads"));
  return is_llama ? "llama" : NULL;
}

static const char *type_of(const tr_node *file, const tr_node *config) {
  const char *type = stated_type(config) ? stated_type(config) : stated_type(file);
  return type ? type : type_by_keys(config);
}

/* Whether the head is tied may be said of the whole multimodal model. */
static bool read_traits(const tr_node *file, const tr_node *config, const tr_family *family,
                        int *traits, tr_error *error) {
  bool says_tied = tr_config_value(config, tr_family_rule(family, TR_TRAIT_TIED).keys);
  for (tr_trait trait = 0; trait < TR_TRAIT_COUNT; trait++)
    if (!tr_read_trait(trait == TR_TRAIT_TIED && !says_tied ? file : config, family, trait,
                       &traits[trait], error))
      return false;
  const tr_node *routing = tr_config_value(config, TR_KEYS("topk_method"));
  if (routing && tr_same_name(tr_config_text(routing), "greedy"))
    traits[TR_TRAIT_GROUPS] = 0;
  return true;
}

bool tr_read_model_config(const tr_node *file, tr_transformer *model, tr_error *error) {
  const tr_node *config = find_text_model(file);
  const char *type = type_of(file, config);
  const tr_family *family = tr_find_family(type);
  int traits[TR_TRAIT_COUNT];
  if (!tr_check_mechanisms(config, type, error) || !tr_check_family(config, type, family, error) ||
      !read_traits(file, config, family, traits, error))
    return false;
  *model = transformer_of(traits);
  return tr_read_layer_kinds(config, traits, model, error);
}

const char *tr_parts_left_out(tr_arena *arena, const tr_node *file) {
  const struct {
    const char *const *keys, *part;
  } others[] = {
      {TR_KEYS("vision_config", "visual"), "vision encoder"},
      {TR_KEYS("audio_config", "sound_config"), "audio encoder"},
      {TR_KEYS("thinker_config"), "encoders and decoders of other media"},
      {TR_KEYS("num_mtp_modules"), "multi-token prediction (mtp_layers adds it)"},
  };
  const char *parts = NULL;
  for (int i = 0; i < TR_COUNT(others); i++) {
    const tr_node *node = tr_config_value(file, others[i].keys);
    if (node)
      parts = parts ? tr_format(arena, "%s and its %s", parts, others[i].part) : others[i].part;
  }
  return parts || find_text_model(file) == file ? parts : "parts other than the text model";
}

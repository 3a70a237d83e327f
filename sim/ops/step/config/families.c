/* The families of config.json, with the keys and defaults of transformers 5.17. Each gives only
 * the rules in which it differs from its base. To add one, write it and list it in `families`. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/step/config/family.h"

#define KEY(trait, otherwise, ...) [TR_TRAIT_##trait] = {TR_KEYS(__VA_ARGS__), otherwise}
#define REQUIRED(trait, ...) [TR_TRAIT_##trait] = {TR_KEYS(__VA_ARGS__), TR_REQUIRED_TRAIT}
#define ALWAYS(trait, value) [TR_TRAIT_##trait] = {TR_KEYS(NULL), value}

#define KV_HEADS(otherwise) KEY(KV_HEADS, otherwise, "num_key_value_heads")
#define HEAD_DIM(otherwise) KEY(HEAD_DIM, otherwise, "head_dim", "kv_channels")
#define TIED(otherwise) KEY(TIED, otherwise, "tie_word_embeddings")
#define WINDOW(otherwise) KEY(WINDOW, otherwise, "sliding_window")
#define WINDOW_IF_USED WINDOW(4096), KEY(USES_WINDOW, false, "use_sliding_window")
#define ATTENTION_BIAS(otherwise)                                                                  \
  KEY(QKV_BIAS, otherwise, "attention_bias"), KEY(OUTPUT_BIAS, otherwise, "attention_bias")
#define NO_ATTENTION_BIAS ALWAYS(QKV_BIAS, false), ALWAYS(OUTPUT_BIAS, false)
#define ROUTED(otherwise, top_k)                                                                   \
  KEY(EXPERTS, otherwise, "n_routed_experts", "num_local_experts", "num_experts"),                 \
      KEY(TOP_K, top_k, "num_experts_per_tok", "experts_per_token")
#define EXPERTS_FOR_THE_MLP ALWAYS(FFN, 0), REQUIRED(EXPERT_FFN, "intermediate_size")
#define NARROW_EXPERTS REQUIRED(EXPERT_FFN, "moe_intermediate_size")
#define GROUPS(groups, top_groups)                                                                 \
  KEY(GROUPS, groups, "n_group"), KEY(TOP_GROUPS, top_groups, "topk_group")

/* ---- Dense models */

// clang-format off
static const tr_family plain = {TR_KEYS(NULL), NULL, {
    REQUIRED(LAYERS, "num_hidden_layers", "n_layer"), REQUIRED(HIDDEN, "hidden_size", "n_embd"),
    REQUIRED(FFN, "intermediate_size", "n_inner"), REQUIRED(HEADS, "num_attention_heads", "n_head"),
    REQUIRED(VOCAB, "vocab_size"), KV_HEADS(0), HEAD_DIM(0), TIED(false), ATTENTION_BIAS(false),
    ALWAYS(ACTIVATION, TR_SWIGLU), ALWAYS(USES_QK_NORM, true), ALWAYS(USES_WINDOW, true),
    KEY(DROPOUT, false, "resid_pdrop", "hidden_dropout")}};

static const tr_family llama = {TR_KEYS("llama", "granite"), &plain, {
    KEY(MLP_BIAS, false, "mlp_bias")}};

static const tr_family gpt_neox = {TR_KEYS("gpt_neox"), &plain, {
    ALWAYS(ACTIVATION, TR_GELU), KEY(FFN, 0, "intermediate_size", "n_inner"),
    ALWAYS(NORM_BIAS, true), ATTENTION_BIAS(true), KEY(MLP_BIAS, true, "mlp_bias")}};

static const tr_family gpt2 = {TR_KEYS("gpt2"), &gpt_neox, {
    REQUIRED(LAYERS, "n_layer", "num_hidden_layers"), REQUIRED(HIDDEN, "n_embd", "hidden_size"),
    REQUIRED(HEADS, "n_head", "num_attention_heads"), TIED(true),
    KEY(POSITIONS, 1, "n_positions", "max_position_embeddings", "n_ctx"),
    KEY(DROPOUT, true, "resid_pdrop", "hidden_dropout")}};

static const tr_family nemotron = {TR_KEYS("nemotron"), &llama, {
    ALWAYS(ACTIVATION, TR_RELU2), ALWAYS(NORM_BIAS, true)}};

static const tr_family mistral = {TR_KEYS("mistral", "ministral"), &plain, {
    KEY(HEADS, 32, "num_attention_heads"), KV_HEADS(8), WINDOW(4096), NO_ATTENTION_BIAS}};

static const tr_family ministral3 = {TR_KEYS("ministral3"), &mistral, {HEAD_DIM(128), WINDOW(0)}};

static const tr_family phi3 = {TR_KEYS("phi3"), &plain, {WINDOW(0), NO_ATTENTION_BIAS}};

static const tr_family qwen = {TR_KEYS("qwen"), &plain, {
    ALWAYS(FFN_COUNTS_GATE, true), ALWAYS(QKV_BIAS, true), ALWAYS(OUTPUT_BIAS, false)}};

static const tr_family qwen2 = {
    TR_KEYS("qwen2", "qwen2_vl", "qwen2_vl_text", "qwen2_5_vl", "qwen2_5_vl_text"), &plain, {
    KV_HEADS(32), ALWAYS(QKV_BIAS, true), ALWAYS(OUTPUT_BIAS, false), WINDOW_IF_USED,
    KEY(FIRST_WINDOW, 28, "max_window_layers")}};

static const tr_family qwen3 = {TR_KEYS("qwen3", "qwen3_vl", "qwen3_vl_text"), &qwen2, {
    HEAD_DIM(128), ATTENTION_BIAS(false), ALWAYS(QK_NORM, TR_HEAD_QK_NORM)}};

static const tr_family olmo2 = {TR_KEYS("olmo2"), &plain, {ALWAYS(QK_NORM, TR_WHOLE_QK_NORM)}};

static const tr_family olmo3 = {TR_KEYS("olmo3"), &olmo2, {WINDOW(4096), ALWAYS(FULL_EVERY, 4)}};

/* Gemma's gate is a GELU, which costs what SwiGLU's does. */
static const tr_family gemma = {TR_KEYS("gemma"), &plain, {KV_HEADS(16), HEAD_DIM(256), TIED(true)}};

static const tr_family gemma2 = {TR_KEYS("gemma2"), &gemma, {
    KV_HEADS(4), ALWAYS(POST_NORMS, true), WINDOW(4096), ALWAYS(FULL_EVERY, 2)}};

/* The multimodal files leave out every size that has its default. */
static const tr_family gemma3 = {TR_KEYS("gemma3_text", "gemma3"), &gemma2, {
    KEY(HEADS, 8, "num_attention_heads"), KEY(VOCAB, 262208, "vocab_size"),
    ALWAYS(QK_NORM, TR_HEAD_QK_NORM),
    KEY(FULL_EVERY, 6, "sliding_window_pattern", "_sliding_window_pattern")}};

static const tr_family glm4 = {TR_KEYS("glm4"), &plain, {
    KV_HEADS(2), HEAD_DIM(128), ALWAYS(POST_NORMS, true), KEY(QKV_BIAS, true, "attention_bias"),
    ALWAYS(OUTPUT_BIAS, false)}};

/* ---- Mixtures of experts */

static const tr_family mixtral = {TR_KEYS("mixtral"), &mistral, {
    WINDOW(0), ROUTED(8, 2), EXPERTS_FOR_THE_MLP}};

static const tr_family granitemoe = {TR_KEYS("granitemoe"), &plain, {
    ROUTED(8, 2), EXPERTS_FOR_THE_MLP}};

static const tr_family olmoe = {TR_KEYS("olmoe"), &olmo2, {ROUTED(64, 8), EXPERTS_FOR_THE_MLP}};

static const tr_family minimax_m2 = {TR_KEYS("minimax_m2"), &mixtral, {
    HEAD_DIM(128), ALWAYS(QK_NORM, TR_WHOLE_QK_NORM), ROUTED(256, 8)}};

static const tr_family gpt_oss = {TR_KEYS("gpt_oss"), &mixtral, {
    HEAD_DIM(64), ATTENTION_BIAS(true), ALWAYS(SINKS, true), WINDOW(128), ALWAYS(FULL_EVERY, 2),
    ROUTED(128, 4), ALWAYS(EXPERT_BIAS, true)}};

static const tr_family qwen2_moe = {TR_KEYS("qwen2_moe"), &plain, {
    KV_HEADS(16), KEY(QKV_BIAS, true, "qkv_bias"), ALWAYS(OUTPUT_BIAS, false), WINDOW_IF_USED,
    ALWAYS(FULL_EVERY, 2), KEY(WINDOWS_END, 28, "max_window_layers"), ROUTED(60, 4), NARROW_EXPERTS,
    KEY(SHARED_FFN, 5632, "shared_expert_intermediate_size"), ALWAYS(SHARED_GATE, true),
    KEY(EXPERT_EVERY, 1, "decoder_sparse_step")}};

static const tr_family qwen3_moe = {
    TR_KEYS("qwen3_moe", "qwen3_vl_moe", "qwen3_vl_moe_text"), &plain, {
    KV_HEADS(4), ALWAYS(QK_NORM, TR_HEAD_QK_NORM), WINDOW_IF_USED, ROUTED(128, 8), NARROW_EXPERTS,
    KEY(EXPERT_EVERY, 1, "decoder_sparse_step")}};

/* Its norm of queries and keys has no weights, and is left out. */
static const tr_family llama4 = {TR_KEYS("llama4_text", "llama4"), &plain, {
    KV_HEADS(8), HEAD_DIM(128), KEY(FFN, 16384, "intermediate_size_mlp"),
    KEY(WINDOW, 8192, "attention_chunk_size"), ALWAYS(CHUNKED, true),
    KEY(FULL_EVERY, 4, "no_rope_layer_interval"), ROUTED(16, 1),
    REQUIRED(EXPERT_FFN, "intermediate_size"), ALWAYS(SHARED_EXPERTS, 1),
    KEY(EXPERT_EVERY, 1, "interleave_moe_layer_step")}};

static const tr_family glm4_moe = {TR_KEYS("glm4_moe", "glm4v_moe", "glm4v_moe_text"), &plain, {
    KV_HEADS(8), ALWAYS(OUTPUT_BIAS, false), ALWAYS(QK_NORM, TR_HEAD_QK_NORM),
    KEY(USES_QK_NORM, false, "use_qk_norm"), ROUTED(128, 8), NARROW_EXPERTS,
    KEY(SHARED_EXPERTS, 1, "n_shared_experts"), KEY(DENSE_LAYERS, 1, "first_k_dense_replace"),
    GROUPS(1, 1), KEY(MTP_LAYERS, 0, "num_nextn_predict_layers", "num_mtp_layers")}};

static const tr_family deepseek_v3 = {TR_KEYS("deepseek_v3", "kimi_k2", "kimi_vl"), &glm4_moe, {
    ALWAYS(KV_HEADS, 0), ALWAYS(USES_QK_NORM, false), ATTENTION_BIAS(false),
    KEY(Q_RANK, 1536, "q_lora_rank"), KEY(KV_RANK, 512, "kv_lora_rank"),
    KEY(HEAD_DIM, 128, "qk_nope_head_dim"), KEY(ROPE_DIM, 64, "qk_rope_head_dim"),
    KEY(V_HEAD_DIM, 128, "v_head_dim"), ROUTED(256, 8), GROUPS(8, 4),
    KEY(DENSE_LAYERS, 3, "first_k_dense_replace"), KEY(EXPERT_STRIDE, 1, "moe_layer_freq")}};

static const tr_family deepseek_v2 = {TR_KEYS("deepseek_v2"), &deepseek_v3, {
    ROUTED(64, TR_REQUIRED_TRAIT), KEY(SHARED_EXPERTS, 2, "n_shared_experts"),
    KEY(DENSE_LAYERS, 0, "first_k_dense_replace"), GROUPS(0, 0)}};

static const tr_family glm4_moe_lite = {TR_KEYS("glm4_moe_lite"), &deepseek_v3, {
    KEY(Q_RANK, 768, "q_lora_rank"), KEY(HEAD_DIM, 192, "qk_nope_head_dim"),
    KEY(V_HEAD_DIM, 256, "v_head_dim"), ROUTED(64, 4), GROUPS(1, 1),
    KEY(DENSE_LAYERS, 1, "first_k_dense_replace")}};

static const tr_family *const families[] = {
    &llama, &gpt_neox, &gpt2, &nemotron, &mistral, &ministral3, &phi3, &qwen, &qwen2, &qwen3,
    &olmo2, &olmo3, &gemma, &gemma2, &gemma3, &glm4, &mixtral, &granitemoe, &olmoe, &minimax_m2,
    &gpt_oss, &qwen2_moe, &qwen3_moe, &llama4, &glm4_moe, &deepseek_v3, &deepseek_v2,
    &glm4_moe_lite};

const tr_family tr_unknown_family = {TR_KEYS(NULL), &plain, {
    REQUIRED(LAYERS, "num_hidden_layers", "n_layer", "n_layers", "num_layers"),
    REQUIRED(HIDDEN, "hidden_size", "n_embd", "d_model"),
    REQUIRED(FFN, "intermediate_size", "n_inner", "ffn_hidden_size", "ffn_dim"),
    REQUIRED(HEADS, "num_attention_heads", "n_head", "n_heads"),
    KEY(KV_HEADS, 0, "num_key_value_heads", "num_kv_heads", "multi_query_group_num"),
    KEY(HEAD_DIM, 0, "qk_nope_head_dim", "head_dim", "kv_channels"),
    WINDOW(0), KEY(USES_WINDOW, true, "use_sliding_window"),
    KEY(FULL_EVERY, 0, "sliding_window_pattern"),
    KEY(EXPERTS, 0, "n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts"),
    KEY(TOP_K, 0, "num_experts_per_tok", "experts_per_token", "moe_topk", "moe_top_k", "moe_k"),
    KEY(EXPERT_FFN, 0, "moe_intermediate_size", "intermediate_size"),
    KEY(SHARED_EXPERTS, 0, "n_shared_experts", "num_shared_experts", "moe_num_shared_experts"),
    KEY(DENSE_LAYERS, 0, "first_k_dense_replace", "num_dense_layers"),
    KEY(Q_RANK, 0, "q_lora_rank"), KEY(KV_RANK, 0, "kv_lora_rank"),
    KEY(ROPE_DIM, 0, "qk_rope_head_dim"), KEY(V_HEAD_DIM, 0, "v_head_dim"),
    KEY(MTP_LAYERS, 0, "num_nextn_predict_layers"), TIED(TR_REQUIRED_TRAIT)}};
// clang-format on

const tr_family *tr_find_family(const char *type) {
  for (int i = 0; type && i < TR_COUNT(families); i++)
    if (tr_find_name(families[i]->types, type) >= 0)
      return families[i];
  return NULL;
}

tr_trait_rule tr_family_rule(const tr_family *family, tr_trait trait) {
  static const char *const no_keys[] = {NULL};
  for (; family; family = family->base)
    if (family->rules[trait].keys)
      return family->rules[trait];
  return (tr_trait_rule){no_keys};
}

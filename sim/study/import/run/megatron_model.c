/* The model that Megatron-LM's settings build. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "sim/study/import/run/megatron.h"

#include <stdlib.h>
#include <string.h>

static void refuse_other_models(tr_translation *t) {
  static const char *const signs[] = {"is_hybrid_model", "hybrid_override_pattern",
                                      "hybrid_layer_pattern", "experimental_attention_variant",
                                      "decoder_seq_length"};
  for (int i = 0; i < TR_COUNT(signs); i++)
    if (strcmp(tr_setting_text(t, signs[i], "False"), "False") != 0)
      tr_reject(t, signs[i], "%s: tilerank models only decoders with softmax attention", signs[i]);
}

static void require_sizes(tr_translation *t) {
  static const char *const needed[][2] = {{"layers", "--num-layers"},
                                          {"hidden", "--hidden-size"},
                                          {"heads", "--num-attention-heads"},
                                          {"seq", "--seq-length"},
                                          {"microbatch", "--micro-batch-size"}};
  for (int i = 0; i < TR_COUNT(needed); i++)
    if (!tr_stated(t, needed[i][0]) && (i > 2 || !tr_cell_text(t->given, "model")))
      tr_reject(t, NULL,
                t->run->sources == TR_FROM_LOG
                    ? "the list of arguments lacks %s; rank 0 prints it, so add the first "
                      "node's log, or the launch script"
                    : "%s is missing, and Megatron-LM has no default for it",
                needed[i][1]);
}

/* Without its padding, which follows tp. A script may leave it to the tokenizer's files. */
static void state_vocab(tr_translation *t) {
  static const struct {
    const char *tokenizer;
    int size;
  } usual[] = {
      {"GPT2BPETokenizer", 50257}, {"Llama2Tokenizer", 32000}, {"Llama3Tokenizer", 128256}};
  if (tr_stated(t, "vocab") || tr_cell_text(t->given, "model"))
    return;
  int64_t vocab = tr_setting_size(t, "tokenizer_size", 0);
  vocab = vocab ? vocab : tr_setting_size(t, "vocab_size", 0);
  vocab = vocab ? vocab : tr_setting_size(t, "padded_vocab_size", 0);
  for (int i = 0; !vocab && i < TR_COUNT(usual); i++)
    if (strcmp(tr_setting_text(t, "tokenizer_type", "GPT2BPETokenizer"), usual[i].tokenizer) == 0) {
      vocab = usual[i].size;
      tr_notice(t->arena, "%s: the vocabulary is taken to be %s's usual %d; --vocab gives another",
                t->run->path, usual[i].tokenizer, usual[i].size);
    }
  if (!vocab)
    tr_notice(t->arena, "%s: only its tokenizer knows the vocabulary; give --vocab", t->run->path);
  tr_state_size(t, "vocab", vocab);
}

static void state_mlp(tr_translation *t) {
  bool gated = tr_setting_is_on(t, "swiglu", false) || tr_setting_is_on(t, "quick_geglu", false) ||
               tr_setting_text(t, "glu_activation", NULL);
  int64_t hidden = tr_stated(t, "hidden");
  if (!tr_stated(t, "ffn"))
    tr_state_size(t, "ffn", gated ? 8 * hidden / 3 / 64 * 64 : 4 * hidden);
  tr_state(t, "mlp",
           gated                                        ? "swiglu"
           : tr_setting_is_on(t, "squared_relu", false) ? "relu2"
                                                        : "gelu");
  tr_state_flag(t, "dropout",
                strtod(tr_setting_text(t, "hidden_dropout", "0.1"), NULL) > 0 ||
                    strtod(tr_setting_text(t, "attention_dropout", "0.1"), NULL) > 0);
  tr_state(t, "biases",
           tr_setting_is_on(t, "add_bias_linear", true) ? "all"
           : tr_setting_is_on(t, "add_qkv_bias", false) ? "qkv"
                                                        : "none");
  tr_state_flag(t, "tied", !tr_setting_is_on(t, "untie_embeddings_and_output_weights", false));
}

/* A setting that is either a period, or a list of 0 and 1 for the layers. NULL for a period. */
static const char *layer_pattern(tr_translation *t, const char *name) {
  const char *text = tr_setting_text(t, name, "");
  const char *pattern = strchr(text, '[') ? tr_expand_pattern(t->arena, text) : NULL;
  if (strchr(text, '[') && (!pattern || pattern[strspn(pattern, "01")] ||
                            (int64_t)strlen(pattern) < tr_stated(t, "layers")))
    tr_reject(t, name, "%s: '%.60s' is not a 0 or a 1 for each layer", name, text);
  return t->failed ? "" : pattern;
}

static int64_t count_zeros(const char *pattern) {
  int64_t zeros = 0;
  for (; *pattern; pattern++)
    zeros += *pattern == '0';
  return zeros;
}

static void state_attention(tr_translation *t) {
  tr_state_size(t, "kv_heads",
                tr_setting_is_on(t, "group_query_attention", false)
                    ? tr_setting_size(t, "num_query_groups", 1)
                    : tr_setting_size(t, "num_key_value_heads", tr_stated(t, "heads")));
  if (tr_setting_is_on(t, "multi_latent_attention", false)) {
    tr_copy_megatron_settings(t, TR_WITH_LATENT);
    tr_state_size(t, "kv_heads", tr_stated(t, "heads"));
  } else if (tr_setting_is_on(t, "qk_layernorm", false)) {
    tr_state_flag(t, "qk_norm", true);
  }
  tr_items window = tr_setting_items(t, "window_size"); /* keys before the query's own, and after */
  int64_t earlier = window.count ? strtoll(window.items[0], NULL, 10) : -1;
  if (earlier < 0 || earlier == INT64_MAX)
    return;
  const char *windowed = layer_pattern(t, "window_attn_skip_freq");
  int64_t full = windowed ? count_zeros(windowed) : 0;
  tr_state_size(t, "window", earlier + 1);
  tr_state_size(t, "full_every",
                full       ? tr_stated(t, "layers") / full
                : windowed ? 0
                           : tr_setting_size(t, "window_attn_skip_freq", 0));
}

/* Megatron-DeepSpeed writes a dense model's experts as [1]. */
static void state_experts(tr_translation *t) {
  if (!strcmp(tr_setting_text(t, "num_experts", "[1]"), "[1]") ||
      tr_setting_integer(t, "num_experts", 0) <= 1)
    return;
  tr_state_size(t, "expert_ffn", tr_stated(t, "ffn"));
  tr_state_size(t, "expert_tp", tr_stated(t, "tp"));
  tr_copy_megatron_settings(t, TR_WITH_EXPERTS);
  int64_t shared = tr_setting_integer(t, "moe_shared_expert_intermediate_size", 0);
  int64_t width = tr_max(tr_stated(t, "expert_ffn"), 1), layers = tr_stated(t, "layers");
  tr_state_size(t, "shared_experts", (shared + width / 2) / width);
  if (shared % width)
    tr_unmodelled(t, "moe_shared_expert_intermediate_size");
  const char *pattern = layer_pattern(t, "moe_layer_freq");
  int64_t dense = pattern ? count_zeros(pattern)
                          : layers - tr_ceil_div(layers, tr_setting_size(t, "moe_layer_freq", 1));
  tr_state_size(t, "dense_layers", dense);
  if (dense && !(pattern && (int64_t)strspn(pattern, "0") == dense))
    tr_unmodelled(t, "the places of moe_layer_freq's dense layers, which are taken to come first");
}

void tr_state_megatron_model(tr_translation *t) {
  tr_state_size(t, "layers", tr_setting_size(t, "encoder_num_layers", 0));
  tr_copy_megatron_settings(t, TR_ALWAYS);
  if (!tr_stated(t, "seq"))
    tr_state_size(t, "seq", tr_setting_size(t, "encoder_seq_length", 0));
  refuse_other_models(t);
  require_sizes(t);
  if (t->failed)
    return;
  state_vocab(t);
  state_mlp(t);
  state_attention(t);
  state_experts(t);
}

#include "sim/ops/launch/flavors.h"

#include "model/base/integer.h"
#include "model/base/text.h"

#include <stdlib.h>

#define LATENT "head_dim=128 kv_rank=512 rope_dim=64 v_head_dim=128 "
#define GPT_OSS                                                                                    \
  "hidden=2880 ffn=2880 heads=64 kv_heads=8 head_dim=64 vocab=201088 top_k=4 expert_ffn=2880 "     \
  "window=128 full_every=2 biases=all "
#define QWEN "head_dim=128 qk_norm=true vocab=151936 "

// clang-format off
static const struct {
  const char *name, *flavor, *sizes;
  bool is_only_read; /* the release of the framework file lacks it, or cannot be asked for it */
} flavors[] = {
    {"llama2", "7B", "layers=32 hidden=4096 ffn=11008 heads=32 vocab=32000", true},
    {"llama2", "13B", "layers=40 hidden=5120 ffn=13824 heads=40 vocab=32000", true},
    {"llama2", "70B", "layers=80 hidden=8192 ffn=28672 heads=64 kv_heads=8 vocab=32000", true},
    {"llama3", "debugmodel", "layers=6 hidden=256 ffn=768 heads=16 vocab=2048", true},
    {"llama3", "8B", "layers=32 hidden=4096 ffn=14336 heads=32 kv_heads=8 vocab=128256"},
    {"llama3", "70B", "layers=80 hidden=8192 ffn=28672 heads=64 kv_heads=8 vocab=128256"},
    {"llama3", "405B", "layers=126 hidden=16384 ffn=53248 heads=128 kv_heads=8 vocab=128256"},
    {"llama4", "17bx16e", "layers=48 hidden=5120 ffn=16384 heads=40 kv_heads=8 vocab=202048 "
                          "experts=16 top_k=1 expert_ffn=8192 shared_experts=1", true},
    {"qwen3", "0.6B", QWEN "layers=28 hidden=1024 ffn=3072 heads=16 kv_heads=8 tied=true"},
    {"qwen3", "1.7B", QWEN "layers=28 hidden=2048 ffn=6144 heads=16 kv_heads=8 tied=true"},
    {"qwen3", "4B", QWEN "layers=36 hidden=2560 ffn=9728 heads=32 kv_heads=8 tied=true"},
    {"qwen3", "8B", QWEN "layers=36 hidden=4096 ffn=12288 heads=32 kv_heads=8"},
    {"qwen3", "14B", QWEN "layers=40 hidden=5120 ffn=17408 heads=40 kv_heads=8"},
    {"qwen3", "32B", QWEN "layers=64 hidden=5120 ffn=25600 heads=64 kv_heads=8"},
    {"qwen3", "30B-A3B", QWEN "layers=48 hidden=2048 ffn=6144 heads=32 kv_heads=4 experts=128 "
                              "top_k=8 expert_ffn=768"},
    {"qwen3", "235B-A22B", QWEN "layers=94 hidden=4096 ffn=12288 heads=64 kv_heads=4 experts=128 "
                                "top_k=8 expert_ffn=1536"},
    {"deepseek_v3", "16B", LATENT "layers=27 hidden=2048 ffn=10944 heads=16 vocab=102400 "
                           "experts=64 top_k=6 expert_ffn=1408 shared_experts=2 dense_layers=1"},
    {"deepseek_v3", "236B", LATENT "layers=60 hidden=5120 ffn=12288 heads=128 vocab=102400 "
                            "q_rank=1536 experts=160 top_k=6 expert_ffn=1536 shared_experts=2 "
                            "dense_layers=1"},
    {"deepseek_v3", "671B", LATENT "layers=61 hidden=7168 ffn=18432 heads=128 vocab=129280 "
                            "q_rank=1536 experts=256 top_k=8 expert_ffn=2048 shared_experts=1 "
                            "dense_layers=3"},
    {"gpt_oss", "20b", GPT_OSS "layers=24 experts=32", true},
    {"gpt_oss", "120b", GPT_OSS "layers=36 experts=128", true},
};

// clang-format on

static tr_node *sizes_of(tr_arena *arena, const char *text) {
  tr_node *sizes = tr_node_new(arena, TR_NODE_MAP);
  while (*(text += strspn(text, " "))) {
    size_t key = strcspn(text, "="), length = strcspn(text, " ");
    tr_add_text(arena, sizes, tr_copy_text(arena, text, key),
                tr_copy_text(arena, text + key + 1, length - key - 1));
    text += length;
  }
  return sizes;
}

tr_node *tr_flavor_sizes(tr_arena *arena, const char *name, const char *flavor) {
  for (int i = 0; i < TR_COUNT(flavors); i++)
    if (tr_same_name(flavors[i].name, name) && tr_same_name(flavors[i].flavor, flavor))
      return sizes_of(arena, flavors[i].sizes);
  return sizes_of(arena, "");
}

/* With the defaults of a step. True is 1. */
static int64_t size_in(const tr_node *sizes, tr_field_id field) {
  const char *text = tr_node_text(tr_node_get(sizes, tr_fields[field].name));
  if (text)
    return strcmp(text, "true") == 0 ? 1 : strtoll(text, NULL, 10);
  if (field == TR_HEAD_DIM)
    return size_in(sizes, TR_HIDDEN) / tr_max(size_in(sizes, TR_HEADS), 1);
  return field == TR_KV_HEADS ? size_in(sizes, TR_HEADS) : 0;
}

static bool has_sizes(const tr_row *step, const tr_node *sizes) {
  static const tr_field_id compared[] = {
      TR_LAYERS,     TR_HIDDEN,         TR_HEADS,        TR_KV_HEADS, TR_HEAD_DIM,
      TR_VOCAB,      TR_TIED,           TR_WINDOW,       TR_EXPERTS,  TR_TOP_K,
      TR_EXPERT_FFN, TR_SHARED_EXPERTS, TR_DENSE_LAYERS, TR_Q_RANK,   TR_KV_RANK};
  for (int i = 0; i < TR_COUNT(compared); i++)
    if (step->values[compared[i]].integer != size_in(sizes, compared[i]))
      return false;
  bool has_mlp = !tr_integer(step, TR_EXPERTS) || tr_integer(step, TR_DENSE_LAYERS);
  return tr_is(step, TR_MLP, "swiglu") &&
         (!has_mlp || tr_integer(step, TR_FFN) == size_in(sizes, TR_FFN));
}

const char *tr_flavor_flags(tr_arena *arena, const tr_row *step) {
  for (int i = 0; i < TR_COUNT(flavors); i++)
    if (!flavors[i].is_only_read && has_sizes(step, sizes_of(arena, flavors[i].sizes)))
      return tr_format(arena, "--model.name %s --model.flavor %s", flavors[i].name,
                       flavors[i].flavor);
  return NULL;
}

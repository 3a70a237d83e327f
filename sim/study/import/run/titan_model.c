/* The model that torchtitan builds: a flavor's sizes, then those that the log lists. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/titan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LATENT "head_dim=128 kv_rank=512 rope_dim=64 v_head_dim=128 "
#define GPT_OSS                                                                                    \
  "hidden=2880 ffn=2880 heads=64 kv_heads=8 head_dim=64 vocab=201088 top_k=4 expert_ffn=2880 "     \
  "window=128 full_every=2 biases=all "
#define QWEN "head_dim=128 qk_norm=true vocab=151936 "

// clang-format off
static const struct {
  const char *name, *flavor, *cells;
} flavors[] = {
    {"llama2", "7B", "layers=32 hidden=4096 ffn=11008 heads=32 vocab=32000"},
    {"llama2", "13B", "layers=40 hidden=5120 ffn=13824 heads=40 vocab=32000"},
    {"llama2", "70B", "layers=80 hidden=8192 ffn=28672 heads=64 kv_heads=8 vocab=32000"},
    {"llama3", "debugmodel", "layers=6 hidden=256 ffn=768 heads=16 vocab=2048"},
    {"llama3", "8B", "layers=32 hidden=4096 ffn=14336 heads=32 kv_heads=8 vocab=128256"},
    {"llama3", "70B", "layers=80 hidden=8192 ffn=28672 heads=64 kv_heads=8 vocab=128256"},
    {"llama3", "405B", "layers=126 hidden=16384 ffn=53248 heads=128 kv_heads=8 vocab=128256"},
    {"llama4", "17bx16e", "layers=48 hidden=5120 ffn=16384 heads=40 kv_heads=8 vocab=202048 "
                          "experts=16 top_k=1 expert_ffn=8192 shared_experts=1"},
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
    {"gpt_oss", "20b", GPT_OSS "layers=24 experts=32"},
    {"gpt_oss", "120b", GPT_OSS "layers=36 experts=128"},
};

static const char *const listed[] = {
    "args.n_layers", "layers",            "args.dim", "hidden",
    "args.hidden_dim", "ffn",             "args.inter_dim", "ffn",
    "args.n_heads", "heads",              "args.n_kv_heads", "kv_heads",
    "args.head_dim", "head_dim",          "args.qk_nope_head_dim", "head_dim",
    "args.vocab_size", "vocab",           "args.q_lora_rank", "q_rank",
    "args.kv_lora_rank", "kv_rank",       "args.qk_rope_head_dim", "rope_dim",
    "args.v_head_dim", "v_head_dim",      NULL};

static const char *const listed_of_experts[] = {
    "args.num_experts", "experts",        "args.n_routed_experts", "experts",
    "args.top_k", "top_k",                "args.n_activated_experts", "top_k",
    "args.moe_inter_dim", "expert_ffn",   "args.n_dense_layers", "dense_layers",
    "args.num_shared_experts", "shared_experts", "args.n_shared_experts", "shared_experts", NULL};
// clang-format on

/* A flavor such as 8B_flex has the sizes of 8B. */
static void state_flavor(tr_translation *t, const char *name, const char *flavor) {
  const char *stem = tr_copy_text(t->arena, flavor, strcspn(flavor, "_"));
  const char *cells = "";
  for (int i = 0; i < TR_COUNT(flavors); i++)
    if (tr_same_name(flavors[i].name, name) && tr_same_name(flavors[i].flavor, stem))
      cells = flavors[i].cells;
  while (*(cells += strspn(cells, " "))) {
    size_t key = strcspn(cells, "="), length = strcspn(cells, " ");
    tr_state(t, tr_copy_text(t->arena, cells, key),
             tr_copy_text(t->arena, cells + key + 1, length - key - 1));
    cells += length;
  }
}

static void state_listed(tr_translation *t, const char *const *pairs) {
  for (; *pairs; pairs += 2)
    tr_state_size(t, pairs[1], tr_max(tr_setting_integer(t, pairs[0], 0), 0));
}

/* Llama's width is 8/3 of the stream's, times a factor, and rounded up. */
static void state_llama_ffn(tr_translation *t) {
  int64_t grain = tr_setting_size(t, "args.multiple_of", 0), width = 8 * tr_stated(t, "hidden") / 3;
  double factor = strtod(tr_setting_text(t, "args.ffn_dim_multiplier", "1"), NULL);
  if (grain && factor > 0 && factor < 100)
    tr_state_size(t, "ffn", tr_round_up((int64_t)(factor * (double)width), grain));
}

/* Forks give a flavor other sizes, which the log's count of parameters betrays. */
static void check_parameters(tr_translation *t) {
  const tr_node *row = t->row;
  double logged = strtod(tr_setting_text(t, "args.parameters", "0"), NULL);
  double hidden = tr_cell_number(row, "hidden"), heads = tr_cell_number(row, "heads");
  double head = tr_cell_text(row, "head_dim") ? tr_cell_number(row, "head_dim") : hidden / heads;
  double kv_heads = tr_cell_text(row, "kv_heads") ? tr_cell_number(row, "kv_heads") : heads;
  double layer = 2 * head * (heads + kv_heads) + 3 * tr_cell_number(row, "ffn");
  double ours = hidden * (tr_cell_number(row, "layers") * layer +
                          tr_cell_number(row, "vocab") * (tr_cell_text(row, "tied") ? 1 : 2));
  if (logged > 0 && !tr_cell_text(row, "experts") && fabs(ours / logged - 1) > 0.01)
    tr_notice(t->arena,
              "%s: its model has %.4g parameters, and the row's %.4g; give the true sizes, "
              "such as --vocab",
              t->run->path, logged, ours);
}

void tr_state_titan_model(tr_translation *t) {
  if (tr_cell_text(t->given, "model"))
    return;
  bool is_default = !(t->run->sources & TR_FROM_LOG);
  const char *name = tr_setting_text(t, "model.name", is_default ? "llama3" : "");
  const char *flavor = tr_setting_text(t, "model.flavor", is_default ? "debugmodel" : "");
  state_flavor(t, name, flavor);
  state_listed(t, listed);
  state_llama_ffn(t);
  if (tr_setting_is_on(t, "args.moe_enabled", true))
    state_listed(t, listed_of_experts);
  if (tr_setting_is_on(t, "args.enable_weight_tying", false))
    tr_state(t, "tied", "true");
  tr_state(t, "mlp", "swiglu");
  if (!tr_stated(t, "layers") || !tr_stated(t, "hidden"))
    tr_reject(t, "model.flavor", "the sizes of the model%s%.40s %.40s are not known; give --model",
              *name ? " " : "", name, flavor);
  else
    check_parameters(t);
}

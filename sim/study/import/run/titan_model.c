/* The model that torchtitan builds: a flavor's sizes, then those that the log lists. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/launch/flavors.h"
#include "sim/study/import/run/titan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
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
  const tr_node *sizes =
      tr_flavor_sizes(t->arena, name, tr_copy_text(t->arena, flavor, strcspn(flavor, "_")));
  for (int64_t i = 0; i < sizes->children.count; i++)
    tr_state(t, sizes->children.items[i]->key, sizes->children.items[i]->text);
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

static double stated_or(const tr_translation *t, const char *column, double otherwise) {
  return tr_stated(t, column) ? (double)tr_stated(t, column) : otherwise;
}

/* Forks give a flavor other sizes, which the log's count of parameters betrays. */
static void check_parameters(tr_translation *t) {
  double logged = strtod(tr_setting_text(t, "args.parameters", "0"), NULL);
  double hidden = stated_or(t, "hidden", 0), heads = stated_or(t, "heads", 0);
  double head_dim = stated_or(t, "head_dim", hidden / heads);
  double layer =
      2 * head_dim * (heads + stated_or(t, "kv_heads", heads)) + 3 * stated_or(t, "ffn", 0);
  const char *tied = tr_cell_text(tr_cell_text(t->given, "tied") ? t->given : t->row, "tied");
  double tables = tied && strcmp(tied, "true") == 0 ? 1 : 2;
  double ours = hidden * (stated_or(t, "layers", 0) * layer + stated_or(t, "vocab", 0) * tables);
  if (logged > 0 && !tr_stated(t, "experts") && fabs(ours / logged - 1) > 0.01)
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

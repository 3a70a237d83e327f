/* How Megatron-LM runs its model: types, sharding and recomputation. */
#include "sim/study/import/run/megatron.h"

#include "model/base/concat.h"
#include "model/base/integer.h"

#include <string.h>

static bool is_on(tr_translation *t, const char *name) {
  return tr_setting_is_on(t, name, false);
}

static bool has(const tr_translation *t, const char *name) {
  return tr_find_setting(t->run, name);
}

/* Before Megatron Core, told by settings that it has dropped and the want of those that it added.
 */
static bool is_of_2022(const tr_translation *t) {
  return (has(t, "DDP_impl") || has(t, "checkpoint_activations") ||
          has(t, "activations_checkpoint_method")) &&
         !has(t, "overlap_grad_reduce") && !has(t, "context_parallel_size");
}

static void state_types(tr_translation *t) {
  bool bf16 = is_on(t, "bf16"), fp4 = tr_setting_text(t, "fp4", NULL);
  bool fp8 = tr_setting_text(t, "fp8", NULL) || is_on(t, "fp8_e4m3") || is_on(t, "fp8_hybrid");
  const char *wide = bf16 ? "bf16" : is_on(t, "fp16") ? "fp16" : "fp32";
  tr_state(t, "dtype", fp4 ? "fp4" : fp8 ? "fp8" : wide);
  bool narrowed =
      is_on(t, "grad_reduce_in_bf16") ||
      tr_setting_choice(t, "main_grads_dtype",
                        TR_WORDS("bf16", "16", "bfloat16", "16", "fp32", "", "float32", ""), "")[0];
  bool in_fp32 = tr_setting_is_on(t, "accumulate_allreduce_grads_in_fp32", bf16 && !narrowed);
  tr_state(t, "grad_dtype", in_fp32 ? "fp32" : wide);
  if (!fp8 && !fp4)
    return;
  tr_state(t, "scaling",
           fp4 ? "mx"
               : tr_setting_choice(t, "fp8_recipe",
                                   TR_WORDS("delayed", "delayed", "tensorwise", "tensorwise",
                                            "blockwise", "blockwise", "mxfp8", "mx"),
                                   "delayed"));
  tr_state_flag(t, "fp8_weights", is_on(t, "fp8_param_gather") || is_on(t, "fp4_param_gather"));
}

/* Transformer Engine picks a fused kernel by itself, where the type has one. Its backend `flash` is
 * the flash-attn package. */
static void state_attention_kernel(tr_translation *t) {
  bool is_old = is_of_2022(t);
  bool is_local = !strcmp(tr_setting_text(t, "transformer_impl", is_old ? "local" : ""), "local");
  const char *usual = is_on(t, "use_flash_attn") || is_on(t, "use_flash_attn_v2")
                          ? (is_old ? "flash2" : "flash")
                      : is_local || !strcmp(tr_cell_text(t->row, "dtype"), "fp32") ? "unfused"
                                                                                   : "flash";
  tr_state(t, "attention",
           tr_setting_choice(t, "attention_backend",
                             TR_WORDS("auto", usual, "flash", "flash2", "fused", "flash", "unfused",
                                      "unfused", "local", "unfused"),
                             usual));
}

/* A token's experts lie in so many of so many groups, each of which spans some nodes. */
static void state_node_limit(tr_translation *t) {
  int64_t groups = tr_setting_size(t, "moe_router_num_groups", 0),
          node = tr_stated(t, "ranks_per_node");
  int64_t nodes = tr_ceil_div(tr_stated(t, "ep") * tr_stated(t, "expert_tp"),
                              node ? node : TR_USUAL_NODE_RANKS);
  int64_t limit = groups ? tr_product(tr_setting_size(t, "moe_router_group_topk", groups),
                                      tr_ceil_div(nodes, groups))
                         : nodes;
  tr_state_size(t, "node_limit", limit < nodes ? limit : 0);
}

static void state_traffic(tr_translation *t) {
  bool splits = tr_stated(t, "tp") > 1;
  tr_state_flag(t, "sequence_parallel", splits && is_on(t, "sequence_parallel"));
  tr_state(t, "tp_overlap", splits && is_on(t, "tp_comm_overlap") ? "ring" : "serial");
  if (tr_stated(t, "cp") > 1)
    tr_state(t, "cp_mode",
             tr_setting_choice(t, "cp_comm_type",
                               TR_WORDS("p2p", "ring", "all_gather", "all_gather", "allgather",
                                        "all_gather", "a2a", "all_to_all"),
                               "ring"));
  if (tr_stated(t, "experts") && !is_on(t, "moe_grouped_gemm"))
    tr_unmodelled(t, "moe_grouped_gemm being off");
  if (tr_stated(t, "ep") <= 1)
    return;
  if (!has(t, "moe_token_dispatcher_type"))
    tr_unmodelled(t, "the default dispatcher, allgather");
  tr_state(t, "dispatcher",
           tr_setting_choice(t, "moe_token_dispatcher_type",
                             TR_WORDS("alltoall", "all_to_all", "alltoall_seq", "all_to_all",
                                      "flex", "deduplicated"),
                             "all_to_all"));
  state_node_limit(t);
  tr_state_flag(t, "ep_overlap", is_on(t, "overlap_moe_expert_parallel_comm"));
}

static const char *zero_stage(tr_translation *t) {
  if (is_on(t, "use_torch_fsdp2"))
    return "3";
  if (is_on(t, "use_megatron_fsdp") || is_on(t, "use_custom_fsdp"))
    return tr_setting_choice(
        t, "data_parallel_sharding_strategy",
        TR_WORDS("no_shard", "0", "optim", "1", "optim_grads", "2", "optim_grads_params", "3"),
        "3");
  if (!is_on(t, "deepspeed"))
    return is_on(t, "use_distributed_optimizer") ? "1" : "0";
  tr_unmodelled(t, "DeepSpeed's engine and its configuration file");
  return tr_setting_choice(t, "zero_stage", TR_WORDS("0", "0", "1", "1", "2", "2", "3", "3"), "1");
}

static void state_sharding(tr_translation *t, int64_t copies) {
  tr_state(t, "zero", zero_stage(t));
  int64_t zero = tr_stated(t, "zero");
  int64_t instances = tr_setting_size(t, "num_distributed_optimizer_instances", 1);
  if (zero && instances > 1)
    tr_state_size(t, "shard_size", copies / instances);
  bool overlaps = zero > 1 || is_on(t, "overlap_grad_reduce");
  tr_state_flag(t, "grad_overlap", overlaps);
  if (zero == 1 && copies > 1 && overlaps && !is_on(t, "overlap_param_gather"))
    tr_unmodelled(t, "overlap_param_gather being off while overlap_grad_reduce is on");
}

static void state_whole_recomputation(tr_translation *t, const char *method) {
  const char *count = has(t, "recompute_num_layers") ? "recompute_num_layers"
                      : has(t, "activations_checkpoint_num_layers")
                          ? "activations_checkpoint_num_layers"
                          : "checkpoint_num_layers";
  int64_t layers = tr_setting_integer(t, count, 1);
  int64_t chunks = tr_max(tr_stated(t, "pp"), 1) * tr_max(tr_stated(t, "interleave"), 1);
  bool is_block = strcmp(method, "block") == 0;
  tr_state(t, "recompute", is_block && layers <= 0 ? "none" : "full");
  if (is_block && layers > 0 &&
      (layers * chunks < tr_stated(t, "layers") || tr_cell_text(t->row, "layer_split")))
    tr_state_size(t, "recompute_layers", layers);
  if (!is_block && layers > 1)
    tr_unmodelled(t, count);
}

static void state_recomputation(tr_translation *t) {
  const char *old_method = tr_setting_text(t, "activations_checkpoint_method", NULL);
  const char *usual = is_on(t, "recompute_activations")                  ? "selective"
                      : old_method || is_on(t, "checkpoint_activations") ? "full"
                                                                         : "none";
  const char *grain = tr_setting_choice(t, "recompute_granularity",
                                        TR_WORDS("full", "full", "selective", "selective"), usual);
  if (strcmp(grain, "full") == 0) {
    state_whole_recomputation(
        t, tr_setting_text(t, "recompute_method", old_method ? old_method : "uniform"));
    return;
  }
  tr_items modules = {0};
  if (strcmp(grain, "selective") == 0)
    modules = tr_setting_items(t, "recompute_modules");
  if (is_on(t, "moe_layer_recompute"))
    *TR_PUSH(t->arena, &modules) = "moe";
  tr_string joined = {t->arena};
  for (int64_t i = 0; i < modules.count; i++)
    tr_concat(&joined, "%s%s", i ? "+" : "", modules.items[i]);
  tr_state(t, "recompute", modules.count ? "selective" : grain);
  tr_state(t, "recompute_modules", joined.bytes);
}

static void translate(tr_translation *t) {
  tr_state(t, "framework", is_of_2022(t) ? "megatron-2022" : "megatron");
  tr_state_megatron_model(t);
  int64_t ranks = tr_state_ranks(t, tr_setting_size(t, "world_size", 0));
  int64_t copies = ranks / tr_max(tr_stated(t, "tp") * tr_stated(t, "pp"), 1);
  if (!tr_stated(t, "global_batch"))
    tr_state_size(t, "global_batch",
                  tr_product(tr_stated(t, "microbatch"), copies / tr_max(tr_stated(t, "cp"), 1)));
  state_types(t);
  state_attention_kernel(t);
  tr_state_megatron_pipeline(t);
  state_traffic(t);
  state_sharding(t, copies);
  state_recomputation(t);
  tr_note_megatron_extras(t);
}

const tr_trainer tr_megatron_trainer = {tr_megatron_matters, translate};

/* The table of Megatron-LM's settings that bear on time or memory, from 2021 to today. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/megatron.h"

#include <string.h>

typedef struct {
  const char *name;
  tr_megatron_use use;
  const char *field; /* that takes its value as it is */
  /* Megatron-LM's default. Under TR_NEVER, the values that cost what tilerank assumes. */
  const char *usual;
} meaning;

#define OFF "False None 0 0.0 [] none"

// clang-format off
static const meaning meanings[] = {
    {"num_layers", TR_ALWAYS, "layers"},
    {"hidden_size", TR_ALWAYS, "hidden"},
    {"ffn_hidden_size", TR_ALWAYS, "ffn"},
    {"num_attention_heads", TR_ALWAYS, "heads"},
    {"kv_channels", TR_ALWAYS, "head_dim"},
    {"seq_length", TR_ALWAYS, "seq"},
    {"global_batch_size", TR_ALWAYS, "global_batch"},
    {"micro_batch_size", TR_ALWAYS, "microbatch"},
    {"tensor_model_parallel_size", TR_ALWAYS, "tp", "1"},
    {"context_parallel_size", TR_ALWAYS, "cp", "1"},
    {"pipeline_model_parallel_size", TR_ALWAYS, "pp", "1"},
    {"mtp_num_layers", TR_ALWAYS, "mtp_layers"},

    {"num_experts", TR_WITH_EXPERTS, "experts"},
    {"moe_router_topk", TR_WITH_EXPERTS, "top_k", "2"},
    {"moe_ffn_hidden_size", TR_WITH_EXPERTS, "expert_ffn"},
    {"expert_model_parallel_size", TR_WITH_EXPERTS, "ep", "1"},
    {"expert_tensor_parallel_size", TR_WITH_EXPERTS, "expert_tp"},

    {"q_lora_rank", TR_WITH_LATENT, "q_rank"},
    {"kv_lora_rank", TR_WITH_LATENT, "kv_rank", "32"},
    {"qk_head_dim", TR_WITH_LATENT, "head_dim", "128"},
    {"qk_pos_emb_head_dim", TR_WITH_LATENT, "rope_dim", "64"},
    {"v_head_dim", TR_WITH_LATENT, "v_head_dim", "128"},

    /* Not modelled */
    {"optimizer", TR_NEVER, .usual = "adam"},
    {"make_vocab_size_divisible_by", TR_NEVER, .usual = "128"},
    {"ds_sequence_parallel_size", TR_NEVER, .usual = "1"},
    {"exp_avg_dtype", TR_NEVER, .usual = "fp32 torch.float32"},
    {"exp_avg_sq_dtype", TR_NEVER, .usual = "fp32 torch.float32"},
    {"use_precision_aware_optimizer", TR_NEVER, .usual = OFF},
    {"optimizer_cpu_offload", TR_NEVER, .usual = OFF},
    {"cpu_optimizer", TR_NEVER, .usual = OFF},
    {"cpu_offloading", TR_NEVER, .usual = OFF},
    {"cpu_offloading_num_layers", TR_NEVER, .usual = OFF},
    {"fine_grained_activation_offloading", TR_NEVER, .usual = OFF},
    {"checkpoint_in_cpu", TR_NEVER, .usual = OFF},
    {"partition_activations", TR_NEVER, .usual = OFF},
    {"distribute_saved_activations", TR_NEVER, .usual = OFF},
    {"distribute_checkpointed_activations", TR_NEVER, .usual = OFF},
    {"fp32_residual_connection", TR_NEVER, .usual = OFF},
    {"first_last_layers_bf16", TR_NEVER, .usual = OFF},
    {"fp8_dot_product_attention", TR_NEVER, .usual = OFF},
    {"gradient_accumulation_fusion", TR_NEVER, .usual = "True"},
    {"masked_softmax_fusion", TR_NEVER, .usual = "True"},
    {"bias_dropout_fusion", TR_NEVER, .usual = "True"},
    {"fp8_wgrad", TR_NEVER, .usual = "True"},
    {"enable_cuda_graph", TR_NEVER, .usual = OFF},
    {"external_cuda_graph", TR_NEVER, .usual = OFF},
    {"cuda_graph_impl", TR_NEVER, .usual = OFF},
    {"deterministic_mode", TR_NEVER, .usual = OFF},
    {"empty_unused_memory_level", TR_NEVER, .usual = OFF},
    {"defer_embedding_wgrad_compute", TR_NEVER, .usual = OFF},
    {"standalone_embedding_stage", TR_NEVER, .usual = OFF},
    {"microbatch_group_size_per_vp_stage", TR_NEVER, .usual = OFF},
    {"hierarchical_context_parallel_sizes", TR_NEVER, .usual = OFF},
    {"reset_attention_mask", TR_NEVER, .usual = OFF},
    {"moe_expert_capacity_factor", TR_NEVER, .usual = OFF},
    {"moe_shared_expert_overlap", TR_NEVER, .usual = OFF},
    {"moe_latent_size", TR_NEVER, .usual = OFF},
    {"use_sharp", TR_NEVER, .usual = OFF},
    {"use_nccl_ub", TR_NEVER, .usual = OFF},
    {"profile", TR_NEVER, .usual = OFF},
};

/* What the rules of megatron.c, megatron_model.c and megatron_pipeline.c read. */
static const char by_rule[] =
    " world_size tokenizer_size vocab_size padded_vocab_size tokenizer_type encoder_num_layers"
    " encoder_seq_length group_query_attention num_query_groups swiglu quick_geglu squared_relu"
    " untie_embeddings_and_output_weights hidden_dropout attention_dropout multi_latent_attention"
    " window_size window_attn_skip_freq moe_layer_freq moe_shared_expert_intermediate_size"
    " is_hybrid_model hybrid_override_pattern hybrid_layer_pattern experimental_attention_variant"
    " decoder_seq_length bf16 fp16 fp8 fp8_e4m3 fp8_hybrid fp8_recipe fp8_param_gather fp4"
    " fp4_param_gather accumulate_allreduce_grads_in_fp32 grad_reduce_in_bf16 main_grads_dtype"
    " attention_backend use_flash_attn transformer_impl DDP_impl sequence_parallel tp_comm_overlap"
    " cp_comm_type use_tp_pp_dp_mapping use_distributed_optimizer use_megatron_fsdp use_custom_fsdp"
    " use_torch_fsdp2 data_parallel_sharding_strategy num_distributed_optimizer_instances deepspeed"
    " zero_stage overlap_grad_reduce overlap_param_gather recompute_granularity recompute_method"
    " recompute_num_layers recompute_modules recompute_activations moe_layer_recompute"
    " checkpoint_activations checkpoint_num_layers activations_checkpoint_method"
    " activations_checkpoint_num_layers moe_token_dispatcher_type moe_grouped_gemm"
    " overlap_moe_expert_parallel_comm virtual_pipeline_model_parallel_size"
    " num_virtual_stages_per_pipeline_rank num_layers_per_virtual_pipeline_stage"
    " pipeline_model_parallel_layout decoder_first_pipeline_num_layers"
    " decoder_last_pipeline_num_layers account_for_embedding_in_pipeline_split"
    " account_for_loss_in_pipeline_split enable_zero_bubble zero_bubble_v_schedule"
    " glu_activation num_key_value_heads use_flash_attn_v2 qk_layernorm add_bias_linear"
    " add_qkv_bias moe_router_num_groups moe_router_group_topk ";

/* Flags that are not spelt as their setting is. */
static const char *const renamed[] = {
    "fp8_format", "fp8",
    "fp4_format", "fp4",
    "model_parallel_size", "tensor_model_parallel_size",
    "microbatch_group_size_per_virtual_pipeline_stage", "microbatch_group_size_per_vp_stage",
    NULL};

/* Flags of the kernels and the overlap that a framework file takes for granted. */
static const char taken_for_granted[] =
    " moe_permute_fusion moe_router_fusion cross_entropy_loss_fusion cross_entropy_fusion_impl"
    " fp8_amax_history_len fp8_amax_compute_algo fp8_margin ckpt_fully_parallel_load"
    " ckpt_fully_parallel_save ";
// clang-format on

static bool is_among(const char *words, const char *word) {
  size_t length = strlen(word);
  for (const char *found = words; length && (found = strstr(found, word)); found++)
    if ((found == words || found[-1] == ' ') && (!found[length] || found[length] == ' '))
      return true;
  return false;
}

bool tr_megatron_matters(const char *setting) {
  for (int i = 0; i < TR_COUNT(meanings); i++)
    if (strcmp(meanings[i].name, setting) == 0)
      return true;
  return is_among(by_rule, setting);
}

tr_run_setting tr_megatron_setting(const char *flag, const char *value) {
  for (const char *const *pair = renamed; *pair; pair += 2)
    flag = strcmp(pair[0], flag) == 0 ? pair[1] : flag;
  if (strcmp(flag, "disable_bias_linear") == 0)
    flag = "no_add_bias_linear";
  bool is_negated = !*value && tr_starts_with(flag, "no_");
  return (tr_run_setting){flag + (is_negated ? 3 : 0), *value       ? value
                                                       : is_negated ? "False"
                                                                    : "True"};
}

void tr_copy_megatron_settings(tr_translation *t, tr_megatron_use use) {
  for (const meaning *m = meanings; m < meanings + TR_COUNT(meanings); m++) {
    if (m->use != use)
      continue;
    int64_t value = tr_setting_integer(t, m->name, 0);
    tr_state(t, m->field, m->usual);
    tr_state_size(t, m->field, value);
  }
}

/* Forks add flags without end, so a typed one is judged by its name. */
static bool sounds_costly(const char *name) {
  static const char *const parts[] = {"offload", "fusion", "fused",    "overlap", "recompute",
                                      "fp8",     "fsdp",   "parallel", "lora",    "cuda_graph"};
  for (int i = 0; i < TR_COUNT(parts); i++)
    if (strstr(name, parts[i]))
      return !tr_megatron_matters(name) && !is_among(taken_for_granted, name);
  return false;
}

void tr_note_megatron_extras(tr_translation *t) {
  for (const meaning *m = meanings; m < meanings + TR_COUNT(meanings); m++) {
    const tr_run_setting *setting = m->use == TR_NEVER ? tr_find_setting(t->run, m->name) : NULL;
    if (setting && !is_among(m->usual, setting->value))
      tr_unmodelled(t, m->name);
  }
  for (int64_t i = 0; i < t->run->settings.count; i++)
    if (t->run->settings.items[i].is_chosen && sounds_costly(t->run->settings.items[i].name))
      tr_unmodelled(t, t->run->settings.items[i].name);
}

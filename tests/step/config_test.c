/* Hugging Face configs. The parameter counts are those of the published checkpoints. */
#include "model/base/text.h"
#include "tests/support/support.h"

#define LAYOUT "--machine h100-sxm --seq 1024 --global-batch 1 --ranks 1 --fidelity estimate"
#define LLAMA_SIZES                                                                                \
  "\"hidden_size\": 4096, \"intermediate_size\": 14336, \"num_hidden_layers\": 32, "               \
  "\"num_attention_heads\": 32, \"num_key_value_heads\": 8, "

static const tr_node *step_of(const char *model, const char *flags) {
  return tilerank_json("sim step --model %s " LAYOUT " %s", model, flags);
}

static void assert_parameters(const char *config, double parameters) {
  cr_assert_eq(number_at(step_of(scratch_file("config.json", config), ""), "parameters"),
               parameters, "%s", config);
}

static void assert_config_refused(const char *config, const char *part) {
  assert_refused(
      tr_format(test_arena(), "sim step --model %s " LAYOUT, scratch_file("config.json", config)),
      part);
}

Test(step_config, built_in_models) {
  cr_assert_eq(number_at(step_of("llama3-8b", ""), "parameters"), 8030261248);
  cr_assert_eq(number_at(step_of("llama3-70b", ""), "parameters"), 70553706496);
  cr_assert_eq(number_at(step_of("llama3-405b", ""), "parameters"), 405853388800);
  double h = 12288;
  cr_assert_eq(number_at(step_of("gpt3-175b", ""), "parameters"),
               96 * (12 * h * h + 13 * h) + (50257 + 2048 + 2) * h);
}

Test(step_config, every_family) {
  assert_parameters("{\"model_type\": \"gpt2\", \"n_embd\": 768, \"n_layer\": 12, \"n_head\": 12, "
                    "\"n_inner\": null, \"n_positions\": 1024, \"vocab_size\": 50257}",
                    124439808);
  assert_parameters("{\"model_type\": \"gpt_neox\", \"hidden_size\": 768, \"intermediate_size\": "
                    "3072, \"num_hidden_layers\": 12, \"num_attention_heads\": 12, \"vocab_size\": "
                    "50304, \"tie_word_embeddings\": false}",
                    162322944);
  assert_parameters("{\"model_type\": \"mistral\", " LLAMA_SIZES
                    "\"vocab_size\": 32000, \"sliding_window\": 4096}",
                    7241732096);
  assert_parameters(
      "{\"model_type\": \"qwen2\", \"hidden_size\": 896, \"intermediate_size\": 4864, "
      "\"num_hidden_layers\": 24, \"num_attention_heads\": 14, "
      "\"num_key_value_heads\": 2, \"vocab_size\": 151936, \"use_sliding_window\": "
      "false, \"tie_word_embeddings\": true}",
      494032768);
  assert_parameters(
      "{\"model_type\": \"qwen3\", \"hidden_size\": 1024, \"intermediate_size\": 3072, "
      "\"num_hidden_layers\": 28, \"num_attention_heads\": 16, \"head_dim\": 128, "
      "\"num_key_value_heads\": 8, \"vocab_size\": 151936, \"attention_bias\": false, "
      "\"tie_word_embeddings\": true}",
      596049920);
  assert_parameters(
      "{\"model_type\": \"qwen\", \"hidden_size\": 4096, \"intermediate_size\": 22016, "
      "\"num_hidden_layers\": 32, \"num_attention_heads\": 32, \"kv_channels\": 128, "
      "\"vocab_size\": 151936}",
      7721324544);
  assert_parameters("{" LLAMA_SIZES "\"vocab_size\": 128256}", 8030261248);
}

#define QWEN2 "{\"model_type\": \"qwen2\", " LLAMA_SIZES "\"vocab_size\": 32000"
#define WINDOW ", \"use_sliding_window\": true, \"sliding_window\": 128, \"max_window_layers\": "

static double attention_us(const char *config) {
  return number_at(step_of(scratch_file("config.json", config), ""), "attention_us");
}

Test(step_config, a_window_counts_only_if_layers_use_it) {
  cr_assert_eq(attention_us(QWEN2 WINDOW "32}"), attention_us(QWEN2 "}"));
  cr_assert_lt(attention_us(QWEN2 WINDOW "0}"), attention_us(QWEN2 "}"));
  assert_near(attention_us(QWEN2 WINDOW "24}"),
              0.75 * attention_us(QWEN2 "}") + 0.25 * attention_us(QWEN2 WINDOW "0}"), 1e-6);
}

Test(step_config, qwen2_has_biases_on_qkv_alone) {
  assert_parameters(QWEN2 ", \"attention_bias\": true}", 7241732096 + 32 * (4096 + 2 * 1024.0));
}

Test(step_config, fields_override_the_file) {
  const tr_node *answer = step_of("llama3-8b", "--layers 2");
  cr_assert_eq(number_at(answer, "parameters"), 8030261248 - 30 * 218112000.0);
  cr_assert_eq(number_at(answer, "kv_heads"), 8);
  cr_assert_str_eq(text_at(answer, "mlp"), "swiglu");
}

Test(step_config, other_architectures_are_refused_by_name) {
  assert_config_refused("{\"model_type\": \"llama\", " LLAMA_SIZES
                        "\"vocab_size\": 32000, \"n_routed_experts\": 64}",
                        "n_routed_experts");
  assert_config_refused(QWEN2 ", \"mamba_d_state\": 16}", "Mamba");
  assert_config_refused(QWEN2 ", \"index_topk\": 2048}", "sparse attention");
  assert_config_refused(QWEN2 ", \"attn_type_list\": [1, 0]}", "linear attention");
  assert_config_refused("{\"text_config\": " QWEN2 ", \"layer_types\": [\"linear_attention\"]}}",
                        "qwen2 has linear attention");
  assert_config_refused(QWEN2 ", \"layer_types\": [\"full_attention\"]}", "1 entries for 32");
  assert_config_refused(QWEN2 ", \"use_moe\": true}", "mixture of experts");
  assert_config_refused("{\"model_type\": \"t5\", \"is_encoder_decoder\": true}", "an encoder");
  assert_config_refused("{\"model_type\": \"bert\", " LLAMA_SIZES "\"vocab_size\": 30522}",
                        "model_type bert is not modelled");
}

Test(step_config, bad_values_name_their_key) {
  assert_config_refused("{\"model_type\": \"llama\", " LLAMA_SIZES "\"vocab_size\": -1}",
                        "config.json: vocab_size");
  assert_config_refused("{\"model_type\": \"llama\", " LLAMA_SIZES "\"vocab_size\": [1]}",
                        "vocab_size");
  assert_config_refused("{\"model_type\": \"gpt2\", \"n_layer\": 2}", "n_embd is missing");
  assert_refused("sim step --layers 2 " LAYOUT, "hidden is required");
}

/* Sizes in the order hidden, layers, heads, key-value heads, MLP width and vocabulary. */
#define SIZES(type, h, l, a, g, f, v)                                                              \
  "{\"model_type\": \"" type "\", \"hidden_size\": " #h ", \"num_hidden_layers\": " #l             \
  ", \"num_attention_heads\": " #a ", \"num_key_value_heads\": " #g ", \"intermediate_size\": " #f \
  ", \"vocab_size\": " #v
#define AND(key, value) ", \"" #key "\": " #value

#define GEMMA3_1B SIZES("gemma3_text", 1152, 26, 4, 1, 6912, 262144) AND(sliding_window, 512)
#define QWEN3_MOE SIZES("qwen3_moe", 2048, 6, 32, 4, 6144, 151936) AND(moe_intermediate_size, 768)

Test(step_config, dense_families_of_today) {
  assert_parameters(SIZES("gemma2", 3584, 42, 16, 8, 14336, 256000) "}", 9241705984);
  assert_parameters(GEMMA3_1B "}", 999885952);
  assert_parameters(SIZES("phi3", 3072, 32, 32, 32, 8192, 32064) "}", 3821079552);
  assert_parameters(SIZES("olmo2", 4096, 32, 32, 32, 11008, 100352) "}", 7298617344);
  assert_parameters(SIZES("granite", 4096, 40, 32, 8, 12800, 49155)
                        AND(tie_word_embeddings, true) "}",
                    8170848256);
}

static void assert_counts(const char *model, double total, double active) {
  const char *name = model[0] == '{' ? scratch_file("config.json", model) : model;
  const tr_node *answer = step_of(name, "--mtp-layers 0");
  cr_expect_eq(number_at(answer, "parameters"), total, "%s", model);
  cr_expect_eq(number_at(answer, "active_parameters"), active, "%s", model);
}

Test(step_config, built_in_mixtures) {
  assert_counts("mixtral-8x7b", 46702792704, 12879925248);
  assert_counts("qwen3-30b-a3b", 30532122624, 3353032704);
  assert_counts("qwen3-235b-a22b", 235093634560, 22190763520);
  assert_counts("deepseek-v3", 671026404352, 37552282624);
  assert_counts("gpt-oss-120b", 116829156672, 5711982912);
}

// clang-format off
Test(step_config, families_with_experts) {
  assert_counts(SIZES("qwen2_moe", 2048, 24, 16, 16, 5632, 151936) AND(moe_intermediate_size, 1408)
                "}", 14315784192, 2689173504);
  assert_counts(SIZES("deepseek_v2", 2048, 27, 16, 16, 10944, 102400) AND(q_lora_rank, null)
                AND(moe_intermediate_size, 1408) AND(num_experts_per_tok, 6)
                AND(first_k_dense_replace, 1) "}", 15706484224, 2661150208);
  assert_counts(SIZES("llama4_text", 5120, 48, 40, 8, 8192, 202048) AND(num_local_experts, 128)
                AND(interleave_moe_layer_step, 2) "}", 400711848960, 17184691200);
  assert_counts(SIZES("glm4_moe", 4096, 46, 96, 8, 10944, 151552) AND(head_dim, 128)
                AND(moe_intermediate_size, 1408) AND(attention_bias, true) "}",
                106852245504, 13424123904);
  assert_counts(SIZES("olmoe", 2048, 16, 16, 16, 1024, 50304) "}", 6919161856, 1282017280);
  double h = 3072, attention = 2 * h * 128 * (48 + 8) + 2 * h + 128 * (48 + 8);
  double rest = 62 * (attention + 256 * h) + h + 2 * 200064 * h, expert = 62 * 3 * h * 1536;
  assert_counts(SIZES("minimax_m2", 3072, 62, 48, 8, 1536, 200064)
                AND(layernorm_linear_attention_beta, 1.0) AND(attn_type_list, [1]) "}",
                rest + 256 * expert, rest + 8 * expert);
}
// clang-format on

static double parameters_of(const char *config) {
  return number_at(step_of(scratch_file("config.json", config), ""), "parameters");
}

Test(step_config, listed_layers_have_no_experts) {
  double experts_less_mlp = 2048 * (128 + 3 * (128 * 768 - 6144.0));
  cr_assert_eq(parameters_of(QWEN3_MOE ", \"mlp_only_layers\": [0, 4]}"),
               parameters_of(QWEN3_MOE "}") - 2 * experts_less_mlp);
  cr_assert_eq(parameters_of(QWEN3_MOE AND(decoder_sparse_step, 3) "}"),
               parameters_of(QWEN3_MOE "}") - 4 * experts_less_mlp);
}

Test(step_config, layer_types_give_the_pattern) {
  const char *config =
      SIZES("gemma2", 64, 4, 2, 2, 64,
            64) ", \"layer_types\": [\"sliding_attention\", "
                "\"sliding_attention\", \"full_attention\", \"sliding_attention\"]}";
  cr_assert_eq(number_at(step_of(scratch_file("config.json", config), ""), "full_every"), 3);
  cr_assert_eq(number_at(step_of(scratch_file("config.json", GEMMA3_1B "}"), ""), "full_every"), 6);
}

Test(step_config, a_multimodal_file_gives_its_text_model) {
  const char *file = scratch_file(
      "config.json",
      "{\"model_type\": \"gemma3\", \"vision_config\": {}, \"text_config\": " GEMMA3_1B "}}");
  cr_assert_eq(number_at(step_of(file, ""), "parameters"), 999885952);
  assert_holds(tilerank("sim step --model %s " LAYOUT, file).out, "vision encoder");
}

Test(step_config, the_advice_of_a_refusal_gives_the_same_model) {
  const char *config = SIZES("unheard_of", 5120, 40, 40, 10, 17920, 100352) AND(hidden_act, "silu")
      AND(tie_word_embeddings, false) "}";
  const char *flags = "--layers 40 --hidden 5120 --ffn 17920 --heads 40 --vocab 100352 "
                      "--kv-heads 10 --mlp swiglu --tied false";
  assert_config_refused(config, flags);
  cr_assert_eq(number_at(tilerank_json("sim step " LAYOUT " %s", flags), "parameters"),
               14659507200);
}

#define SMALL "sim step " LAYOUT " --layers 4 --hidden 64 --heads 2 --vocab 64 --mlp swiglu "

Test(step_config, fields_state_experts_and_latent_attention) {
  const tr_node *answer = tilerank_json(SMALL "--experts 8 --top-k 2 --expert-ffn 32");
  cr_assert_eq(number_at(answer, "parameters"),
               4 * (4 * 64 * 64 + 2 * 64 + 64 * 8 + 3 * 64 * 8 * 32) + 64 + 2 * 64 * 64);
  cr_assert_eq(number_at(step_of("deepseek-v3", ""), "shared_experts"), 1);
  cr_assert_null(tr_node_text(tr_node_get(step_of("llama3-8b", ""), "experts")));
  assert_refused(SMALL "--experts 8 --top-k 2", "expert_ffn is required");
  assert_refused(SMALL "--experts 8 --top-k 9 --expert-ffn 32", "more than the 8 experts");
  assert_refused(SMALL "--experts 8 --top-k 2 --expert-ffn 32 --dense-layers 1", "ffn is required");
  assert_refused(SMALL "--ffn 64 --top-k 2", "top_k is for a model with experts");
  assert_refused(SMALL "--ffn 64 --q-rank 16", "q_rank is for a model with kv_rank");
  assert_refused(SMALL "--ffn 64 --kv-rank 16", "head_dim is required");
}

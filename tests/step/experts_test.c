/* Experts, latent attention, multi-token prediction, windows and adapters, against hand counts. */
#include "model/base/random.h"
#include "tests/step/steps.h"

#include <math.h>

#define MIXTRAL                                                                                    \
  "op=step mlp=swiglu hidden=4096 heads=32 kv_heads=8 vocab=8 experts=8 top_k=2 expert_ffn=14336 " \
  "seq=4096 "
#define DEEPSEEK                                                                                   \
  "op=step mlp=swiglu hidden=7168 ffn=18432 heads=128 head_dim=128 rope_dim=64 v_head_dim=128 "    \
  "q_rank=1536 kv_rank=512 vocab=129280 experts=256 top_k=8 expert_ffn=2048 seq=4096 "
#define LLAMA "op=step mlp=swiglu hidden=4096 ffn=14336 heads=32 kv_heads=8 vocab=8 layers=2 "

static double state_of_a_layer(const char *question) {
  double bytes = 0;
  for (tr_field_id kind = TR_WEIGHTS_BYTES; kind <= TR_OPTIMISER_BYTES; kind++)
    bytes += growth(kind, question, "layers=1", "layers=2");
  return bytes;
}

/* 352,321,536 expert parameters at 6 + 12/2 bytes, and 21,012,480 others at 6 + 12/4. */
Test(step_experts, each_family_is_sharded_over_its_own_copies) {
  cr_assert_eq(state_of_a_layer(MIXTRAL "ranks=8 tp=2 cp=2 ep=4 global_batch=2 zero=1 "
                                        "sequence_parallel=true fidelity=estimate"),
               4416970752.0);
}

Test(step_experts, a_depth_of_prediction_is_a_layer_three_norms_and_a_projection) {
  const char *question =
      DEEPSEEK "layers=61 dense_layers=3 shared_experts=1 ranks=1 global_batch=1 fidelity=estimate";
  cr_assert_eq(growth(TR_PARAMETERS, question, "mtp_layers=0", "mtp_layers=1"), 11610067968.0);
  cr_assert_eq(column(TR_PARAMETERS, question), 671026404352.0);
  cr_assert_eq(column(TR_ACTIVE_PARAMETERS, question), 37552282624.0);
}

Test(step_experts, a_layer_has_four_all_to_alls_and_six_if_it_is_recomputed) {
  const double each = 4096.0 * 2 * 4096 * 2 * 7 / 8;
  const char *question = MIXTRAL "layers=1 ranks=8 ep=8 zero=1 dispatcher=all_to_all";
  assert_near(growth(TR_BYTES_PER_RANK, question, "global_batch=8", "global_batch=16"), 4 * each,
              1e-6);
  assert_near(growth(TR_BYTES_PER_RANK, question, "global_batch=8 recompute=full",
                     "global_batch=16 recompute=full"),
              6 * each, 1e-6);
}

/* R = 32,768 rows keep R (hidden + 3 expert_ffn) elements: 832 MiB. */
Test(step_experts, kept_rows_grow_with_the_imbalance) {
  const char *question =
      DEEPSEEK "layers=1 ranks=64 ep=64 global_batch=64 dispatcher=all_to_all fidelity=estimate";
  assert_near(growth(TR_ACTIVATIONS_BYTES, question, "imbalance=1", "imbalance=2"), 832 << 20,
              1e-9);
}

/* 6 T k hidden expert_ffn flops forward, and twice that backward, at 100 TFLOP/s. */
Test(step_experts, each_further_choice_costs_its_gemms) {
  const char *question = "op=step mlp=swiglu hidden=4096 heads=32 vocab=8 experts=8 "
                         "expert_ffn=14336 seq=4096 layers=1 ranks=1 global_batch=1";
  assert_near(growth(TR_GEMM_US, question, "top_k=1", "top_k=2"),
              3 * 6.0 * 4096 * 4096 * 14336 / 1e8, 1e-6);
}

Test(step_experts, a_window_spares_only_the_layers_that_have_it) {
  const char *question = LLAMA "seq=16384 ranks=1 global_batch=1";
  double all = growth(TR_ATTENTION_US, question, "window=1024", "window=0");
  cr_assert_gt(all, 0.8 * column(TR_ATTENTION_US, question));
  assert_near(growth(TR_ATTENTION_US, question, "window=1024 full_every=2", "window=0"), all / 2,
              1e-6);
}

/* Rank r on qkv (4096 + 6144), out (4096 + 4096), up (4096 + 28672) and down (14336 + 4096). */
Test(step_experts, only_adapters_have_gradients_and_state) {
  const char *question = LLAMA "seq=4096 ranks=1 global_batch=1";
  tr_answer tuned = ask(IDEAL, "%s lora_rank=16", question);
  double adapters = 2 * 16 * (10240 + 8192 + 32768 + 18432);
  cr_assert_eq(number(&tuned, TR_GRADIENTS_BYTES), 4 * adapters);
  cr_assert_eq(number(&tuned, TR_OPTIMISER_BYTES), 12 * adapters);
  cr_assert_eq(number(&tuned, TR_WEIGHTS_BYTES), column(TR_WEIGHTS_BYTES, question) + 2 * adapters);
  assert_near(number(&tuned, TR_GEMM_US) / column(TR_GEMM_US, question), 2.0 / 3, 0.04);
}

static int one_of(uint64_t *seed, int a, int b) {
  return tr_random_between(seed, 0, 1) ? a : b;
}

static const char *random_step(uint64_t *seed) {
  static const char *const models[] = {
      "kv_heads=4 window=256 full_every=2", "kv_heads=4 shared_experts=1 dense_layers=1",
      "head_dim=64 rope_dim=32 q_rank=256 kv_rank=128 mtp_layers=1",
      "lora_rank=8 shared_experts=2"};
  static const char *const recomputed[] = {
      "none", "full", "per_op", "selective recompute_modules=moe",
      "selective recompute_modules=moe_act+mla_up_proj+layernorm+shared_experts"};
  static const char *const pipelines[] = {"pp=1",
                                          "pp=1 ep_overlap=true",
                                          "pp=2",
                                          "pp=2 interleave=2 ep_overlap=true",
                                          "pp=2 pipeline_schedule=dualpipe_v ep_overlap=true",
                                          "pp=2 pipeline_schedule=zero_bubble"};
  const char *model = models[tr_random_between(seed, 0, TR_COUNT(models) - 1)];
  const char *recompute = recomputed[tr_random_between(seed, 0, TR_COUNT(recomputed) - 1)];
  const char *pipeline = pipelines[tr_random_between(seed, 0, TR_COUNT(pipelines) - 1)];
  int tp = one_of(seed, 1, 2), ep = one_of(seed, 2, 4), expert_tp = one_of(seed, 1, 2);
  int zero = (int)tr_random_between(seed, 0, 3), is_plain = one_of(seed, 0, 1),
      is_wide = one_of(seed, 0, 1);
  return tr_format(
      test_arena(),
      "op=step mlp=swiglu layers=4 hidden=2048 ffn=8192 heads=16 vocab=4096 experts=16 top_k=2 "
      "expert_ffn=4096 seq=8192 ranks=16 global_batch=64 sequence_parallel=true imbalance=1.25 %s "
      "recompute=%s %s tp=%d ep=%d expert_tp=%d zero=%d dispatcher=%s dtype=%s",
      model, recompute, pipeline, tp, ep, expert_tp, zero, is_plain ? "all_to_all" : "deduplicated",
      is_wide ? "bf16" : "fp8");
}

Test(step_experts, steps_fold_verify_and_agree_with_their_estimates) {
  const tr_machine *h100 = built_in_machine("h100-sxm");
  uint64_t seed = 14;
  for (int trial = 0; trial < 24; trial++) {
    const char *step = random_step(&seed);
    tr_row estimate = ask(h100, "%s fidelity=estimate", step).row;
    tr_row event = ask(h100, "%s verify", step).row;
    cr_assert(tr_flag(&event, TR_VERIFIED), "%s", step);
    cr_expect_leq(fabs(tr_real(&estimate, TR_TIME_US) / tr_real(&event, TR_TIME_US) - 1), 0.05,
                  "%g, not %g: %s", tr_real(&estimate, TR_TIME_US), tr_real(&event, TR_TIME_US),
                  step);
    cr_assert_eq(tr_integer(&estimate, TR_PEAK_MEMORY_BYTES),
                 tr_integer(&event, TR_PEAK_MEMORY_BYTES), "%s", step);
    if (trial % 8 == 0)
      assert_near(ask_time_us(h100, "%s fold=off", step), tr_real(&event, TR_TIME_US), 1e-6);
  }
}

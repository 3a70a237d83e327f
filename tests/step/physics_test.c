/* Each mechanism of a step by itself, on a Llama 3 8B, against figures worked out by hand. */
#include "tests/step/steps.h"

#define SIZES "op=step hidden=4096 ffn=14336 heads=32 kv_heads=8 seq=8192 "
#define LLAMA SIZES "mlp=swiglu vocab=128256 "
#define ALONE "ranks=1 global_batch=1 "
static const double h = 4096, f = 14336, s = 8192, heads = 32, d = 128, kv = 8 * 128, v = 128256;
static const double layer_weights = 218112000;

/* Two products over the causal half and the half tiles of 128 on its edge. */
static double flash_forward_us(void) {
  return 2 * 2 * heads * d * (s * s / 2 + s * 64) / 100e6;
}

Test(step_physics, flash_attention_runs_two_products_forward_and_five_backward) {
  assert_near(column(TR_ATTENTION_US, LLAMA ALONE "layers=2"), 2 * 3.5 * flash_forward_us(), 1e-9);
}

Test(step_physics, selective_recomputation_repeats_attention) {
  assert_near(growth(TR_TIME_US, LLAMA ALONE "layers=2", "", "recompute=selective"),
              2 * flash_forward_us(), 1e-6);
}

/* The inputs of both norms and of the four projections, the queries, keys and values, SwiGLU's two
 * inputs, and a sum in fp32 for each query. */
Test(step_physics, a_layer_keeps_what_its_backward_pass_reads) {
  double elements = 2 * h + (3 * h + f) + (h + 2 * kv) + 2 * f;
  assert_near(growth(TR_ACTIVATIONS_BYTES, LLAMA ALONE, "layers=2", "layers=3"),
              s * (2 * elements + 4 * heads), 1e-9);
}

Test(step_physics, the_loss_keeps_the_softmax_in_fp32_and_works_beside_the_logits) {
  const char *question = SIZES ALONE "mlp=swiglu layers=1";
  assert_near(growth(TR_ACTIVATIONS_BYTES, question, "vocab=128256", "vocab=256512"), 4 * s * v,
              1e-9);
  cr_assert_geq(growth(TR_BUFFERS_BYTES, question, "vocab=128256", "vocab=256512"), 2 * s * v);
}

/* The largest bucket is a layer with the head. */
Test(step_physics, zero_has_room_for_two_whole_buckets) {
  const char *question = LLAMA "layers=32 ranks=8 global_batch=8";
  double bucket = layer_weights + h + v * h;
  assert_near(growth(TR_BUFFERS_BYTES, question, "zero=1", "zero=2"), 2 * 4 * bucket, 1e-9);
  assert_near(growth(TR_BUFFERS_BYTES, question, "zero=2", "zero=3"), 2 * 2 * bucket, 1e-9);
}

/* What a step receives however many microbatches it has. */
static double bytes_once_a_step(const char *question, int microbatch) {
  const char *one = tr_format(test_arena(), "%s global_batch=%d", question, microbatch);
  const char *two = tr_format(test_arena(), "%s global_batch=%d", question, 2 * microbatch);
  return 2 * column(TR_BYTES_PER_RANK, one) - column(TR_BYTES_PER_RANK, two);
}

/* An all-reduce between two ranks moves all of the fp32 gradients, a quarter of the model's. */
Test(step_physics, gradients_are_summed_over_the_depth_of_2_5d) {
  double weights = 2 * layer_weights + 2 * v * h;
  assert_near(bytes_once_a_step(LLAMA "layers=2 ranks=8 tp=8 mode=2.5d depth=2 microbatch=4", 4),
              4 * weights / 4, 1e-4);
}

Test(step_physics, the_ends_of_a_pipeline_trade_a_tied_embeddings_gradients) {
  assert_near(bytes_once_a_step(SIZES "mlp=gelu vocab=128256 layers=2 ranks=2 pp=2", 1), 4 * v * h,
              1e-9);
}

/* Each stage receives once. A rank is sent a quarter of the residual, and gathers the rest. */
Test(step_physics, a_tensor_group_gathers_what_it_was_sent) {
  const char *question = LLAMA "layers=2 tp=4 global_batch=1";
  double alone = column(TR_BYTES_PER_RANK, tr_format(test_arena(), "%s ranks=4", question));
  double piped = column(TR_BYTES_PER_RANK, tr_format(test_arena(), "%s ranks=8 pp=2", question));
  assert_near(piped - alone / 2, 2 * s * h, 1e-9);
}

Test(step_physics, gemms_run_at_their_sustained_rate) {
  double gemm_us[2];
  for (int i = 0; i < 2; i++) {
    tr_setting throttle = {"chip.fitted.gemm.sustained_throttle", i ? "0.2" : "0"};
    tr_error error;
    const tr_machine *a100 =
        tr_machine_with(test_arena(), built_in_machine("a100-sxm"), &throttle, 1, &error);
    cr_assert(a100, "%s", error.message);
    tr_answer answer = ask(a100, LLAMA ALONE "layers=2 seq=512 vocab=4096");
    gemm_us[i] = number(&answer, TR_GEMM_US);
  }
  cr_assert_gt(gemm_us[1], 1.1 * gemm_us[0]);
}

/* What a framework's habits and costs, narrow types and a straggler do to a step. */
#include "tests/step/steps.h"

#define LLAMA "op=step mlp=swiglu hidden=4096 ffn=14336 heads=32 kv_heads=8 vocab=128 "
#define H100 built_in_machine("h100-sxm")

static const double layer_matrices = 4096.0 * (6144 + 4096 + 3 * 14336),
                    layer = layer_matrices + 2 * 4096;
static const char *const fidelities[] = {"event", "estimate"};

/* A framework with no costs but these. */
static const char *framework_with(const char *name, const char *lines) {
  return scratch_file(tr_format(test_arena(), "%s.yaml", name),
                      tr_format(test_arena(), "format: 1\nname: %s\n%s\n", name, lines));
}

static double on_h100(tr_field_id field, const char *question, const char *more) {
  tr_answer answer = ask(H100, "%s %s", question, more);
  return number(&answer, field);
}

static double of_a_layer(tr_field_id field, const char *question) {
  return on_h100(field, question, "layers=2") - on_h100(field, question, "layers=1");
}

/* Hopper needs each narrow weight in both layouts. */
Test(step_software, narrow_weights_come_beside_the_wide_ones_unless_asked) {
#define FP8 LLAMA "seq=1024 ranks=1 global_batch=1 dtype=fp8 fidelity=estimate "
  cr_assert_eq(of_a_layer(TR_WEIGHTS_BYTES, FP8), 2 * layer + 2 * layer_matrices);
  cr_assert_eq(of_a_layer(TR_WEIGHTS_BYTES, FP8 "fp8_weights=true"), 2 * layer);
  cr_assert_eq(of_a_layer(TR_GRADIENTS_BYTES, FP8), 4 * layer);
}

/* 2 + 2 + 12 bytes throughout, and 4 more during the update. */
Test(step_software, the_update_widens_narrow_gradients) {
  for (int i = 0; i < TR_COUNT(fidelities); i++)
    cr_assert_eq(
        of_a_layer(TR_PEAK_MEMORY_BYTES,
                   tr_format(test_arena(),
                             LLAMA "seq=16 ranks=1 global_batch=1 grad_dtype=bf16 fidelity=%s",
                             fidelities[i])),
        20 * layer);
}

Test(step_software, fsdp2_holds_sixteen_bytes_of_each_shard) {
  const char *question = LLAMA "seq=1024 ranks=8 global_batch=8 zero=3 framework=torchtitan "
                               "grad_dtype=bf16 fidelity=estimate";
  cr_assert_eq(of_a_layer(TR_WEIGHTS_BYTES, question), 4 * layer / 8);
  cr_assert_eq(of_a_layer(TR_GRADIENTS_BYTES, question), 4 * layer / 8);
  cr_assert_eq(of_a_layer(TR_OPTIMISER_BYTES, question), 8 * layer / 8);
}

/* X is gathered narrow, twice, and dY once; Y and dX are scattered in 16 bits. So of the five
 * collectives of each pair of projections, three are halved. */
Test(step_software, only_operands_travel_narrow) {
  const char *question =
      LLAMA "seq=4096 ranks=2 tp=2 global_batch=1 sequence_parallel=true fidelity=estimate";
  double wide = of_a_layer(TR_BYTES_PER_RANK, question);
  assert_near(of_a_layer(TR_BYTES_PER_RANK, tr_format(test_arena(), "%s dtype=fp8", question)) /
                  wide,
              3.5 / 5, 1e-3);
}

/* Once the host sets the pace, twice its time is twice the layer's. Long kernels hide it. */
Test(step_software, the_host_holds_back_only_small_microbatches) {
  const char *frameworks[] = {framework_with("instant", ""),
                              framework_with("slow", "fitted: {host_launch: 100 us}"),
                              framework_with("slower", "fitted: {host_launch: 200 us}")};
  for (int i = 0; i < TR_COUNT(fidelities); i++) {
    double small[3], large[3];
    for (int j = 0; j < TR_COUNT(frameworks); j++) {
      const char *question = tr_format(test_arena(),
                                       "op=step mlp=swiglu ffn=256 heads=2 vocab=128 ranks=1 "
                                       "global_batch=64 fidelity=%s framework=%s",
                                       fidelities[i], frameworks[j]);
      small[j] = of_a_layer(TR_TIME_US, tr_format(test_arena(), "%s hidden=256 seq=128", question));
      large[j] =
          of_a_layer(TR_TIME_US, tr_format(test_arena(), "%s hidden=8192 seq=32768", question));
    }
    assert_near(small[2], 2 * small[1], 0.01);
    cr_assert_gt(small[1], 5 * small[0]);
    assert_near(large[2], large[0], 1e-9);
  }
}

Test(step_software, a_slowdown_moves_only_its_own_kind_of_time) {
  const char *question = LLAMA "layers=2 seq=4096 ranks=1 global_batch=1";
  const char *plain = tr_format(test_arena(), "framework=%s", framework_with("plain", ""));
  const char *slow = tr_format(test_arena(), "framework=%s",
                               framework_with("attends", "fitted: {attention_slowdown: 2}"));
  assert_near(on_h100(TR_ATTENTION_US, question, slow),
              2 * on_h100(TR_ATTENTION_US, question, plain), 1e-6);
  assert_near(on_h100(TR_GEMM_US, question, slow), on_h100(TR_GEMM_US, question, plain), 1e-6);
}

Test(step_software, a_verdict_near_the_limit_is_tight) {
  const char *question =
      tr_format(test_arena(), LLAMA "layers=2 seq=4096 ranks=1 global_batch=1 framework=%s",
                framework_with("gaps", "fitted: {allocator: {bytes: 1 GB, margin: 0.1}}"));
  double reserved = on_h100(TR_RESERVED_BYTES, question, "");
  cr_assert_eq(reserved, on_h100(TR_PEAK_MEMORY_BYTES, question, "") + 1e9);
  const struct {
    double room;
    bool fits, tight;
  } cases[] = {{0.8, false, false}, {0.95, false, true}, {1.05, true, true}, {1.2, true, false}};
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_row row = ask(H100, "%s memory_reserve=%.0f", question,
                     H100->chip.memory_bytes - cases[i].room * (reserved - 1e9))
                     .row;
    cr_assert(tr_flag(&row, TR_FITS) == cases[i].fits && tr_flag(&row, TR_TIGHT) == cases[i].tight,
              "case %d", i);
  }
}

/* Of m + p - 1 turns of a pipeline, the slow stage's m take longer. */
Test(step_software, a_straggler_slows_its_own_stage) {
  for (int i = 0; i < TR_COUNT(fidelities); i++)
    for (int pp = 1; pp <= 4; pp *= 4) {
      const char *question = tr_format(
          test_arena(), LLAMA "layers=8 seq=2048 ranks=8 global_batch=64 pp=%d fidelity=%s", pp,
          fidelities[i]);
      tr_answer even = ask(INSTANT_LINKS, "%s", question);
      double time_us = number(&even, TR_TIME_US), compute_us = number(&even, TR_COMPUTE_US);
      assert_near(ask_time_us(INSTANT_LINKS, "%s straggler=1.5", question) - time_us,
                  compute_us / 2, 0.08);
    }
}

#define TINY_LAYERS "op=step mlp=swiglu hidden=256 ffn=256 heads=2 vocab=128 seq=128 ranks=1 "

/* Apart, k, v and the gate are three more GEMMs forward, and six backward, but no kernel has to
 * join the gradients of q, k and v. */
Test(step_software, the_host_launches_both_gradients_of_a_projection) {
  const char *format = TINY_LAYERS "global_batch=1 framework=%s";
  const char *joined = framework_with("joined", "fitted: {host_launch: 1 ms}");
  const char *apart =
      framework_with("apart", "fused: {projections: false}\nfitted: {host_launch: 1 ms}");
  assert_near(of_a_layer(TR_TIME_US, tr_format(test_arena(), format, apart)) -
                  of_a_layer(TR_TIME_US, tr_format(test_arena(), format, joined)),
              (3 + 6 - 1) * 1000, 0.01);
}

/* However long the kernels are, the host has no lead once it has read the router's counts. */
Test(step_software, the_host_waits_for_the_router) {
  const char *format = LLAMA "seq=32768 ranks=1 global_batch=1 experts=2 top_k=2 expert_ffn=14336 "
                             "fidelity=estimate framework=%s";
  const char *instant = framework_with("instant", "");
  const char *slow = framework_with("slow", "fitted: {host_launch: 10 us}");
  cr_assert_geq(of_a_layer(TR_TIME_US, tr_format(test_arena(), format, slow)) -
                    of_a_layer(TR_TIME_US, tr_format(test_arena(), format, instant)),
                10);
}

/* The update runs once, whatever the batch. For each parameter it reads the gradient for the norm
 * (4 bytes), clips it (8), runs Adam (28), casts the weight (6) and clears the gradient (4). */
Test(step_software, the_update_moves_fifty_bytes_a_parameter) {
  double update_us[2];
  for (int i = 0; i < 2; i++) {
    const char *question =
        unfitted(tr_format(test_arena(), LLAMA "seq=128 ranks=1 layers=%d", 1 + i));
    update_us[i] = column(TR_TIME_US, tr_format(test_arena(), "%s global_batch=1", question)) -
                   growth(TR_TIME_US, question, "global_batch=1", "global_batch=2");
  }
  assert_near(update_us[1] - update_us[0], 50 * layer / 2e6, 1e-6);
}

/* The first and the last stage trade the table's fp32 gradients: from ZeRO 2 on, only their shards.
 */
Test(step_software, tied_tables_trade_what_they_hold) {
  for (int zero = 1; zero <= 2; zero++)
    assert_near(growth(TR_BYTES_PER_RANK,
                       unfitted(tr_format(
                           test_arena(),
                           LLAMA "layers=2 seq=128 ranks=8 pp=2 global_batch=8 zero=%d", zero)),
                       "tied=false", "tied=true"),
                4.0 * 128 * 4096 / (zero == 2 ? 4 : 1), 1e-6);
}

/* Each of two ranks gets the other's half, at one byte a weight in place of two. */
Test(step_software, narrow_weights_are_gathered_narrow) {
  const char *question = LLAMA "seq=128 ranks=2 global_batch=2 zero=1 dtype=fp8 fidelity=estimate";
  assert_near(
      of_a_layer(TR_BYTES_PER_RANK, question) -
          of_a_layer(TR_BYTES_PER_RANK, tr_format(test_arena(), "%s fp8_weights=true", question)),
      layer_matrices / 2, 1e-6);
}

Test(step_software, only_memory_that_comes_and_goes_leaves_gaps) {
  tr_answer answer = ask(H100, LLAMA "layers=2 seq=4096 ranks=1 global_batch=1 framework=%s",
                         framework_with("gaps", "fitted: {allocator: {share: 0.25}}"));
  assert_near(number(&answer, TR_RESERVED_BYTES) - number(&answer, TR_PEAK_MEMORY_BYTES),
              (number(&answer, TR_ACTIVATIONS_BYTES) + number(&answer, TR_BUFFERS_BYTES)) / 4,
              1e-6);
}

/* The op step, against figures worked out by hand. */
#include "tests/step/steps.h"

/* A vocabulary so small that the stages are all but equal. */
#define GPT "op=step hidden=4096 ffn=16384 heads=32 vocab=8 seq=2048 "
#define LLAMA "op=step mlp=swiglu hidden=4096 ffn=8192 heads=32 vocab=8 seq=2048 "
static const double h = 4096, s = 2048, a = 32;
static const char *const fidelities[] = {"event", "estimate"};

Test(step, gemms_are_six_flops_a_weight_and_a_token) {
  double forward_us = 4 * 2 * s * 12 * h * h * 3 / 100e6;
  assert_near(column(TR_GEMM_US, GPT "layers=4 ranks=1 global_batch=3"), 3 * forward_us, 1e-3);
  assert_near(column(TR_GEMM_US, GPT "layers=4 ranks=1 global_batch=3 recompute=full"),
              4 * forward_us, 1e-3);
}

Test(step, mfu_counts_only_what_the_model_needs) {
  tr_answer answer = ask(IDEAL, GPT "layers=4 ranks=2 global_batch=4 recompute=full");
  double flops = 4 * s * (6 * (4 * 12 * h * h + 8 * h) + 4 * 6 * s * h);
  double time_s = number(&answer, TR_TIME_US) / 1e6;
  assert_near(number(&answer, TR_MFU), flops / time_s / (2 * 100e12), 1e-9);
  assert_near(number(&answer, TR_TOKENS_PER_S), 4 * s / time_s, 1e-9);
}

Test(step, the_bubble_is_the_textbook_share) {
  for (int i = 0; i < TR_COUNT(fidelities); i++)
    for (int interleave = 1; interleave <= 3; interleave++) {
      tr_answer answer = ask(
          INSTANT_LINKS, LLAMA "layers=24 ranks=4 pp=4 global_batch=16 interleave=%d fidelity=%s",
          interleave, fidelities[i]);
      double optimiser_us = 6 * 10 * h * h * 50 / 2e6;
      assert_near(number(&answer, TR_BUBBLE_US) / (number(&answer, TR_COMPUTE_US) - optimiser_us),
                  3.0 / 16 / interleave, 0.01);
    }
}

Test(step, the_longest_stage_sets_the_pace) {
  double more_us[2];
  for (int i = 0; i < 2; i++) {
    const char *layers = i ? "layers=12" : "layers=9";
    more_us[i] = ask_time_us(INSTANT_LINKS, LLAMA "%s ranks=4 pp=4 global_batch=40", layers) -
                 ask_time_us(INSTANT_LINKS, LLAMA "%s ranks=4 pp=4 global_batch=20", layers);
  }
  assert_near(more_us[0], more_us[1], 0.005);
}

Test(step, short_chunks_go_to_the_ends) {
  tr_answer answer = ask(IDEAL, LLAMA "layers=6 ranks=4 pp=4 interleave=2 global_batch=4 explain");
  const tr_node *layers = tr_node_get(answer.details, "stage_layers");
  const int expected[] = {1, 2, 2, 1};
  for (int stage = 0; stage < 4; stage++)
    cr_assert_eq(layers->children.items[stage]->integer, expected[stage]);
}

/* arXiv 2205.05198, table 2. The head adds 4sbh, cut like the residual stream, unless a
 * recomputed layer takes more: by then the head has gone, and so have the MLP and the last
 * projection of a layer whose attention is recomputed. */
Test(step, activations_follow_the_published_formulas) {
  const double t = 4, sbh = s * h, layers = 8, scores = 5 * a * s / h;
  const struct {
    const char *fields;
    double each, recomputed, head;
  } cases[] = {
      {"", 10 + 24 / t + scores / t, 0, 4},
      {"sequence_parallel=true", (34 + scores) / t, 0, 4 / t},
      {"sequence_parallel=true recompute=selective", 34 / t, (scores - 24) / t, 0},
      {"recompute=full", 2, 8 + 24 / t + scores / t, 0},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_answer answer = ask(IDEAL, GPT "layers=8 attention=unfused ranks=4 tp=4 global_batch=1 %s",
                           cases[i].fields);
    assert_near(number(&answer, TR_ACTIVATIONS_BYTES),
                sbh * (layers * cases[i].each + cases[i].recomputed + cases[i].head), 1e-4);
  }
}

Test(step, the_first_stage_keeps_a_pipeline_of_microbatches) {
#define DEEP GPT "layers=24 attention=unfused ranks=4 pp=4 "
  double all = 24 * s * h * (34 + 5 * a * s / h);
  assert_near(column(TR_ACTIVATIONS_BYTES, DEEP "global_batch=16"), all, 1e-9);
  assert_near(column(TR_ACTIVATIONS_BYTES, DEEP "global_batch=2"), all / 2, 1e-9);
  assert_near(column(TR_ACTIVATIONS_BYTES, DEEP "global_batch=16 interleave=3"),
              all * (1 + 3.0 / (4 * 3)), 1e-9);
}

Test(step, zero_shards_memory_and_moves_what_it_must) {
  enum { DP = 4, MICROBATCHES = 3 };
  for (int i = 0; i < 2 * 4; i++) {
    int zero = i / 2;
    tr_answer answer = ask(IDEAL, LLAMA "layers=4 ranks=4 global_batch=12 zero=%d fidelity=%s",
                           zero, fidelities[i % 2]);
    double n = number(&answer, TR_PARAMETERS);
    assert_near(number(&answer, TR_OPTIMISER_BYTES), 12 * n / (zero >= 1 ? DP : 1), 1e-9);
    assert_near(number(&answer, TR_GRADIENTS_BYTES), 4 * n / (zero >= 2 ? DP : 1), 1e-9);
    assert_near(number(&answer, TR_WEIGHTS_BYTES), 2 * n / (zero >= 3 ? DP : 1), 1e-9);
    const double bytes_each[] = {4 + 4, 4 + 2, MICROBATCHES * 4 + 2, MICROBATCHES * (2 + 2 + 4)};
    assert_near(number(&answer, TR_BYTES_PER_RANK), bytes_each[zero] * n * (DP - 1) / DP, 1e-9);
  }
}

Test(step, gradients_hide_behind_the_backward_pass) {
  double bucket_us = 2 * 3 * (1 + 4 * 10 * h * h / 4 / 50e3);
  assert_near(column(TR_DATA_COMM_US, LLAMA "layers=8 ranks=4 global_batch=16 microbatch=4"),
              bucket_us, 0.02);
}

Test(step, updated_weights_are_gathered_behind_the_forward_pass) {
  double bucket_us = 3 * (1 + (4 + 2) * 10 * h * h / 4 / 50e3); /* the last sum, the first gather */
  for (int i = 0; i < TR_COUNT(fidelities); i++) {
    tr_answer answer =
        ask(IDEAL, LLAMA "layers=8 ranks=4 global_batch=16 microbatch=4 zero=1 fidelity=%s",
            fidelities[i]);
    assert_near(number(&answer, TR_DATA_COMM_US), bucket_us, 0.02);
  }
}

Test(step, more_replicas_never_need_more_memory) {
  for (int zero = 0; zero <= 3; zero++) {
    double fewer = INFINITY;
    for (int ranks = 2; ranks <= 2048; ranks *= 4) {
      tr_answer answer =
          ask(built_in_machine("h100-sxm"),
              LLAMA "layers=32 ranks=%d global_batch=2048 zero=%d fidelity=estimate", ranks, zero);
      cr_assert_leq(number(&answer, TR_PEAK_MEMORY_BYTES), fewer, "zero %d on %d", zero, ranks);
      fewer = number(&answer, TR_PEAK_MEMORY_BYTES);
    }
  }
}

Test(step, sequence_parallelism_gathers_the_inputs_again) {
  double half = 2 * s * h * 3 / 4; /* of an all-reduce; the embedding and the head add theirs */
  assert_near(column(TR_BYTES_PER_RANK, LLAMA "layers=5 ranks=4 tp=4 global_batch=1"),
              half * (5 * 8 + 4), 1e-3);
  assert_near(column(TR_BYTES_PER_RANK,
                     LLAMA "layers=5 ranks=4 tp=4 global_batch=1 sequence_parallel=true"),
              half * (5 * 10 + 5), 1e-3);
}

Test(step, the_order_decides_which_traffic_leaves_the_node) {
#define PLACED LLAMA "layers=4 ranks=16 tp=2 pp=2 global_batch=4 order=%s"
  tr_answer megatron = ask(built_in_machine("h100-sxm"), PLACED, "tp-dp-pp");
  tr_answer colossal = ask(built_in_machine("h100-sxm"), PLACED, "tp-pp-dp");
  cr_assert_gt(number(&colossal, TR_DATA_COMM_US), 2 * number(&megatron, TR_DATA_COMM_US));
  cr_assert_gt(number(&megatron, TR_PIPELINE_COMM_US), 2 * number(&colossal, TR_PIPELINE_COMM_US));
}

Test(step, the_reserve_counts_against_the_headroom) {
  tr_answer answer = ask(IDEAL, LLAMA "layers=1 ranks=1 global_batch=1 memory_reserve=79GiB");
  cr_assert_not(tr_flag(&answer.row, TR_FITS));
  cr_assert_eq(number(&answer, TR_HEADROOM_BYTES),
               (1 << 30) - number(&answer, TR_PEAK_MEMORY_BYTES));
}

Test(step, mode_best_is_the_least_of_the_modes) {
#define WIDE GPT "layers=1 ranks=64 tp=64 global_batch=32 microbatch=32 fidelity=estimate "
  const char *const modes[] = {"2d", "2.5d depth=4", "2.5d depth=16", "3d"};
  double least_us = INFINITY;
  for (int i = 0; i < TR_COUNT(modes); i++)
    least_us = fmin(least_us, ask_time_us(IDEAL, WIDE "mode=%s", modes[i]));
  cr_assert_eq(ask_time_us(IDEAL, WIDE "mode=best"), least_us);
}

Test(step, projections_match_the_op_linear) {
  const tr_machine *h100 = built_in_machine("h100-sxm");
  double linear_us = ask_time_us(IDEAL, "op=linear mode=1d sequence_parallel=true schedule=serial "
                                        "ranks=8 m=2048 n=12288 k=4096 pass=forward");
#define SHARDED LLAMA "layers=1 ranks=8 tp=8 global_batch=1 sequence_parallel=true "
  tr_answer answer = ask(IDEAL, SHARDED "explain");
  const tr_node *rows = tr_node_get(answer.details, "projections"), *qkv = rows->children.items[0];
  cr_assert_eq(rows->children.count, 10);
  assert_near(tr_node_get(qkv, "serial_us")->real, linear_us, 1e-6);
  cr_assert_lt(tr_node_get(qkv, "overlapped_us")->real, linear_us);
  cr_assert_lt(ask_time_us(h100, "%s tp_overlap=best", unfitted(SHARDED)),
               ask_time_us(h100, "%s", unfitted(SHARDED)));
}

Test(step, a_serial_backward_pass_is_the_sum_of_its_parts) {
  double gemms_us = 2 * 2 * s * (3 * h / 8) * h / 100e6, ring_us = 7 * (1 + 2 * s * h / 8 / 50e3);
  for (int sharded = 0; sharded < 2; sharded++) {
    tr_answer answer =
        ask(IDEAL, LLAMA "layers=1 ranks=8 tp=8 global_batch=1 sequence_parallel=%s explain",
            sharded ? "true" : "false");
    const tr_node *qkv = tr_node_get(answer.details, "projections")->children.items[1];
    assert_near(tr_node_get(qkv, "serial_us")->real, gemms_us + 2 * ring_us, 1e-6);
    cr_assert_leq(tr_node_get(qkv, "overlapped_us")->real, gemms_us / 2 + 2 * ring_us + 1e-3);
  }
}

Test(step, impossible_layouts_say_why) {
  static const char *const cases[][2] = {
      {"ranks=8 tp=3", "must divide the 8 ranks"},
      {"ranks=3 tp=3", "cuts heads into 3 parts"},
      {"ranks=8 tp=2 dp=2", "leave dp out, and it is 4"},
      {"ranks=16 pp=16", "more than the 8 layers"},
      {"ranks=2 interleave=2", "needs a pipeline"},
      {"ranks=4 pp=4 interleave=3", "at most 2"},
      {"ranks=5 pp=5 interleave=2", "a multiple of pp 5"},
      {"ranks=8 microbatch=2", "the next multiple is 32"},
      {"ranks=4 tp=4 mode=2d", "cuts microbatch"},
      {"ranks=8 tp=8 mode=2d", "square"},
      {"ranks=4 tp=4 mode=2d sequence_parallel=true", "is for mode 1d"},
      {"ranks=4 tp=4 tp_overlap=ring", "sequence_parallel false"},
      {"ranks=1 kv_heads=5", "does not divide heads"},
      {"ranks=1 dtype=fp8", "no peak rate"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_declined(IDEAL, tr_format(test_arena(), GPT "layers=8 global_batch=24 %s", cases[i][0]),
                    TR_IMPOSSIBLE, cases[i][1]);
}

Test(step, the_largest_sizes_are_refused_quickly) {
  assert_declined(IDEAL,
                  "op=step layers=4096 hidden=1048576 ffn=4194304 heads=65536 vocab=16777216 "
                  "seq=16777216 global_batch=16777216 ranks=1",
                  TR_IMPOSSIBLE, "too large");
  assert_declined(IDEAL, GPT "layers=4096 ranks=1 global_batch=16777216", TR_IMPOSSIBLE,
                  "fidelity estimate");
  assert_declined(IDEAL, GPT "layers=96 ranks=64 tp=64 mode=2d microbatch=8 global_batch=512",
                  TR_IMPOSSIBLE, "mode 2d does not fold");
}

static const char *all_of(tr_field_id field, const char *const *pins) {
  tr_question question = {.machine = IDEAL};
  tr_error error;
  tr_set_text(&question.row, TR_OP, "step");
  for (; *pins; pins += 2) {
    tr_field_id pinned = tr_find_field(pins[0]);
    cr_assert(tr_parse_value(test_arena(), pinned, pins[1], &question.row.values[pinned], &error));
  }
  tr_values values;
  cr_assert(tr_all_values(test_arena(), &question, field, &values, &error));
  const char *text = "";
  for (int64_t i = 0; i < values.count; i++)
    text = tr_format(test_arena(), "%s %s", text,
                     tr_format_value(test_arena(), field, values.items[i]));
  return text;
}

#define ALL(field, ...)                                                                            \
  all_of(field, (const char *const[]){"layers", "10", "heads", "12", "ranks", "48",                \
                                      "global_batch", "24", __VA_ARGS__, NULL})

Test(step, all_lists_what_can_run) {
  cr_assert_str_eq(ALL(TR_TP, "pp", "4"), " 1 2 3 4 6 12");
  cr_assert_str_eq(ALL(TR_TP, "mode", "2d"), " 1 4 16");
  cr_assert_str_eq(ALL(TR_PP, "tp", "2"), " 1 2 3 4 6 8");
  cr_assert_str_eq(ALL(TR_DP, "tp", "1"), " 1 2 3 4 6 8 12 24");
  cr_assert_str_eq(ALL(TR_MICROBATCH, "tp", "4", "pp", "3"), " 1 2 3 6");
  cr_assert_str_eq(ALL(TR_INTERLEAVE, "pp", "4"), " 1 2 3");
  cr_assert_str_eq(ALL(TR_DEPTH, "mode", "2.5d", "tp", "16"), " 1 4");
  cr_assert_str_eq(ALL(TR_DEPTH, "mode", "1d"), "");
  cr_assert_str_eq(ALL(TR_ZERO, "tp", "1"), " 0 1 2 3");
  cr_assert_str_eq(ALL(TR_RECOMPUTE, "tp", "1"), " none selective full");
  cr_assert_str_eq(ALL(TR_RECOMPUTE, "framework", "torchtitan"), " none selective full per_op");
}

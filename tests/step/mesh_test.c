/* Context parallelism, hybrid sharding and recomputation, on a Llama 3 8B, by hand. */
#include "tests/step/steps.h"

#define LLAMA "op=step mlp=swiglu hidden=4096 ffn=14336 heads=32 kv_heads=8 vocab=8 layers=4 "
#define LONG LLAMA "seq=32768 ranks=4 cp=4 "
static const double h = 4096, f = 14336, kv = 1024, layer_weights = 218112000;

/* A rank's keys and values are 32 MiB, and its queries 64. */
Test(mesh, each_cp_mode_sends_what_it_must) {
  const double k = 1 << 25, q = 1 << 26;
  const struct {
    const char *question;
    double bytes;
  } cases[] = {{LONG "cp_mode=ring", 3 * 3 * k},
               {LONG "cp_mode=all_gather", 3 * 3 * k},
               {LONG "cp_mode=all_to_all", 2 * (2 * q + k) * 3 / 4}};
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_near(growth(TR_BYTES_PER_RANK, cases[i].question, "global_batch=1", "global_batch=2"),
                4 * cases[i].bytes, 1e-9);
}

Test(mesh, cp_shares_out_the_work_and_the_activations) {
  tr_row whole = ask(INSTANT_LINKS, LLAMA "seq=32768 ranks=1 global_batch=1").row;
  for (int mode = 0; mode < 3; mode++) {
    tr_row part = ask(INSTANT_LINKS, LONG "global_batch=1 cp_mode=%s verify",
                      tr_fields[TR_CP_MODE].choices[mode])
                      .row;
    assert_near(tr_real(&part, TR_ATTENTION_US), tr_real(&whole, TR_ATTENTION_US) / 4, 0.015);
    assert_near(tr_real(&part, TR_GEMM_US), tr_real(&whole, TR_GEMM_US) / 4, 1e-6);
    assert_near((double)tr_integer(&part, TR_ACTIVATIONS_BYTES),
                (double)tr_integer(&whole, TR_ACTIVATIONS_BYTES) / 4, mode ? 0.11 : 1e-9);
  }
}

Test(mesh, a_ring_hides_what_a_gather_exposes) {
  double gathers_us = 4 * 3 * 3 * (2 + (1 << 25) / 50e3);
  cr_assert_eq(column(TR_CONTEXT_COMM_US, LONG "global_batch=1"), 0);
  assert_near(
      column(TR_CONTEXT_COMM_US, LONG "global_batch=1 cp_mode=all_gather grad_overlap=false"),
      gathers_us, 1e-6);
}

Test(mesh, the_optimiser_is_sharded_over_dp_and_cp) {
  double weights = 4 * layer_weights + 17 * h;
  assert_near(column(TR_OPTIMISER_BYTES, LLAMA "seq=4096 ranks=8 cp=4 global_batch=2 zero=1"),
              12 * weights / 8, 1e-9);
}

/* Two gathers in bf16 and a scatter in fp32 among 4, then an all-reduce of the shard among 2. */
Test(mesh, hsdp_shards_within_a_group_and_sums_across_groups) {
  const char *question = LLAMA "seq=1024 ranks=8 global_batch=8 zero=3 shard_size=4 verify";
  double weights = 4 * layer_weights + 17 * h;
  assert_near(column(TR_WEIGHTS_BYTES, question), 2 * weights / 4, 1e-9);
  assert_near(column(TR_BYTES_PER_RANK, question), weights * ((2 + 2 + 4) * 3.0 / 4 + 4.0 / 4),
              1e-9);
}

Test(mesh, without_overlap_all_data_traffic_is_exposed) {
  for (int zero = 0; zero <= 3; zero++) {
    tr_answer answer =
        ask(IDEAL, LLAMA "seq=4096 ranks=4 global_batch=8 grad_overlap=false zero=%d verify", zero);
    assert_near(number(&answer, TR_DATA_COMM_US), number(&answer, TR_BYTES_PER_RANK) / 50e3, 0.002);
  }
}

#define ALONE LLAMA "seq=8192 ranks=1 global_batch=1 vocab=128256 "

static double kept_by_a_layer(const char *recomputation) {
  return growth(TR_ACTIVATIONS_BYTES, tr_format(test_arena(), ALONE "%s", recomputation),
                "layers=4", "layers=5") /
         8192;
}

Test(mesh, each_recomputation_keeps_and_repeats_what_it_says) {
  const double sums = 4 * 32, all = 2 * (6 * h + 2 * kv + 3 * f) + sums;
  const struct {
    const char *fields;
    double kept_bytes, repeated_weights;
  } cases[] = {
      {"recompute=full", 2 * h, layer_weights - 2 * h},
      {"recompute=per_op", 2 * (4 * h + kv + f) + sums, h * (kv + h + f)},
      {"recompute=selective recompute_modules=layernorm", all - 2 * 2 * h, 0},
      {"recompute=selective recompute_modules=mlp+core_attn", all - 2 * 3 * f - sums, 3 * h * f},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    assert_near(kept_by_a_layer(cases[i].fields), cases[i].kept_bytes, 1e-9);
    assert_near(growth(TR_GEMM_US, ALONE, "", cases[i].fields) + 1,
                4 * 2 * 8192 * cases[i].repeated_weights / 100e6 + 1, 1e-6);
  }
}

Test(mesh, recomputing_some_layers_lies_between_none_and_all) {
  for (tr_field_id field = TR_TIME_US; field;
       field = field == TR_TIME_US ? TR_ACTIVATIONS_BYTES : TR_OP)
    assert_near(growth(field, ALONE, "", "recompute=full recompute_layers=1"),
                growth(field, ALONE, "", "recompute=full") / 4, 1e-6);
}

Test(mesh, impossible_choices_say_why) {
  static const char *const cases[][2] = {
      {"ranks=6 cp=4", "must divide the 6 ranks"},
      {"ranks=3 cp=3", "cuts seq into 6 parts"},
      {"ranks=16 cp=16 cp_mode=all_to_all", "8 key heads"},
      {"ranks=2 cp=2 attention=unfused", "needs fused attention"},
      {"ranks=8 zero=3 shard_size=3", "must divide the 8 ranks"},
      {"ranks=1 recompute_layers=2", "is for recompute full"},
      {"ranks=1 recompute_modules=mlp", "is for recompute selective"},
      {"ranks=1 pipeline_schedule=zb_v", "needs a pipeline"},
      {"ranks=8 pp=2 global_batch=12 pipeline_schedule=dualpipe_v", "at least 4 microbatches"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_declined(IDEAL,
                    tr_format(test_arena(), LLAMA "seq=4096 global_batch=48 %s", cases[i][0]),
                    TR_IMPOSSIBLE, cases[i][1]);
  assert_declined(IDEAL, ALONE "recompute=selective recompute_modules=mlpp", TR_BAD_INPUT,
                  "did you mean 'mlp'");
}

/* One bucket on 16 nodes, whose sum is all exposed; then so many microbatches that it is stood in
 * for. */
Test(mesh, a_step_takes_as_long_for_a_tree_as_the_library_does) {
  const tr_machine *h100 = built_in_machine("h100-sxm");
  const char *small =
      unfitted("op=step mlp=swiglu layers=1 hidden=256 ffn=1024 heads=2 vocab=256 seq=128 "
               "ranks=16 ranks_per_node=1");
  tr_answer step = ask(h100, "%s global_batch=16", small);
  tr_answer sum = ask(h100, "op=all_reduce ranks=16 ranks_per_node=1 bytes=%.0f",
                      4 * number(&step, TR_PARAMETERS));
  cr_assert_str_eq(tr_text(&sum.row, TR_CHOSEN_ALGORITHM), "tree");
  for (int many = 0; many < 2; many++) {
    int microbatches = many ? 24000 : 1;
    double alone_us = ask_time_us(h100, "%s ranks=1 global_batch=%d", small, microbatches);
    step = ask(h100, "%s global_batch=%d explain", small, 16 * microbatches);
    assert_near(number(&step, TR_TIME_US) - alone_us, number(&sum, TR_TIME_US), 1e-3);
    cr_assert_eq(strstr(step.notes.items[0], "does not fold") != NULL, many);
  }
}

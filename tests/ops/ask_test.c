#include "model/base/text.h"
#include "sim/ops/question/op.h"
#include "tests/support/ask.h"

Test(ask, an_ideal_gemm_is_a_roofline) {
  const tr_machine *ideal = built_in_machine("ideal");
  assert_near(ask_time_us(ideal, "op=gemm m=1000 n=2000 k=5000"), 200, 1e-9);
  assert_near(ask_time_us(ideal, "op=gemm m=1 n=999 k=999"), 0.999999, 1e-9);
  tr_answer answer = ask(ideal, "op=gemm m=1 n=999 k=999 trans_a=true trans_b=true verify");
  cr_assert(tr_flag(&answer.row, TR_VERIFIED));
  cr_assert_str_eq(tr_text(&answer.row, TR_BOTTLENECK), "memory bandwidth");
  cr_assert_eq(tr_integer(&answer.row, TR_PEAK_MEMORY_BYTES), 1999998);
}

Test(ask, the_bottleneck_names_the_busiest_resource) {
  const tr_machine *h100 = built_in_machine("h100-sxm");
  const char *const cases[][2] = {
      {"op=gemm m=8192 n=8192 k=8192", "compute"},
      {"op=all_gather ranks=8 bytes=1GB", "nvlink"},
      {"op=all_gather ranks=8 ranks_per_node=1 bytes=1GB", "network link"}};
  for (int i = 0; i < 3; i++) {
    tr_answer answer = ask(h100, "%s", cases[i][0]);
    cr_assert_str_eq(tr_text(&answer.row, TR_BOTTLENECK), cases[i][1]);
  }
}

Test(ask, every_default_is_spelt_as_its_field_reads_it) {
  for (int i = 0; tr_op_at(i); i++)
    for (const tr_op_field *taken = tr_op_at(i)->fields; taken->field != TR_OP; taken++) {
      tr_value value;
      tr_error error;
      if (!taken->preset)
        continue;
      cr_assert(tr_parse_value(test_arena(), taken->field, taken->preset, &value, &error));
      if (tr_fields[taken->field].type == TR_TYPE_TEXT)
        cr_assert_str_eq(value.text, taken->preset);
    }
}

Test(ask, every_example_has_an_answer_whose_parts_add_up) {
  for (int i = 0; tr_op_at(i); i++) {
    const tr_node *answer = tilerank_json("sim %s %s", tr_op_at(i)->name, tr_op_at(i)->example);
    assert_near(number_at(answer, "compute_us") + number_at(answer, "exposed_comm_us") +
                    number_at(answer, "overhead_us"),
                number_at(answer, "time_us"), 1e-6);
    cr_assert_leq(number_at(answer, "bound_us"), number_at(answer, "time_us"));
  }
}

Test(ask, missing_and_stray_fields_are_named) {
  const tr_machine *ideal = built_in_machine("ideal");
  assert_declined(ideal, "op=gemm m=1 n=1", TR_BAD_INPUT, "k is required");
  assert_declined(ideal, "op=gemm m=1 n=1 k=1 ranks=2", TR_BAD_INPUT, "gemm has no field ranks");
  assert_declined(ideal, "op=all_reduce bytes=1", TR_BAD_INPUT, "ranks is required");
  assert_declined(ideal, "op=all_reduce bytes=1 ranks=2 stride=2", TR_BAD_INPUT, "needs world");
  assert_declined(ideal, "op=all_reduce bytes=1 ranks=3 world=8", TR_IMPOSSIBLE, "divi");
  cr_assert_gt(ask_time_us(ideal, "op=gemm m=1 n=1 k=1 ranks=1"), 0);
}

Test(ask, a_run_of_too_many_messages_is_refused_before_it_starts) {
  assert_declined(built_in_machine("ideal"), "op=all_reduce ranks=131072 bytes=1GB fold=off",
                  TR_IMPOSSIBLE, "limit");
}

/* Only the y axis wraps round, so a ring of four along it needs no long way back. */
Test(ask, a_torus_gets_its_best_mapping_unless_one_is_given) {
  const tr_machine *torus = ideal_on("[{topology: torus, dims: [8, 4], wrap: [false, true], "
                                     "bandwidth: 50 GB/s, latency: 1 us}]");
  const char *question = "op=all_gather ranks=4 bytes=4MB algorithm=ring";
  tr_answer answer = ask(torus, "%s", question);
  cr_assert_str_eq(tr_text(&answer.row, TR_CHOSEN_MAPPING), "y4");
  assert_near(tr_real(&answer.row, TR_TIME_US), 3 * 21, 1e-9);
  cr_assert_gt(ask_time_us(torus, "%s mapping=x4", question), 3 * 21);
}

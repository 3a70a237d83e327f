/* The pipeline schedules, against their published bubbles and PyTorch's lists. */
#include "model/base/concat.h"
#include "sim/schedule/step/pipeline/order.h"
#include "sim/study/input/input.h"
#include "tests/step/steps.h"

/* So wide and short that a pass is all projections: F, I and W take equal times. */
#define EVEN                                                                                       \
  "op=step layers=8 hidden=16384 ffn=65536 heads=128 vocab=8 mlp=swiglu seq=64 microbatch=16 "

static int schedule_named(const char *name) {
  return tr_find_name(tr_pipeline_schedule_names, name);
}

/* In PyTorch's CSV form. */
static const char *spelt(const tr_pipeline_order *order) {
  tr_string text = {test_arena()};
  for (int stage = 0; stage < order->stage_count; stage++) {
    tr_pass_cursor cursor = {&order->stages[stage]};
    tr_stage_pass pass;
    for (int count = 0; tr_next_pass(&cursor, &pass); count++) {
      const tr_pass_kind *kind = &order->kinds.items[pass.kind];
      tr_concat(&text, "%s%s", count ? "," : "", kind->count > 1 ? "(" : "");
      for (int half = 0; half < kind->count; half++)
        tr_concat(&text, "%s%d%c%d", half ? ";" : "", kind->halves[half].chunk,
                  TR_PHASE_LETTERS[kind->halves[half].phase], pass.microbatches[half]);
      tr_concat(&text, "%s", kind->count > 1 ? ")OVERLAP_F_B" : "");
    }
    tr_concat(&text, "\n");
  }
  return tr_string_text(&text);
}

static const char *listed(const char *schedule, int pp, int interleave, int microbatches) {
  return spelt(tr_order_passes(
      test_arena(), (tr_pipeline_spec){schedule_named(schedule), pp, interleave, microbatches}));
}

Test(pipeline, the_lists_are_those_of_pytorch) {
  cr_assert_str_eq(listed("zero_bubble", 2, 1, 3), "0F0,0F1,0I0,0W0,0F2,0I1,0W1,0I2,0W2\n"
                                                   "1F0,1I0,1F1,1I1,1W0,1F2,1I2,1W1,1W2\n");
  assert_holds(listed("1f1b", 2, 2, 4),
               "\n1F0,1F1,3F0,3B0,3F1,3B1,1F2,1B0,1F3,1B1,3F2,3B2,3F3,3B3,1B2,1B3\n");
  assert_holds(listed("zb_v", 2, 2, 4),
               "\n1F0,2F0,1F1,2F1,2I0,2W0,1F2,1I0,1W0,2F2,2I1,2W1,1F3,1I1,1W1,2F3,");
  assert_holds(listed("dualpipe_v", 2, 2, 4), "(2F3;1B1)OVERLAP_F_B,2B2,1B2,2I3,1I3,2W3,1W3\n");
}

/* The reader of a file checks that every pass occurs once, and that the order can finish. */
Test(pipeline, every_built_in_order_is_whole_and_finishes) {
  for (int i = 0; i < 5 * 2 * 5 * 3 * 14; i++) {
    tr_pipeline_spec spec = {i % 5, i / 10 % 5 + 1, i / 50 % 3 + 1,
                             (int[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 20, 30, 60}[i / 150],
                             i / 5 % 2};
    tr_error error;
    if (!tr_check_schedule(spec, &error))
      continue;
    const tr_pipeline_order *order = tr_order_passes(test_arena(), spec);
    const tr_pipeline_order *again = tr_parse_pipeline(test_arena(), "list", spelt(order), &error);
    cr_assert(again, "%s, pp %d x %d, %d: %s", tr_pipeline_schedule_names[spec.schedule], spec.pp,
              spec.interleave, spec.microbatches, error.message);
    cr_assert_eq(again->microbatches, spec.microbatches);
    cr_assert_arr_eq(again->chunks, order->chunks, order->chunk_count * sizeof *order->chunks);
  }
}

Test(pipeline, an_orders_size_does_not_follow_the_batch) {
  for (int schedule = 0; tr_pipeline_schedule_names[schedule]; schedule++) {
    const tr_pipeline_order *few =
        tr_order_passes(test_arena(), (tr_pipeline_spec){schedule, 4, 2, 64});
    const tr_pipeline_order *many =
        tr_order_passes(test_arena(), (tr_pipeline_spec){schedule, 4, 2, 1 << 20});
    cr_assert_eq(many->stages[1].passes.count, few->stages[1].passes.count);
  }
}

/* With F = I = W = 2 for a stage and 8 microbatches, a stage is busy for 48. The first holds
 * `held` microbatches of its layers. */
Test(pipeline, bubbles_and_memory_are_the_published_ones) {
  const struct {
    const char *fields;
    double step, held;
  } cases[] = {{"", 66, 4},
               {"interleave=2", 57, 5.5},
               {"pipeline_schedule=gpipe", 66, 8},
               {"pipeline_schedule=zero_bubble", 54},
               {"pipeline_schedule=zero_bubble interleave=2", 51},
               {"pipeline_schedule=zb_v", 51},
               {"pipeline_schedule=dualpipe_v", 54}};
  tr_setting quick = {"chip.memory.bandwidth", "900 TB/s"};
  tr_error error;
  const tr_machine *machine = tr_machine_with(test_arena(), INSTANT_LINKS, &quick, 1, &error);
  double busy_us = ask_time_us(machine, EVEN "ranks=1 global_batch=128") / 4;
  double two_layers =
      2 * growth(TR_ACTIVATIONS_BYTES, EVEN "ranks=1 global_batch=16", "layers=1", "layers=2");
  for (int i = 0; i < 2 * TR_COUNT(cases); i++) {
    tr_answer answer = ask(machine, EVEN "ranks=4 pp=4 global_batch=128 %s %s", cases[i / 2].fields,
                           i % 2 ? "fidelity=estimate verify" : "");
    assert_near(number(&answer, TR_TIME_US), busy_us * cases[i / 2].step / 48, 0.01);
    if (cases[i / 2].held)
      assert_near(number(&answer, TR_ACTIVATIONS_BYTES), cases[i / 2].held * two_layers, 0.051);
  }
}

Test(pipeline, gpipes_memory_grows_with_the_batch) {
  const char *question = EVEN "ranks=4 pp=4 pipeline_schedule=gpipe fidelity=estimate";
  assert_near(growth(TR_ACTIVATIONS_BYTES, question, "global_batch=256", "global_batch=4096"),
              240 * growth(TR_ACTIVATIONS_BYTES, question, "global_batch=16", "global_batch=32"),
              1e-9);
}

#define FLAGS                                                                                      \
  "sim step --machine ideal --layers 4 --hidden 1024 --ffn 4096 --heads 8 --vocab 8 --seq 512 "    \
  "--ranks 2 --pp 2 --global-batch 2 "

static const char *with_file(const char *text) {
  return tr_format(test_arena(), FLAGS "--pipeline-file %s", scratch_file("own.csv", text));
}

Test(pipeline, a_file_runs_as_the_schedule_that_it_spells) {
  double gpipe_us = number_at(tilerank_json(FLAGS "--pipeline-schedule gpipe"), "time_us");
  const char *forms[] = {
      "0F0,0F1,0B0,0B1\n1F0,1F1,1B0,1B1\n",
      "\xef\xbb\xbf"
      "0UNSHARD, 0f0 ,0SEND_F0,0F1,,0B0,0B1,0REDUCE_GRAD\r\n,1RECV_F0,1F0,1F1,1B0,1B1,,\r\n\r\n",
      "0F0;0F1;0B0;0B1\n1F0;1F1;1B0;1B1\n", "0F0,0F1,0B1,0B0\n1F0,1F1,1B1,1B0\n"};
  for (int i = 0; i < TR_COUNT(forms); i++)
    assert_near(number_at(tilerank_json("%s --verify", with_file(forms[i])), "time_us"), gpipe_us,
                1e-9);
  cr_assert_gt(
      number_at(tilerank_json("%s --verify", with_file("0F0,0F1,0B0,0B1\n1F1,1F0,1B1,1B0\n")),
                "time_us"),
      1.1 * gpipe_us);
}

Test(pipeline, a_faulty_file_is_refused_with_its_cause) {
  static const char *const cases[][2] = {
      {"0F0,0B0,0F1,0B1\n1F0,1F1,1B0,1B1\n",
       "rank 0 waits at 0B0 for rank 1's backward pass of stage 1; rank 1 waits at 1F1"},
      {"0F0,0F1,0B0,0I1\n1F0,1B0,1F1,1B1\n", "stage 0 needs one F for microbatch 1"},
      {"0F0,0F0,0B0,0B1\n1F0,1B0,1F1,1B1\n", "0F0 appears twice"},
      {"0F0,0F1,0B0,1B1\n1F0,1B0,1F1,0B1\n", "in the rows of both"},
      {"0F0,0F1,0B0,0B1\n1F0,1X0\n", "own.csv:2: '1X0' is no pass"},
      {"0F0,0B0\n1F0,1B0\n", "set global_batch to 1"},
      {"0F0,0B0,0F1,0B1\n", "pp must be 1"},
      {"9999999F9999999\n", "most of their passes are missing"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_refused(with_file(cases[i][0]), cases[i][1]);
}

Test(pipeline, the_longest_chunk_of_a_split_sets_the_pace) {
  const char *question = EVEN "ranks=2 pp=2 fidelity=estimate";
  double uneven_us = growth(TR_TIME_US, tr_format(test_arena(), "%s layer_split=6+2", question),
                            "global_batch=160", "global_batch=320");
  assert_near(uneven_us, 1.5 * growth(TR_TIME_US, question, "global_batch=160", "global_batch=320"),
              0.005);
  assert_declined(IDEAL, EVEN "ranks=2 pp=2 global_batch=32 layer_split=6+3", TR_IMPOSSIBLE,
                  "adds up to 9");
  assert_declined(IDEAL, EVEN "ranks=2 pp=2 global_batch=32 layer_split=8", TR_IMPOSSIBLE,
                  "2 chunks");
}

/* The head has the weights of two layers, each of 4 + 3 x 4 squares of the hidden size. */
Test(pipeline, a_balanced_split_relieves_the_stage_with_the_head) {
  tr_answer answer =
      ask(IDEAL, EVEN "layers=10 vocab=524288 ranks=4 pp=4 global_batch=128 layer_split=balanced");
  cr_assert_str_eq(tr_text(&answer.row, TR_LAYER_SPLIT), "3+3+3+1");
}

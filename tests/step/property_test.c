/* What holds of every step, over seeded random layouts. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "tests/step/steps.h"

#define PICK(seed, ...)                                                                            \
  (const int[]){__VA_ARGS__}[tr_random(seed) % TR_COUNT(((const int[]){__VA_ARGS__}))]

#define PICK_TEXT(seed, ...)                                                                       \
  (const char *[]){__VA_ARGS__}[tr_random(seed) % TR_COUNT(((const char *[]){__VA_ARGS__}))]

/* Sets the microbatches of a replica. */
static const char *random_pipeline(uint64_t *seed, int pp, int most_rounds, int *microbatches) {
  const char *schedule =
      pp == 1 ? PICK_TEXT(seed, "1f1b", "1f1b", "gpipe", "zero_bubble")
              : PICK_TEXT(seed, "1f1b", "1f1b", "gpipe", "zero_bubble", "zb_v", "dualpipe_v");
  int interleave = strstr(schedule, "_v") ? 2 : pp > 1 ? PICK(seed, 1, 1, 2, 3) : 1;
  int layers = pp * interleave + (int)tr_random_between(seed, 0, 6);
  *microbatches = (int)(interleave > 1 ? pp * tr_random_between(seed, 1, most_rounds)
                                       : tr_random_between(seed, 1, (int64_t)most_rounds * pp));
  *microbatches += *schedule == 'd' ? pp : 0;
  return tr_format(test_arena(), "pp=%d pipeline_schedule=%s interleave=%d layers=%d %s", pp,
                   schedule, interleave, layers, PICK_TEXT(seed, "", "", "layer_split=balanced"));
}

static const char *random_kernels(uint64_t *seed, int cp) {
  const char *attention =
      cp > 1 ? PICK_TEXT(seed, "cp_mode=ring", "cp_mode=all_gather", "cp_mode=all_to_all")
             : PICK_TEXT(seed, "attention=flash", "attention=unfused");
  const char *recompute =
      PICK_TEXT(seed, "none", "none", "selective", "full", "per_op", "full recompute_layers=1",
                "selective recompute_modules=layernorm+mlp");
  const char *mlp = PICK_TEXT(seed, "gelu", "swiglu");
  int hidden = PICK(seed, 4096, 8192);
  return tr_format(test_arena(), "hidden=%d ffn=%d mlp=%s %s recompute=%s sequence_parallel=%s",
                   hidden, 4 * hidden, mlp, attention, recompute, PICK_TEXT(seed, "true", "false"));
}

static const char *random_step(uint64_t *seed, int most_rounds) {
  int tp = PICK(seed, 1, 2, 4, 8), cp = PICK(seed, 1, 1, 2), pp = PICK(seed, 1, 2, 4),
      dp = PICK(seed, 1, 2, 4);
  int microbatch = PICK(seed, 1, 2), zero = PICK(seed, 0, 1, 2, 3), microbatches;
  int shard_size = dp > 1 ? dp * cp / PICK(seed, 1, 1, 2) : cp;
  const char *pipeline = random_pipeline(seed, pp, most_rounds, &microbatches);
  const char *kernels = random_kernels(seed, cp), *order = PICK_TEXT(seed, "tp-dp-pp", "tp-pp-dp");
  return tr_format(test_arena(),
                   "op=step heads=32 vocab=32000 seq=4096 ranks=%d tp=%d cp=%d microbatch=%d "
                   "global_batch=%d zero=%d "
                   "shard_size=%d %s %s order=%s grad_overlap=%s",
                   tp * cp * pp * dp, tp, cp, microbatch, microbatches * microbatch * dp, zero,
                   shard_size, pipeline, kernels, order, PICK_TEXT(seed, "true", "true", "false"));
}

static void assert_parts_add_up(const tr_row *row) {
  double time_us = 0;
  int64_t bytes = 0;
  TR_EACH_FIELD (kind, TR_ROLE_TIME_KIND)
    time_us += tr_real(row, kind);
  for (tr_field_id kind = TR_WEIGHTS_BYTES; kind <= TR_BUFFERS_BYTES; kind++)
    bytes += tr_integer(row, kind);
  assert_near(time_us, tr_real(row, TR_TIME_US), 1e-9);
  cr_assert_eq(bytes, tr_integer(row, TR_PEAK_MEMORY_BYTES));
  cr_assert_lt(tr_real(row, TR_BOUND_US), tr_real(row, TR_TIME_US));
}

static void assert_agreement(const char *machine_name, uint64_t seed) {
  const tr_machine *machine = built_in_machine(machine_name);
  for (int trial = 0; trial < 30; trial++) {
    const char *step = random_step(&seed, 6);
    tr_row event = ask(machine, "%s", step).row;
    tr_row estimate = ask(machine, "%s fidelity=estimate", step).row;
    double error = tr_real(&estimate, TR_TIME_US) / tr_real(&event, TR_TIME_US) - 1;
    /* Flows that crowd each other on the network are what the estimate sees least well. */
    bool is_crowded = tr_real(&event, TR_EXPOSED_COMM_US) > 0.25 * tr_real(&event, TR_TIME_US);
    cr_expect_leq(fabs(error), is_crowded ? 0.15 : 0.03, "%+.1f%% for %s", 100 * error, step);
    assert_near(tr_real(&estimate, TR_BYTES_PER_RANK), tr_real(&event, TR_BYTES_PER_RANK), 1e-9);
    cr_assert_eq(tr_integer(&estimate, TR_MESSAGES), tr_integer(&event, TR_MESSAGES), "%s", step);
    cr_assert_eq(tr_integer(&estimate, TR_PEAK_MEMORY_BYTES),
                 tr_integer(&event, TR_PEAK_MEMORY_BYTES), "%s", step);
    assert_parts_add_up(&event);
    assert_parts_add_up(&estimate);
  }
}

Test(step_property, the_estimate_follows_the_engine_on_a100) {
  assert_agreement("a100-sxm", 1);
}

Test(step_property, the_estimate_follows_the_engine_on_h100) {
  assert_agreement("h100-sxm", 2);
}

Test(step_property, the_estimate_follows_the_engine_in_every_mode) {
  const char *const modes[] = {"tp=4 mode=2d", "tp=8 mode=2.5d depth=2", "tp=8 mode=3d"};
  for (int i = 0; i < TR_COUNT(modes); i++) {
    const char *step = tr_format(test_arena(),
                                 "op=step layers=3 hidden=8192 ffn=32768 heads=64 vocab=32000 "
                                 "seq=2048 ranks=32 pp=2 microbatch=4 global_batch=32 zero=1 %s",
                                 modes[i]);
    const tr_machine *h100 = built_in_machine("h100-sxm");
    assert_near(ask_time_us(h100, "%s fidelity=estimate", step), ask_time_us(h100, "%s", step),
                0.03);
  }
}

/* The first stage lies inside a node, and the third across two. */
Test(step_property, the_estimate_prices_each_stage_where_it_lies) {
  const char *step =
      unfitted("op=step mlp=swiglu layers=12 hidden=4096 ffn=16384 heads=32 vocab=32000 "
               "seq=4096 ranks=12 pp=4 microbatch=2 global_batch=36 zero=3");
  const tr_machine *a100 = built_in_machine("a100-sxm");
  assert_near(ask_time_us(a100, "%s fidelity=estimate", step), ask_time_us(a100, "%s", step), 0.05);
}

/* The first stage has 8 + 4 ranks on its nodes, and the second 4 + 8. */
Test(step_property, the_estimate_follows_stages_that_share_a_node) {
  const char *step = "op=step mlp=swiglu layers=25 hidden=8192 ffn=32768 heads=32 vocab=32000 "
                     "seq=4096 ranks=72 tp=2 pp=6 interleave=2 microbatch=2 global_batch=216 "
                     "zero=3 sequence_parallel=true";
  const tr_machine *h100 = built_in_machine("h100-sxm");
  assert_near(ask_time_us(h100, "%s fidelity=estimate", step), ask_time_us(h100, "%s", step), 0.03);
}

/* Gathering weights is the bottleneck here, and takes many rounds to use up the bubble. */
Test(step_property, the_estimate_waits_for_the_steady_state) {
  const char *step =
      unfitted("op=step layers=11 hidden=8192 ffn=32768 heads=64 vocab=128256 seq=4096 "
               "attention=unfused recompute=selective ranks=192 tp=8 pp=3 interleave=2 "
               "microbatch=2 global_batch=1152 zero=3");
  const tr_machine *a100 = built_in_machine("a100-sxm");
  tr_row estimate = ask(a100, "%s fidelity=estimate", step).row;
  assert_near(tr_real(&estimate, TR_TIME_US), ask_time_us(a100, "%s", step), 0.03);
  assert_parts_add_up(&estimate);
}

Test(step_property, folding_changes_nothing) {
  uint64_t seed = 3;
  const tr_machine *machine = built_in_machine("a100-sxm");
  for (int trial = 0; trial < 6; trial++) {
    const char *step = random_step(&seed, 1);
    cr_assert_eq(ask_time_us(machine, "%s", step), ask_time_us(machine, "%s fold=off", step), "%s",
                 step);
  }
}

Test(step_property, every_order_of_work_gives_the_serial_update) {
  uint64_t seed = 4;
  for (int trial = 0; trial < 24; trial++) {
    const char *step = random_step(&seed, 3);
    tr_answer answer = ask(built_in_machine("ideal"), "%s fidelity=estimate verify", step);
    cr_assert(tr_flag(&answer.row, TR_VERIFIED), "%s", step);
  }
}

#include "model/base/text.h"
#include "model/machine/framework.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The runs here are the model's own, under a framework whose costs the test chose. */

#define COLUMNS "machine,op,layers,hidden,ffn,heads,vocab,mlp,seq,global_batch,ranks,zero"

typedef struct {
  const char *machine;
  int hidden, seq;
} run;

static const char *stack(const char *name, const char *costs) {
  return scratch_file(tr_format(test_arena(), "%s.yaml", name),
                      tr_format(test_arena(), "format: 1\nname: %s\nfitted: {%s}\n", name, costs));
}

static const tr_node *answer_to(run r, const char *framework, const char *flags) {
  return tilerank_json("sim step --machine %s --layers 4 --hidden %d --ffn %d --heads 16 --vocab "
                       "8192 --mlp swiglu --seq %d --global-batch 16 --ranks 8 --zero 1 --fidelity "
                       "estimate --framework %s %s",
                       r.machine, r.hidden, 4 * r.hidden, r.seq, framework, flags);
}

/* The row up to its outcomes. */
static const char *cells_of(run r) {
  return tr_format(test_arena(), "%s,step,4,%d,%d,16,8192,swiglu,%d,16,8,1", r.machine, r.hidden,
                   4 * r.hidden, r.seq);
}

static void measure(const run *runs, int count, const char *framework, const char *memory) {
  const char *text = tr_format(test_arena(), COLUMNS ",time_us,%s\n", memory ? memory : "note");
  for (int i = 0; i < count; i++) {
    const tr_node *answer = answer_to(runs[i], framework, "");
    text = tr_format(test_arena(), "%s%s,%s,%s\n", text, cells_of(runs[i]),
                     text_at(answer, "time_us"), memory ? text_at(answer, memory) : "");
  }
  scratch_file("runs.csv", text);
}

static const tr_node *learn(const char *options) {
  return tilerank_json("calibrate runs.csv --framework %s -o ours.yaml %s",
                       stack("plain", "slowdown: 1"), options);
}

static tr_software learnt(void) {
  tr_error error;
  const tr_framework *framework =
      tr_framework_load(test_arena(), scratch_path("ours.yaml"), &error);
  cr_assert(framework, "%s", error.message);
  return framework->software;
}

static double reach(const tr_node *answer) {
  return number_at(answer, "high_us") / number_at(answer, "time_us");
}

static const run one = {"h100-sxm", 4096, 4096};
static const run several[] = {{"h100-sxm", 1024, 2048}, {"h100-sxm", 1024, 32768},
                              {"a100-sxm", 2048, 2048}, {"a100-sxm", 2048, 32768},
                              {"h100-sxm", 4096, 2048}, {"b200-sxm", 4096, 32768}};

Test(learn, one_run_moves_only_the_overall_rate_and_claims_little) {
  measure(&one, 1, stack("truth", "slowdown: 1.3"), NULL);
  const tr_node *report = learn("");
  cr_assert_eq(tr_node_length(tr_node_get(report, "parameters")), 1);
  cr_assert_null(tr_node_get(report, "held_out_error_pct"));
  assert_near(learnt().slowdown, 1.3, 0.01);
  const tr_node *answer = answer_to(one, "ours.yaml", "");
  assert_near(reach(answer), exp(2.92 * 0.08), 0.005); /* Student's t with 2 degrees of freedom */
  cr_assert_str_eq(text_at(answer, "evidence"), "ours: 1 row of runs.csv");
  cr_assert_str_eq(text_at(answer, "extrapolated"), "false");
}

Test(learn, runs_on_several_machines_tell_one_cost_from_another) {
  const char *truth = stack("truth", "slowdown: 1.1, attention_slowdown: 1.8");
  measure(several, 6, truth, NULL);
  const tr_node *report = learn("");
  assert_near(learnt().attention_slowdown / learnt().gemm_slowdown, 1.8, 0.1);
  cr_assert_gt(number_at(report, "base_error_pct"), 20);
  cr_assert_lt(number_at(report, "held_out_error_pct"), 4);
  run unseen = {"h200-sxm", 3072, 16384};
  const tr_node *answer = answer_to(unseen, "ours.yaml", "");
  assert_near(number_at(answer, "time_us"), number_at(answer_to(unseen, truth, ""), "time_us"),
              0.03);
  cr_assert_str_eq(text_at(answer, "extrapolated"), "true");
}

/* One model runs as the base says and one 1.25 times slower, so each misleads about the other. A
 * fold by row would see both, and halve the error. */
Test(learn, a_model_is_held_out_whole) {
  const char *text = COLUMNS ",time_us\n", *plain = stack("plain", "slowdown: 1");
  for (int i = 0; i < 8; i++) {
    run r = {"h100-sxm", i % 2 ? 2048 : 4096, 2048 << i / 2};
    text = tr_format(test_arena(), "%s%s,%.9g\n", text, cells_of(r),
                     number_at(answer_to(r, plain, ""), "time_us") * (i % 2 ? 1.25 : 1));
  }
  scratch_file("runs.csv", text);
  const tr_node *report = learn("--fit fitted.slowdown");
  cr_assert_eq(tr_node_length(tr_node_get(report, "by_model")), 2);
  assert_near(number_at(report, "held_out_error_pct"), (25 + 20) / 2.0, 0.05);
  const char *named = tr_format(
      test_arena(), "cd '%s' && sed '1s/$/,framework/; 1!s/$/,ours.yaml/' runs.csv >ours.csv",
      scratch_path(""));
  cr_assert_eq(system(named), 0);
  assert_near(
      number_at(tilerank_json("compare ours.csv --fidelity estimate"), "cross_validated_error_pct"),
      number_at(report, "held_out_error_pct"), 1e-6);
  double deviation = sqrt((2 * 0.08 * 0.08 + 2 * pow(log(1.25), 2)) / 4);
  assert_near(reach(answer_to(one, "ours.yaml", "")), exp(2.132 * deviation), 0.02);
}

Test(learn, measured_memory_teaches_the_allocator) {
  const char *truth = stack("truth", "allocator: {share: 0.2, bytes: 1 GB}");
  measure(several, 6, truth, "reserved_bytes");
  cr_assert_lt(number_at(tr_node_get(learn(""), "memory"), "held_out_error_pct"), 2);
  assert_near(learnt().allocator_share, 0.2, 0.1);
  assert_near(learnt().allocator_bytes, 1e9, 0.1);
}

Test(learn, a_peak_above_the_predicted_one_is_reserved_too) {
  const tr_node *answer = answer_to(one, stack("plain", "slowdown: 1"), "");
  double peak = 1.1 * number_at(answer, "peak_memory_bytes");
  scratch_file("runs.csv",
               tr_format(test_arena(), COLUMNS ",time_us,peak_memory_bytes\n%s,%s,%.0f\n",
                         cells_of(one), text_at(answer, "time_us"), peak));
  learn("");
  assert_near(number_at(answer_to(one, "ours.yaml", ""), "reserved_bytes"), peak, 0.01);
}

/* The reserve that leaves the run this many times its peak. */
static int64_t reserve_for(const tr_node *answer, double room) {
  return (int64_t)(built_in_machine(one.machine)->chip.memory_bytes -
                   room * number_at(answer, "peak_memory_bytes"));
}

static const tr_node *after_outcome(double room, const char *outcome_cells) {
  const tr_node *answer = answer_to(one, stack("plain", "slowdown: 1"), "");
  int64_t reserve = reserve_for(answer, room);
  scratch_file("runs.csv",
               tr_format(test_arena(),
                         COLUMNS ",memory_reserve,time_us,outcome\n%s,0,%s,\n%s,%" PRId64 ",%s\n",
                         cells_of(one), text_at(answer, "time_us"), cells_of(one), reserve,
                         outcome_cells));
  learn("");
  return answer_to(one, "ours.yaml", tr_format(test_arena(), "--memory-reserve %" PRId64, reserve));
}

Test(learn, a_run_that_ran_out_of_memory_no_longer_fits) {
  cr_assert_str_eq(text_at(after_outcome(1.1, ",oom"), "fits"), "false");
}

Test(learn, a_run_that_finished_is_at_worst_tight) {
  cr_assert_str_eq(text_at(after_outcome(0.9, "100000,ok"), "tight"), "true");
  assert_near(learnt().memory_margin, 0.1, 0.02);
}

Test(learn, refuses_what_is_not_one_stacks_steps) {
  scratch_file("gemm.csv", "machine,op,m,n,k,time_us\nh100-sxm,gemm,64,64,64,5\n");
  assert_refused("calibrate gemm.csv --framework megatron -o ours.yaml", "no row is a step");
  scratch_file("typo.csv", "machine,op,time_us\nh100-sxm,setp,5\n");
  assert_refused("calibrate typo.csv --framework megatron -o ours.yaml", "typo.csv:2");
  scratch_file("runs.csv",
               tr_format(test_arena(),
                         COLUMNS ",time_us,framework\n%s,1e5,megatron\n%s,2e5,torchtitan\n",
                         cells_of(one), cells_of(one)));
  assert_refused("calibrate runs.csv --framework megatron -o ours.yaml", "--only-related");
  assert_refused("calibrate runs.csv --framework megatron --set fitted.slowdwon=2 -o ours.yaml",
                 "fitted.slowdown");
  assert_refused("calibrate runs.csv -o ours.yaml", "--framework");
  cr_assert_neq(access(scratch_path("ours.yaml"), F_OK), 0);
  cr_assert_eq(number_at(tilerank_json(
                             "calibrate runs.csv --framework megatron --only-related -o ours.yaml"),
                         "rows"),
               1);
  assert_holds(tilerank("calibrate runs.csv --machine h100-sxm -o chip.yaml").err, "--framework");
}

Test(learn, the_interval_widens_far_from_the_runs) {
  measure(&one, 1, stack("truth", "slowdown: 1"), NULL);
  learn("");
  double usual = reach(answer_to(one, "ours.yaml", ""));
  assert_near(reach(answer_to((run){"b200-sxm", 4096, 4096}, "ours.yaml", "")), pow(usual, 1.5),
              1e-4);
  assert_near(reach(answer_to(one, "ours.yaml", "--experts 8 --top-k 2 --expert-ffn 1024")),
              usual * usual, 1e-4);
  assert_near(reach(answer_to(one, "ours.yaml", "--tp 4 --mode 2d --microbatch 2")), usual * usual,
              1e-4);
}

Test(learn, a_built_in_framework_has_an_interval_if_it_was_measured) {
  cr_assert_eq(number_at(answer_to(one, "any", ""), "high_us"),
               number_at(answer_to(one, "megatron", ""), "high_us"));
  const char *fitted[] = {"megatron", "megatron-2022", "torchtitan", "torchtitan-eager"};
  for (size_t i = 0; i < sizeof fitted / sizeof *fitted; i++)
    cr_assert_gt(reach(answer_to(one, fitted[i], "")), 1.05);
  cr_assert_str_eq(text_at(answer_to(one, "colossal", ""), "evidence"),
                   "none: no step under colossal was measured");
}

/* The built-in machines and frameworks against data/measurements. Each limit lies a little above
 * the error that `./run validate` prints, so a change that costs accuracy must say so here. */
#include "model/base/integer.h"
#include "tests/support/support.h"

#include <glob.h>

#define FOLDER TR_CHECKOUT "/data/measurements/"

typedef struct {
  const char *table;
  double most_error_pct;
} limit;

static const limit kernels[] = {
    {"attention-a100.sample", 4.5},
    {"attention-b200.sample", 10},
    {"attention-flash2", 3.5},
    {"attention-h100.sample", 10.5},
    {"attention-mla-b200", 10},
    {"attention-mla-h100", 10},
    {"attention-training", 7},
    {"collectives-a100", 5},
    {"collectives-b200", 4.5},
    {"collectives-h100-10-nodes-2-each", 2.5},
    {"collectives-h100-10-nodes", 3.5},
    {"collectives-h100", 6},
    {"collectives-mi300x", 6.5},
    {"collectives-nvl72.sample", 9.5},
    {"dispatch-b200.sample", 7},
    {"dispatch-h100-nodes", 9},
    {"dispatch-h100.sample", 6},
    {"dispatch-nvl72.sample", 10},
    {"gemm-a100.sample", 5.5},
    {"gemm-b200.sample", 6.5},
    {"gemm-fp4-b200.sample", 7},
    {"gemm-fp8-b200.sample", 6},
    {"gemm-fp8-block-h100.sample", 14.5},
    {"gemm-fp8-h100.sample", 4.5},
    {"gemm-gb200.sample", 7},
    {"gemm-h100.sample", 5.5},
    {"gemm-l40s.sample", 12.5},
    {"gemm-mi300x", 22},
    {"moe-b200.sample", 14.5},
    {"moe-fp8-b200.sample", 10.5},
    {"moe-fp8-h100.sample", 16},
    {"moe-h100.sample", 12.5},
    {"published", 9.5},
};

static const limit fitted_steps[] = {
    {"step-megatron-a100", 2.5}, {"step-megatron-dense", 4.5}, {"step-megatron-experts", 14},
    {"step-torchtitan", 3.5},    {"step-zero-bubble", 2},
};

/* No built-in framework was fitted to the times of these two. */
#define FOUNDRY FOLDER "step-llm-foundry.csv"
#define ONE_NODE FOLDER "step-one-b200-node.csv"

static void expect_within(const limit *limits, int count, const char *options) {
  for (const limit *own = limits; own < limits + count; own++) {
    const tr_node *summary = tilerank_json("compare '" FOLDER "%s.csv' %s", own->table, options);
    double error = number_at(summary, "mean_error_pct"),
           inside = number_at(summary, "inside_interval_pct");
    cr_expect_eq(number_at(summary, "impossible_rows"), 0, "%s: rows cannot run", own->table);
    cr_expect_leq(error, own->most_error_pct, "%s: the error is %.1f%%", own->table, error);
    cr_expect_geq(inside, 85, "%s: %.0f%% lie in their interval", own->table, inside);
  }
}

Test(published, kernels_and_collectives_keep_their_errors) {
  expect_within(kernels, TR_COUNT(kernels), "");
}

Test(published, steps_keep_their_errors) {
  expect_within(fitted_steps, TR_COUNT(fitted_steps), "--fidelity estimate");
}

Test(published, allocated_memory_keeps_its_error) {
  const tr_node *summary = tilerank_json("compare '" ONE_NODE "' --fidelity estimate");
  const tr_node *peak = tr_node_item(tr_node_get(summary, "parts"), 0);
  cr_assert_str_eq(text_at(peak, "part"), "peak_memory_bytes");
  cr_assert_leq(number_at(peak, "mean_error_pct"), 1);
}

Test(published, another_stack_is_learnt) {
  const tr_node *report =
      tilerank_json("calibrate '" FOUNDRY "' --framework torchtitan-eager -o ours.yaml "
                    "--fit fitted.slowdown --fit fitted.attention_slowdown");
  cr_assert_leq(number_at(report, "held_out_error_pct"), 5.5);
}

Test(published, every_table_has_a_limit) {
  glob_t tables;
  cr_assert_eq(glob(FOLDER "*.csv", 0, NULL, &tables), 0);
  cr_expect_eq(tables.gl_pathc, TR_COUNT(kernels) + TR_COUNT(fitted_steps) + 2);
  globfree(&tables);
}

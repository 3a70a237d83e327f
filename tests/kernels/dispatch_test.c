/* Dispatch and combine: how far tokens go, what that costs, and that the plans move the right rows.
 */
#include "model/base/random.h"
#include "sim/engine/engine.h"
#include "sim/ops/experts/proof.h"
#include "sim/schedule/estimate.h"
#include "sim/schedule/experts/deduplicated.h"
#include "sim/schedule/experts/routes.h"
#include "tests/support/ask.h"

static tr_reach reach(int experts, int top_k, int nodes, int ranks_per_node, int limit) {
  return tr_expected_reach(test_arena(),
                           (tr_router_shape){experts, top_k, nodes, ranks_per_node, limit});
}

static tr_site site_on(const tr_machine *machine, int ranks, int ranks_per_node) {
  tr_cluster *cluster = TR_NEW(test_arena(), tr_cluster);
  tr_error error;
  cr_assert(
      tr_place(test_arena(), machine, (tr_placement){ranks, ranks_per_node}, cluster, &error));
  return (tr_site){test_arena(), cluster, {1, ranks}};
}

/* n (1 - C(E - E/n, k) / C(E, k)). */
Test(dispatch, a_token_reaches_the_hypergeometric_count) {
  assert_near(reach(8, 2, 1, 4, 1).ranks, 13.0 / 7, 1e-12);
  assert_near(reach(256, 8, 8, 8, 8).nodes, 5.29465, 1e-5);
  assert_near(reach(256, 8, 8, 8, 8).ranks, 7.67575, 1e-5);
  assert_near(reach(256, 8, 8, 8, 1).ranks, reach(32, 8, 1, 8, 1).ranks, 1e-12);
}

Test(dispatch, drawn_tokens_keep_the_limit_and_reach_as_far_as_expected) {
  enum { TOKENS = 20000 };
  tr_router_shape shape = {256, 8, 8, 8, 4};
  uint64_t seed = 5;
  tr_reach sum = {0};
  for (int token = 0; token < TOKENS; token++) {
    int ranks[8];
    uint64_t rank_bits = 0, node_bits = 0;
    tr_draw_ranks(shape, &seed, ranks);
    for (int i = 0; i < 8; i++) {
      rank_bits |= UINT64_C(1) << ranks[i];
      node_bits |= UINT64_C(1) << ranks[i] / 8;
    }
    cr_assert_leq(__builtin_popcountll(node_bits), 4);
    sum.nodes += __builtin_popcountll(node_bits);
    sum.ranks += __builtin_popcountll(rank_bits);
  }
  assert_near(sum.nodes / TOKENS, reach(256, 8, 8, 8, 4).nodes, 0.003);
  assert_near(sum.ranks / TOKENS, reach(256, 8, 8, 8, 4).ranks, 0.003);
}

/* A rank's tokens are 2 MB, and its port moves 50 GB/s after 1 us. */
Test(dispatch, bytes_and_time_follow_the_copies) {
  const tr_machine *ideal = built_in_machine("ideal");
  const char *layer = "ranks=4 tokens=1000 hidden=1000 experts=8 top_k=2";
  assert_near(ask_time_us(ideal, "op=dispatch %s dispatcher=all_to_all", layer), 1 + 60, 1e-6);
  tr_row row = ask(ideal, "op=combine %s dispatcher=auto", layer).row;
  cr_assert_str_eq(tr_text(&row, TR_CHOSEN_DISPATCHER), "deduplicated");
  assert_near(tr_real(&row, TR_BYTES_PER_RANK), 2e6 * 13 / 7 * 3 / 4, 1e-6);
  assert_near(tr_real(&row, TR_TIME_US), 1 + 60.0 * 13 / 14, 1e-6);
}

Test(dispatch, imbalance_scales_the_bytes_and_a_strided_group_folds) {
  tr_site site = site_on(built_in_machine("h100-sxm"), 1024, 0);
  site.group = (tr_group){2, 128};
  tr_dispatch spec = {4096, 7168, 2, 256, 8, .dispatcher = TR_DISPATCHER_DEDUPLICATED};
  tr_error error;
  const tr_plan *even = tr_plan_dispatch(site, spec, &error)->plan;
  spec.imbalance = 1.5;
  const tr_plan *skewed = tr_plan_dispatch(site, spec, &error)->plan;
  tr_reach far = reach(256, 8, 32, 4, 32);
  double rows = 4096 * (far.nodes * 31 / 32 + far.ranks * 3 / 4);
  assert_near(even->estimate.bytes_per_rank, rows * 7168 * 2, 1e-9);
  assert_near(skewed->estimate.bytes_per_rank, 1.5 * rows * 7168 * 2, 1e-9);
  cr_assert_eq(tr_count_representatives(site, skewed), 1);
}

static const tr_kernel sweep = {TR_KERNEL_STREAM, "sweep", TR_OTHER_KERNEL_TIME, .bytes = 1 << 27};

/* The exchange starts first, and the second sweep beside it. */
static bool emit_beside(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  if (at.stream == 0)
    return at.step == 0 && tr_call(batch, plan->callees, NULL, 0);
  return at.step < 2 && tr_run(batch, &sweep, NULL, 0);
}

static double compute_beside_s(int sms) {
  tr_site site = site_on(built_in_machine("h100-sxm"), 8, 0);
  tr_plan plan = {"beside", 8, 2, .emit = emit_beside};
  tr_dispatch spec = {4096, 7168, 2, 256, 8, .dispatcher = TR_DISPATCHER_DEDUPLICATED, .sms = sms};
  tr_error error;
  tr_outcome run;
  const tr_dispatch_plan *dispatch = tr_plan_dispatch(site, spec, &error);
  cr_assert(dispatch);
  tr_add_callee(test_arena(), &plan, dispatch->plan, site.group);
  cr_assert(tr_simulate(test_arena(), site.cluster, &(tr_callee){&plan, site.group},
                        (tr_engine_options){0}, &run, &error));
  return tr_summarise(&run, 8).compute_s;
}

Test(dispatch, its_sms_are_lost_to_other_kernels) {
  cr_assert_gt(compute_beside_s(120), 3 * compute_beside_s(12));
}

static const tr_dispatch_plan *plan_drawn(uint64_t *seed, bool combine) {
  int nodes = (int)tr_random_between(seed, 1, 5), on_node = (int)tr_random_between(seed, 1, 4);
  tr_site site = site_on(built_in_machine("h100-sxm"), nodes * on_node, on_node);
  tr_dispatch spec = {INT64_C(1) << tr_random_between(seed, 0, 14),
                      4096,
                      2,
                      4 * nodes * on_node,
                      (int)tr_random_between(seed, 1, 4),
                      combine,
                      TR_DISPATCHER_DEDUPLICATED};
  spec.node_limit = (int)tr_random_between(seed, 0, 3);
  tr_router_shape shape;
  tr_error error;
  cr_assert(tr_find_router_shape(site, &spec, &shape, &error), "%s", error.message);
  spec.drawn = tr_draw_tokens(test_arena(), shape, 23, 2);
  return tr_plan_dispatch(site, spec, &error);
}

Test(dispatch, every_plan_is_proved) {
  uint64_t seed = 11;
  tr_error error;
  for (int i = 0; i < 60; i++)
    cr_assert(tr_prove(tr_deduplicated_proof(test_arena(), plan_drawn(&seed, i % 2)), &error),
              "case %d: %s", i, error.message);
}

static bool (*honest_emit)(const tr_plan *, tr_cursor, tr_batch *);

static bool emit_without_waits(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  bool goes_on = honest_emit(plan, at, batch);
  for (int64_t i = 0; at.stream == 1 && i < batch->actions.count; i++)
    batch->actions.items[i].wait_count = 0;
  return goes_on;
}

Test(dispatch, a_relay_that_does_not_wait_is_caught) {
  uint64_t seed = 12;
  tr_error error;
  for (int caught = 0; caught < 4;) {
    const tr_dispatch_plan *made = plan_drawn(&seed, caught % 2);
    if (made->plan->buffer_count <= TR_RELAYED_ROWS)
      continue;
    honest_emit = made->plan->emit;
    ((tr_plan *)made->plan)->emit = emit_without_waits;
    cr_assert_not(tr_prove(tr_deduplicated_proof(test_arena(), made), &error));
    caught++;
  }
}

Test(dispatch, bad_questions_name_their_field) {
  const tr_machine *gpu = built_in_machine("h100-sxm");
#define LAYER "op=dispatch tokens=64 hidden=64 experts=48 top_k=8 "
  assert_declined(gpu, LAYER "ranks=5", TR_IMPOSSIBLE, "ranks 5 does not divide");
  assert_declined(gpu, LAYER "ranks=12", TR_IMPOSSIBLE, "use all_to_all");
  assert_declined(gpu, LAYER "ranks=8 ranks_per_node=1 node_limit=1", TR_IMPOSSIBLE, "node_limit");
  assert_declined(gpu, LAYER "ranks=8 sms=500", TR_IMPOSSIBLE, "sms");
  tr_row row = ask(gpu, LAYER "ranks=12 dispatcher=auto verify").row;
  cr_assert(tr_flag(&row, TR_VERIFIED));
}

/* Collectives across nodes, with a library. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "model/machine/machine_file.h"
#include "sim/schedule/collective/pipeline.h"
#include "tests/support/ask.h"

/* Nodes of 4 on ports of 10 GB/s. A hop takes 1 us within a node and 9 us between two; nothing else
 * costs time, so `extra` shows one mechanism at a time. */
static const tr_machine *bare_library(const char *node, const char *extra) {
  static const char text[] =
      "format: 1\nname: bare\n"
      "chip: {kind: gpu, sms: 8, peak: {bf16: 1 PFLOP/s}, memory: {size: 1 TB, bandwidth: 1 "
      "PB/s}}\n"
      "library: {rings: 4, protocols: [ll], %s, fitted: {launch: 0 s, launch_ramp: 0 s,\n"
      "  ll_efficiency: 1, gather_copy: 0, reduce_copy: 0}}\n"
      "fabric:\n"
      "- {%s, size: 4, latency: 1 us, fitted: {handshake: 0 s, efficiency: 1}}\n"
      "- {topology: switch, size: 64, bandwidth: 10 GB/s, latency: 9 us, network: true, fitted:\n"
      "  {handshake: 0 s, efficiency: 1, gap: 0 s, staging: 0 s, crowding: 0, tree_chunk: 1 B,\n"
      "   tree_efficiency: 1, pat_efficiency: 0.5, pat_block: 2 us}}\n";
  tr_error error;
  const tr_machine *machine =
      tr_machine_parse(test_arena(), "bare", tr_format(test_arena(), text, extra, node), &error);
  cr_assert(machine, "%s", error.message);
  return machine;
}

#define SWITCHED "topology: switch, bandwidth: 1 TB/s"

Test(across_nodes, a_pipelined_ring_moves_at_the_mean_latency_or_at_its_links) {
  const tr_machine *pipelined = bare_library(SWITCHED, "pipelines: true");
  const char *format = "op=all_gather ranks=16 algorithm=ring bytes=%s";
  assert_near(ask_time_us(pipelined, format, "64"), 15 * (9 + 3 * 1) / 4.0, 1e-4);
  /* Each of 4 rings sends 40 kB a step, which drains in 4 us. */
  assert_near(ask_time_us(pipelined, format, "2560kB"), 15 * hypot(3, 4), 1e-4);
  assert_near(ask_time_us(bare_library(SWITCHED, "pipelines: false"), format, "2560kB"),
              15 * (9 + 4), 1e-4);
}

Test(across_nodes, rings_through_a_full_mesh_share_no_link) {
  const tr_machine *mesh = bare_library("topology: full_mesh, bandwidth: 10 GB/s", "pipelines: no");
  assert_near(ask_time_us(mesh, "op=all_gather ranks=8 algorithm=ring bytes=32MB"), 7 * (9 + 100),
              1e-6);
}

/* Six ranks send 1, 2 and 2 blocks of 100 kB, at half of a port's rate. */
Test(across_nodes, pat_pays_a_latency_for_each_doubling) {
  const tr_machine *machine = bare_library(SWITCHED, "pat: true");
  assert_near(
      ask_time_us(machine, "op=all_gather ranks=6 ranks_per_node=1 bytes=600kB algorithm=pat"),
      3 * 9 + 5 * (20 + 2), 1e-6);
  const char *format = "op=reduce_scatter ranks=64 ranks_per_node=%d bytes=%s";
  const struct {
    int node_ranks;
    const char *bytes, *chosen;
  } cases[] = {{1, "1kB", "pat"}, {1, "1GB", "ring"}, {2, "1kB", "ring"}};
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_answer answer = ask(machine, format, cases[i].node_ranks, cases[i].bytes);
    cr_assert_str_eq(tr_text(&answer.row, TR_CHOSEN_ALGORITHM), cases[i].chosen);
  }
}

/* 1 MB passes 7 hops in 9 segments of 11.1 us, and only the first waits the latencies. */
Test(across_nodes, a_chain_pays_each_latency_once) {
  const tr_machine *machine = bare_library(SWITCHED, "pipelines: true");
  assert_near(ask_time_us(machine, "op=broadcast ranks=8 ranks_per_node=1 bytes=1MB"),
              7 * 9 + (9 + 6) * 100.0 / 9, 1e-6);
}

Test(across_nodes, the_library_gives_up_its_trees_on_large_buffers_but_not_on_two_nodes) {
  const tr_machine *h100 = built_in_machine("h100-sxm");
  const char *const cases[][2] = {{"ranks=80 bytes=8kB", "tree"},
                                  {"ranks=80 bytes=1GiB", "nvls_tree"},
                                  {"ranks=80 bytes=8GiB", "ring"},
                                  {"ranks=16 bytes=8GiB", "nvls_tree"}};
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_answer answer = ask(h100, "op=all_reduce fidelity=estimate %s", cases[i][0]);
    cr_assert_str_eq(tr_text(&answer.row, TR_CHOSEN_ALGORITHM), cases[i][1], "%s", cases[i][0]);
  }
}

Test(across_nodes, the_hops_of_a_tree_are_paid_on_the_links) {
  const char *question = "sim all_reduce --machine h100-sxm --ranks 256 --bytes 32MiB";
  const tr_node *answer = tilerank_json("%s", question);
  const tr_node *slow = tilerank_json("%s --set 'fabric.1.bandwidth=25 GB/s'", question);
  cr_assert_lt(number_at(answer, "overhead_us"), 0.15 * number_at(answer, "time_us"));
  cr_assert_gt(number_at(slow, "time_us"), 1.5 * number_at(answer, "time_us"));
}

Test(across_nodes, every_placement_is_right_and_folds_exactly) {
  static const char *const machines[] = {"h100-sxm", "mi300x", "gb200-nvl72"};
  static const char *const questions[] = {
      "op=all_reduce algorithm=ring",      "op=all_reduce algorithm=tree",
      "op=all_gather algorithm=pat",       "op=reduce_scatter algorithm=pat",
      "op=all_reduce algorithm=nvls_tree", "op=reduce algorithm=ring"};
  uint64_t seed = 5;
  for (int i = 0; i < 3 * TR_COUNT(questions); i++) {
    const char *name = machines[i % 3], *own = questions[i / 3];
    const tr_machine *machine = built_in_machine(strstr(own, "nvls") ? "h100-sxm" : name);
    int node_ranks = (int)tr_random_between(&seed, 5, 8),
        nodes = (int)tr_random_between(&seed, 2, 5);
    const char *question = tr_format(
        test_arena(), "%s ranks=%d ranks_per_node=%d bytes=%d rings=%d", own, nodes * node_ranks,
        node_ranks, (int)tr_random_between(&seed, 1, 3000000), i % 2 ? node_ranks : 2);
    tr_answer answer = ask(machine, "%s verify", question);
    double time_us = tr_real(&answer.row, TR_TIME_US);
    cr_assert(tr_flag(&answer.row, TR_VERIFIED));
    cr_assert_geq(time_us, tr_real(&answer.row, TR_BOUND_US), "%s on %s", question, name);
    cr_assert_eq(ask_time_us(machine, "%s fold=off", question), time_us, "%s on %s", question,
                 name);
  }
}

Test(across_nodes, large_gathers_fold_to_a_few_ranks) {
  const char *const cases[][2] = {{"h100-sxm", ""},
                                  {"h100-sxm", "ranks_per_node=4"},
                                  {"mi300x", ""},
                                  {"h100-sxm", "ranks_per_node=1"},
                                  {"gb200-nvl72", ""}};
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_answer answer = ask(built_in_machine(cases[i][0]),
                           "op=all_gather ranks=256 bytes=1GB trace %s", cases[i][1]);
    cr_assert_geq(answer.trace->fold_factor, 256 / 4, "%s %s", cases[i][0], cases[i][1]);
  }
}

static int half_of(const tr_machine *machine, int world, tr_group group, int node_ranks) {
  tr_cluster cluster;
  tr_error error;
  cr_assert(tr_place(test_arena(), machine, (tr_placement){world}, &cluster, &error));
  return tr_find_half((tr_site){test_arena(), &cluster, group}, node_ranks);
}

#define FOUR SWITCHED ", size: 4, latency: 1 us"

/* To fold, a double tree reorders its nodes. That must not move an edge to another level. */
Test(across_nodes, a_tree_reorders_only_nodes_that_are_equally_far_apart) {
  const tr_machine *leaves = ideal_on("[{" FOUR "}, {" FOUR "}, {" FOUR "}]");
  const tr_machine *shared_ports = ideal_on("[{" FOUR ", ranks_per_port: 2}]");
  cr_assert_eq(half_of(leaves, 16, (tr_group){1, 16}, 4), 8);
  cr_assert_eq(half_of(leaves, 64, (tr_group){16, 4}, 1), 2);
  cr_assert_eq(half_of(leaves, 32, (tr_group){1, 32}, 4), 0, "some nodes share a leaf");
  cr_assert_eq(half_of(leaves, 12, (tr_group){3, 4}, 1), 0, "some ranks share a node");
  cr_assert_eq(half_of(shared_ports, 4, (tr_group){1, 4}, 1), 0);
}

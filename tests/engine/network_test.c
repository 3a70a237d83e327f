/* Max-min sharing against answers worked out by hand. A port carries 1,000 bytes a microsecond. */
#include "sim/schedule/collective/collective.h"
#include "tests/engine/traffic.h"

#define SWITCH "[{topology: switch, size: 64, bandwidth: 1 GB/s, latency: 1 us}]"

Test(network, a_message_waits_its_latency_and_then_drains) {
  assert_arrivals(SWITCH, 2, {0, 1, 5000, 6});
}

Test(network, a_port_is_duplex) {
  assert_arrivals(SWITCH, 2, {0, 1, 5000, 6}, {1, 0, 5000, 6});
}

Test(network, a_departure_frees_its_share) {
  assert_arrivals(SWITCH, 3, {0, 2, 1000, 3}, {1, 2, 3000, 5});
}

/* Three flows into rank 3 get a third each, which leaves two thirds of rank 0's port to the fourth.
 * It has 2,000 bytes to go when they end, 3 us after their start. */
Test(network, what_one_flow_cannot_use_goes_to_another) {
  assert_arrivals(SWITCH, 5, {0, 3, 1000, 4}, {1, 3, 1000, 4}, {2, 3, 1000, 4}, {0, 4, 4000, 6});
}

/* Each has a third of the port for 3 us, then two have a half for 2 us, and the last has it all. */
Test(network, messages_on_one_route_end_in_the_order_of_their_sizes) {
  assert_arrivals(SWITCH, 2, {0, 1, 4000, 8}, {0, 1, 1000, 4}, {0, 1, 2000, 6});
}

/* Three of the four messages into rank 2 take one route, and so three quarters of its port. */
Test(network, a_route_has_a_share_for_each_of_its_messages) {
  assert_arrivals(SWITCH, 3, {0, 2, 1000, 5}, {0, 2, 1000, 5}, {0, 2, 1000, 5}, {1, 2, 2000, 6});
}

/* The second comes from two hops away, and so starts when the first has sent 1,000 bytes. */
Test(network, an_arrival_takes_its_share) {
  assert_arrivals("[{topology: ring, size: 8, bandwidth: 1 GB/s, latency: 1 us}]", 8,
                  {1, 2, 2000, 4}, {0, 2, 3000, 6});
}

/* Progressive filling in real numbers, solved again at every departure. */
static void fill(const transfer *flows, int count, const double *left, double *rates) {
  double spare[2][64];
  for (int rank = 0; rank < 64; rank++)
    spare[0][rank] = spare[1][rank] = 1000;
  memset(rates, 0, count * sizeof *rates);
  for (double step = 0; isfinite(step);) {
    int users[2][64] = {0};
    bool *grows = TR_ARRAY(test_arena(), bool, count);
    for (int i = 0; i < count; i++) {
      grows[i] = left[i] > 1e-6 && spare[0][flows[i].from] > 1e-9 && spare[1][flows[i].to] > 1e-9;
      users[0][flows[i].from] += grows[i];
      users[1][flows[i].to] += grows[i];
    }
    step = INFINITY;
    for (int side = 0; side < 2; side++)
      for (int rank = 0; rank < 64; rank++)
        step = users[side][rank] ? fmin(step, spare[side][rank] / users[side][rank]) : step;
    for (int i = 0; i < count; i++)
      if (grows[i]) {
        rates[i] += step;
        spare[0][flows[i].from] -= step;
        spare[1][flows[i].to] -= step;
      }
  }
}

static void work_out_arrivals(transfer *flows, int count) {
  double *left = TR_ARRAY(test_arena(), double, count);
  double *rates = TR_ARRAY(test_arena(), double, count);
  for (int i = 0; i < count; i++)
    left[i] = flows[i].bytes;
  for (double now_us = 1, step_us = 0; isfinite(step_us);) {
    fill(flows, count, left, rates);
    step_us = INFINITY;
    for (int i = 0; i < count; i++)
      step_us = rates[i] > 0 ? fmin(step_us, left[i] / rates[i]) : step_us;
    now_us += step_us;
    for (int i = 0; i < count; i++)
      if (rates[i] > 0) {
        left[i] -= rates[i] * step_us;
        flows[i].arrival_us = now_us;
      }
  }
}

Test(network, random_traffic_matches_plain_progressive_filling) {
  for (uint64_t seed = 1; seed <= 30; seed++) {
    uint64_t state = seed;
    int ranks = draw(&state, 2, 12), count = draw(&state, 1, 40);
    transfer *flows = random_transfers(&state, ranks, count);
    work_out_arrivals(flows, count);
    expect_arrivals(site_of(ideal_on(SWITCH), (tr_placement){ranks}), flows, count, 1e-5);
  }
}

/* Over 1,000 coupled flows, of only 40 sizes, which keeps the plain solver quick. */
Test(network, a_deferred_solve_costs_under_one_percent) {
  enum { RANKS = 64, COUNT = 1400 };
  uint64_t state = 5;
  transfer *flows = random_transfers(&state, RANKS, COUNT);
  for (int i = 0; i < COUNT; i++)
    flows[i].bytes = 100000 + i % 40 * 100;
  work_out_arrivals(flows, COUNT);
  expect_arrivals(site_of(ideal_on(SWITCH), (tr_placement){RANKS}), flows, COUNT, 0.01);
}

static void check_laws(tr_site site, const transfer *flows, int count) {
  tr_outcome run = simulate(site, transfer_plan(site.group.size, flows, count),
                            (tr_engine_options){.fold = true});
  double sent = 0, carried = 0, routed = 0;
  tr_router router = {site.cluster, {test_arena()}};
  for (int i = 0; i < count; i++) {
    tr_find_route(&router, flows[i].from, flows[i].to);
    sent += flows[i].bytes;
    routed += flows[i].bytes * (double)router.hops.count;
  }
  for (int64_t i = 0; i < run.links.count; i++) {
    tr_link_load load = run.links.items[i];
    carried += load.wire_bytes;
    cr_assert_leq(load.wire_bytes, load.hop.bandwidth * run.time_ps * 1e-12);
  }
  cr_assert_eq(run.messages, count);
  cr_assert_eq(run.received_bytes, sent);
  cr_assert_eq(carried, routed);
}

Test(network, bytes_are_conserved_and_no_link_is_over_capacity) {
  uint64_t state = 1;
  for (int i = 0; i < TEST_FABRICS; i++)
    for (int round = 0; round < 6; round++) {
      int ranks = draw(&state, 2, TEST_FABRIC_RANKS);
      int count = round ? draw(&state, 1, 60) : 1100;
      check_laws(site_of(ideal_on(test_fabrics[i]), (tr_placement){ranks}),
                 random_transfers(&state, ranks, count), count);
    }
}

/* A tree couples all its flows, but a change moves few rates. Solving them all at each change would
 * take several times this many events. */
Test(network, a_change_costs_only_as_far_as_it_reaches) {
  tr_site site = site_of(built_in_machine("ideal"), (tr_placement){400});
  tr_error error;
  const tr_collective_plan *tree = tr_plan_collective(
      site, (tr_collective){TR_ALL_REDUCE, 1 << 27, 1, 1, .algorithm = TR_ALGORITHM_TREE}, &error);
  cr_assert(tree, "%s", error.message);
  tr_outcome run = simulate(site, &tree->plan, (tr_engine_options){.most_events = 10000000});
  cr_assert_gt(run.messages, 4L * 399);
}

#include "model/cost/message_cost.h"

#include "model/base/random.h"
#include "model/machine/machine_file.h"
#include "tests/support/support.h"

/* Round values on two levels: a reducing switch of 100 GB/s, and a network of 10 GB/s. */
static tr_machine round_machine(void) {
  tr_machine machine = {.chip = {TR_CHIP_GPU}, .level_count = 2};
  machine.chip.gpu.overlap = (tr_overlap_fit){.decomposed_launch_s = 10e-6,
                                              .host_call_s = 1e-6,
                                              .fused_launch_s = 30e-6,
                                              .fused_scatter_launch_s = 50e-6,
                                              .copy_latency_s = 3e-6,
                                              .copy_efficiency = 0.5,
                                              .store_efficiency = 0.25};
  machine.library = (tr_library){
      .sms = 16, .protocol_count = 2, .protocols = {{"simple", TR_SIMPLE}, {"ll", TR_LL}}};
  machine.library.fitted = (tr_library_fit){.launch_s = 5e-6,
                                            .launch_ramp_s = 2e-6,
                                            .simple_launch_s = 10e-6,
                                            .simple_hop_s = 1e-6,
                                            .ll_efficiency = 0.5,
                                            .gather_copy = 0.5,
                                            .p2p_launch_s = 7e-6,
                                            .p2p_peer_s = 1e-6,
                                            .p2p_staging_s = 4e-6,
                                            .p2p_fill_s = 2.5e-6};
  machine.levels[0] = (tr_level){.size = 8, .bandwidth = 100e9, .latency_s = 1e-6, .reduces = true};
  machine.levels[0].fitted = (tr_level_fit){.handshake_s = 0.5e-6,
                                            .efficiency = 0.8,
                                            .p2p_efficiency = 0.5,
                                            .switch_launch_s = 50e-6,
                                            .switch_efficiency = 0.5};
  machine.levels[1] = (tr_level){.size = 8, .bandwidth = 10e9, .latency_s = 2e-6, .network = true};
  machine.levels[1].fitted = (tr_level_fit){.efficiency = 1,
                                            .p2p_efficiency = 0.5,
                                            .staging_s = 4e-6,
                                            .crowding = 0.1,
                                            .tree_efficiency = 1,
                                            .tree_chunk_bytes = 2e5,
                                            .p2p_cap = 0.4,
                                            .shared_p2p_cap = 0.2};
  return machine;
}

static tr_message_cost kilobyte(tr_transport transport, int level) {
  tr_machine machine = round_machine();
  return tr_cost_message(&machine, &transport, (tr_message){level, 1, 1000});
}

static tr_launch_cost launch(tr_launch kind, tr_transport transport) {
  tr_machine machine = round_machine();
  return tr_cost_launch(&machine, kind, &transport);
}

Test(message_cost, on_the_ideal_machine_only_the_links_cost) {
  const tr_machine *machine = built_in_machine("ideal");
  for (tr_carrier carrier = TR_BY_LIBRARY; carrier <= TR_BY_KERNEL; carrier++) {
    tr_message_cost cost =
        tr_cost_message(machine, &(tr_transport){carrier}, (tr_message){0, 3, 1000});
    assert_near(cost.latency_s, 3e-6, 1e-12);
    cr_assert(cost.wire_bytes == 1000 && isinf(cost.rate_cap));
  }
  for (tr_launch kind = TR_LAUNCH_NOTHING; kind <= TR_LAUNCH_FUSED; kind++) {
    tr_launch_cost cost = tr_cost_launch(machine, kind, &(tr_transport){.ranks = 8, .bytes = 1e6});
    cr_assert(cost.time_s == 0 && cost.units == 0);
  }
}

Test(message_cost, protocols_and_crowds_swell_the_wire_bytes) {
  assert_near(kilobyte((tr_transport){.lanes = 6}, 0).wire_bytes, 1250, 1e-12);
  assert_near(kilobyte((tr_transport){.protocol = 1}, 0).wire_bytes, 2500, 1e-12);
  assert_near(kilobyte((tr_transport){.lanes = 8}, 1).wire_bytes, 1700, 1e-12);
  assert_near(kilobyte((tr_transport){.lanes = 4}, 1).wire_bytes, 1000, 1e-12);
  assert_near(kilobyte((tr_transport){.in_switch = true, .ranks = 4}, 0).wire_bytes, 2500, 1e-12);
}

Test(message_cost, a_hop_is_paid_by_its_message) {
  assert_near(kilobyte((tr_transport){.protocol = 1}, 0).latency_s, (1 + 0.5) * 1e-6, 1e-12);
  assert_near(kilobyte((tr_transport){0}, 0).latency_s, (1 + 0.5 + 1) * 1e-6, 1e-12);
  tr_transport across = {.level = 1, .bytes = 8 << 20, .piece_bytes = 16384};
  assert_near(kilobyte(across, 1).latency_s, (2 + 1 + 4 / 2.0) * 1e-6, 1e-12);
  across.succession = TR_THROUGH_A_TREE; /* half of a full chunk, at 10 GB/s */
  assert_near(kilobyte(across, 1).latency_s, (5 + 10) * 1e-6, 1e-12);
}

Test(message_cost, a_pipelined_tree_stages_its_whole_size_and_only_its_first_segment_waits) {
  tr_machine machine = round_machine();
  machine.library.pipelines = true;
  machine.levels[1].fitted.tree_chunk_bytes = 0;
  tr_transport tree = {
      .succession = TR_THROUGH_A_TREE, .level = 1, .bytes = 8192, .piece_bytes = 64};
  tr_message first = {1, 1, 64}, later = {1, 1, 64, .follows = true};
  assert_near(tr_cost_message(&machine, &tree, first).latency_s, (2 + 1 + 4 / 4.0) * 1e-6, 1e-12);
  cr_assert_eq(tr_cost_message(&machine, &tree, later).latency_s, 0);
}

/* The rate of one of the sends of an all-to-all on the switch, over the port's. */
static double send_share(int ranks, double bytes) {
  tr_machine machine = round_machine();
  machine.library.fitted.p2p_channels = 1;
  machine.library.fitted.p2p_batch_s = 1e-3;
  tr_transport sends = {
      .lanes = ranks - 1, .ranks = ranks, .point_to_point = true, .ranks_per_node = ranks};
  tr_message_cost cost = tr_cost_message(&machine, &sends, (tr_message){0, 1, bytes});
  return bytes / (cost.wire_bytes / cost.rate_cap) / 100e9;
}

Test(message_cost, peers_share_the_channels_in_powers_of_two_and_wait_for_batches) {
  assert_near(send_share(5, 1e6), 1 / 8.0, 1e-12);
  assert_near(send_share(36, 16e6), 1 / 64.0, 1e-12);
  assert_near(send_share(16, 1e6), 1e6 / 1e-3 / 100e9, 1e-12);
}

Test(message_cost, a_network_caps_the_payload_of_one_send) {
  tr_message_cost alone = kilobyte((tr_transport){.point_to_point = true}, 1);
  tr_message_cost shared = kilobyte((tr_transport){.point_to_point = true, .ranks_per_node = 8}, 1);
  assert_near(alone.wire_bytes / alone.rate_cap, 1000 / 4e9, 1e-12);
  assert_near(shared.wire_bytes / shared.rate_cap, 1000 / 2e9, 1e-12);
  cr_assert(isinf(kilobyte((tr_transport){.point_to_point = true}, 0).rate_cap));
}

Test(message_cost, copies_and_stores_have_their_own_rates) {
  assert_near(kilobyte((tr_transport){TR_BY_COPY_ENGINE}, 0).latency_s, 4e-6, 1e-12);
  assert_near(kilobyte((tr_transport){TR_BY_COPY_ENGINE}, 0).wire_bytes, 2000, 1e-12);
  assert_near(kilobyte((tr_transport){TR_BY_KERNEL}, 0).wire_bytes, 4000, 1e-12);
  assert_near(kilobyte((tr_transport){TR_BY_KERNEL}, 1).wire_bytes, 1000, 1e-12);
}

Test(message_cost, launches_add_up) {
  tr_transport ring = {.ranks = 8, .bytes = 6.4e6, .piece_bytes = 8e5, .own_bytes = 8e5};
  assert_near(launch(TR_LAUNCH_COLLECTIVE, ring).time_s, (5 + 2 + 10 + 5) * 1e-6, 1e-12);
  tr_transport queued = {.host_calls = 8};
  assert_near(launch(TR_LAUNCH_DECOMPOSED, queued).time_s, 18e-6, 1e-12);
  assert_near(launch(TR_LAUNCH_FUSED, queued).time_s, 38e-6, 1e-12);
  queued.reduces = true;
  assert_near(launch(TR_LAUNCH_FUSED, queued).time_s, 58e-6, 1e-12);
  ring.in_switch = true;
  assert_near(launch(TR_LAUNCH_COLLECTIVE, ring).time_s, 57e-6, 1e-12);
  tr_transport sends = {.lanes = 3, .point_to_point = true, .bytes = 1e6, .piece_bytes = 16384};
  assert_near(launch(TR_LAUNCH_COLLECTIVE, sends).time_s, (7 + 3 + 2 + 5) * 1e-6, 1e-12);
}

Test(message_cost, a_small_collective_holds_fewer_sms) {
  cr_assert_eq(launch(TR_LAUNCH_COLLECTIVE, (tr_transport){.ranks = 8, .bytes = 1e9}).units, 16);
  cr_assert_eq(launch(TR_LAUNCH_COLLECTIVE, (tr_transport){.ranks = 8, .bytes = 131072}).units, 4);
  cr_assert_eq(launch(TR_LAUNCH_COLLECTIVE, (tr_transport){.ranks = 8, .bytes = 8}).units, 1);
}

Test(message_cost, no_message_beats_its_links) {
  uint64_t seed = 3;
  for (const char *const *name = tr_machine_names(test_arena()); *name; name++) {
    const tr_machine *machine = built_in_machine(*name);
    for (int i = 0; i < 100; i++) {
      tr_transport transport = {(tr_carrier)(i % 3), .lanes = i % 9, .ranks = 2 + i,
                                .point_to_point = i % 5 == 0, .in_switch = i % 7 == 0};
      if (machine->library.protocol_count)
        transport.protocol = (int)tr_random_between(&seed, 0, machine->library.protocol_count - 1);
      int level = (int)tr_random_between(&seed, 0, machine->level_count - 1);
      tr_message_cost cost = tr_cost_message(machine, &transport, (tr_message){level, 2, 1000});
      cr_assert(cost.wire_bytes >= 1000 && isfinite(cost.wire_bytes) && cost.rate_cap > 0);
      cr_assert_geq(cost.latency_s, 2 * machine->levels[level].latency_s);
    }
  }
}

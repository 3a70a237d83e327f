#include "model/machine/machine_file.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/key.h"
#include "tests/support/support.h"

#define HEAD                                                                                       \
  "format: 1\nname: x\n"                                                                           \
  "chip: {kind: ideal, peak: {bf16: 1 TFLOP/s}, memory: {size: 1 GB, bandwidth: 1 TB/s}}\n"
#define LEVEL(keys) "fabric:\n- {bandwidth: 1 GB/s, latency: 1 us, " keys "}\n"

static tr_machine *parse(const char *text) {
  tr_error error;
  tr_machine *machine = tr_machine_parse(test_arena(), "in.yaml", text, &error);
  cr_assert(machine, "%s", error.message);
  return machine;
}

static tr_machine *with(const tr_machine *base, const char *path, const char *value) {
  tr_error error;
  tr_machine *machine = tr_machine_with(test_arena(), base, &(tr_setting){path, value}, 1, &error);
  cr_assert(machine, "%s", error.message);
  return machine;
}

/* Compares the structs too: equal texts would not show a value that is never written. */
static void assert_round_trip(const tr_machine *original) {
  const char *text = tr_machine_format(test_arena(), original);
  tr_machine before = *original, *after = parse(text);
  cr_assert_str_eq(tr_machine_format(test_arena(), after), text);
  tr_slots ours = tr_machine_slots(test_arena(), &before);
  tr_slots theirs = tr_machine_slots(test_arena(), after);
  for (int64_t i = 0; i < ours.count; i++) {
    const tr_key_type *type = ours.items[i].key->type;
    if (type == &tr_quantity_key || type == &tr_integer_key || type == &tr_bool_key)
      cr_assert_arr_eq(ours.items[i].place, theirs.items[i].place, type->size, "%s",
                       ours.items[i].path);
  }
}

Test(machine_file, the_ideal_machine_is_as_written) {
  const tr_machine *machine = built_in_machine("ideal");
  cr_assert_eq(machine->chip.peak_flops[TR_FP32], 50e12);
  cr_assert_eq(machine->chip.peak_flops[TR_FP8], 0);
  cr_assert_eq(machine->chip.memory_bytes, 80.0 * (1 << 30));
  cr_assert_eq(machine->levels[0].latency_s, 1e-6);
  cr_assert_eq(machine->levels[0].oversubscription, 1);
  cr_assert_eq(machine->library.protocol_count, 0);
}

Test(machine_file, every_built_in_machine_survives_writing) {
  for (const char *const *name = tr_machine_names(test_arena()); *name; name++) {
    cr_assert_str_eq(built_in_machine(*name)->name, *name);
    assert_round_trip(built_in_machine(*name));
  }
}

static bool has_source(const tr_machine *machine, const char *path) {
  const char *dot = strrchr(path, '.');
  return tr_node_get(machine->sources, path) ||
         (dot && has_source(machine, tr_copy_text(test_arena(), path, (size_t)(dot - path))));
}

Test(machine_file, real_machines_have_sources_and_few_parameters) {
  for (const char *const *name = tr_machine_names(test_arena()); *name; name++) {
    tr_machine machine = *built_in_machine(*name);
    cr_assert_leq(tr_machine_parameters(test_arena(), &machine).count, 120);
    tr_slots slots = tr_machine_slots(test_arena(), &machine);
    for (int64_t i = 0; machine.chip.kind == TR_CHIP_GPU && i < slots.count; i++) {
      const tr_slot *slot = &slots.items[i];
      if (slot->key->type == &tr_quantity_key && tr_slot_applies(&machine, slot) &&
          *(double *)slot->place > 0)
        cr_assert(has_source(&machine, slot->path), "%s: %s", *name, slot->path);
    }
  }
}

Test(machine_file, tree_staging_is_read_as_the_chunk_that_a_port_sends_in_that_time) {
  outcome done = tilerank("machines h100-sxm --set 'fabric.1.fitted.tree_staging=10 us'");
  assert_holds(done.out, "tree_chunk: 500 kB");
  cr_assert_null(strstr(done.out, "tree_staging"));
}

Test(machine_file, every_topology_is_read_and_written) {
  const tr_machine *machine = ideal_on(
      "[{topology: ladder, size: 4, wrap: yes, rung_bandwidth: 2 GB/s, bandwidth: 1 GB/s, latency: "
      "0 s},"
      " {topology: torus, dims: [2, 3], wrap: [false, true], bandwidth: 1 GB/s, latency: 1 us},"
      " {topology: links, size: 3, links: [[0, 1], [2, 1, 8 Gb/s]], bandwidth: 5 GB/s, latency: 1 "
      "us},"
      " {topology: switch, size: 2, ranks_per_port: 4, oversubscription: 1.5, bandwidth: 1 GB/s, "
      "latency: 1 us}]");
  assert_round_trip(machine);
  const tr_level *levels = parse(tr_machine_format(test_arena(), machine))->levels;
  cr_assert(levels[0].wrap[0] && levels[0].rung_bandwidth == 2e9);
  cr_assert(levels[1].size == 6 && !levels[1].wrap[0] && levels[1].wrap[1]);
  cr_assert(levels[2].cables.items[1].a == 2 && levels[2].cables.items[1].bandwidth == 1e9);
  cr_assert(levels[3].ranks_per_port == 4 && levels[3].oversubscription == 1.5);
}

Test(machine_file, faults_are_named_with_their_line) {
  static const char *const cases[][2] = {
      {"", "in.yaml: a machine file starts with 'format: 1'"},
      {"format: 2\n", "in.yaml:1: format: this tilerank reads format 1"},
      {HEAD "fabrik: []\n", "in.yaml:4: unknown key 'fabrik'; did you mean 'fabric'?"},
      {HEAD, "fabric: give a list"},
      {HEAD LEVEL("topology: ring, sise: 4"),
       "in.yaml:5: unknown key 'fabric.0.sise'; did you mean 'fabric.0.size'?"},
      {HEAD LEVEL("topology: ring"), "in.yaml:5: the key 'fabric.0.size' is missing"},
      {HEAD LEVEL("topology: tours, size: 4"), "did you mean 'torus'?"},
      {HEAD LEVEL("topology: ring, size: 4, dims: [4]"), "fabric.0.dims: it does not apply"},
      {HEAD LEVEL("topology: ring, size: [4]"), "give one value"},
      {HEAD LEVEL("topology: ladder, size: 5"), "even"},
      {HEAD LEVEL("topology: torus, size: 8, dims: [2, 3]"), "dims make 6"},
      {HEAD LEVEL("topology: torus, dims: [2, 3, 4], wrap: [no, no]"), "each of the 3 dims"},
      {HEAD LEVEL("topology: torus, dims: [1e6, 1e6, 1e6]"), "the limit is 1048576"},
      {HEAD LEVEL("topology: full_mesh, size: 4096"), "the limit for full_mesh is 1024"},
      {HEAD LEVEL("topology: switch, size: 8, ranks_per_port: 3"), "must divide"},
      {HEAD LEVEL("topology: links, size: 4, links: [[0, 1], [2, 3]]"), "to member 2"},
      {HEAD LEVEL("topology: links, size: 2, links: [[0, 1], [1, 0]]"), "twice"},
      {HEAD LEVEL("topology: links, size: 2, links: [[0, 2]]"), "from 0 to 1"},
      {"format: 1\nname: x\nbase: ideal\nchip: {memory: {size: 80}}\n",
       "in.yaml:4: chip.memory.size: '80' has no unit"},
      {"format: 1\nname: x\nbase: ideal\nchip: {memory: 80 GB}\n", "such as chip.memory.size"},
      {"format: 1\nname: x\nbase: h100-sxm\nchip: {sms: 8}\n", "library.sms leaves none"},
      {"format: 1\nname: x\nbase: h100\n", "in.yaml:3: base: unknown machine"},
      {"format: 1\nbase: ideal\n", "the key 'name' is missing"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_error error;
    cr_assert_null(tr_machine_parse(test_arena(), "in.yaml", cases[i][0], &error), "%s",
                   cases[i][0]);
    cr_assert_eq(error.status, TR_BAD_INPUT);
    assert_holds(error.message, cases[i][1]);
  }
}

Test(machine_file, a_setting_finds_a_level_by_name_and_leaves_the_base) {
  const tr_machine *base = built_in_machine("h800-sxm");
  const tr_machine *machine = with(base, "Fabric.NVLink.bandwidth", "800 Gb/s");
  cr_assert_eq(machine->levels[0].bandwidth, 100e9);
  cr_assert_eq(base->levels[0].bandwidth, 200e9);
  cr_assert_str_eq(machine->name, "h800-sxm");
  cr_assert_str_eq(machine->overridden.items[0], "fabric.0.bandwidth");
  cr_assert(tr_node_get(base->sources, "fabric.0.bandwidth"));
  cr_assert_null(tr_node_get(machine->sources, "fabric.0.bandwidth"));
}

Test(machine_file, a_setting_can_reshape_a_level) {
  const tr_machine *ring = with(built_in_machine("h100-sxm"), "fabric.0.topology", "ring");
  cr_assert(ring->levels[0].size == 8 && !ring->levels[0].reduces);
  assert_round_trip(ring);
  cr_assert_eq(with(built_in_machine("tpu-v5p"), "fabric.ici.dims", "4,4,8")->levels[0].size, 128);
  cr_assert_eq(with(built_in_machine("h100-sxm"), "chip.kind", "ideal")->library.protocol_count, 0);
}

Test(machine_file, a_variant_shares_the_fit_and_says_whose_it_is) {
  tr_error error;
  scratch_file("first.yaml", "format: 1\nname: first\nbase: a100-sxm\n"
                             "chip: {fitted: {launch: 7 us}}\ncalibration: {rows: 20}\n");
  scratch_file("second.yaml", "format: 1\nname: second\nbase: first.yaml\n");
  const char *path = scratch_file("third.yaml", "format: 1\nname: third\nbase: second.yaml\n"
                                                "fabric: {network: {size: 2}}\n");
  const tr_machine *machine = tr_machine_load(test_arena(), path, &error);
  cr_assert(machine, "%s", error.message);
  machine = parse(tr_machine_format(test_arena(), machine));
  cr_assert_eq(machine->chip.gpu.launch_s, 7e-6);
  cr_assert(machine->levels[1].size == 2 && machine->levels[1].bandwidth == 25e9);
  cr_assert_str_eq(text_at(machine->calibration, "inherited_from"), "first");
  cr_assert_str_eq(text_at(machine->calibration, "rows"), "20");
}

Test(machine_file, a_file_cannot_be_its_own_base) {
  tr_error error;
  const char *path = scratch_file("loop.yaml", "format: 1\nname: x\nbase: loop.yaml\n");
  cr_assert_null(tr_machine_load(test_arena(), path, &error));
  assert_holds(error.message, "its own base");
}

Test(machine_file, a_changed_parameter_is_written) {
  tr_machine machine = *built_in_machine("h100-sxm");
  tr_parameters parameters = tr_machine_parameters(test_arena(), &machine);
  cr_assert_gt(parameters.count, 0);
  for (int64_t i = 0; i < parameters.count; i++) {
    const tr_parameter *parameter = &parameters.items[i];
    assert_holds(parameter->path, ".fitted.");
    *parameter->value = parameter->least + (parameter->most - parameter->least) / 7;
  }
  assert_round_trip(&machine);
}

Test(machine_file, the_command_lists_prints_and_refuses) {
  assert_holds(tilerank("machines").out, "ascend-910b");
  outcome printed = tilerank("machines h200-sxm --set 'fabric.network.size=16'");
  const tr_machine *machine = parse(printed.out);
  cr_assert(machine->chip.memory_bandwidth == 4.8e12 && machine->levels[1].size == 16);
  assert_refused("machines h100-sxn", "did you mean 'h100-sxm'");
  assert_refused("machines h100-sxm --set fabric.nvlnk.size=4", "'fabric.nvlink.size'");
  assert_refused("machines ideal --set fabric.0.bandwidth=50", "unit");
}

Test(machine_file, an_edited_copy_only_inherits_its_intervals) {
  const char *gemm = "sim gemm --m 4096 --n 4096 --k 4096 --machine";
  scratch_file("copy.yaml", tilerank("machines h100-sxm").out);
  scratch_file("edited.yaml", tilerank("machines h100-sxm | sed 's/sms: 132/sms: 66/'").out);
  cr_assert_str_eq(text_at(tilerank_json("%s copy.yaml", gemm), "extrapolated"), "false");
  assert_holds(text_at(tilerank_json("%s edited.yaml", gemm), "evidence"),
               "inherited from h100-sxm");
}

Test(machine_file, a_huge_key_over_many_values_is_refused_in_little_memory) {
  tr_error error;
  const char *key = memset(TR_ARRAY(test_arena(), char, 100001), 'k', 100000), *values = "a: 1";
  for (int i = 0; i < 500; i++)
    values = tr_format(test_arena(), "%s, a%d: 1", values, i);
  const char *text =
      tr_format(test_arena(), "format: 1\nbase: ideal\nchip:\n  ? %s\n  : {%s}\n", key, values);
  tr_arena *small = tr_arena_new(test_arena());
  tr_arena_limit(small, 10 << 20);
  cr_assert_null(tr_machine_parse(small, "huge", text, &error));
  assert_holds(error.message, "unknown key");
}

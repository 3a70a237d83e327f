/* tilerank machines: the built-in machines, or one machine as a complete file. */
#include "model/base/text.h"
#include "model/machine/key.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/ops/answer/evidence.h"

#include <stdio.h>

static const char *describe_fabric(tr_arena *arena, const tr_machine *machine) {
  const char *text = "";
  for (int i = 0; i < machine->level_count; i++) {
    const tr_level *level = &machine->levels[i];
    text = tr_format(arena, "%s%s%s of %d at %s", text, i ? ", " : "",
                     tr_topology_names[level->topology], level->size,
                     tr_format_rounded(arena, level->bandwidth, TR_IN_BYTES_PER_S));
  }
  return text;
}

static const char *describe_calibration(tr_arena *arena, const tr_machine *machine) {
  const char *base = tr_node_text(tr_node_get(machine->calibration, "inherited_from"));
  if (base)
    return tr_format(arena, "from %s", base);
  return machine->calibration ? "measured" : "none";
}

static void add_row(tr_arena *arena, tr_node *rows, const tr_machine *machine) {
  const tr_chip *chip = &machine->chip;
  double peak_flops = chip->peak_flops[chip->peak_flops[TR_BF16] > 0 ? TR_BF16 : TR_FP16];
  tr_node *row = tr_add_node(arena, rows, NULL, TR_NODE_MAP);
  tr_add_text(arena, row, "name", machine->name);
  tr_add_text(arena, row, "16-bit peak",
              peak_flops > 0 ? tr_format_rounded(arena, peak_flops, TR_IN_FLOPS_PER_S) : "none");
  tr_add_text(arena, row, "memory", tr_format_rounded(arena, chip->memory_bytes, TR_IN_BYTES));
  tr_add_text(arena, row, "calibration", describe_calibration(arena, machine));
  tr_add_text(arena, row, "fabric", describe_fabric(arena, machine));
}

static bool list_machines(tr_arena *arena, tr_error *error) {
  tr_node *rows = tr_node_new(arena, TR_NODE_LIST);
  for (const char *const *name = tr_machine_names(arena); *name; name++) {
    const tr_machine *machine = tr_machine_load(arena, *name, error);
    if (!machine)
      return false;
    add_row(arena, rows, machine);
  }
  tr_print_table(arena, rows);
  return true;
}

static bool print_keys(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  (void)arguments, (void)error;
  tr_machine machine = {.level_count = 1};
  tr_slots slots = tr_machine_slots(arena, &machine);
  tr_node *rows = tr_node_new(arena, TR_NODE_LIST);
  for (int64_t i = 0; i < slots.count; i++) {
    tr_node *row = tr_add_node(arena, rows, NULL, TR_NODE_MAP);
    tr_add_text(arena, row, "key", slots.items[i].path);
    tr_add_text(arena, row, "meaning", slots.items[i].key->help);
  }
  puts("\nThe keys of a machine file, which are also the paths of --set:");
  tr_print_table(arena, rows);
  return true;
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_settings settings = {0};
  if (!tr_pair_options(arena, arguments, "set", &settings, error))
    return false;
  if (!arguments->operands.count)
    return settings.count ? tr_refuse(error, "--set needs a machine; name one")
                          : list_machines(arena, error);
  const tr_machine *base = tr_machine_load(arena, arguments->operands.items[0], error);
  tr_machine *machine =
      base ? tr_machine_with(arena, base, settings.items, (int)settings.count, error) : NULL;
  if (!machine)
    return false;
  machine->calibration = tr_calibration_after_settings(arena, machine);
  fputs(tr_machine_format(arena, machine), stdout);
  return true;
}

static const tr_option options[] = {
    {"set", "PATH=VALUE", "change a value first, such as 'fabric.0.bandwidth=200 GB/s'", true},
    {0},
};

const tr_command tr_machines_command = {
    .name = "machines",
    .usage = "[NAME|FILE] [--set PATH=VALUE]...",
    .summary = "list the built-in machines, or print one as a complete file",
    .example = "h100-sxm > mine.yaml",
    .options = options,
    .most_operands = 1,
    .run = run,
    .more_help = print_keys,
};

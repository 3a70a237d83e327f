#include "sim/study/cases/upgrades.h"

#include "model/base/text.h"

static void double_it(tr_arena *arena, tr_upgrade *upgrade, const char *path, double value,
                      tr_dimension dimension) {
  if (value > 0)
    *TR_PUSH(arena, &upgrade->settings) =
        (tr_setting){path, tr_format_quantity(arena, 2 * value, dimension)};
}

enum { COMPUTE, MEMORY_BANDWIDTH, MEMORY, LINK, NETWORK, VALUE_COUNT };

/* A power of two, so that the parts add up exactly. */
enum { PARTS = 8 };
_Static_assert(1 + VALUE_COUNT <= PARTS, "each search has a part");

static void list_upgrades(tr_arena *arena, const tr_machine *machine, tr_upgrade *all) {
  static const char *const names[] = {"compute", "memory bandwidth", "memory", "link", "network"};
  const tr_chip *chip = &machine->chip;
  for (int i = 0; i < VALUE_COUNT; i++)
    all[i] = (tr_upgrade){names[i]};
  for (int dtype = 0; dtype < TR_DTYPE_COUNT; dtype++)
    double_it(arena, &all[COMPUTE], tr_format(arena, "chip.peak.%s", tr_dtype_names[dtype]),
              chip->peak_flops[dtype], TR_IN_FLOPS_PER_S);
  double_it(arena, &all[MEMORY_BANDWIDTH], "chip.memory.bandwidth", chip->memory_bandwidth,
            TR_IN_BYTES_PER_S);
  double_it(arena, &all[MEMORY], "chip.memory.size", chip->memory_bytes, TR_IN_BYTES);
  for (int i = 0; i < machine->level_count; i++)
    double_it(arena, &all[machine->levels[i].network ? NETWORK : LINK],
              tr_format(arena, "fabric.%d.bandwidth", i), machine->levels[i].bandwidth,
              TR_IN_BYTES_PER_S);
}

/* 0 if no layout fits. `turn` numbers the searches, which share the problem's part of a task. */
static bool best_rate(tr_arena *arena, tr_layout_problem problem, const tr_machine *machine,
                      int64_t turn, double *tokens_per_s, tr_error *error) {
  tr_exploration found;
  problem.question.machine = machine;
  problem.store = NULL;
  problem.part.size /= PARTS;
  problem.part.done += (double)turn * problem.part.size;
  tr_set_text(&problem.question.row, TR_FIDELITY, "estimate");
  if (!tr_explore(arena, &problem, 1, false, &found, error))
    return false;
  const tr_row *best = &found.best.items[0].row;
  *tokens_per_s = tr_flag(best, TR_FITS) ? tr_real(best, TR_TOKENS_PER_S) : 0;
  return true;
}

static void insert(tr_arena *arena, tr_upgrades *upgrades, tr_upgrade upgrade) {
  tr_upgrade *place = TR_PUSH(arena, upgrades);
  for (; place > upgrades->items && place[-1].gain_pct < upgrade.gain_pct; place--)
    *place = place[-1];
  *place = upgrade;
}

bool tr_rate_upgrades(tr_arena *arena, const tr_layout_problem *problem, tr_upgrades *upgrades,
                      tr_error *error) {
  const tr_machine *machine = problem->question.machine;
  tr_upgrade all[VALUE_COUNT];
  double before, after;
  list_upgrades(arena, machine, all);
  if (!best_rate(arena, *problem, machine, 0, &before, error))
    return false;
  for (tr_upgrade *own = all; before > 0 && own < all + VALUE_COUNT; own++) {
    tr_error cannot;
    const tr_machine *better = own->settings.count
                                   ? tr_machine_with(arena, machine, own->settings.items,
                                                     (int)own->settings.count, &cannot)
                                   : NULL;
    if (!better)
      continue;
    if (!best_rate(arena, *problem, better, 1 + (own - all), &after, error))
      return false;
    own->gain_pct = 100 * (after / before - 1);
    insert(arena, upgrades, *own);
  }
  return true;
}

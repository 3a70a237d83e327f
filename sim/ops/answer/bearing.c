#include "sim/ops/answer/bearing.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/schedule/collective/collective.h"

#include <stdlib.h>
#include <string.h>

static bool is_collective(const char *op) {
  return tr_find_name(tr_collective_names, op) >= 0;
}

tr_value tr_ranged_value(const tr_machine *machine, const tr_row *answer, tr_field_id field) {
  tr_value value = answer->values[field];
  if (field == TR_RANKS_PER_NODE && !value.given && tr_has(answer, TR_RANKS) &&
      machine->level_count > 1)
    return (tr_value){
        true, .real = (double)tr_min(tr_integer(answer, TR_RANKS), machine->levels[0].size)};
  if ((field == TR_TRANS_A || field == TR_TRANS_B) && machine->chip.kind != TR_CHIP_IPU)
    return (tr_value){0}; /* only an IPU moves an operand to transpose it */
  if (tr_fields[field].type != TR_TYPE_REAL)
    value.real = (double)value.integer;
  return value;
}

const char *tr_named_value(const tr_row *answer, tr_field_id field) {
  if (field == TR_MODE && tr_has(answer, TR_CHOSEN_MODE))
    return tr_text(answer, TR_CHOSEN_MODE);
  if (field == TR_DTYPE && tr_has(answer, TR_BYTES))
    return NULL;
  if (field == TR_CHOSEN_ALGORITHM && tr_is(answer, TR_ALGORITHM, "auto"))
    return tr_has(answer, TR_BYTES) ? tr_text(answer, field) : NULL;
  return tr_text(answer, field);
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool tr_bears_on(const char *path, const char *op, int level) {
  static const char *const timeless[] = {"name", "description", "chip.memory.size",
                                         "chip.memory.reserve", NULL};
  if (tr_find_name(timeless, path) >= 0)
    return false;
  if (starts_with(path, "fabric."))
    return strtol(path + strlen("fabric."), NULL, 10) <= level;
  if (starts_with(path, "library."))
    return level >= 0;
  bool of_step =
      starts_with(path, "chip.fitted.attention") || starts_with(path, "chip.fitted.gemm.sustained");
  bool of_overlap = starts_with(path, "chip.fitted.overlap.") || starts_with(path, "chip.copy_");
  bool of_math = starts_with(path, "chip.peak.") || starts_with(path, "chip.fitted.gemm.");
  if (of_step)
    return strcmp(op, "step") == 0;
  return of_overlap ? level >= 0 && !is_collective(op) : !of_math || !is_collective(op);
}

const char *tr_bearing_setting(const tr_machine *machine, const char *op, int level) {
  for (int64_t i = 0; i < machine->overridden.count; i++)
    if (tr_bears_on(machine->overridden.items[i], op, level))
      return machine->overridden.items[i];
  return NULL;
}

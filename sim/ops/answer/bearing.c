#include "sim/ops/answer/bearing.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/rack.h"
#include "sim/schedule/collective/collective.h"

#include <stdlib.h>
#include <string.h>

static bool is_collective(const char *op) {
  return tr_find_name(tr_collective_names, op) >= 0;
}

/* In a rack, a host's ranks do not matter: the hosts share one switch. */
static int64_t ranks_on_a_node(const tr_level *innermost, const tr_row *answer) {
  tr_placement placement = {tr_int(answer, tr_has(answer, TR_WORLD) ? TR_WORLD : TR_RANKS),
                            tr_int(answer, TR_RANKS_PER_NODE)};
  return tr_min(placement.ranks, tr_innermost_room(innermost, placement));
}

tr_value tr_ranged_value(const tr_machine *machine, const tr_row *answer, tr_field_id field) {
  tr_value value = answer->values[field];
  if (field == TR_RANKS_PER_NODE && tr_has(answer, TR_RANKS) && machine->level_count > 1)
    return (tr_value){true, .real = (double)ranks_on_a_node(machine->levels, answer)};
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

/* A kind of kernel with parameters of its own. They bear on these ops and on the step. */
typedef struct {
  const char *prefix;
  const char *ops[3];
} kernel_family;

static const kernel_family families[] = {
    {"chip.fitted.attention", {"attention"}},
    {"chip.fitted.experts.", {"moe"}},
    {"chip.fitted.dispatch.", {"dispatch", "combine"}},
    {"chip.fitted.gemm.sustained"},
};

static const char cast_prefix[] = "chip.fitted.cast.";

static const kernel_family *family_of_path(const char *path) {
  for (int i = 0; i < TR_COUNT(families); i++)
    if (starts_with(path, families[i].prefix))
      return &families[i];
  return NULL;
}

static bool has_family(const char *op) {
  for (int i = 0; i < TR_COUNT(families); i++)
    if (tr_find_name(families[i].ops, op) >= 0)
      return true;
  return false;
}

static bool only_moves_data(const char *op) {
  return is_collective(op) || strcmp(op, "dispatch") == 0 || strcmp(op, "combine") == 0;
}

static int level_of_path(const char *path) {
  return (int)strtol(path + strlen("fabric."), NULL, 10);
}

bool tr_bears_on(const char *path, const char *op, int level) {
  static const char *const timeless[] = {"name", "description", "chip.memory.size",
                                         "chip.memory.reserve", NULL};
  const kernel_family *family = family_of_path(path);
  if (tr_find_name(timeless, path) >= 0)
    return false;
  if (starts_with(path, "fabric."))
    return level_of_path(path) <= level;
  if (starts_with(path, "library."))
    return level >= 0;
  if (family)
    return strcmp(op, "step") == 0 || tr_find_name(family->ops, op) >= 0;
  if (starts_with(path, "chip.fitted.overlap.") || starts_with(path, "chip.copy_"))
    return level >= 0 && !is_collective(op);
  bool of_math = starts_with(path, "chip.peak.") || starts_with(path, "chip.power.") ||
                 starts_with(path, "chip.fitted.gemm.") || starts_with(path, cast_prefix);
  return !of_math || !only_moves_data(op);
}

bool tr_is_measured_by(const char *path, const tr_row *question, int level) {
  const char *op = tr_text(question, TR_OP);
  if (!tr_bears_on(path, op, level))
    return false;
  if (family_of_path(path))
    return true;
  if (has_family(op))
    return false;
  if (starts_with(path, "fabric."))
    return level == level_of_path(path);
  if (starts_with(path, "library."))
    return level == 0;
  bool narrow = tr_has(question, TR_DTYPE) && tr_is_narrow((tr_dtype)tr_choice(question, TR_DTYPE));
  return !narrow || starts_with(path, cast_prefix) || starts_with(path, "chip.fitted.overlap.");
}

const char *tr_bearing_setting(const tr_machine *machine, const char *op, int level) {
  for (int64_t i = 0; i < machine->overridden.count; i++)
    if (tr_bears_on(machine->overridden.items[i], op, level))
      return machine->overridden.items[i];
  return NULL;
}

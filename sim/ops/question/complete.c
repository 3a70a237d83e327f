/* A question's fields against its op's list: the defaults, the strays, and the values of `all`. */
#include "model/base/text.h"
#include "sim/ops/question/op.h"

#include <assert.h>
#include <string.h>

static const tr_op *op_of(const tr_question *question, tr_error *error) {
  if (tr_has(&question->row, TR_OP))
    return tr_find_op(tr_text(&question->row, TR_OP), error);
  tr_refuse(error, "op is required; `tilerank sim --help` lists them");
  return NULL;
}

/* Every question of a sweep comes here for each default, so the usual ones skip the parser. */
tr_value tr_preset_value(const tr_op_field *taken) {
  const char *text = taken->preset;
  tr_field_type type = tr_fields[taken->field].type;
  tr_value value = {true, .text = text};
  bool is_digit = text[0] >= '0' && text[0] <= '9' && !text[1];
  if (type == TR_TYPE_BOOL)
    value.integer = text[0] == 't';
  else if (type == TR_TYPE_INTEGER && is_digit)
    value.integer = text[0] - '0';
  else if (type == TR_TYPE_REAL && is_digit)
    value.real = text[0] - '0';
  else if (type != TR_TYPE_TEXT)
    tr_parse_value(NULL, taken->field, text, &value, &(tr_error){0});
  return value;
}

/* Returns the first required field that is missing, or TR_OP. */
static tr_field_id fill_presets(const tr_op_field *list, tr_row *row, bool *taken) {
  tr_field_id missing = TR_OP;
  for (; list->field != TR_OP; list++) {
    taken[list->field] = true;
    if (!tr_has(row, list->field) && list->preset)
      row->values[list->field] = tr_preset_value(list);
    if (!tr_has(row, list->field) && list->required && missing == TR_OP)
      missing = list->field;
  }
  return missing;
}

static bool refuse_stray(const tr_op *op, tr_field_id stray, tr_error *error) {
  return tr_refuse(error, "%s has no field %s; `tilerank sim %s --help` lists those that it has",
                   op->name, tr_fields[stray].name, op->name);
}

/* A table of several ops gives one rank for those that run on one chip. */
static bool says_nothing(const tr_row *row, tr_field_id field) {
  return (field == TR_RANKS || field == TR_RANKS_PER_NODE) && tr_integer(row, field) == 1;
}

bool tr_complete(tr_question *question, tr_error *error) {
  const tr_op *op = op_of(question, error);
  if (!op)
    return false;
  tr_row *row = &question->row;
  bool taken[TR_FIRST_ANSWER_FIELD] = {[TR_OP] = true};
  tr_set_text(row, TR_OP, op->name);
  tr_field_id missing = fill_presets(op->fields, row, taken);
  fill_presets(tr_common_fields, row, taken);
  if (!tr_has(row, TR_DTYPE))
    tr_set_text(row, TR_DTYPE,
                tr_dtype_names[question->machine->chip.kind == TR_CHIP_IPU ? TR_FP16 : TR_BF16]);
  if (tr_choice(row, TR_DTYPE) == TR_FP4 && !op->packs_fp4)
    return tr_impossible(error, "dtype: %s does not model fp4", op->name);
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++) {
    if (!tr_has(row, field) || taken[field])
      continue;
    if (!says_nothing(row, field))
      return refuse_stray(op, field, error);
    row->values[field] = (tr_value){0};
  }
  return missing == TR_OP || tr_refuse(error, "%s is required for %s: %s", tr_fields[missing].name,
                                       op->name, tr_fields[missing].help);
}

static void list_choices(tr_arena *arena, const char *const *choices, tr_values *values) {
  for (; *choices; choices++)
    if (strcmp(*choices, "best") != 0 && strcmp(*choices, "auto") != 0)
      *TR_PUSH(arena, values) = (tr_value){true, .text = *choices};
}

static void list_dtypes(tr_arena *arena, const tr_op *op, const tr_chip *chip, tr_values *values) {
  for (int dtype = 0; dtype < TR_DTYPE_COUNT; dtype++)
    if (chip->peak_flops[dtype] > 0 && (dtype != TR_FP4 || op->packs_fp4))
      *TR_PUSH(arena, values) = (tr_value){true, .text = tr_dtype_names[dtype]};
}

static void list_protocols(tr_arena *arena, const tr_library *library, tr_values *values) {
  for (int i = 0; i < library->protocol_count; i++)
    *TR_PUSH(arena, values) = (tr_value){true, .text = library->protocols[i].name};
  if (!values->count)
    *TR_PUSH(arena, values) = (tr_value){true, .text = "auto"};
}

bool tr_all_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                   tr_values *values, tr_error *error) {
  const tr_op *op = op_of(question, error);
  if (!op)
    return false;
  if (!tr_op_field_of(op, field))
    return refuse_stray(op, field, error);
  assert(question->machine);
  *values = (tr_values){0};
  if (op->all_values && op->all_values(arena, question, field, values))
    return true;
  if (field == TR_DTYPE)
    list_dtypes(arena, op, &question->machine->chip, values);
  else if (field == TR_PROTOCOL)
    list_protocols(arena, &question->machine->library, values);
  else if (tr_fields[field].choices)
    list_choices(arena, tr_fields[field].choices, values);
  for (int flag = 0; tr_fields[field].type == TR_TYPE_BOOL && flag <= 1; flag++)
    *TR_PUSH(arena, values) = (tr_value){true, .integer = flag};
  return values->count || tr_refuse(error, "%s: `all` has no meaning here; give a list or a range",
                                    tr_fields[field].name);
}

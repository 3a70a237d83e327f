#include "sim/ops/question/op.h"
#include "tilerank/tilerank.h"

/* sim/python/tilerank/_library.py repeats these. */
_Static_assert(TR_WHOLE_NUMBER == 0 && TR_REAL_NUMBER == 1 && TR_TRUTH_VALUE == 2 &&
                   TR_TEXT_VALUE == 3,
               "the order of _KINDS");
_Static_assert(TR_IMPOSSIBLE == 2 && sizeof((tr_error){0}.message) == 1024,
               "_IMPOSSIBLE and _Error");

const char *tr_op_name(int index) {
  const tr_op *op = index < 0 ? NULL : tr_op_at(index);
  return op ? op->name : NULL;
}

static tr_field_info describe(tr_field_id id, const tr_op_field *taken) {
  static const tr_value_kind kinds[] = {[TR_TYPE_INTEGER] = TR_WHOLE_NUMBER,
                                        [TR_TYPE_REAL] = TR_REAL_NUMBER,
                                        [TR_TYPE_BOOL] = TR_TRUTH_VALUE,
                                        [TR_TYPE_TEXT] = TR_TEXT_VALUE};
  const tr_field *field = &tr_fields[id];
  return (tr_field_info){field->name,
                         field->help,
                         kinds[field->type],
                         field->unit,
                         field->choices,
                         taken ? taken->preset : NULL,
                         taken && taken->required,
                         id >= TR_FIRST_ANSWER_FIELD};
}

bool tr_describe_field(const char *op, int index, tr_field_info *info) {
  tr_error unknown;
  const tr_op *found = op ? tr_find_op(op, &unknown) : NULL;
  if (!info || index < 0 || (op && !found))
    return false;
  for (tr_field_id id = 0; id < TR_FIELD_COUNT; id++) {
    const tr_op_field *taken = found ? tr_op_field_of(found, id) : NULL;
    if ((taken || !found) && !index--) {
      *info = describe(id, taken);
      return true;
    }
  }
  return false;
}

#include "sim/study/store/key.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "sim/ops/question/op.h"

#include <string.h>

/* The workload's size, which a sweep varies more slowly than the ways to run it. With the hash
 * alone in the index, each row of a large sweep would rewrite a page of its own. */
static const tr_field_id family_fields[] = {TR_RANKS, TR_M, TR_SEQ, TR_GLOBAL_BATCH};

/* The fields that had a default when the format was fixed. This list never grows. */
// clang-format off
static const tr_field_id first_presets[] = {
    TR_ALGORITHM, TR_ATTENTION, TR_AVAILABLE_MEMORY_PROPORTION, TR_BLOCK, TR_BUCKET_OVERSIZE,
    TR_DO_GRAD_A_PASS, TR_DO_GRAD_W_PASS, TR_FIDELITY, TR_FOLD, TR_FORCE_BUCKET_SPILLS,
    TR_GATHER_OUT, TR_INTERLEAVE, TR_MATRICES, TR_MICROBATCH, TR_MODE, TR_OPTIMISE_FOR_SPEED,
    TR_ORDER, TR_PAIR, TR_PARTIALS, TR_PARTIALS_TYPE, TR_PASS, TR_PP, TR_PROTOCOL, TR_RANKS,
    TR_RECOMPUTE, TR_SCHEDULE, TR_SEED, TR_SEQUENCE_PARALLEL, TR_SHARED_BUCKETS, TR_SPLIT,
    TR_STRUCTURED_REARRANGEMENTS, TR_STYLE, TR_TP, TR_TP_OVERLAP, TR_TRANS_A, TR_TRANS_B,
    TR_USE_ACTUAL_WORKER_SPLIT_COSTS, TR_USE_DENSE, TR_ZERO,
};
// clang-format on

uint64_t tr_hash_text(uint64_t seed, const char *text) {
  return tr_hash(seed, text, strlen(text));
}

uint64_t tr_hash_field(tr_field_id field, tr_value value) {
  if (!value.given)
    return 0;
  uint64_t name = tr_hash_text(0, tr_fields[field].name);
  return tr_fields[field].type == TR_TYPE_TEXT
             ? tr_hash_text(name, value.text)
             : tr_hash(name, &value.integer, sizeof value.integer); /* a real's bits too */
}

static bool is_late(tr_field_id field) {
  for (int i = 0; i < TR_COUNT(first_presets); i++)
    if (first_presets[i] == field)
      return false;
  return true;
}

/* A later field's default is what earlier rows took for granted, so it is no part of a key. */
static void drop_late_presets(const tr_op_field *taken, tr_value *values) {
  for (; taken->field != TR_OP; taken++)
    if (taken->preset && is_late(taken->field) &&
        tr_hash_field(taken->field, values[taken->field]) ==
            tr_hash_field(taken->field, tr_preset_value(taken)))
      values[taken->field] = (tr_value){0};
}

tr_row_key tr_key_of(const tr_row *completed, int64_t machine_id) {
  tr_row row = *completed;
  tr_value *values = row.values;
  const tr_op *op = tr_has(&row, TR_OP) ? tr_find_op(tr_text(&row, TR_OP), &(tr_error){0}) : NULL;
  if (op) {
    drop_late_presets(op->fields, values);
    drop_late_presets(tr_common_fields, values);
  }
  uint64_t family = (uint64_t)machine_id, hash = (uint64_t)machine_id;
  for (int i = 0; i < TR_COUNT(family_fields); i++)
    family += tr_hash_field(family_fields[i], values[family_fields[i]]);
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (field != TR_MACHINE) /* which is only where the machine was found */
      hash += tr_hash_field(field, values[field]);
  hash += tr_hash_field(TR_INPUT_DIGEST, values[TR_INPUT_DIGEST]);
  return (tr_row_key){machine_id, (int64_t)(family >> 33), (int64_t)hash};
}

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

static uint64_t hash_value(uint64_t name, tr_field_id field, tr_value value) {
  return tr_fields[field].type == TR_TYPE_TEXT
             ? tr_hash_text(name, value.text)
             : tr_hash(name, &value.integer, sizeof value.integer); /* a real's bits too */
}

uint64_t tr_hash_field(tr_field_id field, tr_value value) {
  return value.given ? hash_value(tr_hash_text(0, tr_fields[field].name), field, value) : 0;
}

static bool is_late(tr_field_id field) {
  for (int i = 0; i < TR_COUNT(first_presets); i++)
    if (first_presets[i] == field)
      return false;
  return true;
}

static void add_late_presets(const tr_op_field *taken, tr_value *presets) {
  for (; taken->field != TR_OP; taken++)
    if (taken->preset && is_late(taken->field))
      presets[taken->field] = tr_preset_value(taken);
}

static void learn_op(tr_key_cache *cache, const tr_row *row) {
  if (cache->op && tr_is(row, TR_OP, cache->op->name))
    return;
  memset(cache->late_presets, 0, sizeof cache->late_presets);
  cache->op = tr_has(row, TR_OP) ? tr_find_op(tr_text(row, TR_OP), &(tr_error){0}) : NULL;
  if (cache->op) {
    add_late_presets(cache->op->fields, cache->late_presets);
    add_late_presets(tr_common_fields, cache->late_presets);
  }
}

/* A later field's default is what earlier rows took for granted, so it is no part of a key. */
static bool is_late_preset(const tr_key_cache *cache, const tr_row *row, tr_field_id field) {
  if (field >= TR_FIRST_ANSWER_FIELD || !cache->late_presets[field].given)
    return false;
  return tr_fields[field].type == TR_TYPE_TEXT
             ? tr_is(row, field, cache->late_presets[field].text)
             : tr_integer(row, field) == cache->late_presets[field].integer;
}

static inline uint64_t hash_in_key(tr_key_cache *cache, const tr_row *row, tr_field_id field) {
  if (!tr_has(row, field) || is_late_preset(cache, row, field))
    return 0;
  if (!cache->names[field])
    cache->names[field] = tr_hash_text(0, tr_fields[field].name);
  return hash_value(cache->names[field], field, row->values[field]);
}

tr_row_key tr_key_of(tr_key_cache *cache, const tr_row *completed, int64_t machine_id) {
  uint64_t family = (uint64_t)machine_id, hash = (uint64_t)machine_id;
  learn_op(cache, completed);
  for (int i = 0; i < TR_COUNT(family_fields); i++)
    family += hash_in_key(cache, completed, family_fields[i]);
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (field != TR_MACHINE) /* which is only where the machine was found */
      hash += hash_in_key(cache, completed, field);
  hash += hash_in_key(cache, completed, TR_INPUT_DIGEST);
  return (tr_row_key){machine_id, (int64_t)(family >> 33), (int64_t)hash};
}

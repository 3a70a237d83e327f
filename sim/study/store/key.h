/* What identifies a stored row: the completed question, the content of its input file, and its
 * resolved machine. A key depends neither on the order of the field table nor on the fields that
 * are not given or, if added since, have their default. So it outlasts additions to that table.
 * Changing a hash changes the format. */
#pragma once

#include "sim/ops/question/field.h"

typedef struct {
  int64_t machine_id;
  int64_t family; /* shared by a sweep's neighbouring points, to keep them close in the index */
  int64_t hash;
} tr_row_key;

/* What the keys of many rows share. Zero it first. */
typedef struct {
  const struct tr_op *op;                       /* of the last row */
  tr_value late_presets[TR_FIRST_ANSWER_FIELD]; /* that op's */
  uint64_t names[TR_FIELD_COUNT];               /* the hash of each, or 0 */
} tr_key_cache;

tr_row_key tr_key_of(tr_key_cache *cache, const tr_row *completed, int64_t machine_id);

/* Of the field's name and value; 0 if the value is not given. Add them to hash a set. */
uint64_t tr_hash_field(tr_field_id field, tr_value value);

uint64_t tr_hash_text(uint64_t seed, const char *text);

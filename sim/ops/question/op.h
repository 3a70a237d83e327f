/* The registry of ops. An op is one descriptor, listed in op.c. */
#pragma once

#include "sim/ops/question/ask.h"

typedef struct {
  tr_field_id field;
  const char *preset; /* the default, as it would be typed; NULL if the op works one out */
  bool required;
} tr_op_field;

typedef struct tr_job tr_job;

typedef struct tr_op {
  const char *name;
  const char *summary;
  const char *example;       /* the flags of a typical question */
  const tr_op_field *fields; /* beyond tr_common_fields; a zeroed row ends the list */
  bool (*answer)(tr_job *job, tr_error *error);
  /* Lists the values of `all` and returns true where the field's own choices will not do. */
  bool (*all_values)(tr_arena *arena, const tr_question *question, tr_field_id field,
                     tr_values *values);
  bool takes_custom; /* it can time a user's own schedule */
  bool packs_fp4;    /* it counts two fp4 elements to a byte; the others refuse that type */
} tr_op;

extern const tr_op_field tr_common_fields[]; /* those of every op, `op` itself aside */

/* NULL beyond the last. */
const tr_op *tr_op_at(int index);

/* Refuses an unknown name, with the nearest valid one. */
const tr_op *tr_find_op(const char *name, tr_error *error);

/* The op's row for a field, its own or a common one; NULL if it does not take the field. */
const tr_op_field *tr_op_field_of(const tr_op *op, tr_field_id field);

/* Of a row that has a preset. */
tr_value tr_preset_value(const tr_op_field *taken);

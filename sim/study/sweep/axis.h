/* One axis of a sweep: the values that a field, or a machine setting, takes. A range is kept as its
 * rule, so an axis takes memory for its text and not for its values. */
#pragma once

#include "model/base/node.h"
#include "model/base/units.h"
#include "sim/ops/question/field.h"

enum { TR_MAX_POINTS = 100000000 }; /* of a sweep */

/* Value i of a stretch is from x times^i + i x step. A lone value is a stretch of one. */
typedef struct {
  int64_t start, count; /* its place on the axis */
  tr_value from;        /* a setting's is text if it is alone, else a real in the base unit */
  double times, step;
  tr_dimension dimension; /* of a setting */
  const char *unit;       /* in which its range was typed */
} tr_axis_stretch;

typedef struct {
  const char *path;  /* of a setting; NULL for a field */
  tr_field_id field; /* if it is no setting */
  int line;          /* in the sweep file */
  bool all;          /* every valid value: these depend on the point, so there are no stretches */
  TR_LIST(tr_axis_stretch) stretches;
  int64_t count;
} tr_axis;

/* Adds a value, a range, or a list of these, to an axis that has its path or field. */
bool tr_axis_read(tr_arena *arena, const tr_node *node, tr_axis *axis, tr_error *error);

tr_value tr_axis_value(const tr_axis *axis, int64_t index);
const char *tr_axis_setting(tr_arena *arena, const tr_axis *axis, int64_t index);

/* Of a field's axis. Spelling and units do not count. */
uint64_t tr_axis_hash(uint64_t seed, const tr_axis *axis);

/* What each column of a measurement file holds, by its heading. */
#pragma once

#include "sim/study/measure/csv.h"

typedef enum {
  TR_COLUMN_CARRIED, /* has no effect */
  TR_COLUMN_ASKED,   /* a field of the question */
  TR_COLUMN_SETTING, /* a key of the row's machine */
  TR_COLUMN_MEASURED,
  TR_COLUMN_RESERVED_BYTES,
  TR_COLUMN_OUTCOME,
} tr_column_kind;

typedef struct {
  tr_column_kind kind;
  int field;               /* a tr_field_id if asked or measured; else -1 */
  double scale;            /* to the field's unit, such as 1000 for time_ms */
  const char *path, *unit; /* of a setting; the unit is the heading's, or "" */
  /* Some release carried a column of this name through, so a file may mean something else by it.
   * A cell that does not suit it is carried through still, and is no error. */
  bool lenient;
} tr_measured_column;

/* Reads a file's text, and gives an entry for each of its columns. Refuses one without `op`, with
 * two columns for one thing, or with a heading that is all but a known one. */
tr_measured_column *tr_read_columns(tr_arena *arena, const char *path, const char *text,
                                    tr_csv *table, tr_error *error);

/* The index of the column of a field, or -1. */
int tr_column_of(const tr_csv *table, const tr_measured_column *columns, int field);

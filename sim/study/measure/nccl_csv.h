/* nccl-tests' columns as a script or a spreadsheet saves them: any of them, in any order, under
 * their headings. Of two with one heading, the first is out of place. */
#pragma once

#include "sim/study/measure/csv.h"
#include "sim/study/measure/nccl_test.h"

typedef struct {
  tr_csv table; /* only its delimiter, which is 0 while there is none, and its names */
  int size, time, algbw, busbw, in_place, op; /* the columns; -1 if missing */
  double us_per_unit;                         /* of the time */
} tr_nccl_columns;

/* Sets the columns if the line is such a header. */
bool tr_nccl_csv_header(tr_arena *arena, const char *line, tr_nccl_columns *columns);

/* Adds the line to the reader if it is a row under that header, and says so in `is_row`. */
bool tr_nccl_csv_row(tr_nccl_reader *r, const tr_nccl_columns *columns, const char *text, int line,
                     bool *is_row, tr_error *error);

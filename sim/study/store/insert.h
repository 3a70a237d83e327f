/* The statement that adds a row to `answers`. It names only the fields that have come up so far,
 * since most never do and each one costs in every row. It takes nothing from an arena. */
#pragma once

#include "sim/study/store/database.h"
#include "sim/study/store/key.h"

/* Zero it first, and finalise the statement last. */
typedef struct {
  sqlite3_stmt *statement;
  bool names[TR_FIELD_COUNT];
  int fields[TR_FIELD_COUNT], count; /* the same fields, in the order of their parameters */
  /* By parameter, what is bound to it. Most columns are the same as in the row before. */
  struct tr_binding {
    tr_value value;
    char text[96]; /* a copy of a text that is short enough */
  } bound[TR_FIELD_COUNT];
} tr_insert;

/* `added` is false if the file already has the key. */
bool tr_insert_row(tr_insert *insert, const tr_database *file, tr_row_key key, int64_t run_id,
                   const tr_row *row, const char *reason, bool *added, tr_error *error);

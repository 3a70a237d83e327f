/* Reading a results database: query the view `results`, whose columns are described here.
 * A question has one row, or one for each of its measurements. `status` is ok or infeasible. */
#pragma once

#include "sim/ops/question/field.h"

#include <sqlite3.h>

typedef enum {
  TR_COLUMN_QUESTION, /* a field that can be asked, or machine_revision */
  TR_COLUMN_SETTING,  /* a machine setting, such as fabric.0.bandwidth; NULL where it was not set */
  TR_COLUMN_ANSWER,   /* a prediction or a measurement */
  TR_COLUMN_RECORD,   /* status, reason, and where the row came from */
} tr_column_role;

typedef struct {
  const char *name;
  const char *sql;  /* the name, quoted for a query */
  const char *help; /* for an answer, short enough to label an axis */
  const char *unit; /* "us", "bytes", "GB/s" and so on, or NULL */
  tr_field_type type;
  tr_column_role role;
  int field; /* its tr_field_id, or -1 */
} tr_column;

typedef struct {
  const char *path;
  sqlite3 *db;
  TR_LIST(tr_column) columns; /* in the view's order; most are NULL in any one file */
} tr_results;

/* Opens read-only, also while a sweep writes. Every query sees the same rows. */
bool tr_results_open(tr_arena *arena, const char *path, tr_results *results, tr_error *error);

/* Finalise every statement first. */
void tr_results_close(tr_results *results);

/* The column with this name or alias, as people type it. The refusal names the nearest. */
const tr_column *tr_results_column(const tr_results *results, const char *typed, tr_error *error);

/* A value as typed in a filter, such as "64MiB" or "200 GB/s", in the column's type and unit. */
bool tr_column_parse(tr_arena *arena, const tr_column *column, const char *text, tr_value *value,
                     tr_error *error);

/* NULL after an error. */
sqlite3_stmt *tr_results_prepare(const tr_results *results, const char *sql, tr_error *error);

/* Turns SQLite's last error into ours. Always false. */
bool tr_results_fail(const tr_results *results, tr_error *error);

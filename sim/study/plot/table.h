/* A results database in memory, column by column, and the ways to select and group its rows. Each
 * function takes time in proportion to the rows that it is given, apart from sorting the distinct
 * values. */
#pragma once

#include "sim/study/store/results.h"

#include <math.h>

/* A column's values. NULL is NAN, and a text or a boolean is its index in `names`. */
typedef struct {
  const tr_column *column;
  double *values; /* NULL if no row has one */
  TR_LIST(const char *) names;
  const char *unit; /* to show it in: the column's, a setting's as it was typed, or a share's */
} tr_variable;

typedef TR_LIST(const tr_variable *) tr_variables;
typedef TR_LIST(int64_t) tr_rows;
typedef TR_LIST(tr_rows) tr_row_groups;

typedef struct {
  tr_arena *arena;
  const tr_results *results;
  tr_variable *variables; /* one for each of the results' columns */
  tr_rows rows;           /* all of them */
} tr_table;

bool tr_table_load(tr_arena *arena, const tr_results *results, tr_table *table, tr_error *error);

/* Each gives a variable without values if the file has no such column. */
const tr_variable *tr_table_variable(const tr_table *table, const char *name);
const tr_variable *tr_table_field(const tr_table *table, tr_field_id field);

/* A row's fields, as tr_ask would give them. */
const tr_row *tr_table_row(const tr_table *table, int64_t row);

static inline double tr_at(const tr_variable *variable, int64_t row) {
  return variable->values ? variable->values[row] : NAN;
}

static inline bool tr_is_named(const tr_variable *variable) {
  return variable->column->type == TR_TYPE_TEXT || variable->column->type == TR_TYPE_BOOL;
}

static inline bool tr_is_share(const tr_variable *variable) {
  return variable->column->field >= 0 && tr_fields[variable->column->field].is_share;
}

/* A field that can be asked, or a machine setting. */
static inline bool tr_is_asked(const tr_variable *variable) {
  return variable->column->role == TR_COLUMN_QUESTION ||
         variable->column->role == TR_COLUMN_SETTING;
}

static inline bool tr_same_value(double a, double b) {
  return a == b || (isnan(a) && isnan(b));
}

bool tr_lists(tr_variables list, const tr_variable *variable);

/* A new list with one more variable, unless that is NULL. */
tr_variables tr_with(tr_arena *arena, tr_variables list, const tr_variable *variable);

/* The rows in which the variable has a value. */
tr_rows tr_rows_with(tr_arena *arena, tr_rows rows, const tr_variable *variable);

/* The rows that agree with `model` in every key. */
tr_rows tr_rows_like(tr_arena *arena, tr_rows rows, tr_variables keys, int64_t model);

bool tr_varies(tr_rows rows, const tr_variable *variable);

/* The fields and settings that vary, in the order of the columns; then input_digest, if it tells
 * apart rows that name the same file. */
tr_variables tr_varying(const tr_table *table, tr_rows rows);

/* Rows that agree in every key stand together. Groups ascend by their keys, NULL first. */
tr_row_groups tr_group_rows(tr_arena *arena, tr_rows rows, tr_variables keys);
tr_row_groups tr_group_rows_by(tr_arena *arena, tr_rows rows, const tr_variable *key);

/* For each row of the table, the index of its group. */
int64_t *tr_group_indices(const tr_table *table, tr_row_groups groups);

/* Do rows that agree in every key also agree in the variable? */
bool tr_follows(tr_arena *arena, tr_rows rows, tr_variables keys, const tr_variable *variable);

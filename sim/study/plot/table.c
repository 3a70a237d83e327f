/* Loading a results database into a table. */
#include "sim/study/plot/table.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/plot/axis.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ROWS = 10000000 }; /* a report takes about 600 bytes a row */

typedef struct {
  tr_table *table;
  sqlite3_stmt *query;
  tr_map *indices; /* of each column's names */
} loader;

static double name_index(loader *l, int column, const char *name) {
  tr_arena *arena = l->table->arena;
  tr_variable *variable = &l->table->variables[column];
  l->indices[column].arena = arena;
  void **known = tr_map_at(&l->indices[column], name, strlen(name));
  if (!*known) {
    *known = TR_NEW(arena, double);
    *(double *)*known = (double)variable->names.count;
    *TR_PUSH(arena, &variable->names) = tr_format(arena, "%s", name);
  }
  return *(double *)*known;
}

/* An enumeration keeps the order of its choices; other names come as they are first met. */
static double *start_variable(loader *l, int column) {
  tr_variable *variable = &l->table->variables[column];
  int field = variable->column->field;
  const char *const *names = field >= 0 ? tr_fields[field].choices : NULL;
  const char *const truths[] = {"false", "true", NULL};
  for (names = variable->column->type == TR_TYPE_BOOL ? truths : names; names && *names; names++)
    name_index(l, column, *names);
  double *values = TR_ARRAY(l->table->arena, double, l->table->rows.capacity);
  for (int64_t row = 0; row < l->table->rows.capacity; row++)
    values[row] = NAN;
  return values;
}

static void load_cell(loader *l, int64_t row, int column) {
  tr_variable *variable = &l->table->variables[column];
  double *values = variable->values ? variable->values : start_variable(l, column);
  double value;
  if (variable->column->type == TR_TYPE_TEXT) {
    const char *text = (const char *)sqlite3_column_text(l->query, column);
    value = name_index(l, column, text ? text : "");
  } else {
    value = sqlite3_column_double(l->query, column);
  }
  variable->values = values;
  if (isfinite(value))
    values[row] = variable->column->type == TR_TYPE_BOOL ? value != 0 : value;
}

static bool load_rows(void *context, tr_error *error) {
  loader *l = context;
  tr_rows *rows = &l->table->rows;
  int status;
  while ((status = sqlite3_step(l->query)) == SQLITE_ROW && rows->count < rows->capacity) {
    for (int column = 0; column < l->table->results->columns.count; column++)
      if (sqlite3_column_type(l->query, column) != SQLITE_NULL)
        load_cell(l, rows->count, column);
    rows->items[rows->count] = rows->count;
    tr_advance_task(l->table->arena, ++rows->count, rows->capacity);
  }
  return status == SQLITE_DONE || tr_results_fail(l->table->results, error);
}

static bool count_rows(const tr_results *results, int64_t *count, tr_error *error) {
  sqlite3_stmt *query = tr_results_prepare(results, "SELECT count(*) FROM results", error);
  if (!query)
    return false;
  *count = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
  if (sqlite3_finalize(query))
    return tr_results_fail(results, error);
  if (*count > MOST_ROWS)
    return tr_refuse(error,
                     "%s: it has over %d rows, which is too many to draw; sweep a part of "
                     "it into another file",
                     results->path, MOST_ROWS);
  return *count || tr_refuse(error, "%s: it holds no rows yet", results->path);
}

/* An older file has no typed units. */
static const char *unit_to_show(tr_arena *arena, const tr_results *results,
                                const tr_column *column) {
  tr_error absent;
  if (column->field >= 0)
    return tr_fields[column->field].is_share ? TR_SHARE_UNIT : column->unit;
  if (column->role != TR_COLUMN_SETTING || !column->unit)
    return column->unit;
  sqlite3_stmt *query =
      tr_results_prepare(results, "SELECT unit FROM typed_units WHERE path = ?", &absent);
  char typed[32] = "";
  if (query && !sqlite3_bind_text(query, 1, column->name, -1, SQLITE_STATIC) &&
      sqlite3_step(query) == SQLITE_ROW && sqlite3_column_text(query, 0))
    snprintf(typed, sizeof typed, "%s", (const char *)sqlite3_column_text(query, 0));
  sqlite3_finalize(query);
  return tr_can_show_in(typed, column->unit) ? tr_format(arena, "%s", typed) : column->unit;
}

bool tr_table_load(tr_arena *arena, const tr_results *results, tr_table *table, tr_error *error) {
  *table = (tr_table){arena, results, TR_ARRAY(arena, tr_variable, results->columns.count)};
  for (int64_t i = 0; i < results->columns.count; i++)
    table->variables[i] =
        (tr_variable){&results->columns.items[i],
                      .unit = unit_to_show(arena, results, &results->columns.items[i])};
  if (!count_rows(results, &table->rows.capacity, error))
    return false;
  table->rows.items = TR_ARRAY(arena, int64_t, table->rows.capacity);
  loader l = {table, .indices = TR_ARRAY(arena, tr_map, results->columns.count)};
  l.query = tr_results_prepare(results, "SELECT * FROM results", error);
  tr_begin_task(arena, "reading the database");
  bool loaded = l.query && tr_guard(arena, load_rows, &l, error);
  tr_end_task(arena);
  sqlite3_finalize(l.query);
  return loaded;
}

const tr_variable *tr_table_variable(const tr_table *table, const char *name) {
  static const tr_column no_column = {"", .help = "", .role = TR_COLUMN_RECORD, .field = -1};
  static const tr_variable absent = {&no_column};
  for (int64_t i = 0; i < table->results->columns.count; i++)
    if (strcmp(table->variables[i].column->name, name) == 0)
      return &table->variables[i];
  return &absent;
}

const tr_variable *tr_table_field(const tr_table *table, tr_field_id field) {
  return tr_table_variable(table, tr_fields[field].name);
}

const tr_row *tr_table_row(const tr_table *table, int64_t row) {
  tr_row *fields = TR_NEW(table->arena, tr_row);
  for (const tr_variable *own = table->variables;
       own < table->variables + table->results->columns.count; own++) {
    double value = tr_at(own, row);
    tr_field_id field = (tr_field_id)own->column->field;
    if (own->column->field < 0 || isnan(value))
      continue;
    if (own->column->type == TR_TYPE_TEXT)
      tr_set_text(fields, field, own->names.items[(int64_t)value]);
    else if (own->column->type == TR_TYPE_REAL)
      tr_set_real(fields, field, value);
    else
      tr_set_integer(fields, field, (int64_t)fmax(fmin(value, 9e18), -9e18));
  }
  return fields;
}

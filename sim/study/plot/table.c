#include "sim/study/plot/table.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/plot/axis.h"

#include <stdio.h>
#include <stdlib.h>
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

bool tr_lists(tr_variables list, const tr_variable *variable) {
  for (int64_t i = 0; i < list.count; i++)
    if (list.items[i] == variable)
      return true;
  return false;
}

tr_variables tr_with(tr_arena *arena, tr_variables list, const tr_variable *variable) {
  list.capacity = list.count; /* so that a push copies it */
  if (variable)
    *TR_PUSH(arena, &list) = variable;
  return list;
}

tr_rows tr_rows_with(tr_arena *arena, tr_rows rows, const tr_variable *variable) {
  tr_rows kept = {0};
  for (int64_t i = 0; i < rows.count; i++)
    if (!isnan(tr_at(variable, rows.items[i])))
      *TR_PUSH(arena, &kept) = rows.items[i];
  return kept;
}

tr_rows tr_rows_like(tr_arena *arena, tr_rows rows, tr_variables keys, int64_t model) {
  tr_rows kept = {0};
  for (int64_t i = 0; i < rows.count; i++) {
    int64_t k = 0;
    while (k < keys.count &&
           tr_same_value(tr_at(keys.items[k], rows.items[i]), tr_at(keys.items[k], model)))
      k++;
    if (k == keys.count)
      *TR_PUSH(arena, &kept) = rows.items[i];
  }
  return kept;
}

bool tr_varies(tr_rows rows, const tr_variable *variable) {
  for (int64_t i = 1; variable->values && i < rows.count; i++)
    if (!tr_same_value(tr_at(variable, rows.items[i]), tr_at(variable, rows.items[0])))
      return true;
  return false;
}

/* Do some rows name the same input file, but from when it had another content? */
static bool has_changed_input(const tr_table *table, tr_rows rows) {
  const tr_variable *digest = tr_table_field(table, TR_INPUT_DIGEST);
  tr_variables files = {0};
  TR_EACH_FIELD (input, TR_ROLE_INPUT)
    *TR_PUSH(table->arena, &files) = tr_table_field(table, input);
  return tr_varies(rows, digest) && !tr_follows(table->arena, rows, files, digest);
}

tr_variables tr_varying(const tr_table *table, tr_rows rows) {
  tr_variables varying = {0};
  for (int64_t i = 0; i < table->results->columns.count; i++)
    if (tr_is_asked(&table->variables[i]) && tr_varies(rows, &table->variables[i]))
      *TR_PUSH(table->arena, &varying) = &table->variables[i];
  if (has_changed_input(table, rows))
    *TR_PUSH(table->arena, &varying) = tr_table_field(table, TR_INPUT_DIGEST);
  return varying;
}

/* The place in `map` for the row's keys. `scratch` has room for them. */
static void **place_of(tr_map *map, tr_variables keys, int64_t row, double *scratch) {
  for (int64_t i = 0; i < keys.count; i++)
    scratch[i] = tr_at(keys.items[i], row);
  return tr_map_at(map, scratch, (size_t)keys.count * sizeof *scratch);
}

typedef struct {
  const tr_variables *keys;
  int64_t first_row, size, index;
} group;

static int by_keys(const void *left, const void *right) {
  const group *a = *(group *const *)left, *b = *(group *const *)right;
  for (int64_t i = 0; i < a->keys->count; i++) {
    double x = tr_at(a->keys->items[i], a->first_row), y = tr_at(a->keys->items[i], b->first_row);
    if (!tr_same_value(x, y))
      return isnan(x) || x < y ? -1 : 1;
  }
  return 0;
}

tr_row_groups tr_group_rows(tr_arena *arena, tr_rows rows, tr_variables keys) {
  tr_map known = {tr_arena_new(arena)};
  double *scratch = TR_ARRAY(known.arena, double, keys.count + 1);
  group **group_of = TR_ARRAY(known.arena, group *, rows.count);
  TR_LIST(group *) found = {0};
  for (int64_t i = 0; i < rows.count; i++) {
    void **place = place_of(&known, keys, rows.items[i], scratch);
    if (!*place) {
      *place = *TR_PUSH(known.arena, &found) = TR_NEW(known.arena, group);
      *(group *)*place = (group){&keys, rows.items[i]};
    }
    group_of[i] = *place;
    group_of[i]->size++;
  }
  if (found.count)
    qsort(found.items, (size_t)found.count, sizeof *found.items, by_keys);
  tr_row_groups groups = {TR_ARRAY(arena, tr_rows, found.count), found.count, found.count};
  int64_t *room = TR_ARRAY(arena, int64_t, rows.count);
  for (int64_t i = 0; i < found.count; i++) {
    found.items[i]->index = i;
    groups.items[i] = (tr_rows){room, 0, found.items[i]->size};
    room += groups.items[i].capacity;
  }
  for (int64_t i = 0; i < rows.count; i++)
    *TR_PUSH(arena, &groups.items[group_of[i]->index]) = rows.items[i];
  tr_arena_free(known.arena);
  return groups;
}

tr_row_groups tr_group_rows_by(tr_arena *arena, tr_rows rows, const tr_variable *key) {
  return tr_group_rows(arena, rows, (tr_variables){&key, key != NULL});
}

int64_t *tr_group_indices(const tr_table *table, tr_row_groups groups) {
  int64_t *indices = TR_ARRAY(table->arena, int64_t, table->rows.count);
  for (int64_t g = 0; g < groups.count; g++)
    for (int64_t i = 0; i < groups.items[g].count; i++)
      indices[groups.items[g].items[i]] = g;
  return indices;
}

bool tr_follows(tr_arena *arena, tr_rows rows, tr_variables keys, const tr_variable *variable) {
  tr_map first = {tr_arena_new(arena)};
  double *scratch = TR_ARRAY(first.arena, double, keys.count + 1);
  bool follows = true;
  for (int64_t i = 0; follows && variable->values && i < rows.count; i++) {
    void **place = place_of(&first, keys, rows.items[i], scratch);
    double *value = &variable->values[rows.items[i]];
    if (!*place)
      *place = value;
    follows = tr_same_value(*(double *)*place, *value);
  }
  tr_arena_free(first.arena);
  return follows;
}

/* Selecting and grouping the rows of a table. */
#include "model/base/map.h"
#include "sim/study/plot/table.h"

#include <stdlib.h>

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

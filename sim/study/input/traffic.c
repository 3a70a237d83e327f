/* Traffic matrices from CSV. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/machine/machine.h"
#include "sim/ops/question/field.h"
#include "sim/study/input/input.h"
#include "sim/study/measure/csv.h"

#include <string.h>

enum { SRC, DST, BYTES, COLUMN_COUNT };
static const char *const column_names[] = {"src", "dst", "bytes", NULL};

static bool read_cell(tr_arena *arena, const tr_csv *table, const char *cell, int column,
                      int64_t *value, tr_error *error) {
  if (!*cell)
    return tr_refuse(error, "the cell is blank; every row needs src, dst and bytes");
  /* A count is whole, but 1.500 MB need not be. */
  bool whole = !strpbrk(cell, "Bb");
  const char *number = tr_csv_number(arena, table, cell, whole, error);
  return number && (column == BYTES ? tr_parse_bytes(number, value, error)
                                    : tr_parse_integer(number, 0, TR_MAX_RANKS - 1, value, error));
}

static bool read_rows(tr_arena *arena, const tr_csv *table, const int *columns, tr_entries *traffic,
                      tr_error *error) {
  int64_t total_bytes = 0;
  for (int64_t i = 0; i < table->rows.count; i++) {
    tr_csv_row row = table->rows.items[i];
    int64_t value[COLUMN_COUNT];
    for (int column = 0; column < COLUMN_COUNT; column++)
      if (!read_cell(arena, table, row.cells[columns[column]], column, &value[column], error))
        return tr_error_at(error, "%s:%d: %s", table->path, row.line, column_names[column]);
    total_bytes = tr_sum(total_bytes, value[BYTES]);
    if (total_bytes > TR_MAX_BYTES)
      return tr_refuse(error, "%s:%d: the traffic adds up to more than the limit of 1 PiB",
                       table->path, row.line);
    traffic->rows = traffic->cols = tr_max(traffic->rows, tr_max(value[SRC], value[DST]) + 1);
    if (value[BYTES])
      *TR_PUSH(arena, &traffic->list) = (tr_entry){value[SRC], value[DST], value[BYTES]};
  }
  return true;
}

static bool find_columns(const tr_csv *table, int *columns, tr_error *error) {
  for (int column = 0; column < COLUMN_COUNT; column++) {
    columns[column] = tr_csv_column(table, column_names[column]);
    if (columns[column] < 0)
      return tr_refuse(error, "%s:%d: no column '%s'; the header must name src, dst and bytes",
                       table->path, table->header.line, column_names[column]);
  }
  return table->rows.count || tr_refuse(error, "%s: no rows under the header", table->path);
}

static void note_unread(tr_arena *arena, const tr_csv *table) {
  for (int i = 0; i < table->column_count; i++) {
    bool filled = false;
    for (int64_t row = 0; row < table->rows.count; row++)
      filled = filled || *table->rows.items[row].cells[i];
    if (filled && tr_find_name(column_names, table->names[i]) < 0)
      tr_notice(
          arena,
          "%.400s: column %d, '%.100s', has no effect; only src, dst and bytes do, and a unit "
          "goes in the cell, as in 64 MB",
          table->path, i + 1, table->header.cells[i]);
  }
}

const tr_entries *tr_read_traffic(tr_arena *arena, const char *path, tr_error *error) {
  tr_csv table;
  int columns[COLUMN_COUNT];
  tr_entries *traffic = TR_NEW(arena, tr_entries);
  if (!tr_read_csv(arena, path, column_names, &table, error) ||
      !find_columns(&table, columns, error) || !read_rows(arena, &table, columns, traffic, error))
    return NULL;
  note_unread(arena, &table);
  tr_merge_entries(traffic);
  return traffic;
}

#include "sim/study/measure/nccl_csv.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/study/measure/csv_split.h"
#include "sim/study/measure/numeral.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static tr_csv_record split(tr_arena *arena, const char *line, char delimiter) {
  tr_csv_records records = tr_split_csv(arena, line, delimiter, 1, 1);
  return records.list.count ? records.list.items[0] : (tr_csv_record){0};
}

/* The first column whose name holds the word, such as time in out_of_place_time_us; or -1. */
static int column_with(tr_arena *arena, const tr_csv *table, const char *word) {
  for (int i = 0; i < table->column_count; i++) {
    const char *name = tr_format(arena, "_%s_", table->names[i]);
    bool in_place = strstr(name, "_in_place_") || strstr(name, "_inplace_") || strstr(name, "_ip_");
    if (!in_place && strstr(name, tr_format(arena, "_%s_", word)))
      return i;
  }
  return -1;
}

static int either_column(const tr_csv *table, const char *name, const char *other) {
  return tr_csv_column(table, name) >= 0 ? tr_csv_column(table, name) : tr_csv_column(table, other);
}

static double us_per_unit(const char *name) {
  const char *unit = strrchr(name, '_');
  return !unit                  ? 1
         : !strcmp(unit, "_s")  ? 1e6
         : !strcmp(unit, "_ms") ? 1e3
         : !strcmp(unit, "_ns") ? 1e-3
                                : 1;
}

static tr_nccl_columns columns_of(tr_arena *arena, const char *line, char delimiter) {
  tr_csv_record header = split(arena, line, delimiter);
  tr_csv table = {
      .column_count = (int)header.cells.count, .names = header.cells.items, .delimiter = delimiter};
  for (int i = 0; i < table.column_count; i++)
    table.names[i] = tr_column_name(arena, table.names[i]);
  tr_nccl_columns found = {table,
                           .size = either_column(&table, "size", "size_b"),
                           .time = column_with(arena, &table, "time"),
                           .algbw = column_with(arena, &table, "algbw"),
                           .busbw = column_with(arena, &table, "busbw"),
                           .in_place = either_column(&table, "inplace", "in_place"),
                           .op = tr_csv_column(&table, "collective")};
  if (found.size < 0)
    found.size = tr_csv_column(&table, "size_bytes");
  found.us_per_unit = found.time < 0 ? 1 : us_per_unit(table.names[found.time]);
  return found;
}

/* Spares the other lines of a long log the cost of being split. */
static bool names_size(const char *line) {
  while ((line = strpbrk(line, "sS")) && strncasecmp(line, "size", 4) != 0)
    line++;
  return line;
}

/* A whole table between tabs or bars is a log's, whose rows NCCL's messages may break. */
bool tr_nccl_csv_header(tr_arena *arena, const char *line, tr_nccl_columns *columns) {
  for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
    if (!strchr(line, *delimiter) || !names_size(line))
      continue;
    tr_nccl_columns found = columns_of(arena, line, *delimiter);
    bool as_logged = strchr("\t|", *delimiter) &&
                     column_with(arena, &found.table, "count") == found.size + 1 &&
                     column_with(arena, &found.table, "type") == found.size + 2;
    if (found.size >= 0 && found.time >= 0 && !as_logged) {
      *columns = found;
      return true;
    }
  }
  return false;
}

typedef struct {
  tr_arena *arena;
  const tr_csv *table;
  tr_csv_record record;
} row;

static const char *cell_at(const row *in, int column) {
  return column >= 0 && column < in->record.cells.count ? in->record.cells.items[column] : "";
}

static double number_at(const row *in, int column) {
  tr_error unread;
  const char *plain = tr_csv_number(in->arena, in->table, cell_at(in, column), false, &unread);
  double number;
  return plain && tr_parse_real(plain, &number, &unread) ? number : NAN;
}

/* A time may read in two ways, as 1,234 does, where a bandwidth with its two decimals cannot. */
static char decimal_mark_of(const row *in) {
  for (int i = 0; i < in->record.cells.count; i++) {
    bool with_point = tr_is_numeral(cell_at(in, i), '.');
    if (with_point != tr_is_numeral(cell_at(in, i), ','))
      return with_point ? '.' : ',';
  }
  return 0;
}

static tr_nccl_result result_of(const row *in, const tr_nccl_columns *columns) {
  tr_nccl_result result = {
      (int)in->record.cells.count, .time_us = number_at(in, columns->time) * columns->us_per_unit,
      .algbw_gbps = number_at(in, columns->algbw), .busbw_gbps = number_at(in, columns->busbw)};
  for (int i = 0; i < in->table->column_count; i++)
    if (strstr(in->table->names[i], "wrong") || strstr(in->table->names[i], "error"))
      result.wrong = result.wrong || number_at(in, i) >= 0.5;
  return result;
}

/* A column of collectives starts a test with each new one, on the same devices. */
static bool follow_op(tr_nccl_reader *r, const char *op, tr_error *error) {
  tr_nccl_test before = r->test;
  if (!*op || (before.program && tr_same_name(before.program, op)))
    return true;
  if (!tr_nccl_close_test(r, error))
    return false;
  r->test =
      (tr_nccl_test){.program = op, .hosts = before.hosts, .highest_rank = before.highest_rank};
  return true;
}

/* Not a comment, a row of units or a line of the log. One that its quotes spoil has no cells. */
static bool is_data(const row *in, const tr_nccl_columns *columns, const char *text) {
  if (tr_is_csv_comment(text) || !strchr(text, in->table->delimiter))
    return false;
  return in->record.cells.count ? isdigit((unsigned char)*cell_at(in, columns->size)) ||
                                      !isnan(number_at(in, columns->time))
                                : isdigit((unsigned char)text[*text == '"']);
}

bool tr_nccl_csv_row(tr_nccl_reader *r, const tr_nccl_columns *columns, const char *text, int line,
                     bool *is_row, tr_error *error) {
  tr_csv table = columns->table;
  row in = {r->arena, &table, split(r->arena, text, table.delimiter)};
  *is_row = is_data(&in, columns, text);
  if (!*is_row)
    return true;
  int cells = (int)in.record.cells.count;
  if (!cells || cells > table.column_count)
    return tr_refuse(error, "%s:%d: the row has a stray quote, or more cells than the header",
                     r->name, line);
  table.decimal_mark = decimal_mark_of(&in);
  const char *size = tr_csv_number(r->arena, &table, cell_at(&in, columns->size), true, error);
  int64_t bytes;
  bool in_place = false;
  if (!size || !tr_parse_bytes(size, &bytes, error) ||
      (columns->in_place >= 0 && !tr_parse_bool(cell_at(&in, columns->in_place), &in_place, error)))
    return tr_error_at(error, "%s:%d", r->name, line);
  if (!follow_op(r, cell_at(&in, columns->op), error))
    return false;
  if (!in_place)
    tr_nccl_add_row(r, line, bytes, result_of(&in, columns),
                    cells == columns->time + 1 && cells < r->test.width);
  return true;
}

#include "sim/study/store/results.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/store/database.h"
#include "sim/study/store/quantity.h"

#include <string.h>

#define OWN(column, what, in, kind, part)                                                          \
  { column, NULL, what, in, TR_TYPE_##kind, TR_COLUMN_##part, -1 }

/* The view's columns that are neither fields nor settings. */
static const tr_column own_columns[] = {
    OWN("machine_revision", "which of the machines with this name", NULL, INTEGER, QUESTION),
    OWN("status", "ok or infeasible", NULL, TEXT, RECORD),
    OWN("reason", "why the question is infeasible", NULL, TEXT, RECORD),
    OWN("measured_us", "measured time", "us", REAL, ANSWER),
    OWN("measured_compute_us", "measured compute", "us", REAL, ANSWER),
    OWN("measured_exposed_comm_us", "measured exposed communication", "us", REAL, ANSWER),
    OWN("measured_bubble_us", "measured pipeline bubble", "us", REAL, ANSWER),
    OWN("measured_peak_memory_bytes", "measured peak memory", "bytes", INTEGER, ANSWER),
    OWN("machine_id", "the row of the table machines", NULL, INTEGER, RECORD),
    OWN("run_id", "the row of the table runs", NULL, INTEGER, RECORD),
};

/* Each column's name, then whether it is a setting, its type and its unit. */
static const char column_query[] =
    "SELECT name, path IS NOT NULL, iif(path IS NULL, type, kind), unit"
    " FROM pragma_table_info('results') LEFT JOIN (SELECT path, max(unit) AS unit,"
    " upper(max(typeof(value))) AS kind FROM settings GROUP BY path) ON path = name ORDER BY cid";

static const char *text_at(tr_arena *arena, sqlite3_stmt *row, int index) {
  const char *text = (const char *)sqlite3_column_text(row, index);
  return text ? tr_format(arena, "%s", text) : NULL;
}

static tr_column describe_column(tr_arena *arena, sqlite3_stmt *row) {
  const char *name = text_at(arena, row, 0);
  bool is_setting = sqlite3_column_int(row, 1);
  int id = is_setting ? -1 : tr_find_field(name);
  if (id >= 0)
    return (tr_column){name,
                       .help = tr_fields[id].help,
                       .unit = tr_fields[id].unit,
                       .type = tr_fields[id].type,
                       .role = id < TR_FIRST_ANSWER_FIELD ? TR_COLUMN_QUESTION : TR_COLUMN_ANSWER,
                       .field = id};
  for (int i = 0; i < TR_COUNT(own_columns); i++)
    if (strcmp(name, own_columns[i].name) == 0)
      return own_columns[i];
  return (tr_column){name, /* a setting, or a field of a later program */
                     .help = name,
                     .unit = text_at(arena, row, 3),
                     .type = strcmp(text_at(arena, row, 2), "TEXT") ? TR_TYPE_REAL : TR_TYPE_TEXT,
                     .role = is_setting ? TR_COLUMN_SETTING : TR_COLUMN_ANSWER,
                     .field = -1};
}

static bool list_columns(tr_arena *arena, tr_results *results, tr_error *error) {
  sqlite3_stmt *query = tr_results_prepare(results, column_query, error);
  if (!query)
    return false;
  while (sqlite3_step(query) == SQLITE_ROW) {
    tr_column column = describe_column(arena, query);
    column.sql = tr_sql_quote(arena, column.name, '"');
    *TR_PUSH(arena, &results->columns) = column;
  }
  if (sqlite3_finalize(query))
    return tr_results_fail(results, error);
  return results->columns.count ||
         tr_refuse(error, "%s: its view `results` is gone; any sweep into it restores that",
                   results->path);
}

bool tr_results_open(tr_arena *arena, const char *path, tr_results *results, tr_error *error) {
  tr_database file;
  bool opened = tr_database_open_to_read(arena, path, &file, error);
  *results = (tr_results){path, file.db};
  if (opened && tr_sql_script(&file, "BEGIN", error) && list_columns(arena, results, error))
    return true;
  tr_results_close(results);
  return false;
}

void tr_results_close(tr_results *results) {
  sqlite3_close(results->db);
  results->db = NULL;
}

const tr_column *tr_results_column(const tr_results *results, const char *typed, tr_error *error) {
  int field = tr_find_field(typed);
  tr_nearest nearest = {typed};
  for (int64_t i = 0; i < results->columns.count; i++) {
    const tr_column *column = &results->columns.items[i];
    if (tr_same_name(column->name, typed) || (field >= 0 && column->field == field))
      return column;
    tr_nearest_offer(&nearest, column->name);
  }
  tr_refuse(error, "%s has no column '%.100s'", results->path, typed);
  tr_suggest(&nearest, "the columns are the keys of `tilerank sim --json`", error);
  return NULL;
}

/* A bare number is in the column's unit already. */
static bool parse_number(const tr_column *column, const char *text, double *number,
                         tr_error *error) {
  tr_quantity quantity;
  if (!column->unit || !tr_read_quantity(text, &quantity) || quantity.dimension == TR_UNITLESS)
    return tr_parse_real(text, number, error);
  *number = tr_in_column_unit(quantity);
  return strcmp(tr_column_unit(quantity.dimension), column->unit) == 0 ||
         tr_refuse(error, "'%.100s' cannot be given in %s", text, column->unit);
}

bool tr_column_parse(tr_arena *arena, const tr_column *column, const char *text, tr_value *value,
                     tr_error *error) {
  if (column->field >= 0 && (column->type != TR_TYPE_REAL || tr_fields[column->field].parse))
    return tr_parse_value(arena, (tr_field_id)column->field, text, value, error);
  *value = (tr_value){true, .text = text};
  bool parsed = column->type == TR_TYPE_TEXT ||
                (column->type == TR_TYPE_REAL
                     ? parse_number(column, text, &value->real, error)
                     : tr_parse_integer(text, INT64_MIN, INT64_MAX, &value->integer, error));
  return parsed || tr_error_at(error, "%s", column->name);
}

sqlite3_stmt *tr_results_prepare(const tr_results *results, const char *sql, tr_error *error) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(results->db, sql, -1, &statement, NULL))
    tr_results_fail(results, error);
  return statement;
}

bool tr_results_fail(const tr_results *results, tr_error *error) {
  return tr_database_fail(&(tr_database){results->path, results->db}, error);
}

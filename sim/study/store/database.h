/* The SQLite file behind the store, its reader and its merger: opening it, and running SQL. */
#pragma once

#include "sim/ops/question/field.h"

#include <sqlite3.h>

enum { TR_APPLICATION_ID = 0x54524e4b /* "TRNK" */, TR_DATABASE_FORMAT = 1 };

typedef struct {
  const char *path;
  sqlite3 *db;
} tr_database;

/* The path as SQLite must get it, lest it be taken for a URI or for ":memory:". */
const char *tr_database_filename(tr_arena *arena, const char *path);

/* Each refuses a file that is not ours, or is newer, before it writes anything. Opening to write
 * creates the file, and adds the columns that it lacks. */
bool tr_database_open_to_read(tr_arena *arena, const char *path, tr_database *file,
                              tr_error *error);
bool tr_database_open_to_write(tr_arena *arena, const char *path, tr_database *file,
                               tr_error *error);
void tr_database_close(tr_database *file);

/* For a long run of commits. It needs a local file system, and lasts until the file is closed. */
bool tr_database_start_log(const tr_database *file, tr_error *error);

/* Turns SQLite's last error into ours. Always false. */
bool tr_database_fail(const tr_database *file, tr_error *error);

/* Runs statements that take no parameters. */
bool tr_sql_script(const tr_database *file, const char *sql, tr_error *error);

/* Starts a write transaction, unless one is open. */
bool tr_sql_begin(const tr_database *file, tr_error *error);

typedef struct {
  tr_field_type type;
  tr_value value;
} tr_cell;

static inline tr_cell tr_integer_cell(int64_t integer) {
  return (tr_cell){TR_TYPE_INTEGER, {true, .integer = integer}};
}

static inline tr_cell tr_text_cell(const char *text) {
  return (tr_cell){TR_TYPE_TEXT, {text != NULL, .text = text}};
}

/* A value that is not given binds NULL. A text is not copied. */
void tr_sql_bind(sqlite3_stmt *statement, int index, tr_cell cell);

/* Runs one statement, with a cell for each of its parameters. `first`, unless NULL, gets the
 * integer that the result starts with, or 0. */
bool tr_sql_run(const tr_database *file, const char *sql, const tr_cell *cells, int64_t *first,
                tr_error *error);

typedef TR_LIST(const char *) tr_texts;

/* The first column of a query. */
bool tr_sql_texts(tr_arena *arena, const tr_database *file, const char *sql, tr_texts *texts,
                  tr_error *error);

/* `text` as a name, for the mark ", or as a string, for the mark '. */
const char *tr_sql_quote(tr_arena *arena, const char *text, char mark);

#include "sim/study/store/database.h"

#include "model/base/inputs.h"
#include "model/base/text.h"
#include "sim/study/store/schema.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { PATIENCE_MS = 120000, RETRY_MS = 5, SMALLEST_DATABASE_BYTES = 512 };

static bool refuse_foreign(const char *path, tr_error *error) {
  return tr_refuse(error, "%s: it is not a tilerank database, and was left as it is; name another",
                   path);
}

bool tr_database_fail(const tr_database *file, tr_error *error) {
  int code = sqlite3_errcode(file->db), cause = sqlite3_system_errno(file->db);
  const char *message = sqlite3_errmsg(file->db);
  switch (code) {
  case SQLITE_NOTADB:
    return refuse_foreign(file->path, error);
  case SQLITE_CORRUPT:
    return tr_refuse(error, "%s: the database is damaged or was copied only in part", file->path);
  case SQLITE_CANTOPEN:
  case SQLITE_READONLY:
    return tr_refuse(error, "%s: %s; check that its folder exists and that you may write there",
                     file->path, message);
  case SQLITE_BUSY:
    return tr_fail(error, "%s: another program keeps it locked; close that and try again",
                   file->path);
  case SQLITE_FULL:
  case SQLITE_IOERR:
    return tr_fail(error, "%s: %s; the stored rows are safe: make room and run the command again",
                   file->path, code == SQLITE_IOERR && cause ? strerror(cause) : message);
  default:
    return tr_fail(error, "%s: %s", file->path, message);
  }
}

/* ---- Statements */

bool tr_sql_script(const tr_database *file, const char *sql, tr_error *error) {
  return sqlite3_exec(file->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
         tr_database_fail(file, error);
}

bool tr_sql_begin(const tr_database *file, tr_error *error) {
  return !sqlite3_get_autocommit(file->db) || tr_sql_script(file, "BEGIN IMMEDIATE", error);
}

void tr_sql_bind(sqlite3_stmt *statement, int index, tr_cell cell) {
  if (!cell.value.given)
    sqlite3_bind_null(statement, index);
  else if (cell.type == TR_TYPE_TEXT)
    sqlite3_bind_text(statement, index, cell.value.text, -1, SQLITE_STATIC);
  else if (cell.type == TR_TYPE_REAL)
    sqlite3_bind_double(statement, index, cell.value.real);
  else
    sqlite3_bind_int64(statement, index, cell.value.integer);
}

bool tr_sql_run(const tr_database *file, const char *sql, const tr_cell *cells, int64_t *first,
                tr_error *error) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(file->db, sql, -1, &statement, NULL))
    return tr_database_fail(file, error);
  for (int i = 0; cells && i < sqlite3_bind_parameter_count(statement); i++)
    tr_sql_bind(statement, i + 1, cells[i]);
  bool has_row = sqlite3_step(statement) == SQLITE_ROW;
  if (first)
    *first = has_row ? sqlite3_column_int64(statement, 0) : 0;
  return sqlite3_finalize(statement) == SQLITE_OK || tr_database_fail(file, error);
}

typedef struct {
  tr_arena *arena;
  sqlite3_stmt *statement;
  tr_texts *texts;
} listing;

static bool copy_texts(void *context, tr_error *error) {
  (void)error;
  const listing *l = context;
  while (sqlite3_step(l->statement) == SQLITE_ROW) {
    const char *text = (const char *)sqlite3_column_text(l->statement, 0);
    *TR_PUSH(l->arena, l->texts) = text ? tr_format(l->arena, "%s", text) : NULL;
  }
  return true;
}

/* Under a guard, since a statement that is left unfinished keeps its file from being closed. */
bool tr_sql_texts(tr_arena *arena, const tr_database *file, const char *sql, tr_texts *texts,
                  tr_error *error) {
  listing l = {arena, NULL, texts};
  if (sqlite3_prepare_v2(file->db, sql, -1, &l.statement, NULL))
    return tr_database_fail(file, error);
  *texts = (tr_texts){0};
  bool copied = tr_guard(arena, copy_texts, &l, error);
  return (sqlite3_finalize(l.statement) == SQLITE_OK || tr_database_fail(file, error)) && copied;
}

const char *tr_sql_quote(tr_arena *arena, const char *text, char mark) {
  int size = 2 * (int)strlen(text) + 3;
  return sqlite3_snprintf(size, TR_ARRAY(arena, char, size), mark == '"' ? "\"%w\"" : "%Q", text);
}

/* ---- Opening and closing */

const char *tr_database_filename(tr_arena *arena, const char *path) {
  return path[0] == '/' ? path : tr_format(arena, "./%s", path);
}

/* A writer may take a blank database for its own. One statement reads all three marks, since
 * another writer may be making them. */
static bool check_ours(const tr_database *file, bool may_be_blank, tr_error *error) {
  int64_t format = 0;
  if (!tr_sql_run(file,
                  "SELECT CASE WHEN application_id = ? THEN user_version"
                  " WHEN application_id OR user_version OR (SELECT count(*) FROM sqlite_master)"
                  " THEN -1 ELSE 0 END FROM pragma_application_id, pragma_user_version",
                  (tr_cell[]){tr_integer_cell(TR_APPLICATION_ID)}, &format, error))
    return false;
  if (format < 0)
    return refuse_foreign(file->path, error);
  if (format > TR_DATABASE_FORMAT)
    return tr_refuse(error,
                     "%s: its format is %d, newer than this program's %d, and it was left as it "
                     "is; use a newer tilerank",
                     file->path, (int)format, TR_DATABASE_FORMAT);
  return format || may_be_blank ||
         tr_refuse(error, "%s: it is empty; `tilerank sweep` fills a database", file->path);
}

static bool open_checked(tr_arena *arena, const char *path, int mode, tr_database *file,
                         tr_error *error) {
  *file = (tr_database){path};
  bool writes = mode != SQLITE_OPEN_READONLY;
  if (!*path)
    return tr_refuse(error, "the database's name is empty; give a file, such as results.db");
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (!exists && !writes)
    return tr_refuse(error, "%s: cannot read it: %s", path, strerror(errno));
  /* SQLite would take a file of one byte for an empty one. */
  if (exists &&
      (!S_ISREG(status.st_mode) || (status.st_size && status.st_size < SMALLEST_DATABASE_BYTES)))
    return refuse_foreign(path, error);
  if (sqlite3_open_v2(tr_database_filename(arena, path), &file->db, mode | SQLITE_OPEN_NOMUTEX,
                      NULL))
    return tr_database_fail(file, error);
  tr_add_input(arena, path);
  sqlite3_busy_timeout(file->db, PATIENCE_MS);
  return check_ours(file, writes, error);
}

static bool abandon(tr_database *file) {
  sqlite3_close(file->db);
  file->db = NULL;
  return false;
}

bool tr_database_open_to_read(tr_arena *arena, const char *path, tr_database *file,
                              tr_error *error) {
  if (open_checked(arena, path, SQLITE_OPEN_READONLY, file, error))
    return true;
  /* A writer was killed within a commit, which only another writer can undo. */
  bool half_written = file->db && sqlite3_extended_errcode(file->db) == SQLITE_READONLY_ROLLBACK;
  abandon(file);
  return (half_written && open_checked(arena, path, SQLITE_OPEN_READWRITE, file, error)) ||
         abandon(file);
}

/* With a write-ahead log, readers and the writer never wait for each other, and a commit needs no
 * sync to outlast a crash. SQLite does not always wait for the lock that the change needs.
 * The log is folded in every 8 MiB: the syncs are then few, and short enough for other threads to
 * work on. */
bool tr_database_start_log(const tr_database *file, tr_error *error) {
  time_t deadline = time(NULL) + PATIENCE_MS / 1000;
  while (!tr_sql_script(file, "PRAGMA journal_mode = WAL", error)) {
    if (sqlite3_errcode(file->db) != SQLITE_BUSY || time(NULL) > deadline)
      return false;
    sqlite3_sleep(RETRY_MS);
  }
  return tr_sql_script(file, "PRAGMA wal_autocheckpoint = 512", error);
}

typedef struct {
  tr_arena *arena;
  const tr_database *file;
} update;

static bool update_schema(void *context, tr_error *error) {
  const update *u = context;
  return tr_sql_begin(u->file, error) && tr_schema_update(u->arena, u->file, error) &&
         tr_sql_script(u->file, "COMMIT", error);
}

/* Rows are wide, so a new file gets large pages, which take fewer system calls. */
bool tr_database_open_to_write(tr_arena *arena, const char *path, tr_database *file,
                               tr_error *error) {
  return (open_checked(arena, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, file, error) &&
          tr_sql_script(file, "PRAGMA page_size = 16384; PRAGMA synchronous = NORMAL", error) &&
          tr_guard(arena, update_schema, &(update){arena, file}, error)) ||
         abandon(file);
}

/* The last writer leaves one plain file, which can be copied, or read in a read-only folder. While
 * others have it open that fails, and the log stays. */
void tr_database_close(tr_database *file) {
  if (file->db && !sqlite3_db_readonly(file->db, "main")) {
    sqlite3_busy_timeout(file->db, 0);
    sqlite3_exec(file->db, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_exec(file->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
  }
  abandon(file);
}

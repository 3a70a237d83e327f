#include "sim/study/store/insert.h"

#include <string.h>

enum { FAMILY = 1, HASH, MACHINE_ID, RUN_ID, REASON, FIRST_FIELD }; /* the parameters */

static bool prepare(tr_insert *insert, const tr_database *file, tr_error *error) {
  sqlite3_str *sql = sqlite3_str_new(file->db);
  sqlite3_str_appendall(sql,
                        "INSERT OR IGNORE INTO answers (family, hash, machine_id, run_id, reason");
  for (int i = 0; i < insert->count; i++)
    sqlite3_str_appendf(sql, ", \"%w\"", tr_fields[insert->fields[i]].name);
  sqlite3_str_appendall(sql, ") VALUES (?, ?, ?, ?, ?");
  for (int i = 0; i < insert->count; i++)
    sqlite3_str_appendall(sql, ", ?");
  sqlite3_str_appendall(sql, ")");
  char *text = sqlite3_str_finish(sql);
  if (!text)
    return tr_fail(error, "out of memory");
  int code = sqlite3_prepare_v2(file->db, text, -1, &insert->statement, NULL);
  sqlite3_free(text);
  return code == SQLITE_OK || tr_database_fail(file, error);
}

static bool widen(tr_insert *insert, const tr_database *file, const tr_row *row, tr_error *error) {
  for (int field = 0; field < TR_FIELD_COUNT; field++) {
    if (row->values[field].given <= insert->names[field])
      continue;
    insert->names[field] = true;
    insert->fields[insert->count++] = field;
    sqlite3_finalize(insert->statement);
    insert->statement = NULL;
    memset(insert->bound, 0, sizeof insert->bound);
  }
  return insert->statement || prepare(insert, file, error);
}

static void bind_field(tr_insert *insert, int index, tr_value value) {
  struct tr_binding *bound = &insert->bound[index];
  tr_field_type type = tr_fields[insert->fields[index]].type;
  bool is_text = value.given && type == TR_TYPE_TEXT;
  if (is_text ? bound->value.text == bound->text && strcmp(bound->text, value.text) == 0
              : bound->value.given == value.given && bound->value.integer == value.integer)
    return;
  if (is_text && strlen(value.text) < sizeof bound->text)
    value.text = memcpy(bound->text, value.text, strlen(value.text) + 1);
  bound->value = value;
  tr_sql_bind(insert->statement, FIRST_FIELD + index, (tr_cell){type, value});
}

bool tr_insert_row(tr_insert *insert, const tr_database *file, tr_row_key key, int64_t run_id,
                   const tr_row *row, const char *reason, bool *added, tr_error *error) {
  if (!widen(insert, file, row, error))
    return false;
  sqlite3_stmt *statement = insert->statement;
  sqlite3_bind_int64(statement, FAMILY, key.family);
  sqlite3_bind_int64(statement, HASH, key.hash);
  sqlite3_bind_int64(statement, MACHINE_ID, key.machine_id);
  sqlite3_bind_int64(statement, RUN_ID, run_id);
  tr_sql_bind(statement, REASON, tr_text_cell(reason));
  for (int i = 0; i < insert->count; i++)
    bind_field(insert, i, row->values[insert->fields[i]]);
  sqlite3_step(statement);
  *added = sqlite3_changes(file->db) > 0;
  return sqlite3_reset(statement) == SQLITE_OK || tr_database_fail(file, error);
}

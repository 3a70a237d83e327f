#include "sim/study/store/schema.h"

#include "model/base/text.h"

#include <string.h>

const tr_field_id tr_measured_fields[TR_MEASURED_COUNT] = {
    TR_TIME_US, TR_COMPUTE_US, TR_EXPOSED_COMM_US, TR_BUBBLE_US, TR_PEAK_MEMORY_BYTES};

/* The ids of machines and runs are hashes of their content, and so the same in every file: that
 * is what lets a merge copy rows as they are. A revision is a file's own, so a trigger gives it. */
static const char tables[] =
    "CREATE TABLE machines (id INTEGER PRIMARY KEY, name TEXT NOT NULL,\n"
    "  base_digest INTEGER NOT NULL, revision INTEGER, file TEXT NOT NULL);\n"
    "CREATE INDEX machines_by_base ON machines (base_digest, revision);\n"
    "CREATE TRIGGER number_revisions AFTER INSERT ON machines BEGIN\n"
    "  UPDATE machines SET revision = coalesce(\n"
    "    (SELECT max(revision) FROM machines WHERE base_digest = new.base_digest),\n"
    "    (SELECT max(revision) + 1 FROM machines WHERE name = new.name), 1) WHERE id = new.id;\n"
    "END;\n"
    "CREATE TABLE settings (machine_id INTEGER REFERENCES machines, path TEXT, value, unit TEXT,\n"
    "  PRIMARY KEY (path, machine_id)) WITHOUT ROWID;\n"
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, version TEXT NOT NULL, sweep_name TEXT,\n"
    "  sweep_digest INTEGER, shard INTEGER, shards INTEGER, finished INTEGER, sweep TEXT);\n"
    "CREATE TABLE answers (id INTEGER PRIMARY KEY, family INTEGER NOT NULL,\n"
    "  hash INTEGER NOT NULL, machine_id INTEGER REFERENCES machines,\n"
    "  run_id INTEGER REFERENCES runs, reason TEXT%s, UNIQUE (family, hash));\n"
    "CREATE TABLE measurements (hash INTEGER, digest INTEGER, measured_us REAL NOT NULL,\n"
    "  measured_compute_us REAL, measured_exposed_comm_us REAL, measured_bubble_us REAL,\n"
    "  measured_peak_memory_bytes INTEGER, PRIMARY KEY (hash, digest)) WITHOUT ROWID;\n"
    "PRAGMA application_id = %d; PRAGMA user_version = %d";

/* The unit in which each setting was first typed, for pictures. Older files lack this table. */
static const char typed_units[] =
    "CREATE TABLE IF NOT EXISTS main.typed_units (path TEXT PRIMARY KEY, unit TEXT) WITHOUT ROWID";

static const char view[] =
    "CREATE VIEW results AS SELECT %s%s\n"
    "  (SELECT revision FROM machines WHERE id = machine_id) AS machine_revision,\n"
    "  iif(reason IS NULL, 'ok', 'infeasible') AS status, reason, measured_us,\n"
    "  measured_compute_us, measured_exposed_comm_us, measured_bubble_us,\n"
    "  measured_peak_memory_bytes, machine_id, run_id\n"
    "FROM answers LEFT JOIN measurements USING (hash)";

static const char field_columns[] = "SELECT name FROM pragma_table_info('answers', 'main') WHERE "
                                    "name NOT IN ('id', 'family', 'hash', 'machine_id', "
                                    "'run_id', 'reason')";

static const char *type_of(int field) {
  tr_field_type type = tr_fields[field].type;
  return type == TR_TYPE_TEXT ? "TEXT" : type == TR_TYPE_REAL ? "REAL" : "INTEGER";
}

static bool create_tables(tr_arena *arena, const tr_database *file, tr_error *error) {
  const char *columns = "";
  for (int field = 0; field < TR_FIELD_COUNT; field++)
    columns = tr_format(arena, "%s,\n  \"%s\" %s", columns, tr_fields[field].name, type_of(field));
  return tr_sql_script(
      file, tr_format(arena, tables, columns, TR_APPLICATION_ID, TR_DATABASE_FORMAT), error);
}

bool tr_schema_add_column(tr_arena *arena, const tr_database *file, const char *name,
                          const char *type, tr_error *error) {
  return tr_sql_script(file,
                       tr_format(arena, "ALTER TABLE main.answers ADD COLUMN %s %s",
                                 tr_sql_quote(arena, name, '"'), tr_sql_quote(arena, type, '"')),
                       error);
}

static bool add_missing_fields(tr_arena *arena, const tr_database *file, tr_texts present,
                               tr_error *error) {
  *TR_PUSH(arena, &present) = NULL;
  for (int field = 0; field < TR_FIELD_COUNT; field++)
    if (tr_find_name(present.items, tr_fields[field].name) < 0 &&
        !tr_schema_add_column(arena, file, tr_fields[field].name, type_of(field), error))
      return false;
  return true;
}

bool tr_schema_update(tr_arena *arena, const tr_database *file, tr_error *error) {
  tr_texts present;
  return tr_sql_texts(arena, file, field_columns, &present, error) &&
         (present.count ? add_missing_fields(arena, file, present, error)
                        : create_tables(arena, file, error)) &&
         tr_sql_script(file, typed_units, error) && tr_schema_update_view(arena, file, error);
}

static const char *select_fields(tr_arena *arena, tr_texts names) {
  const char *sql = "";
  for (int64_t i = 0; i < names.count; i++)
    sql = tr_format(arena, "%s%s, ", sql, tr_sql_quote(arena, names.items[i], '"'));
  return sql;
}

static const char *select_settings(tr_arena *arena, tr_texts paths) {
  const char *sql = "";
  for (int64_t i = 0; i < paths.count; i++)
    sql = tr_format(arena,
                    "%s\n  (SELECT value FROM settings s"
                    " WHERE s.machine_id = answers.machine_id AND s.path = %s) AS %s,",
                    sql, tr_sql_quote(arena, paths.items[i], '\''),
                    tr_sql_quote(arena, paths.items[i], '"'));
  return sql;
}

bool tr_schema_update_view(tr_arena *arena, const tr_database *file, tr_error *error) {
  tr_texts fields, paths;
  if (!tr_sql_texts(arena, file, field_columns, &fields, error) ||
      !tr_sql_texts(arena, file, "SELECT DISTINCT path FROM settings ORDER BY 1", &paths, error))
    return false;
  const char *sql =
      tr_format(arena, view, select_fields(arena, fields), select_settings(arena, paths));
  int64_t current;
  return tr_sql_run(file, "SELECT 1 FROM sqlite_master WHERE sql = ?",
                    (tr_cell[]){tr_text_cell(sql)}, &current, error) &&
         (current || (tr_sql_script(file, "DROP VIEW IF EXISTS main.results", error) &&
                      tr_sql_script(file, sql, error)));
}

#include "sim/study/store/store.h"

#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/study/store/insert.h"
#include "sim/study/store/quantity.h"
#include "sim/study/store/schema.h"

#include <string.h>

struct tr_store {
  tr_arena *arena;
  tr_database file;
  tr_insert insert;
  tr_key_cache keys;
  sqlite3_stmt *find;
  int64_t run_id;     /* of the rows that follow; 0 until the run is stored */
  tr_map machine_ids; /* by the machine's address */
  tr_map sightings;   /* how often each machine file, input, setting and measurement has come up */
  tr_notes notes;
};

/* Counts a sighting of what hashes to `digest`, and gives the number of earlier ones. */
static int64_t seen_before(tr_store *store, uint64_t digest) {
  void **count = tr_map_at(&store->sightings, &digest, sizeof digest);
  if (!*count)
    *count = TR_NEW(store->arena, int64_t);
  return (*(int64_t *)*count)++;
}

/* Runs a statement that writes. */
static bool change(tr_store *store, const char *sql, const tr_cell *cells, tr_error *error) {
  return tr_sql_begin(&store->file, error) && tr_sql_run(&store->file, sql, cells, NULL, error);
}

/* ---- The file */

tr_store *tr_store_open(tr_arena *arena, const char *path, tr_error *error) {
  tr_store *store = TR_NEW(arena, tr_store);
  *store = (tr_store){arena, .machine_ids = {arena}, .sightings = {arena}};
  const char *find = "SELECT 1 FROM answers WHERE family = ? AND hash = ?";
  if (!tr_database_open_to_write(arena, path, &store->file, error))
    return NULL;
  if (sqlite3_prepare_v2(store->file.db, find, -1, &store->find, NULL) == SQLITE_OK)
    return store;
  tr_database_fail(&store->file, error);
  tr_store_close(store);
  return NULL;
}

bool tr_store_start_log(tr_store *store, tr_error *error) {
  return tr_database_start_log(&store->file, error);
}

bool tr_store_commit(tr_store *store, tr_error *error) {
  return sqlite3_get_autocommit(store->file.db) || tr_sql_script(&store->file, "COMMIT", error);
}

void tr_store_close(tr_store *store) {
  if (!store)
    return;
  sqlite3_finalize(store->insert.statement);
  sqlite3_finalize(store->find);
  store->insert.statement = store->find = NULL;
  tr_database_close(&store->file);
}

tr_notes tr_store_notes(const tr_store *store) {
  return store->notes;
}

/* ---- Runs */

bool tr_store_begin_sweep(tr_store *store, const tr_sweep_source *source, tr_error *error) {
  uint64_t id = tr_hash_text(source->digest, TR_VERSION);
  store->run_id = (int64_t)tr_hash(id, &source->shard, sizeof source->shard);
  tr_cell cells[] = {tr_text_cell(TR_VERSION),
                     tr_integer_cell(store->run_id),
                     tr_text_cell(source->name),
                     tr_integer_cell((int64_t)source->digest),
                     tr_integer_cell(source->shard.index),
                     tr_integer_cell(source->shard.count),
                     tr_text_cell(source->text)};
  int64_t others;
  if (!change(store,
              "INSERT OR IGNORE INTO runs (version, id, sweep_name, sweep_digest, shard, shards,"
              " sweep, finished) VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
              cells, error) ||
      !tr_sql_run(&store->file, "SELECT 1 FROM runs WHERE version <> ?", cells, &others, error))
    return false;
  if (others)
    *TR_PUSH(store->arena, &store->notes) =
        tr_format(store->arena,
                  "%s holds rows from another version of tilerank, which are kept as they are; "
                  "name a new file to have them worked out again",
                  store->file.path);
  return true;
}

bool tr_store_finish_sweep(tr_store *store, tr_error *error) {
  return change(store, "UPDATE runs SET finished = 1 WHERE id = ?",
                (tr_cell[]){tr_integer_cell(store->run_id)}, error);
}

/* ---- Machines and inputs */

static bool store_setting(tr_store *store, tr_arena *scratch, int64_t machine_id,
                          tr_setting setting, tr_error *error) {
  const char *name = tr_setting_column(scratch, setting.path);
  tr_cell cells[] = {tr_integer_cell(machine_id), tr_text_cell(name), tr_text_cell(setting.value),
                     tr_text_cell(NULL)};
  tr_quantity quantity;
  if (tr_read_quantity(setting.value, &quantity)) {
    cells[2] = (tr_cell){TR_TYPE_REAL, {true, .real = tr_in_column_unit(quantity)}};
    cells[3] = tr_text_cell(tr_column_unit(quantity.dimension));
    tr_cell typed[] = {cells[1], tr_text_cell(tr_typed_unit(scratch, setting.value))};
    if (!change(store, "INSERT OR IGNORE INTO typed_units VALUES (?, ?)", typed, error))
      return false;
  }
  return change(store, "INSERT OR REPLACE INTO settings VALUES (?, ?, ?, ?)", cells, error) &&
         (seen_before(store, tr_hash_text(0, name)) ||
          tr_schema_update_view(scratch, &store->file, error));
}

/* `machine` holds its id, name and base digest. */
static bool check_revision(tr_store *store, const tr_cell *machine, tr_error *error) {
  int64_t revision;
  if (!tr_sql_run(&store->file,
                  "SELECT revision FROM machines WHERE id = ? AND EXISTS"
                  " (SELECT 1 FROM machines WHERE name = ? AND base_digest <> ?)",
                  machine, &revision, error))
    return false;
  if (revision)
    *TR_PUSH(store->arena, &store->notes) =
        tr_format(store->arena,
                  "%s holds different machines named '%s', as after a change to a machine file; "
                  "this one's rows have machine_revision = %d",
                  store->file.path, machine[1].value.text, (int)revision);
  return true;
}

static bool store_variant(tr_store *store, tr_arena *scratch, const tr_variant *variant,
                          int64_t *id, tr_error *error) {
  const char *file = tr_variant_file(scratch, variant);
  uint64_t base = variant->base->digest;
  *id = tr_variant_id(scratch, variant, file);
  tr_cell cells[] = {tr_integer_cell(*id), tr_text_cell(variant->machine->name),
                     tr_integer_cell((int64_t)base), tr_text_cell(file)};
  bool stored = change(
      store, "INSERT OR IGNORE INTO machines (id, name, base_digest, file) VALUES (?, ?, ?, ?)",
      cells, error);
  for (int i = 0; stored && i < variant->setting_count; i++)
    stored = store_setting(store, scratch, *id, variant->settings[i], error);
  return stored && (seen_before(store, base) || check_revision(store, cells, error));
}

typedef struct {
  tr_store *store;
  const tr_variant *variant;
  int64_t *id;
} machine_request;

static bool store_machine(void *context, tr_error *error) {
  const machine_request *asked = context;
  tr_store *store = asked->store;
  const tr_machine *machine = asked->variant->machine;
  void **known = tr_map_at(&store->machine_ids, &machine, sizeof machine);
  if (!*known) {
    tr_arena *scratch = tr_arena_new(store->arena);
    int64_t *new_id = TR_NEW(store->arena, int64_t);
    bool stored = store_variant(store, scratch, asked->variant, new_id, error);
    tr_arena_free(scratch);
    if (!stored)
      return false;
    *known = new_id;
  }
  *asked->id = *(int64_t *)*known;
  return true;
}

bool tr_store_machine(tr_store *store, const tr_variant *variant, int64_t *id, tr_error *error) {
  return tr_guard(store->arena, store_machine, &(machine_request){store, variant, id}, error);
}

bool tr_store_check_input(tr_store *store, const tr_row *attached, tr_error *error) {
  const char *digest = tr_text(attached, TR_INPUT_DIGEST);
  tr_field_id field = TR_OP;
  TR_EACH_FIELD (input, TR_ROLE_INPUT)
    if (tr_has(attached, input) && (input != TR_FRAMEWORK || field == TR_OP))
      field = input; /* a framework beside another input, under one digest, is built in */
  const char *name = tr_text(attached, field);
  /* With several files, the digest cannot say which has changed. */
  if (!digest || strchr(digest, '+') ||
      seen_before(store, tr_hash_text(tr_hash_text(0, name), digest)))
    return true;
  int64_t differs;
  if (!tr_sql_run(&store->file,
                  tr_format(store->arena,
                            "SELECT 1 FROM answers WHERE %s = ? AND input_digest <> ? AND "
                            "instr(input_digest, '+') = 0",
                            tr_fields[field].name),
                  (tr_cell[]){tr_text_cell(name), tr_text_cell(digest)}, &differs, error))
    return false;
  if (differs)
    *TR_PUSH(store->arena, &store->notes) = tr_format(
        store->arena, "%s holds rows from when %s was different; today's have input_digest = '%s'",
        store->file.path, name, digest);
  return true;
}

/* ---- Rows */

bool tr_store_is_empty(tr_store *store, bool *empty, tr_error *error) {
  int64_t any = 0;
  bool read = tr_sql_run(&store->file, "SELECT 1 FROM answers", NULL, &any, error);
  *empty = !any;
  return read;
}

bool tr_store_has(tr_store *store, tr_row_key key, bool *has, tr_error *error) {
  sqlite3_bind_int64(store->find, 1, key.family);
  sqlite3_bind_int64(store->find, 2, key.hash);
  *has = sqlite3_step(store->find) == SQLITE_ROW;
  return sqlite3_reset(store->find) == SQLITE_OK || tr_database_fail(&store->file, error);
}

bool tr_store_put(tr_store *store, tr_row_key key, const tr_row *row, const char *reason,
                  bool *added, tr_error *error) {
  return tr_sql_begin(&store->file, error) &&
         tr_insert_row(&store->insert, &store->file, key, store->run_id, row, reason, added, error);
}

/* Equal measurements differ by their number among their equals, which is the same each time that
 * their file is stored. */
static bool put_measurement(tr_store *store, tr_row_key key, const tr_row *measured,
                            tr_error *error) {
  tr_cell cells[2 + TR_MEASURED_COUNT] = {tr_integer_cell(key.hash)};
  uint64_t digest = (uint64_t)key.hash;
  for (int i = 0; i < TR_MEASURED_COUNT; i++) {
    tr_field_id field = tr_measured_fields[i];
    cells[2 + i] = (tr_cell){tr_fields[field].type, measured->values[field]};
    digest += tr_hash_field(field, measured->values[field]);
  }
  cells[1] = tr_integer_cell((int64_t)(digest + (uint64_t)seen_before(store, digest)));
  return change(store, "INSERT OR IGNORE INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?)", cells,
                error);
}

static bool find_machine_id(tr_store *store, const tr_record *record, int64_t *id,
                            tr_error *error) {
  const tr_machine *machine = record->question->machine;
  tr_variant variant = {NULL, machine, record->settings, record->setting_count};
  if (!*tr_map_at(&store->machine_ids, &machine, sizeof machine)) {
    const char *source = tr_text(&record->question->row, TR_MACHINE);
    const tr_machine *base =
        record->setting_count ? tr_machine_load(store->arena, source, error) : machine;
    if (!base)
      return false;
    variant.base = tr_variant_base_new(store->arena, base);
  }
  return tr_store_machine(store, &variant, id, error);
}

bool tr_store_add(tr_store *store, const tr_record *record, tr_error *error) {
  static const tr_sweep_source no_sweep = {.shard = {0, 1}};
  tr_question question = *record->question;
  int64_t machine_id;
  if ((!store->run_id && !tr_store_begin_sweep(store, &no_sweep, error)) ||
      !find_machine_id(store, record, &machine_id, error) ||
      !tr_store_check_input(store, &question.row, error))
    return false;
  tr_error objection; /* not `error`, whose message may be the record's reason */
  if (!tr_complete(&question, &objection) && objection.status != TR_IMPOSSIBLE) {
    *error = objection;
    return false;
  }
  tr_row_key key = tr_key_of(&store->keys, &question.row, machine_id);
  tr_set_text(&question.row, TR_MACHINE, question.machine->name);
  bool added;
  return (record->answer
              ? tr_store_put(store, key, record->answer, NULL, &added, error)
              : tr_store_put(store, key, &question.row, record->reason, &added, error)) &&
         (!record->measured || put_measurement(store, key, record->measured, error));
}

#include "sim/study/store/merge.h"

#include "model/base/file.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/store/schema.h"

#include <string.h>

/* A cut is one sweep in one number of shards, written as a condition on `runs`. This lists those of
 * which a file holds only a part; one that it holds in full is history, and binds no merge. */
static const char open_cuts[] =
    "SELECT printf('sweep_digest = %d AND shards = %d', sweep_digest, shards) FROM runs"
    " WHERE shards > 1 AND sweep_digest NOT IN"
    " (SELECT sweep_digest FROM runs WHERE shards = 1 AND finished) GROUP BY sweep_digest, shards"
    " HAVING count(DISTINCT iif(finished, shard, NULL)) < shards";

/* ---- Do the files belong together? */

typedef struct {
  tr_texts cuts;      /* those of which every file so far has a shard */
  const char *origin; /* the first file with a shard */
} agreement;

static bool holds(tr_texts texts, const char *text) {
  for (int64_t i = 0; i < texts.count; i++)
    if (strcmp(texts.items[i], text) == 0)
      return true;
  return false;
}

static bool refuse_mixture(const char *shard, const char *other, tr_error *error) {
  return tr_refuse(error,
                   "%s and %s belong to different sweeps; a shard goes only with those that have "
                   "its sweep file, machines, input files and N in --shard I/N",
                   shard, other);
}

static bool agree(agreement *so_far, const char *path, tr_texts cuts, tr_error *error) {
  if (!cuts.count)
    return true;
  if (!so_far->origin)
    *so_far = (agreement){cuts, path};
  int64_t kept = 0;
  for (int64_t i = 0; i < so_far->cuts.count; i++)
    if (holds(cuts, so_far->cuts.items[i]))
      so_far->cuts.items[kept++] = so_far->cuts.items[i];
  so_far->cuts.count = kept;
  return kept || refuse_mixture(so_far->origin, path, error);
}

static bool query_file(tr_arena *arena, const char *path, const char *sql, tr_texts *texts,
                       tr_error *error) {
  tr_database file;
  bool read = tr_database_open_to_read(arena, path, &file, error) &&
              tr_sql_texts(arena, &file, sql, texts, error);
  tr_database_close(&file);
  return read;
}

/* A file without shards may go with them if it holds a run of their sweep. */
static bool check_companion(tr_arena *arena, const char *path, agreement sweep, tr_error *error) {
  const char *cut = sweep.cuts.items[0];
  const char *sql =
      tr_format(arena, "SELECT 1 FROM runs WHERE %.*s", (int)(strstr(cut, " AND") - cut), cut);
  tr_texts found;
  return query_file(arena, path, sql, &found, error) &&
         (found.count || refuse_mixture(sweep.origin, path, error));
}

static bool check_inputs(tr_arena *arena, const char *const *inputs, int64_t count,
                         agreement *sweep, tr_error *error) {
  tr_texts whole = {0}; /* the inputs that are no shards */
  for (int64_t i = 0; i < count; i++) {
    tr_texts cuts;
    if (!query_file(arena, inputs[i], open_cuts, &cuts, error) ||
        !agree(sweep, inputs[i], cuts, error))
      return false;
    if (!cuts.count)
      *TR_PUSH(arena, &whole) = inputs[i];
  }
  for (int64_t i = 0; sweep->origin && i < whole.count; i++)
    if (!check_companion(arena, whole.items[i], *sweep, error))
      return false;
  return true;
}

static bool check_output(tr_arena *arena, const tr_database *output, agreement *sweep,
                         tr_error *error) {
  tr_texts cuts;
  return tr_sql_texts(arena, output, open_cuts, &cuts, error) &&
         agree(sweep, output->path, cuts, error);
}

/* ---- Copying */

static bool add_missing_columns(tr_arena *arena, const tr_database *output, tr_error *error) {
#define MISSING                                                                                    \
  " FROM pragma_table_info('answers', 'input')"                                                    \
  " WHERE name NOT IN (SELECT name FROM pragma_table_info('answers', 'main'))"
  tr_texts names, types;
  bool added = tr_sql_texts(arena, output, "SELECT name" MISSING, &names, error) &&
               tr_sql_texts(arena, output, "SELECT type" MISSING, &types, error);
  for (int64_t i = 0; added && i < names.count; i++)
    added = tr_schema_add_column(arena, output, names.items[i], types.items[i], error);
  return added;
}

static bool copy_tables(tr_arena *arena, const tr_database *output, tr_error *error) {
  tr_texts columns;
  if (!tr_sql_texts(arena, output,
                    "SELECT group_concat(printf('\"%w\"', name))"
                    " FROM pragma_table_info('answers', 'input') WHERE name <> 'id'",
                    &columns, error))
    return false;
  const char *script =
      tr_format(arena,
                "INSERT OR IGNORE INTO main.machines (id, name, base_digest, file)"
                " SELECT id, name, base_digest, file FROM input.machines ORDER BY revision;"
                "INSERT OR IGNORE INTO main.settings SELECT * FROM input.settings;"
                "INSERT INTO main.runs SELECT * FROM input.runs WHERE true"
                " ON CONFLICT (id) DO UPDATE SET finished = max(finished, excluded.finished);"
                "INSERT OR IGNORE INTO main.measurements SELECT * FROM input.measurements;"
                "INSERT OR IGNORE INTO main.answers (%s) SELECT %s FROM input.answers ORDER BY id",
                columns.items[0], columns.items[0]);
  int64_t has_units;
  return tr_sql_script(output, script, error) &&
         tr_sql_run(output, "SELECT 1 FROM input.sqlite_master WHERE name = 'typed_units'", NULL,
                    &has_units, error) &&
         (!has_units ||
          tr_sql_script(output,
                        "INSERT OR IGNORE INTO main.typed_units SELECT * FROM input.typed_units",
                        error));
}

/* BEGIN IMMEDIATE would lock the input for writing too; the idle DELETE locks only the output. */
static bool copy_file(tr_arena *arena, const tr_database *output, const char *path,
                      tr_error *error) {
  return tr_sql_run(output, "ATTACH ? AS input",
                    (tr_cell[]){tr_text_cell(tr_database_filename(arena, path))}, NULL, error) &&
         tr_sql_script(output, "BEGIN; DELETE FROM main.runs WHERE false", error) &&
         add_missing_columns(arena, output, error) && copy_tables(arena, output, error) &&
         tr_schema_update_view(arena, output, error) &&
         tr_sql_script(output, "COMMIT; DETACH input", error);
}

/* ---- What is still missing? */

/* Lists the shards below `count` that meet a condition on `i`, with runs shortened as in "4-6". */
static bool list_shards(tr_arena *arena, const tr_database *output, int count,
                        const char *condition, const char **list, tr_error *error) {
  tr_texts texts;
  if (!tr_sql_texts(
          arena, output,
          tr_format(arena,
                    "WITH RECURSIVE every(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM every"
                    " WHERE i + 1 < %d) SELECT group_concat(span, ', ') FROM"
                    " (SELECT min(i) || iif(count(*) > 1, '-' || max(i), '') AS span FROM"
                    " (SELECT i, i - row_number() OVER (ORDER BY i) AS gap FROM every WHERE %s)"
                    " GROUP BY gap ORDER BY gap)",
                    count, condition),
          &texts, error))
    return false;
  *list = texts.items[0];
  return true;
}

static bool report_shards(tr_arena *arena, const tr_database *output, agreement sweep,
                          tr_merge_report *report, tr_error *error) {
  tr_texts open;
  if (!tr_sql_texts(arena, output, open_cuts, &open, error))
    return false;
  for (int64_t i = 0; i < sweep.cuts.count && !report->shard_count; i++) {
    if (!holds(open, sweep.cuts.items[i]))
      continue;
    const char *runs = tr_format(arena, "FROM runs WHERE %s", sweep.cuts.items[i]);
    int64_t count;
    if (!tr_sql_run(output, tr_format(arena, "SELECT shards %s", runs), NULL, &count, error))
      return false;
    report->shard_count = (int)count;
    if (!list_shards(arena, output, report->shard_count,
                     tr_format(arena, "i NOT IN (SELECT shard %s)", runs), &report->missing,
                     error) ||
        !list_shards(arena, output, report->shard_count,
                     tr_format(arena,
                               "i IN (SELECT shard %s GROUP BY shard HAVING NOT max(finished))",
                               runs),
                     &report->unfinished, error))
      return false;
  }
  return true;
}

/* One statement copies a whole file, and cannot tell how far it is. This keeps the clock running.
 */
static int tick(void *arena) {
  tr_advance_task(arena, 0, 0);
  return 0;
}

static bool merge_into(tr_arena *arena, const tr_database *output, const char *const *inputs,
                       int64_t count, tr_merge_report *report, tr_error *error) {
  const char *count_rows = "SELECT count(*) FROM answers";
  int64_t before;
  if (!tr_sql_run(output, count_rows, NULL, &before, error))
    return false;
  sqlite3_progress_handler(output->db, 100000, tick, arena);
  for (int64_t i = 0; i < count; i++) {
    tr_advance_task(arena, i, count);
    tr_arena *scratch = tr_arena_new(arena);
    bool copied =
        tr_same_file(output->path, inputs[i]) || copy_file(scratch, output, inputs[i], error);
    tr_arena_free(scratch);
    if (!copied)
      return tr_error_at(error, "merging %s", inputs[i]);
  }
  if (!tr_sql_run(output, count_rows, NULL, &report->rows, error))
    return false;
  report->added = report->rows - before;
  return tr_sql_texts(arena, output, "SELECT DISTINCT name FROM machines WHERE revision > 1",
                      &report->mixed_machines, error);
}

bool tr_merge(tr_arena *arena, const char *output, const char *const *inputs, int64_t count,
              tr_merge_report *report, tr_error *error) {
  *report = (tr_merge_report){0};
  agreement sweep = {0};
  tr_database file = {0};
  bool merged = check_inputs(arena, inputs, count, &sweep, error) &&
                tr_database_open_to_write(arena, output, &file, error) &&
                (!sweep.origin || check_output(arena, &file, &sweep, error)) &&
                merge_into(arena, &file, inputs, count, report, error) &&
                report_shards(arena, &file, sweep, report, error);
  tr_database_close(&file);
  return merged;
}

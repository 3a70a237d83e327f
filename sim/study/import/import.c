#include "sim/study/import/import.h"

#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/import/cells.h"
#include "sim/study/import/run/run.h"
#include "sim/study/import/trace/events.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  const tr_import_hints *hints;
  tr_imported *imported;
  tr_runs parts;
  tr_source source;
} importer;

/* Text that was copied from a page has no-break spaces, and perhaps the fences of a code block. */
static const char *as_typed(tr_arena *arena, const char *text) {
  char *plain = tr_copy_text(arena, text, strlen(text));
  for (char *space = plain; (space = strstr(space, "\xc2\xa0"));)
    memset(space, ' ', 2);
  for (char *fence = plain; (fence = strstr(fence, "```"));)
    memset(fence, ' ', 3 + strspn(fence + 3, "abcdefghijklmnopqrstuvwxyz"));
  return plain;
}

/* A log comes first, as it may echo the script and the configuration that started it. */
static bool read_text(importer *in, const char *path, const char *whole, tr_error *error) {
  const char *text = as_typed(in->arena, whole);
  if (!text[strspn(text, " \t\r\n")])
    return tr_refuse(error, "%s: the file is empty", path);
  bool is_script = tr_starts_with(text, "#!");
  if (!is_script && tr_read_training_log(in->arena, path, text, &in->parts))
    return true;
  if (!is_script && tr_looks_like_toml(text))
    return tr_read_titan_toml(in->arena, path, text, &in->parts, error);
  if (is_script || tr_looks_like_launch(text))
    return tr_read_launches(in->arena, path, text, in->hints->variables, &in->parts, error);
  *TR_PUSH(in->arena, &in->imported->others) = (tr_other_file){path, whole};
  return true;
}

static bool read_source(void *context, tr_error *error) {
  importer *in = context;
  const char *path = in->source.path;
  if (!tr_looks_like_trace(in->source.piece)) {
    const char *text = tr_source_text(in->arena, &in->source, error);
    return text ? read_text(in, path, text, error) : tr_error_at(error, "%s", path);
  }
  if (!in->imported->profile)
    in->imported->profile =
        tr_profile_new(in->arena, (int)tr_cell_number(in->hints->given, "ranks"),
                       (int)tr_cell_number(in->hints->given, "ranks_per_node"));
  return tr_add_trace(in->imported->profile, &in->source, error) || tr_error_at(error, "%s", path);
}

static bool read_file(importer *in, const char *path, tr_error *error) {
  bool read = tr_open_source(in->arena, path, &in->source, error)
                  ? tr_guard(in->arena, read_source, in, error)
                  : tr_error_at(error, "%s", path);
  tr_close_source(&in->source);
  return read;
}

/* A file's part of the task is its size as stored. */
static bool read_files(importer *in, const char *const *paths, int64_t count, tr_error *error) {
  double *bytes = TR_ARRAY(in->arena, double, count), total = 0, done = 0;
  for (int64_t i = 0; i < count; i++)
    total += bytes[i] = (double)tr_stored_bytes(paths[i]);
  bool read = true;
  tr_begin_task(in->arena, "reading %" PRId64 " file%s", count, count == 1 ? "" : "s");
  for (int64_t i = 0; read && i < count; done += bytes[i++]) {
    tr_begin_part(in->arena, done, bytes[i], total);
    read = read_file(in, paths[i], error);
  }
  tr_end_task(in->arena);
  return read;
}

bool tr_import_files(tr_arena *arena, const char *const *paths, int64_t count,
                     const tr_import_hints *hints, tr_imported *imported, tr_error *error) {
  importer in = {arena, hints, imported};
  *imported = (tr_imported){0};
  if (!read_files(&in, paths, count, error))
    return false;
  if (imported->profile)
    tr_finish_profile(imported->profile);
  tr_runs runs = tr_merge_runs(arena, &in.parts);
  for (int64_t i = 0; i < runs.count; i++)
    if (!(*TR_PUSH(arena, &imported->steps) = tr_run_cells(runs.items[i], hints->given, error)))
      return false;
  return true;
}

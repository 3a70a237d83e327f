#include "sim/study/measure/measurements.h"

#include "model/base/file.h"
#include "model/base/map.h"
#include "model/base/random.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/ops/question/op.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* A picosecond is the engine's tick; nothing that it times takes a year. */
static const double LEAST_US = 1e-6, MOST_US = 3e13;

/* The cells of a lenient column that were carried through. */
typedef struct {
  int count;
  const char *first; /* its place, and why */
} ignored_cells;

typedef struct {
  tr_arena *arena;
  tr_measurement_file *file;
  bool timed, needs_time;
  tr_catalog *catalog;    /* tells whether a name stands for anything */
  ignored_cells *ignored; /* for each column */
} reader;

static void note_carried(tr_arena *arena, const tr_measurement_file *file, tr_measurements *all) {
  const char *list = NULL;
  for (int i = 0; i < file->table.column_count; i++) {
    const char *name = file->table.header.cells[i];
    if (file->columns[i].kind == TR_COLUMN_CARRIED && *name)
      list = list ? tr_format(arena, "%.900s, %.100s", list, name) : name;
  }
  if (list)
    *TR_PUSH(arena, &all->notes) = tr_format(
        arena, "%s: not fields, so without effect on the predictions: %s", file->table.path, list);
}

static void note_ignored(const reader *r, tr_measurements *all) {
  const tr_csv *table = &r->file->table;
  for (int i = 0; i < table->column_count; i++)
    if (r->ignored[i].count)
      *TR_PUSH(r->arena, &all->notes) = tr_format(
          r->arena, "%s; so column %.100s is without effect in %d of %" PRId64 " rows",
          r->ignored[i].first, table->header.cells[i], r->ignored[i].count, table->rows.count);
}

static bool read_measured(const char *text, tr_measured_column column, tr_measurement *row,
                          tr_error *error) {
  assert(tr_measured_fields[0] == TR_TIME_US);
  int index = 0;
  while ((int)tr_measured_fields[index] != column.field)
    index++;
  int64_t bytes = 0;
  double value = 0;
  bool is_time = tr_fields[column.field].type == TR_TYPE_REAL;
  if (!(is_time ? tr_parse_real(text, &value, error) : tr_parse_bytes(text, &bytes, error)))
    return false;
  value = is_time ? value * column.scale : (double)bytes;
  row->measured[index] = (tr_value){true, .real = value};
  if (column.field == TR_PEAK_MEMORY_BYTES)
    row->peak_memory_bytes = bytes;
  if (!is_time || (value >= LEAST_US && value <= MOST_US) || (value == 0 && index > 0))
    return true;
  return tr_refuse(error, "'%.100s' is not a time between 1 ps and a year", text);
}

static bool read_outcome(const char *text, tr_measurement *row, tr_error *error) {
  static const char *const outcomes[] = {[TR_OUTCOME_OK] = "ok",
                                         [TR_OUTCOME_OOM] = "oom",
                                         [TR_OUTCOME_OVERLAPPED] = "overlapped",
                                         NULL};
  int index;
  if (!tr_choose_name("value", outcomes, text, &index, error))
    return false;
  row->outcome = (tr_outcome)index;
  return true;
}

/* A text that is no file may still have to name something built in. */
static bool names_something(const reader *r, tr_field_id field, tr_value value, tr_error *error) {
  tr_question alone = {0};
  alone.row.values[field] = value;
  return tr_fields[field].type != TR_TYPE_TEXT || access(value.text, F_OK) == 0 ||
         tr_catalog_attach_inputs(r->catalog, &alone, error);
}

static bool op_takes(const tr_measurement *row, tr_field_id field, tr_error *error) {
  const tr_op *op = tr_find_op(tr_text(&row->question.row, TR_OP), error);
  return !op || tr_op_field_of(op, field) ||
         tr_refuse(error, "%s has no field %s", op->name, tr_fields[field].name);
}

static bool read_asked(const reader *r, tr_measured_column column, const char *text,
                       tr_measurement *row, tr_error *error) {
  tr_field_id field = (tr_field_id)column.field;
  tr_value value;
  if ((column.lenient && !op_takes(row, field, error)) ||
      !tr_parse_value(r->arena, field, text, &value, error) ||
      (column.lenient && !names_something(r, field, value, error)))
    return false;
  row->question.row.values[field] = value;
  return true;
}

static void add_setting(tr_arena *arena, tr_measured_column column, const char *text,
                        tr_measurement *row) {
  if (*column.unit && tr_parse_real(text, &(double){0}, NULL))
    text = tr_format(arena, "%s %s", text, column.unit);
  *TR_PUSH(arena, &row->settings) = (tr_setting){column.path, text};
}

const char *tr_plain_cell(tr_arena *arena, const tr_measurement *row, int index, tr_error *error) {
  tr_measured_column column = row->file->columns[index];
  const char *cell = row->source.cells[index];
  tr_field_type type = column.field >= 0                         ? tr_fields[column.field].type
                       : column.kind == TR_COLUMN_RESERVED_BYTES ? TR_TYPE_INTEGER
                       : column.kind == TR_COLUMN_SETTING        ? TR_TYPE_REAL
                                                                 : TR_TYPE_TEXT;
  if (type != TR_TYPE_INTEGER && type != TR_TYPE_REAL)
    return cell;
  return tr_csv_number(arena, &row->file->table, cell, type == TR_TYPE_INTEGER, error);
}

static bool read_cell(const reader *r, int index, tr_measurement *row, tr_error *error) {
  tr_measured_column column = r->file->columns[index];
  const char *text = tr_plain_cell(r->arena, row, index, error);
  bool read = text;
  if (read && column.kind == TR_COLUMN_ASKED)
    return read_asked(r, column, text, row, error);
  if (read && column.kind == TR_COLUMN_SETTING)
    add_setting(r->arena, column, text, row);
  else if (read && column.kind == TR_COLUMN_OUTCOME)
    read = read_outcome(text, row, error);
  else if (read && column.kind == TR_COLUMN_RESERVED_BYTES)
    read = tr_parse_bytes(text, &row->reserved_bytes, error);
  else if (read)
    read = read_measured(text, column, row, error);
  return read || tr_error_at(error, "%s", r->file->table.names[index]);
}

static bool read_kind(const reader *r, tr_column_kind kind, tr_measurement *row, tr_error *error) {
  for (int i = 0; i < r->file->table.column_count; i++) {
    tr_measured_column column = r->file->columns[i];
    bool is_void = column.field == TR_TIME_US && row->outcome != TR_OUTCOME_OK;
    if (column.kind != kind || is_void || !*row->source.cells[i] || read_cell(r, i, row, error))
      continue;
    if (!column.lenient)
      return false;
    tr_error_in(row, error);
    if (!r->ignored[i].count++)
      r->ignored[i].first = tr_format(r->arena, "%s", error->message);
  }
  return true;
}

/* The op says which fields count, and the outcome whether the time does, so each comes first. */
static bool read_row(const reader *r, tr_measurement *row, tr_error *error) {
  int op = tr_column_of(&r->file->table, r->file->columns, TR_OP);
  if (!*row->source.cells[op])
    return tr_refuse(error, "the op is blank; name it, or remove the row");
  return read_cell(r, op, row, error) && read_kind(r, TR_COLUMN_ASKED, row, error) &&
         read_kind(r, TR_COLUMN_SETTING, row, error) &&
         (!r->timed || (read_kind(r, TR_COLUMN_OUTCOME, row, error) &&
                        read_kind(r, TR_COLUMN_RESERVED_BYTES, row, error) &&
                        read_kind(r, TR_COLUMN_MEASURED, row, error)));
}

/* Of the rows from `first` on. */
static const char *digest_of(tr_arena *arena, const tr_measurements *all, int64_t first) {
  uint64_t digest = 0;
  for (int64_t i = first; i < all->rows.count; i++) {
    float rounded_us = (float)tr_measured_us(all->rows.items[i]);
    digest += tr_scramble(tr_hash(0, &rounded_us, sizeof rounded_us));
  }
  return tr_format(arena, "x%012" PRIx64, digest >> 16);
}

static void note_untimed(const reader *r, tr_measurements *all, int64_t first) {
  const char *path = r->file->table.path;
  int untimed = 0, out_of_memory = 0, overlapped = 0;
  for (int64_t i = first; i < all->untimed.count; i++) {
    tr_outcome outcome = all->untimed.items[i]->outcome;
    *(outcome == TR_OUTCOME_OVERLAPPED ? &overlapped : &untimed) += 1;
    out_of_memory += outcome == TR_OUTCOME_OOM;
  }
  if (overlapped)
    *TR_PUSH(r->arena, &all->notes) = tr_format(
        r->arena, "%s: rows left out as they ran beside a collective: %d", path, overlapped);
  if (untimed && r->needs_time)
    *TR_PUSH(r->arena, &all->notes) = tr_format(
        r->arena, "%s: rows left out for want of a time: %d%s", path, untimed,
        out_of_memory ? tr_format(r->arena, ", of which %d did not fit", out_of_memory) : "");
}

static bool read_rows(const reader *r, tr_measurements *all, tr_error *error) {
  const tr_csv *table = &r->file->table;
  int64_t first = all->rows.count, first_untimed = all->untimed.count;
  for (int64_t i = 0; i < table->rows.count; i++) {
    tr_measurement *row = TR_NEW(r->arena, tr_measurement);
    row->file = r->file;
    row->source = table->rows.items[i];
    if (!read_row(r, row, error))
      return tr_error_in(row, error);
    if (r->timed && !row->measured[0].given)
      *TR_PUSH(r->arena, &all->untimed) = row;
    else
      *TR_PUSH(r->arena, &all->rows) = row;
    tr_advance_task(r->arena, i + 1, table->rows.count);
  }
  r->file->digest = digest_of(r->arena, all, first);
  note_ignored(r, all);
  note_untimed(r, all, first_untimed);
  return (r->needs_time ? all->rows.count > first : table->rows.count > 0) ||
         tr_refuse(error, "%s: no rows%s below the header", table->path,
                   table->rows.count ? " with a time" : "");
}

static bool parse(reader r, const char *path, const char *text, tr_measurements *all,
                  tr_error *error) {
  tr_arena *arena = r.arena;
  tr_measurement_file *file = TR_NEW(arena, tr_measurement_file);
  file->arena = arena;
  file->columns = tr_read_columns(arena, path, text, &file->table, error);
  if (!file->columns)
    return false;
  if (r.needs_time && tr_column_of(&file->table, file->columns, TR_TIME_US) < 0)
    return tr_refuse(error, "%s:%d: no measured time; name its column time_us, time_ms or time_s",
                     path, file->table.header.line);
  if (all->rows.count + file->table.rows.count > TR_MAX_MEASUREMENTS)
    return tr_refuse(error, "%s: too many rows: at most %d at a time", path, TR_MAX_MEASUREMENTS);
  file->name = tr_file_name(path);
  note_carried(arena, file, all);
  r.file = file;
  r.catalog = tr_catalog_new(arena);
  r.ignored = TR_ARRAY(arena, ignored_cells, file->table.column_count);
  tr_begin_task(arena, "reading %s", file->name);
  bool read = read_rows(&r, all, error);
  tr_end_task(arena);
  return read;
}

bool tr_read_measurements(tr_arena *arena, const char *path, bool timed, tr_measurements *all,
                          tr_error *error) {
  const char *text = tr_read_text(arena, path, error);
  return text &&
         parse((reader){arena, .timed = timed, .needs_time = timed}, path, text, all, error);
}

bool tr_parse_measurements(tr_arena *arena, const char *path, const char *text,
                           tr_measurements *all, tr_error *error) {
  return parse((reader){arena, .timed = true}, path, text, all, error);
}

static void override_setting(tr_arena *arena, tr_measurement *row, tr_setting setting) {
  int64_t at = 0;
  while (at < row->settings.count && !tr_same_name(row->settings.items[at].path, setting.path))
    at++;
  *(at < row->settings.count ? &row->settings.items[at] : TR_PUSH(arena, &row->settings)) = setting;
}

bool tr_attach_measurement(tr_catalog *catalog, tr_measurement *row, const char *machine,
                           const tr_setting *settings, int count, tr_error *error) {
  if (machine)
    tr_set_text(&row->question.row, TR_MACHINE, machine);
  for (int i = 0; i < count; i++)
    override_setting(row->file->arena, row, settings[i]);
  if (!tr_has(&row->question.row, TR_MACHINE))
    tr_refuse(error, "no machine; give --machine, or name one in a machine column");
  else if (tr_catalog_attach(catalog, &row->question, row->settings.items, (int)row->settings.count,
                             error))
    return true;
  return tr_error_in(row, error);
}

bool tr_error_in(const tr_measurement *row, tr_error *error) {
  return tr_error_at(error, "%s:%d", row->file->table.path, row->source.line);
}

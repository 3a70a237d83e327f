#include "sim/study/measure/columns.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/key.h"
#include "sim/study/store/schema.h"

#include <string.h>
#include <strings.h>

/* The fields of release 0.2.0. Every other name was once free for a file's own use, so this list
 * never grows. */
static const char strict_fields[] =
    " op machine dtype fidelity fold ranks ranks_per_node world stride comm_group mapping m n k x1"
    " x2 trans_a trans_b gather_out partials bytes matrix algorithm protocol rings schedule chunks"
    " mode depth style pass pair sequence_parallel rows cols matrices tiles split model layers"
    " hidden ffn heads kv_heads head_dim vocab mlp attention seq global_batch microbatch tp pp dp"
    " interleave order recompute zero tp_overlap grad_dtype memory_reserve density block pattern"
    " seed available_memory_proportion bucket_oversize do_grad_a_pass do_grad_w_pass partials_type"
    " shared_buckets structured_rearrangements optimise_for_speed force_bucket_spills"
    " use_actual_worker_split_costs partition_x partition_y partition_z grad_w_exchange_buckets"
    " use_dense time_us compute_us exposed_comm_us bubble_us peak_memory_bytes ";

static const struct {
  const char *ending;
  double in_us;
} time_units[] = {{"_us", 1}, {"_ms", 1e3}, {"_s", 1e6}, {"_ns", 1e-3}};

/* Every heading but a setting's: `names` ends with NULL, and `columns` runs beside it. */
typedef struct {
  tr_arena *arena;
  TR_LIST(const char *) names;
  TR_LIST(tr_measured_column) columns;
} vocabulary;

static void add_word(vocabulary *words, const char *name, tr_column_kind kind, int field,
                     double scale) {
  bool strict =
      field >= 0 && strstr(strict_fields, tr_format(words->arena, " %s ", tr_fields[field].name));
  *TR_PUSH(words->arena, &words->names) = name;
  *TR_PUSH(words->arena, &words->columns) =
      (tr_measured_column){kind, field, scale, .lenient = !strict};
}

static void add_measured(vocabulary *words, tr_field_id id) {
  const tr_field *field = &tr_fields[id];
  int stem = (int)(strlen(field->name) - strlen("_us"));
  if (field->type == TR_TYPE_INTEGER)
    add_word(words, field->name, TR_COLUMN_MEASURED, (int)id, 1);
  for (int unit = 0; field->type == TR_TYPE_REAL && unit < TR_COUNT(time_units); unit++)
    add_word(words, tr_format(words->arena, "%.*s%s", stem, field->name, time_units[unit].ending),
             TR_COLUMN_MEASURED, (int)id, time_units[unit].in_us);
}

static vocabulary known_columns(tr_arena *arena) {
  vocabulary words = {arena};
  for (int id = 0; id < TR_FIRST_ANSWER_FIELD; id++) {
    add_word(&words, tr_fields[id].name, TR_COLUMN_ASKED, id, 1);
    for (const char *const *alias = tr_fields[id].aliases; alias && *alias; alias++)
      add_word(&words, *alias, TR_COLUMN_ASKED, id, 1);
  }
  for (int i = 0; i < TR_MEASURED_COUNT; i++)
    add_measured(&words, tr_measured_fields[i]);
  add_word(&words, "reserved_bytes", TR_COLUMN_RESERVED_BYTES, -1, 1);
  add_word(&words, "outcome", TR_COLUMN_OUTCOME, -1, 1);
  *TR_PUSH(arena, &words.names) = NULL;
  return words;
}

int tr_column_of(const tr_csv *table, const tr_measured_column *columns, int field) {
  for (int i = 0; i < table->column_count; i++)
    if (columns[i].field == field)
      return i;
  return -1;
}

static bool is_near_miss(const tr_nearest *nearest) {
  return nearest->name && nearest->distance <= (strlen(nearest->name) < 8 ? 1 : 2);
}

/* The field, not yet in the file, that a carried column nearly spells; or NULL. Names such as m and
 * tp are too short to be nearly anything. */
static const char *nearly_spelt(const tr_csv *table, const tr_measured_column *columns,
                                const vocabulary *words, const char *name) {
  tr_nearest nearest = {name};
  for (int i = 0; words->names.items[i]; i++) {
    tr_measured_column word = words->columns.items[i];
    if (!word.lenient && strlen(words->names.items[i]) > 3 &&
        tr_column_of(table, columns, word.field) < 0)
      tr_nearest_offer(&nearest, words->names.items[i]);
  }
  return is_near_miss(&nearest) && tr_find_field(name) < 0 ? nearest.name : NULL;
}

/* Does the path spell a machine's key, or nearly? The machine itself judges its levels' names, and
 * refuses a near miss. */
static bool is_machine_key(tr_arena *arena, const char *path) {
  const char *in_level = strncasecmp(path, "fabric.", 7) == 0 ? strchr(path + 7, '.') : NULL;
  tr_nearest nearest = {in_level ? tr_format(arena, "fabric.0%s", in_level) : path};
  tr_slots slots = tr_machine_slots(arena, &(tr_machine){.level_count = 1});
  for (int64_t i = 0; i < slots.count; i++)
    if (strchr(slots.items[i].path, '.'))
      tr_nearest_offer(&nearest, slots.items[i].path);
  return is_near_miss(&nearest);
}

/* "fabric.0.bandwidth", or with its unit: "fabric.0.bandwidth (GB/s)". */
static tr_measured_column setting_or_carried(tr_arena *arena, const char *heading) {
  size_t length = strcspn(heading, " \t\r\n([");
  const char *path = tr_copy_text(arena, heading, length);
  const char *unit = heading + length + strspn(heading + length, " \t\r\n([");
  if (!strchr(path, '.') || !is_machine_key(arena, path))
    return (tr_measured_column){TR_COLUMN_CARRIED, -1};
  return (tr_measured_column){TR_COLUMN_SETTING, -1, .path = path,
                              .unit = tr_copy_text(arena, unit, strcspn(unit, ")]"))};
}

static bool check_columns(const tr_csv *table, const tr_measured_column *columns,
                          const vocabulary *words, tr_error *error) {
  for (int i = 0; i < table->column_count; i++) {
    int first = tr_column_of(table, columns, columns[i].field);
    if (columns[i].field >= 0 && first < i)
      return tr_refuse(error, "columns %s and %s give the same thing; keep one",
                       table->names[first], table->names[i]);
    const char *meant = columns[i].kind == TR_COLUMN_CARRIED
                            ? nearly_spelt(table, columns, words, table->names[i])
                            : NULL;
    if (meant)
      return tr_refuse(error,
                       "unknown column '%.100s'; did you mean '%s'? If not, give it a name less "
                       "like a field's",
                       table->header.cells[i], meant);
  }
  return tr_column_of(table, columns, TR_OP) >= 0 ||
         tr_refuse(error, "no op column; add one that names each row's operation, such as gemm");
}

tr_measured_column *tr_read_columns(tr_arena *arena, const char *path, const char *text,
                                    tr_csv *table, tr_error *error) {
  vocabulary words = known_columns(arena);
  if (!tr_parse_csv(arena, path, text, words.names.items, table, error)) {
    if (!table->header.line)
      tr_suggest(&(tr_nearest){0}, "or if it is a log, `tilerank import` makes such a file of it",
                 error);
    return NULL;
  }
  tr_measured_column *columns = TR_ARRAY(arena, tr_measured_column, table->column_count);
  for (int i = 0; i < table->column_count; i++) {
    int word = tr_find_name(words.names.items, table->names[i]);
    columns[i] =
        word < 0 ? setting_or_carried(arena, table->header.cells[i]) : words.columns.items[word];
  }
  if (check_columns(table, columns, &words, error))
    return columns;
  tr_error_at(error, "%s:%d", path, table->header.line);
  return NULL;
}

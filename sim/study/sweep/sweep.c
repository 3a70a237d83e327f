/* Reads a sweep file into axes, and loads what they name. */
#include "sim/study/sweep/sweep.h"

#include "model/base/document.h"
#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/study/catalog.h"
#include "sim/study/input/input.h"
#include "sim/study/sweep/survey.h"

#include <string.h>
#include <unistd.h>

const tr_field_id tr_source_fields[TR_SOURCE_COUNT] = {TR_MACHINE, TR_MODEL,         TR_MATRIX,
                                                       TR_PATTERN, TR_PIPELINE_FILE, TR_FRAMEWORK};

/* The axes that the top of the file gives, or those and a case's. */
typedef struct {
  const tr_axis *fields[TR_FIRST_ANSWER_FIELD];
  tr_axes settings;
  int case_line;
} scope;

typedef struct {
  tr_arena *arena;
  tr_catalog *catalog;
  tr_sweep *sweep;
  tr_map bases;  /* by the machine's address */
  int64_t stems; /* of all the grids so far */
  int line;      /* for an error; 0 if it is the whole file's */
} reader;

static bool is_source(tr_field_id field) {
  for (int i = 0; i < TR_SOURCE_COUNT; i++)
    if (tr_source_fields[i] == field)
      return true;
  return false;
}

static const char *const *built_in_names(tr_arena *arena, tr_field_id field) {
  static const char *const none[] = {NULL};
  return field == TR_MACHINE     ? tr_machine_names(arena)
         : field == TR_FRAMEWORK ? tr_framework_names(arena)
         : field == TR_MODEL     ? tr_model_names(arena)
                                 : none;
}

/* ---- From the document to axes */

static bool read_axis(reader *in, const tr_node *node, tr_axis *axis, tr_error *error) {
  bool read = tr_axis_read(in->arena, node, axis, error);
  in->line = axis->line;
  return read;
}

/* `all` machines, models or frameworks are the built-in ones. */
static const tr_node *list_built_in(reader *in, tr_field_id field) {
  tr_node *list = tr_node_new(in->arena, TR_NODE_LIST);
  list->line = in->line;
  for (const char *const *name = built_in_names(in->arena, field); *name; name++)
    tr_add_text(in->arena, list, NULL, *name);
  return list;
}

static bool refuse_key(const char *key, tr_error *error) {
  if (strncmp(key, "fabric.", 7) == 0 || strncmp(key, "chip.", 5) == 0 ||
      strncmp(key, "library.", 8) == 0)
    return tr_refuse(error, "unknown field '%.100s'; a machine's parameter goes under `set:`", key);
  tr_nearest nearest = {key};
  for (int field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    tr_nearest_offer(&nearest, tr_fields[field].name);
  tr_nearest_offer(&nearest, "set");
  tr_nearest_offer(&nearest, "cases");
  tr_refuse(error, "unknown field '%.100s'", key);
  return tr_suggest(&nearest, "`tilerank sim OP --help` lists them", error);
}

static bool read_field(reader *in, const tr_node *node, scope *own, tr_error *error) {
  int field = tr_find_field(node->key);
  if (field < 0)
    return refuse_key(node->key, error);
  if (field >= TR_FIRST_ANSWER_FIELD)
    return tr_refuse(error, "%s is an answer, which every row gets; leave it out", node->key);
  if (own->fields[field])
    return tr_refuse(error, "%s repeats line %d under another name; keep one of the two", node->key,
                     own->fields[field]->line);
  tr_axis *axis = TR_NEW(in->arena, tr_axis);
  *axis = (tr_axis){.field = (tr_field_id)field, .line = node->line};
  own->fields[field] = axis;
  if (node->kind != TR_NODE_TEXT || !tr_same_name(node->text, "all"))
    return read_axis(in, node, axis, error);
  if (field == TR_OP)
    return tr_refuse(error, "op cannot be `all`, since ops take different fields; list them");
  if (is_source(axis->field))
    return read_axis(in, list_built_in(in, axis->field), axis, error);
  return axis->all = true;
}

/* PopSparse's options nest: {planConstraints: {partition: {x: 4}}} is planConstraints.partition.x.
 */
static bool read_options(reader *in, const tr_node *map, const char *prefix, scope *own,
                         tr_error *error) {
  for (int64_t i = 0; i < map->children.count; i++) {
    tr_node child = *map->children.items[i];
    child.key = tr_format(in->arena, "%s%s", prefix, child.key);
    in->line = child.line;
    if (!(child.kind == TR_NODE_MAP && tr_find_field(child.key) < 0
              ? read_options(in, &child, tr_format(in->arena, "%s.", child.key), own, error)
              : read_field(in, &child, own, error)))
      return false;
  }
  return true;
}

static bool read_settings(reader *in, const tr_node *map, scope *own, tr_error *error) {
  if (map->kind != TR_NODE_MAP)
    return tr_refuse(error, "set takes paths and their values, as in "
                            "{fabric.0.bandwidth: [200 GB/s, 450 GB/s]}");
  for (int64_t i = 0; i < map->children.count; i++) {
    tr_axis *axis = TR_NEW(in->arena, tr_axis);
    axis->path = map->children.items[i]->key;
    *TR_PUSH(in->arena, &own->settings) = axis;
    if (!read_axis(in, map->children.items[i], axis, error))
      return false;
  }
  return true;
}

static bool read_entry(reader *in, const tr_node *entry, scope *own, tr_error *error) {
  static const char *const nests[] = {"options", "planConstraints", "partitioner", NULL};
  int nest = entry->kind == TR_NODE_MAP ? tr_find_name(nests, entry->key) : -1;
  if (nest >= 0)
    return read_options(in, entry, nest ? tr_format(in->arena, "%s.", entry->key) : "", own, error);
  return (tr_same_name(entry->key, "set") ? read_settings : read_field)(in, entry, own, error);
}

/* Reads a map's fields and settings, and passes over `except`. */
static bool read_scope(reader *in, const tr_node *map, const tr_node *except, scope *own,
                       tr_error *error) {
  in->line = map->line;
  if (map->kind != TR_NODE_MAP)
    return tr_refuse(error, "expected fields and their values, such as `ranks: [2, 4, 8]`");
  for (int64_t i = 0; i < map->children.count; i++) {
    const tr_node *child = map->children.items[i];
    in->line = child->line;
    if (child == except)
      continue;
    if (tr_same_name(child->key, "cases"))
      return tr_refuse(error, "a case cannot have cases; list them all at the top");
    if (!read_entry(in, child, own, error))
      return false;
  }
  return true;
}

static void inherit(tr_arena *arena, const scope *top, scope *own) {
  for (int field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (!own->fields[field])
      own->fields[field] = top->fields[field];
  int64_t own_count = own->settings.count;
  for (int64_t i = 0; i < top->settings.count; i++) {
    bool replaced = false;
    for (int64_t j = 0; j < own_count; j++)
      replaced |= tr_same_name(own->settings.items[j]->path, top->settings.items[i]->path);
    if (!replaced)
      *TR_PUSH(arena, &own->settings) = top->settings.items[i];
  }
}

/* ---- From axes to grids */

/* A file that is not in the working directory may lie beside the sweep file. */
static const char *locate(reader *in, tr_field_id field, const char *source) {
  const char *name = in->sweep->name, *slash = strrchr(name, '/');
  if (!slash || source[0] == '/' || access(source, F_OK) == 0)
    return source;
  const char *beside = tr_format(in->arena, "%.*s/%s", (int)(slash - name), name, source);
  bool is_beside =
      access(beside, F_OK) == 0 && tr_find_name(built_in_names(in->arena, field), source) < 0;
  return is_beside ? beside : source;
}

/* Takes the last digit off a number whose digits have different bases. */
static int64_t take_digit(int64_t *number, int64_t base) {
  int64_t digit = *number % base;
  *number /= base;
  return digit;
}

/* Loads combination `number` of the sources and settings. */
static bool load_grid(reader *in, const scope *axes, int64_t number, tr_grid *grid,
                      tr_error *error) {
  int count = (int)axes->settings.count;
  tr_setting *settings = TR_ARRAY(in->arena, tr_setting, count);
  for (int i = count - 1; i >= 0; i--) {
    const tr_axis *axis = axes->settings.items[i];
    settings[i].path = axis->path;
    settings[i].value = tr_axis_setting(in->arena, axis, take_digit(&number, axis->count));
  }
  tr_question question = {0};
  const char *moved[TR_SOURCE_COUNT] = {0}; /* rows name such a file as the sweep does */
  for (int i = TR_SOURCE_COUNT - 1; i >= 0; i--) {
    const tr_axis *axis = axes->fields[tr_source_fields[i]];
    if (!axis)
      continue;
    const char *typed = tr_axis_value(axis, take_digit(&number, axis->count)).text;
    const char *path = locate(in, axis->field, typed);
    moved[i] = path == typed ? NULL : typed;
    tr_set_text(&question.row, axis->field, path);
  }
  in->line = axes->case_line;
  if (!tr_catalog_attach(in->catalog, &question, NULL, 0, error))
    return false;
  void **base = tr_map_at(&in->bases, &question.machine, sizeof question.machine);
  if (!*base)
    *base = (void *)tr_variant_base_new(in->arena, question.machine);
  in->line = count ? axes->settings.items[0]->line : 0;
  if (!tr_catalog_attach(in->catalog, &question, settings, count, error))
    return false;
  grid->variant = (tr_variant){*base, question.machine, settings, count};
  grid->entries = question.entries;
  grid->model = question.model;
  grid->pipeline = question.pipeline;
  grid->framework = question.framework;
  grid->input_digest = tr_text(&question.row, TR_INPUT_DIGEST);
  for (int i = 0; i < TR_SOURCE_COUNT; i++)
    grid->sources[i] = moved[i] ? moved[i] : tr_text(&question.row, tr_source_fields[i]);
  grid->sources[0] = question.machine->name;
  return true;
}

/* 2.5d is no layout without a depth, so all modes are all depths too, unless some are given. */
static const tr_axis *axis_of(const scope *axes, int field) {
  static const tr_axis all_depths = {.field = TR_DEPTH, .all = true};
  const tr_axis *mode = axes->fields[TR_MODE];
  return field == TR_DEPTH && !axes->fields[field] && mode && mode->all ? &all_depths
                                                                        : axes->fields[field];
}

static tr_grid lay_out_axes(tr_arena *arena, const scope *axes) {
  tr_grid grid = {.stems = 1, .case_line = axes->case_line};
  for (int all = 0; all <= 1; all++)
    for (int field = 0; field < TR_FIRST_ANSWER_FIELD; field++) {
      const tr_axis *axis = axis_of(axes, field);
      if (!axis || axis->all != all || is_source(axis->field))
        continue;
      *TR_PUSH(arena, &grid.axes) = axis;
      grid.stems = tr_product(grid.stems, all ? 1 : axis->count);
    }
  return grid;
}

static int64_t count_grids(const scope *axes) {
  int64_t count = 1;
  for (int i = 0; i < TR_SOURCE_COUNT; i++)
    if (axes->fields[tr_source_fields[i]])
      count = tr_product(count, axes->fields[tr_source_fields[i]]->count);
  for (int64_t i = 0; i < axes->settings.count; i++)
    count = tr_product(count, axes->settings.items[i]->count);
  return count;
}

static bool add_grids(reader *in, const scope *axes, tr_error *error) {
  tr_grid grid = lay_out_axes(in->arena, axes);
  int64_t count = count_grids(axes);
  in->stems = tr_sum(in->stems, tr_product(count, grid.stems));
  in->line = axes->case_line;
  if (!axes->fields[TR_OP])
    return tr_refuse(error, "op is required, as in `op: ag_matmul`");
  if (!tr_check_points(in->stems, error))
    return false;
  if (count > TR_MAX_GRIDS - in->sweep->grids.count)
    return tr_refuse(error,
                     "too many combinations of cases, machines, settings and input files: the "
                     "limit is %d; split the sweep",
                     TR_MAX_GRIDS);
  for (int64_t number = 0; number < count; number++) {
    if (!load_grid(in, axes, number, &grid, error))
      return false;
    *TR_PUSH(in->arena, &in->sweep->grids) = grid;
  }
  return true;
}

static bool read_document(reader *in, const tr_node *root, tr_error *error) {
  const tr_node *cases = tr_node_get(root, "cases");
  scope top = {0};
  if (!read_scope(in, root, cases, &top, error))
    return false;
  if (!cases)
    return add_grids(in, &top, error);
  in->line = cases->line;
  if (cases->kind != TR_NODE_LIST || !cases->children.count)
    return tr_refuse(error, "cases takes a list, as in [{n: 4096, k: 1024}, {n: 1024, k: 4096}]");
  for (int64_t i = 0; i < cases->children.count; i++) {
    scope own = {.case_line = cases->children.items[i]->line};
    if (!read_scope(in, cases->children.items[i], NULL, &own, error))
      return false;
    inherit(in->arena, &top, &own);
    if (!add_grids(in, &own, error))
      return false;
  }
  return true;
}

tr_sweep *tr_sweep_load(tr_arena *arena, const char *source, tr_error *error) {
  const char *text = tr_read_sweep_text(arena, source, error);
  return text ? tr_sweep_parse(arena, source, text, error) : NULL;
}

tr_sweep *tr_sweep_parse(tr_arena *arena, const char *source, const char *text, tr_error *error) {
  tr_sweep *sweep = TR_NEW(arena, tr_sweep);
  *sweep = (tr_sweep){source, text};
  const tr_node *root = tr_parse_yaml(arena, source, text, error);
  if (!root)
    return NULL;
  reader in = {arena, tr_catalog_new(arena), sweep, {arena}};
  if (read_document(&in, root, error) && tr_survey(arena, sweep, &in.line, error))
    return sweep;
  tr_error_at(error, "%s%s", source, in.line ? tr_format(arena, ":%d", in.line) : "");
  return NULL;
}

tr_question tr_grid_question(const tr_grid *grid) {
  tr_question question = {.machine = grid->variant.machine,
                          .entries = grid->entries,
                          .model = grid->model,
                          .pipeline = grid->pipeline,
                          .framework = grid->framework};
  for (int i = 0; i < TR_SOURCE_COUNT; i++)
    tr_set_text(&question.row, tr_source_fields[i], grid->sources[i]);
  tr_set_text(&question.row, TR_INPUT_DIGEST, grid->input_digest);
  return question;
}

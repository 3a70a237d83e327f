#include "sim/study/input/sparse_options.h"

#include "model/base/document.h"
#include "model/base/text.h"

#include <string.h>

/* The first option below `path`, as planConstraints.useDense is below planConstraints; or NULL. */
static const char *option_below(tr_arena *arena, const char *path) {
  size_t length = strlen(path);
  for (int id = 0; id < TR_FIELD_COUNT; id++)
    for (const char *const *alias = tr_fields[id].aliases; alias && *alias; alias++)
      if (strlen(*alias) > length && (*alias)[length] == '.' &&
          tr_same_name(tr_copy_text(arena, *alias, length), path))
        return *alias;
  return NULL;
}

static bool refuse_unknown(tr_arena *arena, const char *path, tr_error *error) {
  tr_nearest nearest = {path};
  for (int id = 0; id < TR_FIELD_COUNT; id++)
    for (const char *const *alias = tr_fields[id].aliases; alias && *alias; alias++) {
      tr_nearest_offer(&nearest, *alias);
      for (const char *dot = *alias; (dot = strchr(dot + 1, '.'));)
        tr_nearest_offer(&nearest, tr_copy_text(arena, *alias, (size_t)(dot - *alias)));
    }
  tr_refuse(error, "unknown option '%.200s'", path);
  return tr_suggest(&nearest, "`tilerank sim sparse --help` lists them", error);
}

static bool set_field(tr_arena *arena, const char *path, tr_field_id field, const tr_node *value,
                      tr_row *row, tr_error *error) {
  if (value->kind != TR_NODE_TEXT)
    return tr_refuse(error, "%s: expected one value, not a list, an object or null", path);
  if (tr_has(row, field))
    return tr_refuse(error, "%s: %s is given twice", path, tr_fields[field].name);
  return tr_parse_value(arena, field, value->text, &row->values[field], error) ||
         tr_error_at(error, "%s", path);
}

static bool set_node(tr_arena *arena, const char *path, const tr_node *value, tr_row *row,
                     tr_error *error) {
  int field = tr_find_field(path);
  if (field >= 0 && tr_fields[field].aliases)
    return set_field(arena, path, (tr_field_id)field, value, row, error);
  const char *example = option_below(arena, path);
  if (!example)
    return refuse_unknown(arena, path, error);
  if (value->kind == TR_NODE_TEXT && strchr(value->text, '{'))
    value = tr_parse_json(arena, path, value->text, error);
  if (!value)
    return false;
  if (value->kind != TR_NODE_MAP)
    return tr_refuse(error, "%s: expected an object, with keys such as '%s'", path,
                     example + strlen(path) + 1);
  for (int64_t i = 0; i < value->children.count; i++) {
    const tr_node *child = value->children.items[i];
    if (!set_node(arena, tr_format(arena, "%s.%s", path, child->key), child, row, error))
      return false;
  }
  return true;
}

bool tr_set_sparse_option(tr_arena *arena, const char *path, const char *value, tr_row *row,
                          tr_error *error) {
  return set_node(arena, path, &(tr_node){TR_NODE_TEXT, .text = value}, row, error);
}

bool tr_read_sparse_options(tr_arena *arena, const char *file, tr_row *row, tr_error *error) {
  const tr_node *options = tr_read_document(arena, file, error);
  if (!options)
    return false;
  if (options->kind != TR_NODE_MAP)
    return tr_refuse(error, "%s: expected an object, such as {\"doGradAPass\": true}", file);
  for (int64_t i = 0; i < options->children.count; i++)
    if (!set_node(arena, options->children.items[i]->key, options->children.items[i], row, error))
      return tr_error_at(error, "%s", file);
  return true;
}

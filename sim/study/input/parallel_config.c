#include "sim/study/input/parallel_config.h"

#include "model/base/document.h"
#include "model/base/file.h"
#include "model/base/inputs.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/machine/machine.h"
#include "sim/study/input/python_config.h"

#include <string.h>
#include <strings.h>

bool tr_parse_tensor_mode(const char *text, tr_tensor_mode *mode, tr_error *error) {
  int index = TR_MODE_1D;
  if (!tr_same_name(text, "none") &&
      !tr_choose_name("mode", tr_tensor_mode_names, text, &index, error))
    return false;
  *mode = (tr_tensor_mode)index;
  return true;
}

static bool check_keys(const tr_node *map, const char *const *keys, tr_error *error) {
  int index;
  for (int64_t i = 0; i < map->children.count; i++)
    if (!tr_choose_name("key", keys, map->children.items[i]->key, &index, error))
      return false;
  return true;
}

static bool read_count(const tr_node *map, const char *key, int *count, tr_error *error) {
  const tr_node *node = tr_node_get(map, key);
  int64_t value = *count;
  if (node && node->kind != TR_NODE_TEXT)
    return tr_refuse(error, "%s: expected an integer", key);
  if (node && !tr_parse_integer(node->text, 1, TR_MAX_RANKS, &value, error))
    return tr_error_at(error, "%s", key);
  *count = (int)value;
  return true;
}

static bool read_size(const tr_node *section, const char *key, const char *const *inner_keys,
                      int *size, tr_error *error) {
  const tr_node *node = tr_node_get(section, key);
  if (!node || node->kind != TR_NODE_MAP)
    return read_count(section, key, size, error);
  if (!check_keys(node, inner_keys, error) || !read_count(node, "size", size, error))
    return tr_error_at(error, "%s", key);
  return tr_node_get(node, "size") || tr_refuse(error, "%s: the object needs a size", key);
}

static bool read_grid(const tr_node *tensor, tr_parallel_config *config, tr_error *error) {
  const tr_node *mode = tr_node_get(tensor, "mode");
  if (mode && mode->kind != TR_NODE_TEXT && mode->kind != TR_NODE_NULL)
    return tr_refuse(error, "mode: expected a name, such as 2d");
  if (mode && mode->kind == TR_NODE_TEXT && !tr_parse_tensor_mode(mode->text, &config->mode, error))
    return false;
  return read_count(tensor, "depth", &config->depth, error);
}

static const char *const section_keys[] = {"parallel", "data", "pipeline", "tensor", NULL};

static bool read_section(const tr_node *section, tr_parallel_config *config, tr_error *error) {
  static const char *const size_keys[] = {"size", NULL};
  static const char *const tensor_keys[] = {"size", "mode", "depth", NULL};
  if (section->kind != TR_NODE_MAP)
    return tr_refuse(error, "expected Colossal-AI's parallel section, such as "
                            "{\"pipeline\": 2, \"tensor\": {\"size\": 4, \"mode\": \"2d\"}}");
  return check_keys(section, section_keys + 1, error) &&
         read_size(section, "data", size_keys, &config->data, error) &&
         read_size(section, "pipeline", size_keys, &config->pipeline, error) &&
         read_size(section, "tensor", tensor_keys, &config->tensor, error) &&
         (read_grid(tr_node_get(section, "tensor"), config, error) || tr_error_at(error, "tensor"));
}

/* Is the document the section itself? One key of it says so, even if it is misspelt. */
static bool is_section(const tr_node *document) {
  for (int64_t i = 0; document->kind == TR_NODE_MAP && i < document->children.count; i++) {
    const tr_node *child = document->children.items[i];
    tr_nearest nearest = {child->key};
    for (const char *const *key = section_keys; *key; key++)
      tr_nearest_offer(&nearest, *key);
    bool is_dataset = tr_same_name(nearest.name, "data") && child->kind == TR_NODE_MAP &&
                      !tr_node_get(child, "size");
    if (tr_meant_name(&nearest) && !is_dataset)
      return true;
  }
  return document->kind != TR_NODE_MAP;
}

/* `*section` is NULL if the file has none. */
static bool find_section(tr_arena *arena, const char *path, const tr_node **section,
                         tr_error *error) {
  const char *extension = strrchr(path, '.');
  if (extension && strcasecmp(extension, ".py") == 0) {
    const char *text = tr_read_text(arena, path, error);
    return text && tr_parse_python_variable(arena, path, text, "parallel", section, error);
  }
  const tr_node *document = tr_read_document(arena, path, error);
  *section = tr_node_get(document, "parallel");
  if (document && !*section && is_section(document))
    *section = document;
  return document;
}

bool tr_read_parallel_config(tr_arena *arena, const char *path, tr_parallel_config *config,
                             tr_error *error) {
  const tr_node *section;
  if (!find_section(arena, path, &section, error))
    return false;
  if (!section)
    tr_notice(arena, "%.400s has no `parallel`, which means data parallelism alone", path);
  return !section || read_section(section, config, error) || tr_error_at(error, "%s", path);
}

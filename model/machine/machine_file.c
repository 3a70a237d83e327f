/* Reading: a file becomes a list of edits to its base, or to nothing. */
#include "model/machine/machine_file.h"

#include "model/base/built_in.h"
#include "model/base/text.h"
#include "model/machine/key_file.h"

#include <string.h>

/* A list gives the whole fabric; a variant may instead give a map of the levels that it changes. */
static bool add_fabric(tr_arena *arena, const tr_node *fabric, bool has_base, tr_edits *edits,
                       tr_error *error) {
  if (has_base && (!fabric || fabric->kind == TR_NODE_MAP)) {
    if (fabric)
      tr_add_edits(arena, "fabric", fabric, edits);
    return true;
  }
  int64_t count = fabric && fabric->kind == TR_NODE_LIST ? fabric->children.count : 0;
  if (count < 1 || count > TR_MAX_LEVELS) {
    tr_refuse(error,
              "give a list of 1 to %d levels, each such as - {topology: switch, size: 8, "
              "bandwidth: 450 GB/s, latency: 1 us}",
              TR_MAX_LEVELS);
    return tr_edit_error_at(edits, fabric ? fabric->line : 0, "fabric", error);
  }
  edits->new_levels = (int)count;
  for (int i = 0; i < count; i++) {
    edits->level_lines[i] = fabric->children.items[i]->line;
    tr_add_edits(arena, tr_format(arena, "fabric.%d", i), fabric->children.items[i], edits);
  }
  return true;
}

/* A dotted key is judged with the edits. */
static bool add_part(tr_arena *arena, const tr_node *part, tr_edits *edits, tr_error *error) {
  static const char *const parts[] = {"name", "description", "chip",    "library",     "format",
                                      "base", "fabric",      "sources", "calibration", NULL};
  if (!strchr(part->key, '.') && !tr_choose_name("key", parts, part->key, &(int){0}, error))
    return tr_edit_error_at(edits, part->line, NULL, error);
  if (!tr_is_shared_key(part->key) && !tr_same_name(part->key, "fabric"))
    tr_add_edits(arena, part->key, part, edits);
  return true;
}

static void *read_machine(tr_arena *arena, const tr_node *root, const void *base, tr_edits *edits,
                          tr_error *error) {
  const tr_node *chip = tr_node_get(root, "chip");
  edits->chip_line = chip ? chip->line : 0;
  for (int64_t i = 0; i < root->children.count; i++)
    if (!add_part(arena, root->children.items[i], edits, error))
      return NULL;
  return add_fabric(arena, tr_node_get(root, "fabric"), base, edits, error)
             ? tr_machine_edit(arena, base, edits, error)
             : NULL;
}

static bool is_edited(tr_arena *arena, const void *copy, const void *original) {
  return strcmp(tr_machine_format(arena, copy), tr_machine_format(arena, original)) != 0;
}

static const tr_file_kind kind = {
    .noun = "machine",
    .folder = "data/machines/",
    .format = TR_MACHINE_FORMAT,
    .example = "ideal",
    .read = read_machine,
    .is_edited = is_edited,
    .name = offsetof(tr_machine, name),
    .sources = offsetof(tr_machine, sources),
    .calibration = offsetof(tr_machine, calibration),
};

const char *const *tr_machine_names(tr_arena *arena) {
  return tr_built_in_names(arena, kind.folder);
}

tr_machine *tr_machine_load(tr_arena *arena, const char *source, tr_error *error) {
  return tr_load_key_file(arena, &kind, source, error);
}

tr_machine *tr_machine_parse(tr_arena *arena, const char *name, const char *text, tr_error *error) {
  return tr_parse_key_file(arena, &kind, name, text, error);
}

tr_machine *tr_machine_with(tr_arena *arena, const tr_machine *base, const tr_setting *settings,
                            int count, tr_error *error) {
  tr_edits edits = {0};
  for (int i = 0; i < count; i++) {
    tr_node *value = tr_node_new(arena, TR_NODE_TEXT);
    value->text = settings[i].value;
    *TR_PUSH(arena, &edits.list) = (tr_edit){settings[i].path, value};
  }
  tr_machine *machine = tr_machine_edit(arena, base, &edits, error);
  if (!machine)
    return NULL;
  /* A push then moves the list, and leaves the base's alone. */
  machine->overridden.capacity = machine->overridden.count;
  for (int i = 0; i < count; i++)
    *TR_PUSH(arena, &machine->overridden) = edits.list.items[i].path;
  return machine;
}

/* Reading: a file becomes a list of edits to its base, or to nothing. */
#include "model/machine/machine_file.h"

#include "model/base/built_in.h"
#include "model/base/document.h"
#include "model/base/text.h"
#include "model/machine/key_file.h"

#include <string.h>

static const tr_file_kind kind = {"machine", "data/machines/", TR_MACHINE_FORMAT, "ideal"};

const char *const *tr_machine_names(tr_arena *arena) {
  return tr_built_in_names(arena, kind.folder);
}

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

static tr_machine *load(tr_arena *arena, const char *source, const char *referrer, int depth,
                        tr_error *error);

static bool load_base(tr_arena *arena, const tr_node *node, const tr_edits *edits, int depth,
                      const tr_machine **base, tr_error *error) {
  if (tr_check_base(node, depth, error))
    *base = load(arena, node->text, edits->file, depth + 1, error);
  return *base || tr_edit_error_at(edits, node->line, "base", error);
}

static tr_machine *parse(tr_arena *arena, const char *name, const char *text, int depth,
                         tr_error *error) {
  const tr_node *root = tr_parse_yaml(arena, name, text, error);
  const tr_node *base_node = tr_node_get(root, "base"), *chip = tr_node_get(root, "chip");
  const tr_machine *base = NULL;
  tr_edits edits = {.file = name, .chip_line = chip ? chip->line : 0};
  if (!root || !tr_check_format(&kind, root, &edits, error) ||
      (base_node && !load_base(arena, base_node, &edits, depth, &base, error)))
    return NULL;
  for (int64_t i = 0; i < root->children.count; i++) {
    static const char *const parts[] = {"name", "description", "chip",    "library",     "format",
                                        "base", "fabric",      "sources", "calibration", NULL};
    const tr_node *child = root->children.items[i];
    int part = 0;
    if (!strchr(child->key, '.') && !tr_choose_name("key", parts, child->key, &part, error)) {
      tr_edit_error_at(&edits, child->line, NULL, error);
      return NULL;
    }
    if (part < tr_find_name(parts, "format"))
      tr_add_edits(arena, child->key, child, &edits);
  }
  if (!add_fabric(arena, tr_node_get(root, "fabric"), base, &edits, error))
    return NULL;
  tr_machine *machine = tr_machine_edit(arena, base, &edits, error);
  if (!machine)
    return NULL;
  machine->calibration =
      base ? tr_inherited_calibration(arena, base->name, base->calibration) : NULL;
  return tr_read_notes(arena, root, &edits, &machine->sources, &machine->calibration, error)
             ? machine
             : NULL;
}

/* A built-in machine's measurements vouch for an edited copy of it only as for a variant. */
static void mark_edited_copy(tr_arena *arena, tr_machine *machine) {
  tr_error unused;
  if (!machine->calibration || tr_find_name(tr_machine_names(arena), machine->name) < 0)
    return;
  const tr_machine *original = tr_machine_load(arena, machine->name, &unused);
  if (original && original->calibration &&
      !strcmp(tr_format_yaml(arena, machine->calibration),
              tr_format_yaml(arena, original->calibration)) &&
      strcmp(tr_machine_format(arena, machine), tr_machine_format(arena, original)) != 0)
    machine->calibration = tr_inherited_calibration(arena, original->name, original->calibration);
}

static tr_machine *load(tr_arena *arena, const char *source, const char *referrer, int depth,
                        tr_error *error) {
  tr_found_file file;
  tr_machine *machine = tr_find_file(arena, &kind, source, referrer, &file, error)
                            ? parse(arena, file.name, file.text, depth, error)
                            : NULL;
  if (machine && !file.is_built_in)
    mark_edited_copy(arena, machine);
  return machine;
}

tr_machine *tr_machine_load(tr_arena *arena, const char *source, tr_error *error) {
  return load(arena, source, "", 0, error);
}

tr_machine *tr_machine_parse(tr_arena *arena, const char *name, const char *text, tr_error *error) {
  return parse(arena, name, text, 0, error);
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

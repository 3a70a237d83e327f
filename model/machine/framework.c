#include "model/machine/framework.h"

#include "model/base/built_in.h"
#include "model/base/document.h"
#include "model/base/text.h"
#include "model/machine/key_file.h"

#include <string.h>

static const tr_file_kind kind = {"framework", "data/frameworks/", TR_FRAMEWORK_FORMAT,
                                  TR_DEFAULT_FRAMEWORK};

const char *const tr_launch_part_names[] = {"define", "pins", "limits", "command", "suggest", NULL};

const tr_key tr_framework_keys[] = {
    {"name", &tr_text_key, offsetof(tr_framework, name), .own = true,
     .help = "what messages call the framework"},
    {"description", &tr_text_key, offsetof(tr_framework, description), .fallback = TR_OPTIONAL,
     .own = true, .help = "one line for `tilerank frameworks`"},
    {"title", &tr_text_key, offsetof(tr_framework, title), .fallback = TR_OPTIONAL,
     .help = "the software, as people write it"},
    {"release", &tr_text_key, offsetof(tr_framework, release), .fallback = TR_OPTIONAL,
     .help = "the release that the limits and the command hold for"},
    {"family", &tr_text_key, offsetof(tr_framework, family), .fallback = TR_OPTIONAL,
     .help = "the key under which `explore --json` gives the definition `setup`"},
    {0},
};

const char *const *tr_framework_names(tr_arena *arena) {
  return tr_built_in_names(arena, kind.folder);
}

static tr_slots slots_of(tr_arena *arena, tr_framework *framework) {
  tr_slots slots = {0};
  tr_add_slots(arena, &slots, tr_framework_keys, (tr_slot){"", NULL, framework, -1});
  tr_add_slots(arena, &slots, tr_software_keys, (tr_slot){"", NULL, &framework->software, -1});
  return slots;
}

/* ---- Reading */

static tr_framework *load(tr_arena *arena, const char *source, const char *referrer, int depth,
                          tr_error *error);

/* What the file starts from: its base, or nothing. */
static tr_framework *inherit(tr_arena *arena, const tr_node *base, const tr_edits *edits, int depth,
                             tr_error *error) {
  if (!base)
    return TR_NEW(arena, tr_framework);
  tr_framework *start = tr_check_base(base, depth, error)
                            ? load(arena, base->text, edits->file, depth + 1, error)
                            : NULL;
  if (!start) {
    tr_edit_error_at(edits, base->line, "base", error);
    return NULL;
  }
  start->calibration = tr_inherited_calibration(arena, start->name, start->calibration);
  start->is_built_in = false;
  return start;
}

/* A map of names or of conditions adds to the base's. A part without a value removes the base's. */
static void take_part(tr_arena *arena, tr_launch_part part, tr_file_part own, tr_file_part *place) {
  if (own.node->kind == TR_NODE_NULL)
    own.node = NULL;
  else if (part < TR_COMMAND_PART && own.node->kind == TR_NODE_MAP && place->node)
    own.node = tr_merged_maps(arena, place->node, own.node);
  *place = own;
}

static tr_framework *parse(tr_arena *arena, const char *name, const char *text, int depth,
                           tr_error *error) {
  static const char *const read_apart[] = {"format", "base", "sources", "calibration", NULL};
  const tr_node *root = tr_parse_yaml(arena, name, text, error), *base = tr_node_get(root, "base");
  tr_edits edits = {.file = name};
  tr_framework *framework = root && tr_check_format(&kind, root, &edits, error)
                                ? inherit(arena, base, &edits, depth, error)
                                : NULL;
  if (!framework)
    return NULL;
  for (int64_t i = 0; i < root->children.count; i++) {
    const tr_node *child = root->children.items[i];
    int part = tr_find_name(tr_launch_part_names, child->key);
    if (part >= 0)
      take_part(arena, (tr_launch_part)part, (tr_file_part){child, name}, &framework->parts[part]);
    else if (tr_find_name(read_apart, child->key) < 0)
      tr_add_edits(arena, child->key, child, &edits);
  }
  tr_slots slots = slots_of(arena, framework);
  return tr_edit_slots(arena, &slots, base, &edits, &framework->sources, error) &&
                 tr_read_notes(arena, root, &edits, &framework->sources, &framework->calibration,
                               error)
             ? framework
             : NULL;
}

/* A built-in framework's runs vouch for a copy with other costs only as for a variant. */
static void mark_edited_copy(tr_arena *arena, tr_framework *framework) {
  tr_error unused;
  if (!framework->calibration || tr_find_name(tr_framework_names(arena), framework->name) < 0)
    return;
  const tr_framework *original = tr_framework_load(arena, framework->name, &unused);
  if (!original)
    return;
  tr_framework unedited = *framework;
  unedited.software = original->software;
  if (original->calibration &&
      !strcmp(tr_format_yaml(arena, framework->calibration),
              tr_format_yaml(arena, original->calibration)) &&
      strcmp(tr_framework_format(arena, framework), tr_framework_format(arena, &unedited)) != 0)
    framework->calibration = tr_inherited_calibration(arena, original->name, original->calibration);
}

static tr_framework *load(tr_arena *arena, const char *source, const char *referrer, int depth,
                          tr_error *error) {
  tr_found_file file;
  tr_framework *framework = tr_find_file(arena, &kind, source, referrer, &file, error)
                                ? parse(arena, file.name, file.text, depth, error)
                                : NULL;
  if (framework)
    framework->is_built_in = file.is_built_in;
  if (framework && !file.is_built_in)
    mark_edited_copy(arena, framework);
  return framework;
}

tr_framework *tr_framework_load(tr_arena *arena, const char *source, tr_error *error) {
  return load(arena, source, "", 0, error);
}

tr_framework *tr_framework_parse(tr_arena *arena, const char *name, const char *text,
                                 tr_error *error) {
  return parse(arena, name, text, 0, error);
}

/* ---- Writing */

char *tr_framework_format(tr_arena *arena, const tr_framework *framework) {
  tr_framework copy = *framework;
  tr_slots slots = slots_of(arena, &copy);
  tr_node *root = tr_node_new(arena, TR_NODE_MAP);
  tr_add_integer(arena, root, "format", TR_FRAMEWORK_FORMAT);
  for (int64_t i = 0; i < slots.count; i++)
    tr_write_slot(arena, root, &slots.items[i]);
  for (int part = 0; part < TR_LAUNCH_PARTS; part++) {
    const tr_node *node = framework->parts[part].node;
    if (!node)
      continue;
    tr_node *added = tr_add_node(arena, root, tr_launch_part_names[part], node->kind);
    added->text = node->text;
    added->children = node->children;
  }
  tr_write_note(arena, root, "sources", framework->sources);
  tr_write_note(arena, root, "calibration", framework->calibration);
  return tr_format_yaml(arena, root);
}

tr_parameters tr_framework_parameters(tr_arena *arena, tr_framework *framework) {
  tr_parameters parameters = {0};
  tr_slots slots = slots_of(arena, framework);
  for (int64_t i = 0; i < slots.count; i++)
    tr_add_if_fitted(arena, &slots.items[i], &parameters);
  return parameters;
}

#include "model/machine/framework.h"

#include "model/base/built_in.h"
#include "model/base/document.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/key_file.h"

#include <string.h>

const char *const tr_launch_part_names[] = {"define", "pins", "limits", "command", "suggest", NULL};
_Static_assert(TR_COUNT(tr_launch_part_names) == TR_LAUNCH_PARTS + 1, "a name for each part");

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
    {"profiler", &tr_text_key, offsetof(tr_framework, profiler), .fallback = TR_OPTIONAL,
     .help = "the flags that record a trace, which `diagnose` suggests"},
    {0},
};

static tr_slots slots_of(tr_arena *arena, tr_framework *framework) {
  tr_slots slots = {0};
  tr_add_slots(arena, &slots, tr_framework_keys, (tr_slot){"", NULL, framework, -1});
  tr_add_slots(arena, &slots, tr_software_keys, (tr_slot){"", NULL, &framework->software, -1});
  return slots;
}

/* ---- Reading */

_Static_assert(TR_DEFINITIONS_PART < TR_COMMAND_PART && TR_PINS_PART < TR_COMMAND_PART &&
                   TR_LIMITS_PART < TR_COMMAND_PART,
               "the parts that are maps come first");

/* A map of names or of conditions adds to the base's. A part without a value removes the base's. */
static void take_part(tr_arena *arena, tr_launch_part part, tr_file_part own, tr_file_part *place) {
  if (own.node->kind == TR_NODE_NULL)
    own.node = NULL;
  else if (part < TR_COMMAND_PART && own.node->kind == TR_NODE_MAP && place->node)
    own.node = tr_merged_maps(arena, place->node, own.node);
  *place = own;
}

static void *read_framework(tr_arena *arena, const tr_node *root, const void *base, tr_edits *edits,
                            tr_error *error) {
  tr_framework *framework = TR_NEW(arena, tr_framework);
  if (base)
    *framework = *(const tr_framework *)base;
  for (int64_t i = 0; i < root->children.count; i++) {
    const tr_node *child = root->children.items[i];
    int part = tr_find_name(tr_launch_part_names, child->key);
    if (part >= 0)
      take_part(arena, (tr_launch_part)part, (tr_file_part){child, edits->file},
                &framework->parts[part]);
    else if (!tr_is_shared_key(child->key))
      tr_add_edits(arena, child->key, child, edits);
  }
  tr_slots slots = slots_of(arena, framework);
  return tr_edit_slots(arena, &slots, base, edits, &framework->sources, error) ? framework : NULL;
}

/* Only its costs count. */
static bool is_edited(tr_arena *arena, const void *copy, const void *original) {
  tr_framework unedited = *(const tr_framework *)copy;
  unedited.software = ((const tr_framework *)original)->software;
  return strcmp(tr_framework_format(arena, copy), tr_framework_format(arena, &unedited)) != 0;
}

static const tr_file_kind kind = {
    .noun = "framework",
    .folder = "data/frameworks/",
    .format = TR_FRAMEWORK_FORMAT,
    .example = TR_DEFAULT_FRAMEWORK,
    .read = read_framework,
    .is_edited = is_edited,
    .name = offsetof(tr_framework, name),
    .sources = offsetof(tr_framework, sources),
    .calibration = offsetof(tr_framework, calibration),
};

const char *const *tr_framework_names(tr_arena *arena) {
  return tr_built_in_names(arena, kind.folder);
}

tr_framework *tr_framework_load(tr_arena *arena, const char *source, tr_error *error) {
  tr_framework *framework = tr_load_key_file(arena, &kind, source, error);
  if (framework)
    framework->is_built_in = tr_find_name(tr_framework_names(arena), source) >= 0;
  return framework;
}

tr_framework *tr_framework_parse(tr_arena *arena, const char *name, const char *text,
                                 tr_error *error) {
  return tr_parse_key_file(arena, &kind, name, text, error);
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

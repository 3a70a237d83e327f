#include "model/machine/key_file.h"

#include "model/base/built_in.h"
#include "model/base/file.h"
#include "model/base/text.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_BASES = 8, LONGEST_PATH = 100 /* beyond any valid key */ };

/* ---- Reading */

bool tr_find_file(tr_arena *arena, const tr_file_kind *kind, const char *source,
                  const char *referrer, tr_found_file *file, tr_error *error) {
  const char *const *names = tr_built_in_names(arena, kind->folder);
  int index = tr_find_name(names, source);
  if (index >= 0) {
    const char *path = tr_format(arena, "%s%s.yaml", kind->folder, names[index]);
    *file = (tr_found_file){names[index], tr_built_in_text(path), true};
    return true;
  }
  const char *slash = *source == '/' ? NULL : strrchr(referrer, '/');
  const char *path =
      tr_format(arena, "%.*s%s", slash ? (int)(slash + 1 - referrer) : 0, referrer, source);
  struct stat status;
  *file = (tr_found_file){path};
  if (!strpbrk(source, "./") && stat(path, &status))
    return tr_choose_name(kind->noun, names, source, &index, error);
  return (file->text = tr_read_text(arena, path, error));
}

bool tr_check_format(const tr_file_kind *kind, const tr_node *root, const tr_edits *edits,
                     tr_error *error) {
  const tr_node *node = tr_node_get(root, "format");
  int format;
  if (!node) {
    tr_refuse(error, "a %s file starts with 'format: %d'; `tilerank %ss %s` prints a small one",
              kind->noun, kind->format, kind->noun, kind->example);
    return tr_edit_error_at(edits, 0, NULL, error);
  }
  if (tr_key_integer(node, 1, INT32_MAX, &format, error) &&
      (format == kind->format ||
       tr_refuse(error, "this tilerank reads format %d, not %d; install a newer one", kind->format,
                 format)))
    return true;
  return tr_edit_error_at(edits, node->line, "format", error);
}

bool tr_check_base(const tr_node *base, int depth, tr_error *error) {
  return depth < MOST_BASES
             ? tr_key_scalar(base, error)
             : tr_refuse(error, "more than %d bases deep; is the file its own base?", MOST_BASES);
}

void tr_add_edits(tr_arena *arena, const char *path, const tr_node *node, tr_edits *edits) {
  bool is_value = node->kind != TR_NODE_MAP || !node->children.count || strlen(path) > LONGEST_PATH;
  if (is_value)
    *TR_PUSH(arena, &edits->list) = (tr_edit){path, node};
  for (int64_t i = 0; !is_value && i < node->children.count; i++) {
    const tr_node *child = node->children.items[i];
    tr_add_edits(arena, tr_format(arena, "%s.%.*s", path, LONGEST_PATH, child->key), child, edits);
  }
}

tr_node *tr_merged_maps(tr_arena *arena, const tr_node *map, const tr_node *changes) {
  tr_node *result = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; map && i < map->children.count; i++)
    if (!tr_node_get(changes, map->children.items[i]->key))
      *TR_PUSH(arena, &result->children) = map->children.items[i];
  for (int64_t i = 0; changes && i < changes->children.count; i++)
    *TR_PUSH(arena, &result->children) = changes->children.items[i];
  return result;
}

/* The mark names what was measured, so a variant of a variant keeps it. */
const tr_node *tr_inherited_calibration(tr_arena *arena, const char *base,
                                        const tr_node *calibration) {
  if (!calibration)
    return NULL;
  tr_node *mark = tr_node_new(arena, TR_NODE_MAP);
  tr_add_text(arena, mark, "inherited_from", base);
  return tr_merged_maps(arena, mark, calibration);
}

bool tr_read_notes(tr_arena *arena, const tr_node *root, const tr_edits *edits,
                   const tr_node **sources, const tr_node **calibration, tr_error *error) {
  const tr_node *notes[] = {tr_node_get(root, "sources"), tr_node_get(root, "calibration")};
  for (int i = 0; i < 2; i++)
    if (notes[i] && notes[i]->kind != TR_NODE_MAP) {
      tr_refuse(error, "give a map, with a key on each line, or leave it out");
      return tr_edit_error_at(edits, notes[i]->line, notes[i]->key, error);
    }
  *sources = tr_merged_maps(arena, *sources, notes[0]);
  *calibration = notes[1] ? notes[1] : *calibration;
  return true;
}

/* ---- Writing */

/* A new node at a dotted path, with the maps that lead to it. */
static tr_node *add_at(tr_arena *arena, tr_node *map, const char *path) {
  const char *dot = strchr(path, '.');
  if (!dot)
    return tr_add_node(arena, map, path, TR_NODE_TEXT);
  const char *key = tr_copy_text(arena, path, (size_t)(dot - path));
  tr_node *inner = tr_node_get(map, key);
  return add_at(arena, inner ? inner : tr_add_node(arena, map, key, TR_NODE_MAP), dot + 1);
}

static bool is_left_out(const tr_slot *slot) {
  const unsigned char *bytes = slot->place;
  bool zero = true;
  for (size_t i = 0; i < slot->key->type->size; i++)
    zero &= !bytes[i];
  return zero && slot->key->fallback && !*slot->key->fallback;
}

void tr_write_slot(tr_arena *arena, tr_node *map, const tr_slot *slot) {
  if (!is_left_out(slot))
    slot->key->type->write(arena, slot->key, slot->place,
                           add_at(arena, map, slot->level < 0 ? slot->path : slot->key->path));
}

void tr_write_note(tr_arena *arena, tr_node *root, const char *key, const tr_node *note) {
  if (note && note->children.count)
    tr_add_node(arena, root, key, TR_NODE_MAP)->children = note->children;
}

void tr_add_if_fitted(tr_arena *arena, const tr_slot *slot, tr_parameters *parameters) {
  const tr_key *key = slot->key;
  if (key->type == &tr_quantity_key && strstr(key->path, "fitted.") == key->path)
    *TR_PUSH(arena, parameters) =
        (tr_parameter){slot->path, slot->place, key->dimension, key->most, key->least, key->help};
}

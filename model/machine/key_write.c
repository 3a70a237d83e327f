/* From the keys' places back to a file, and to the parameters of a calibration. */
#include "model/base/text.h"
#include "model/machine/key_file.h"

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
  if (key->type == &tr_quantity_key && tr_starts_with(key->path, "fitted."))
    *TR_PUSH(arena, parameters) =
        (tr_parameter){slot->path, slot->place, key->dimension, key->most, key->least, key->help};
}

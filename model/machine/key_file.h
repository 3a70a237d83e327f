/* What machine files and framework files share: a format version, a base, keys from tables, and
 * notes on where the figures come from. */
#pragma once

#include "model/machine/machine_edit.h"
#include "model/machine/machine_file.h"

typedef struct {
  const char *noun;   /* "machine"; the command that lists them is its plural */
  const char *folder; /* of the built-in ones */
  int format;
  const char *example; /* a built-in one that is small */
  /* Makes the struct from a file's root and its base's struct, which may be NULL. It leaves alone
   * the keys that tr_is_shared_key names, and takes over the base's sources that still hold. */
  void *(*read)(tr_arena *arena, const tr_node *root, const void *base, tr_edits *edits,
                tr_error *error);
  /* Does the copy have other figures than the built-in one whose name it bears? */
  bool (*is_edited)(tr_arena *arena, const void *copy, const void *original);
  size_t name, sources, calibration; /* the offsets of these members */
} tr_file_kind;

/* `source` is a built-in name or a file's path. */
void *tr_load_key_file(tr_arena *arena, const tr_file_kind *kind, const char *source,
                       tr_error *error);

/* From the text of a file that messages call `name`. */
void *tr_parse_key_file(tr_arena *arena, const tr_file_kind *kind, const char *name,
                        const char *text, tr_error *error);

/* Is it format, base, sources or calibration? */
bool tr_is_shared_key(const char *key);

/* One edit for each value within `node`, which lies at `path`. */
void tr_add_edits(tr_arena *arena, const char *path, const tr_node *node, tr_edits *edits);

/* A copy of `map`, or of none, in which the children of `changes` replace or follow its own. */
tr_node *tr_merged_maps(tr_arena *arena, const tr_node *map, const tr_node *changes);

/* ---- Writing, in key_write.c */

/* `map` is the root, or the slot's level. Both leave out what is optional and empty. */
void tr_write_slot(tr_arena *arena, tr_node *map, const tr_slot *slot);
void tr_write_note(tr_arena *arena, tr_node *root, const char *key, const tr_node *note);

void tr_add_if_fitted(tr_arena *arena, const tr_slot *slot, tr_parameters *parameters);

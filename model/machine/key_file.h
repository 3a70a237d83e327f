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
} tr_file_kind;

typedef struct {
  const char *name; /* a path, or a built-in name in its proper spelling */
  const char *text;
  bool is_built_in;
} tr_found_file;

/* A path counts from the folder of `referrer`, the file that names it as its base, or "". */
bool tr_find_file(tr_arena *arena, const tr_file_kind *kind, const char *source,
                  const char *referrer, tr_found_file *file, tr_error *error);

bool tr_check_format(const tr_file_kind *kind, const tr_node *root, const tr_edits *edits,
                     tr_error *error);

/* `depth` is the number of files that led to the one with this `base` node. */
bool tr_check_base(const tr_node *base, int depth, tr_error *error);

/* One edit for each value within `node`, which lies at `path`. */
void tr_add_edits(tr_arena *arena, const char *path, const tr_node *node, tr_edits *edits);

/* A copy of `map`, or of none, in which the children of `changes` replace or follow its own. */
tr_node *tr_merged_maps(tr_arena *arena, const tr_node *map, const tr_node *changes);

/* A base's calibration, marked with the name of what was measured. NULL if it has none. */
const tr_node *tr_inherited_calibration(tr_arena *arena, const char *base,
                                        const tr_node *calibration);

/* The file's sources join those that are there; its calibration replaces the one that is. */
bool tr_read_notes(tr_arena *arena, const tr_node *root, const tr_edits *edits,
                   const tr_node **sources, const tr_node **calibration, tr_error *error);

/* `map` is the root, or the slot's level. Both leave out what is optional and empty. */
void tr_write_slot(tr_arena *arena, tr_node *map, const tr_slot *slot);
void tr_write_note(tr_arena *arena, tr_node *root, const char *key, const tr_node *note);

void tr_add_if_fitted(tr_arena *arena, const tr_slot *slot, tr_parameters *parameters);

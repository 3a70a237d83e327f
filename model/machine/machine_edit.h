/* Gives a machine its values. A file, a variant's differences and --set are all lists of edits. */
#pragma once

#include "model/machine/key.h"

typedef struct {
  const char *path; /* a level goes by its index or its name */
  const tr_node *value;
  bool used;
} tr_edit;

typedef struct {
  const char *file; /* for messages; NULL for --set */
  TR_LIST(tr_edit) list;
  int chip_line, level_lines[TR_MAX_LEVELS]; /* where the file opens those parts, or 0 */
  int new_levels;                            /* if not 0, this many replace the base's */
} tr_edits;

/* A copy of `base`, which may be NULL, with the edits made and the whole checked. A key that no
 * edit names keeps the base's value, or else takes its default. Paths are rewritten as the tables
 * spell them, by level index. */
tr_machine *tr_machine_edit(tr_arena *arena, const tr_machine *base, tr_edits *edits,
                            tr_error *error);

/* The same for a framework, whose keys lie in no level and always apply. They hold the base's
 * values, if it has one. The sources of those that change are dropped. */
bool tr_edit_slots(tr_arena *arena, const tr_slots *slots, bool has_base, tr_edits *edits,
                   const tr_node **sources, tr_error *error);

/* Puts "FILE:LINE: PATH: " before the error's message. False. */
bool tr_edit_error_at(const tr_edits *edits, int line, const char *path, tr_error *error);

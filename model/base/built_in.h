/* The files of data/ and plots/ and the Slurm script, as embed.cmake builds them in. */
#pragma once

#include "model/base/arena.h"

typedef struct {
  const char *path; /* such as "data/machines/ideal.yaml" */
  const char *text;
} tr_built_in;

extern const tr_built_in tr_built_in_files[]; /* sorted by path; a NULL path ends the table */

/* The text of the file at `path`, or NULL. */
const char *tr_built_in_text(const char *path);

/* The names of the files in a folder such as "data/models/", without their extensions; then NULL.
 */
const char *const *tr_built_in_names(tr_arena *arena, const char *folder);

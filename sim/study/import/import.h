/* What engineers have of a training job: logs, launch scripts, configuration files and profiler
 * traces, told apart by what they hold. docs/measurements.md says what is read from each. */
#pragma once

#include "sim/study/import/trace/profile.h"

typedef struct {
  const tr_node *given;     /* cells that a step's row gains; the ranks also serve traces */
  const tr_node *variables; /* of scripts */
} tr_import_hints;

typedef struct {
  const char *path, *text;
} tr_other_file;

typedef struct {
  TR_LIST(tr_node *) steps;      /* a row for each job */
  tr_profile *profile;           /* NULL without a trace */
  TR_LIST(tr_other_file) others; /* none of those kinds */
} tr_imported;

bool tr_import_files(tr_arena *arena, const char *const *paths, int64_t count,
                     const tr_import_hints *hints, tr_imported *imported, tr_error *error);

/* Framework files, built in or the user's: what a training stack costs, which layouts it can run,
 * and how it is told to. docs/frameworks.md gives the format. */
#pragma once

#include "model/machine/machine_file.h"
#include "model/machine/software.h"

enum { TR_FRAMEWORK_FORMAT = 1 };

#define TR_DEFAULT_FRAMEWORK "any"

/* The parts of a file that speak of a question's fields. sim/ops/launch reads them. */
typedef enum {
  TR_DEFINITIONS_PART,
  TR_PINS_PART,
  TR_LIMITS_PART,
  TR_COMMAND_PART,
  TR_SUGGESTIONS_PART,
  TR_LAUNCH_PARTS
} tr_launch_part;
extern const char *const tr_launch_part_names[];

typedef struct {
  const tr_node *node; /* or NULL */
  const char *file;    /* that gave it: this one, or a base */
} tr_file_part;

typedef struct tr_framework {
  const char *name;    /* as answers give it */
  const char *title;   /* as people write it, or NULL */
  const char *release; /* that the limits and the command hold for, or NULL */
  const char *family;  /* the JSON key of its setup, or NULL */
  const char *description;
  const char *profiler; /* the flags that record a trace, or NULL */
  tr_software software;
  tr_file_part parts[TR_LAUNCH_PARTS];
  const struct tr_launcher *launcher;   /* the parts, parsed; NULL until tr_read_launcher */
  const tr_node *sources, *calibration; /* as a machine's */
  bool is_built_in;
} tr_framework;

/* The built-in frameworks' names, then NULL. */
const char *const *tr_framework_names(tr_arena *arena);

/* `source` is a built-in name or a file's path. */
tr_framework *tr_framework_load(tr_arena *arena, const char *source, tr_error *error);

/* From the text of a file that messages call `name`. */
tr_framework *tr_framework_parse(tr_arena *arena, const char *name, const char *text,
                                 tr_error *error);

/* A complete file, which tr_framework_parse reads back as the same framework. */
char *tr_framework_format(tr_arena *arena, const tr_framework *framework);

/* The values under `fitted:`, which calibration may change in place. */
tr_parameters tr_framework_parameters(tr_arena *arena, tr_framework *framework);

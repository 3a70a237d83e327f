/* A sweep file, read and checked; docs/sweeps.md gives the format.
 *
 * A sweep is a list of grids: one for each case, machine, choice of settings and input file, all
 * loaded. A grid's points are the product of its axes. They come in the order of the field table,
 * the last axis fastest, except that the axes of `all` come last: their values depend on the rest.
 */
#pragma once

#include "sim/study/store/store.h"
#include "sim/study/sweep/axis.h"
#include "sim/study/sweep/studies.h"

enum { TR_MAX_GRIDS = 50000 };

typedef TR_LIST(const tr_axis *) tr_axes;

/* The fields that name a file, or something built in. */
enum { TR_SOURCE_COUNT = 6 };
extern const tr_field_id tr_source_fields[TR_SOURCE_COUNT];

typedef struct {
  tr_variant variant;
  const tr_entries *entries;
  const tr_node *model;
  const tr_pipeline_order *pipeline;
  const struct tr_framework *framework;
  const char *sources[TR_SOURCE_COUNT]; /* as the rows name them; the machine by its own name */
  const char *input_digest;
  tr_axes axes;
  int64_t stems; /* the combinations of the axes that are not `all` */
  int case_line; /* 0 without cases */
} tr_grid;

typedef struct {
  const char *name, *text;
  TR_LIST(tr_grid) grids;
  int64_t points;
  bool points_are_exact; /* else they are judged from a sample of what `all` gives */
} tr_sweep;

/* `source` is a file's path, or else the name of a study in data/sweeps. */
tr_sweep *tr_sweep_load(tr_arena *arena, const char *source, tr_error *error);

/* From the text of a file that is called `source`. */
tr_sweep *tr_sweep_parse(tr_arena *arena, const char *source, const char *text, tr_error *error);

/* The grid's question, before any axis has given it a value. */
tr_question tr_grid_question(const tr_grid *grid);

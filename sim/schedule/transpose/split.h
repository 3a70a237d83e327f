/* Cutting one matrix of blocks into a rectangle for each of several workers. The dearest rectangle
 * decides the time. */
#pragma once

#include "model/base/arena.h"
#include "model/machine/ipu.h"

typedef enum {
  TR_ROWS_FIRST, /* PopLibs' own: bands of rows, cut into columns only if half the workers idle */
  TR_GRID,       /* the best uniform grid */
  TR_OPTIMAL,    /* the best that straight cuts, made recursively, can reach */
} tr_split;

extern const char *const tr_split_names[]; /* by split, then NULL */

typedef struct {
  int64_t row, col, height, width; /* in blocks */
} tr_rectangle;

typedef struct {
  const tr_ipu *ipu;
  int64_t element_bytes;
  int64_t height, width; /* in blocks */
  int workers;
} tr_cutting;

/* Each fills in at most `workers` rectangles and returns their number. */
int tr_cut_rows_first(tr_cutting matrix, tr_rectangle *pieces);
int tr_cut_grid(tr_cutting matrix, tr_rectangle *pieces);
int tr_cut_optimal(tr_arena *arena, tr_cutting matrix, tr_rectangle *pieces);

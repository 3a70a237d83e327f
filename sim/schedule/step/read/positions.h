/* Finds a stage's n-th pass, visit or item without going through those before it, which is what a
 * plan needs to emit any step at any time. Its size follows the order's runs, not the batch. */
#pragma once

#include "sim/schedule/step/lowering.h"

typedef enum { TR_PASSES, TR_VISITS, TR_ITEMS, TR_ASIDES, TR_MEASURES } tr_measure;

/* How many of each have gone before. */
typedef struct {
  int64_t of[TR_MEASURES];
} tr_tally;

typedef struct {
  tr_stage_pass pass;
  const tr_course *course;
  int turn, item; /* the visit in the pass, and the item in that */
  tr_tally before;
} tr_position;

typedef struct tr_positions tr_positions;

/* `asides` gives the operations that an item runs aside, by the visit's index and then the item. */
const tr_positions *tr_index_positions(const tr_lowering *lowering, const int *const *asides);

int64_t tr_count_in_stage(const tr_positions *positions, int stage, tr_measure measure);

/* The start of the stage's pass, visit or item number `index`. */
tr_position tr_find_position(const tr_positions *positions, int stage, tr_measure measure,
                             int64_t index);

/* PopSparse's planner. It prices every partition for a uniform pattern, charges nothing for syncs
 * or spills, and takes the fewest cycles over the enabled passes whose temporaries stay under the
 * memory limit. If none does, the limit doubles, and is dropped at twice the tile's memory.
 * A search prices some ten thousand partitions, in a few milliseconds. */
#pragma once

#include "model/base/arena.h"
#include "sim/schedule/sparse/layout.h"

typedef struct {
  tr_sparse_choice choice;
  int64_t cycles, temporary_bytes;
} tr_planned;

tr_planned tr_planner_cost(const tr_sparse_layout *layout);

typedef struct {
  TR_LIST(tr_planned) plans; /* those under the limit, best first; at least one */
  double proportion;         /* of the tile: the limit in the end, infinite if it was dropped */
} tr_ranking;

/* TR_IMPOSSIBLE if the constraints leave no plan. */
bool tr_rank_plans(tr_arena *arena, const tr_sparse_linear *linear, tr_ranking *ranking,
                   tr_error *error);

/* What must hold of the rows of any runs that a reader accepts. */
#pragma once

#include "sim/study/import/cells.h"
#include "sim/study/import/run/run.h"
#include "tests/fuzz/driver.h"

#include <math.h>

static inline void check_runs(tr_arena *arena, const tr_runs *parts) {
  tr_runs runs = tr_merge_runs(arena, parts);
  tr_node *given = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; i < 2 * runs.count; i++) {
    tr_put_text(arena, given, "ranks", i < runs.count ? NULL : "64");
    const tr_node *row = tr_run_cells(runs.items[i % runs.count], given, &(tr_error){0});
    assert(!row || (tr_cell_number(row, "ranks") >= 1 && tr_cell_number(row, "layers") >= 1));
    assert(!row ||
           (isfinite(tr_cell_number(row, "time_us")) && tr_cell_number(row, "time_us") >= 0));
  }
}

#include "model/base/text.h"
#include "sim/study/import/cells.h"
#include "sim/study/import/trace/profile.h"
#include "tests/fuzz/driver.h"

#include <math.h>
#include <string.h>

/* Twice, so that there are ranks to match. */
void fuzz(tr_arena *arena, const char *text) {
  tr_profile *profile = tr_profile_new(arena, 4, 2);
  for (int rank = 0; rank < 2; rank++) {
    tr_source source = {"trace", NULL, tr_format(arena, "%s", text), (int64_t)strlen(text)};
    if (!tr_add_trace(profile, &source, &(tr_error){0}))
      return;
  }
  tr_finish_profile(profile);
  assert(profile->ranks.items->idle_us >= 0 &&
         profile->ranks.items->kind_us[TR_TRAFFIC_KERNEL] >= 0);
  for (int64_t i = 0; i < profile->entries.count; i++) {
    const tr_node *row = tr_entry_cells(profile, profile->entries.items[i]);
    assert(tr_cell_text(row, "op") && tr_cell_number(row, "calls") >= 2);
    assert(isfinite(tr_cell_number(row, "time_us")) && tr_cell_number(row, "time_us") > 0);
  }
}

#include "tests/fuzz/runs.h"

void fuzz(tr_arena *arena, const char *text) {
  tr_runs parts = {0};
  if (tr_read_titan_toml(arena, "toml", text, &parts, &(tr_error){0}))
    check_runs(arena, &parts);
}

#include "tests/fuzz/runs.h"

void fuzz(tr_arena *arena, const char *text) {
  tr_runs parts = {0};
  if (tr_read_launches(arena, "script", text, tr_node_new(arena, TR_NODE_MAP), &parts,
                       &(tr_error){0}))
    check_runs(arena, &parts);
}

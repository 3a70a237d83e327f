#include "tests/fuzz/runs.h"

void fuzz(tr_arena *arena, const char *text) {
  tr_runs parts = {0};
  tr_read_training_log(arena, "log", text, &parts);
  check_runs(arena, &parts);
}

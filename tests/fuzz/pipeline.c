#include "sim/study/input/input.h"
#include "tests/fuzz/driver.h"

void fuzz(tr_arena *arena, const char *text) {
  tr_error error;
  tr_parse_pipeline(arena, "file", text, &error);
}

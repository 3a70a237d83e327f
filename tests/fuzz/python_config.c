#include "sim/study/input/python_config.h"
#include "model/base/document.h"
#include "tests/fuzz/driver.h"

void fuzz(tr_arena *arena, const char *text) {
  tr_error error;
  const tr_node *value;
  if (tr_parse_python_variable(arena, "config", text, "parallel", &value, &error) && value)
    assert(*tr_format_yaml(arena, value));
}

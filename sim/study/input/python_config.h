/* One variable of a configuration in Python. The file is read and never run: only assignments at
 * its top level count, and any other statement that may bind or change a name makes it unknown. */
#pragma once

#include "model/base/node.h"

/* The variable's last value, as tr_parse_json would give it; `*value` is NULL if the file has none.
 * One that cannot be known is refused with the line that makes it so. */
bool tr_parse_python_variable(tr_arena *arena, const char *name, const char *text,
                              const char *variable, const tr_node **value, tr_error *error);

/* PopSparse's options, as its users write them. They set the fields whose aliases they are.
 *
 * Nested objects and dotted keys mean the same, any value may be a string, and an object may be a
 * string of JSON. An option whose field is already given is refused. Errors give the full path. */
#pragma once

#include "sim/ops/question/field.h"

bool tr_set_sparse_option(tr_arena *arena, const char *path, const char *value, tr_row *row,
                          tr_error *error);

bool tr_read_sparse_options(tr_arena *arena, const char *file, tr_row *row, tr_error *error);

/* What the compiler can check of a type or a table. */
#pragma once

#include "model/base/integer.h"

#include <assert.h>

/* The structs between these two have no padding, so that their bytes can be a key. */
#define TR_UNPADDED_BEGIN                                                                          \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wpadded\"")
#define TR_UNPADDED_END _Pragma("GCC diagnostic pop")

/* The table has a row for each value of an enum, up to `last`. A table of names then has a NULL. */
#define TR_ASSERT_ROWS(table, last)                                                                \
  static_assert(TR_COUNT(table) == (last) + 1, #table " needs a row for each value")
#define TR_ASSERT_NAMES(table, last)                                                               \
  static_assert(TR_COUNT(table) == (last) + 2, #table " needs a name for each value, then NULL")

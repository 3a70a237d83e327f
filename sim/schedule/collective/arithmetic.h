/* Quick paths for the arithmetic behind every message. Many processors take longer over a 64-bit
 * division than over the rest of an action, and the numbers are seldom that large. */
#pragma once

#include "model/base/integer.h"

/* As tr_wrap, for an `a` that is usually within two turns of 0. */
static inline int tr_wrap_near(int64_t a, int n) {
  int64_t turned = a < -n ? a + 2 * (int64_t)n : a < 0 ? a + n : a < n ? a : a - n;
  return turned >= 0 && turned < n ? (int)turned : tr_wrap(a, n);
}

/* As tr_cut, for sizes that usually fit in 32 bits. */
static inline tr_piece tr_cut_small(int64_t total, int64_t pieces, int64_t index) {
  if ((total | pieces) >> 32)
    return tr_cut(total, pieces, index);
  int64_t size = (uint32_t)total / (uint32_t)pieces, longer = total - size * pieces;
  return (tr_piece){index * size + tr_min(index, longer), size + (index < longer)};
}

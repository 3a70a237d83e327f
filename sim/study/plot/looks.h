/* How each kind of time, and each phase of a pass, looks, in timelines and in reports alike. */
#pragma once

#include "sim/engine/trace.h"
#include "sim/study/plot/palette.h"

typedef struct {
  const char *label; /* for a legend or a category, such as "GEMM" */
  tr_colour colour;
} tr_look;

enum { TR_LOOK_COUNT = TR_ACCOUNT_COUNT + TR_PHASE_COUNT };

extern const tr_look tr_looks[TR_LOOK_COUNT]; /* by account, then by phase */

static inline int tr_look_of(const tr_span *span) {
  return span->is_pass ? TR_ACCOUNT_COUNT + (int)span->mark->phase : (int)span->account;
}

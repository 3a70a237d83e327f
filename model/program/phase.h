/* What a pass does. The letters are those of PyTorch's schedules. */
#pragma once

#include <stdbool.h>

typedef enum {
  TR_FORWARD_PHASE,  /* F */
  TR_BACKWARD_PHASE, /* B: the next two as one */
  TR_INPUT_PHASE,    /* I: the input's gradient, which the chunk before waits for */
  TR_WEIGHT_PHASE,   /* W: the weights' gradients, which only the optimiser waits for */
  TR_PHASE_COUNT,
} tr_phase;

#define TR_PHASE_LETTERS "FBIW"

static inline const char *tr_phase_name(tr_phase phase) {
  return (const char *[]){"forward", "backward", "input gradient", "weight gradient"}[phase];
}

static inline bool tr_ends_gradients(tr_phase phase) {
  return phase == TR_BACKWARD_PHASE || phase == TR_WEIGHT_PHASE;
}

/* Recomputation: a layer drops what its tagged nodes made, and runs them again for the backward
 * pass. */
#pragma once

#include "model/base/error.h"

enum {
  /* Megatron-LM's modules, in the order of their names. */
  TR_TAG_CORE = 1 << 0, /* attention between the projections; its output stays */
  TR_TAG_NORM = 1 << 1,
  TR_TAG_MLP = 1 << 2,
  TR_TAG_EXPERTS = 1 << 3,
  TR_TAG_EXPERT_GATE = 1 << 4,
  TR_TAG_LATENT_UP = 1 << 5,
  TR_TAG_SHARED_EXPERTS = 1 << 6,

  TR_TAG_LAYER = 1 << 7,  /* every node */
  TR_TAG_CHEAP = 1 << 8,  /* all but attention, the exchanges and every second matmul */
  TR_TAG_ALWAYS = 1 << 9, /* run again whatever is asked */
};

typedef enum {
  TR_RECOMPUTE_NONE,
  TR_RECOMPUTE_SELECTIVE,
  TR_RECOMPUTE_FULL,
  TR_RECOMPUTE_PER_OP,
} tr_recompute;

extern const char *const tr_recompute_names[], *const tr_recompute_module_names[]; /* then NULL */

/* `modules` are for selective: names joined by +, or NULL for core_attn. */
bool tr_recomputed_tags(tr_recompute recompute, const char *modules, unsigned *tags,
                        tr_error *error);

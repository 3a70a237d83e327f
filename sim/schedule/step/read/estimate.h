/* A step's estimate. Uneven stages and overlapped gradients have no short formula, so it replays a
 * few rounds of pp microbatches, and more until their slope is steady. The rest is a line, which
 * the site's memo keeps for every longer batch. */
#pragma once

#include "sim/schedule/step/read/memory.h"

typedef struct {
  tr_work work; /* times are those of the rank that ends last; counts are means over the ranks */
  tr_step_memory memory;
} tr_step_estimate;

/* The site's group is the world. */
bool tr_estimate_step(tr_site site, const tr_step *step, tr_step_estimate *estimate,
                      tr_error *error);

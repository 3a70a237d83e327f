/* NCCL's own model for choosing an all-reduce across nodes. It knows only the shape of the job and
 * the datasheet, so the library keeps to its ring at some sizes where a tree would be faster. */
#pragma once

#include "sim/schedule/collective/algorithm.h"

/* Does it rate the tree, or the NVLS tree, above the ring? */
bool tr_rates_above_ring(tr_site site, const tr_collective_plan *start, tr_algorithm tree);

/* A tree is like no other rank at its root, so one tree among a step's collectives would keep all
 * its replicas from folding. A stand-in folds. It takes as long as the engine finds that the
 * collective takes by itself, holds the same cores, and loads the same tiers with the same bytes,
 * so it slows other work and is slowed by it. It leaves out that a tree's ranks end apart. */
#pragma once

#include "sim/schedule/site.h"

/* The plan itself, unless it is a collective that keeps the site's nodes from folding. NULL after
 * an error. */
const tr_plan *tr_stand_in_for(tr_site site, const tr_plan *plan, tr_error *error);

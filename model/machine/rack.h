/* How many ranks a job puts in each node, or in each rack of hosts that share one switch. */
#pragma once

#include "model/machine/cluster.h"

/* Does the placement leave it to the scheduler how many ranks each rack gets? */
bool tr_fills_racks(const tr_level *innermost, tr_placement placement);

/* The most ranks that one node or rack takes. */
int tr_innermost_room(const tr_level *innermost, tr_placement placement);

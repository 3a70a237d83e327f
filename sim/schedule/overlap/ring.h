/* The ring schedule on several rings at once, each of which carries its part of every shard. */
#pragma once

#include "sim/schedule/collective/ring_order.h"
#include "sim/schedule/overlap/builder.h"

bool tr_build_on_rings(tr_overlap_builder *builder, const tr_ring_order *orders, int rings,
                       tr_error *error);

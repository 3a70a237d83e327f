/* The deduplicated exchange. Its buffers hold rows in the order of their source rank, then token.
 *
 *   TR_OWN_ROWS      the rank's tokens
 *   TR_ROUTED_ROWS   one for each token of the group that has an expert on the rank
 *   TR_RELAYED_ROWS  only where a row takes two hops: those that pass through the rank
 *
 * A dispatch fills the last two. A combine adds to the first and the last, which start as zeros. */
#pragma once

#include "sim/schedule/experts/dispatch.h"
#include "sim/schedule/experts/reach.h"

enum { TR_OWN_ROWS, TR_ROUTED_ROWS, TR_RELAYED_ROWS };

/* Completes a plan that has only its spec, or declines with a reason. */
bool tr_build_deduplicated(tr_site site, tr_dispatch_plan *made, tr_error *error);

/* How the spec's experts lie on the site's groups. Declines groups that straddle nodes unevenly. */
bool tr_find_router_shape(tr_site site, const tr_dispatch *spec, tr_router_shape *shape,
                          tr_error *error);

/* A search that does not spend seconds on a sure loser. Candidates enter with their estimates, and
 * are then simulated from the most promising on. One that would take long, and whose estimate is
 * far behind a simulated time, keeps its estimate, and a note says so. */
#pragma once

#include "sim/ops/answer/search.h"

/* As tr_search_try, but the timing is the plan's estimate. */
bool tr_shortlist_add(tr_search *search, const char *name, const tr_plan *plan, tr_error *error);

/* Call it once, after the last candidate. `baseline`, unless NULL, names one that is never left
 * at its estimate. */
bool tr_shortlist_time(tr_search *search, const char *baseline, tr_error *error);

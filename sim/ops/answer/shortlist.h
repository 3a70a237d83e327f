/* Other names for search.h's functions. */
#pragma once

#include "sim/ops/answer/search.h"

#define tr_shortlist_add tr_search_try
#define tr_shortlist_time(search, baseline, error) tr_search_time(search, error)

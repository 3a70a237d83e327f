/* One move of a search: a branch gets closer bounds, or gives way to its children, or its layouts
 * are estimated. It changes nothing but its own outcome, so many can run at once. */
#pragma once

#include "sim/study/explore/bounds.h"
#include "sim/study/explore/leaders.h"
#include "sim/study/explore/workers.h"

/* What all the moves of a search read. */
typedef struct {
  tr_bounder bounder; /* as it starts; its `open` has the model's sizes */
  tr_question asked;  /* for an estimate, but for the layout */
  tr_leaders leaders;
} tr_search_state;

typedef struct {
  tr_rated_layout rating;
  const tr_row *answer; /* NULL unless the problem has a store */
} tr_estimated_layout;

/* Its lists are in the worker's arena. */
typedef struct {
  tr_rated_layouts branches; /* to be taken up later */
  TR_LIST(tr_estimated_layout) estimated;
  int64_t layouts;       /* whole ones that it came to, estimated or not */
  const char *objection; /* the framework's latest to an answer, or NULL */
} tr_expansion;

/* A branch that cannot run is no failure. */
bool tr_expand(const tr_search_state *state, tr_worker *worker, const tr_rated_layout *branch,
               tr_expansion *made, tr_error *error);

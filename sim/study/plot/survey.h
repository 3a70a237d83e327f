/* What the rows of one op ask, and which of them compete.
 *
 * Some fields state a problem: the machine, the sizes, the ranks. Others are choices of how to
 * solve it: the schedule, tp, pp. Rows are ranked only within a problem. Where no choice varies,
 * the machine and its settings are taken to be the choice. */
#pragma once

#include "sim/study/plot/table.h"

typedef struct {
  const tr_table *table;
  const tr_variable *time, *fits, *memory, *fidelity, *tight, *low, *high;
  tr_rows rows; /* answered, one for each question; may be none */
  /* Those that vary. `givens` and `choices` leave out what follows from the fields before it. */
  tr_variables givens, choices, all_choices;
  tr_row_groups problems;
  tr_rows focus; /* the problem with the most rows, and of those the last, which is the largest */
} tr_survey;

/* Is it a choice of how to do the work; and is it, among those, an axis of the mesh? */
bool tr_is_method(const tr_variable *variable);
bool tr_is_split(const tr_variable *variable);

tr_survey tr_survey_rows(const tr_table *table, tr_rows rows_of_one_op);

/* The first `most` rows by rank: those that fit, then the faster, then the smaller. */
tr_rows tr_best_rows(const tr_survey *survey, tr_rows rows, int64_t most);

/* The same, but one row for each split of the ranks, if they have several. */
tr_rows tr_best_splits(const tr_survey *survey, tr_rows rows, int64_t most);

tr_rows tr_fitting_rows(const tr_survey *survey, tr_rows rows);

/* The best row of each group. */
tr_rows tr_winners(const tr_survey *survey, tr_row_groups groups);

/* The rows that no other beats in both time and memory, by rising memory. */
tr_rows tr_pareto_front(const tr_survey *survey, tr_rows rows);

/* At most `most` groups, evenly spread, the first and the last among them. */
tr_row_groups tr_spread(tr_arena *arena, tr_row_groups groups, int64_t most);

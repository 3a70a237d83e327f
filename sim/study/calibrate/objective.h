/* What a fit minimises: a sum of squares, with one term for each row and each coordinate.
 *
 * A row's term is a robust loss of log(predicted / measured). The coordinates' terms are the prior:
 * each section of the machine may be slower or faster than the base as a whole, by a common factor,
 * and each parameter is drawn towards where that puts it. So a few rows move the whole section, and
 * it takes more to move one parameter against the rest. A framework has that factor as a parameter.
 *
 * A point is the coordinates of the unknowns, then the logarithm of each section's factor. */
#pragma once

#include "sim/study/calibrate/unknowns.h"

#include <gsl/gsl_matrix.h>

typedef struct {
  const tr_problem *problem;
  const tr_unknowns *unknowns;
  tr_trial *trial;
  TR_LIST(int64_t) rows; /* the samples that are fitted */
  double looseness;      /* widens the prior; 1 as a rule */
  bool *pinned;          /* for each unknown: it stays at its base value */
  double *residuals;     /* of the rows, at the last point whose terms were taken */
} tr_objective;

size_t tr_point_size(const tr_objective *objective);
size_t tr_term_count(const tr_objective *objective);

/* Gives the trial's machines the point's values. */
void tr_move_to(tr_objective *objective, const gsl_vector *point);

/* GSL's two callbacks; `objective` is a tr_objective. The Jacobian is by forward differences, and
 * must be taken at the point of the last terms. */
int tr_objective_terms(const gsl_vector *point, void *objective, gsl_vector *terms);
int tr_objective_jacobian(const gsl_vector *point, void *objective, gsl_matrix *jacobian);

#include "sim/study/calibrate/objective.h"

#include <assert.h>
#include <gsl/gsl_errno.h>
#include <math.h>

/* In logarithms. Beyond its scale a loss grows linearly, so that neither a stray row nor the prior
 * of a parameter that is truly different can dominate. */
static const double TIME_SCALE = 0.04, MEMORY_SCALE = 0.01, SECTION_SCALE = 0.5;
static const double STEP = 0.002; /* of a forward difference */

typedef struct {
  double value, slope;
} term;

/* The signed root of the pseudo-Huber loss 2 (sqrt(1 + z^2) - 1), where z = distance / scale. */
static term robust(double distance, double scale) {
  double z = distance / scale, root = sqrt(1 + z * z), shrink = sqrt(2 / (root + 1));
  return (term){z * shrink, 1 / (root * shrink * scale)};
}

static term row_term(const tr_objective *o, size_t row) {
  term whole = robust(o->residuals[row], o->problem->of_memory ? MEMORY_SCALE : TIME_SCALE);
  double weight = sqrt(1 - o->problem->samples.items[o->rows.items[row]].discount);
  return (term){weight * whole.value, weight * whole.slope};
}

size_t tr_point_size(const tr_objective *objective) {
  return (size_t)objective->unknowns->count + TR_SECTIONS;
}

size_t tr_term_count(const tr_objective *objective) {
  return (size_t)objective->rows.count + tr_point_size(objective);
}

static void set_unknown(tr_objective *o, size_t index, double coordinate) {
  const tr_unknown *unknown = &o->unknowns->items[index];
  tr_trial_set(o->trial, unknown->parameter,
               tr_unknown_at(o->problem, unknown, o->pinned[index] ? 0 : coordinate));
}

void tr_move_to(tr_objective *objective, const gsl_vector *point) {
  for (size_t i = 0; i < (size_t)objective->unknowns->count; i++)
    set_unknown(objective, i, gsl_vector_get(point, i));
}

static size_t section_index(const tr_objective *o, size_t unknown) {
  assert(o->unknowns->items[unknown].section < TR_SECTIONS);
  return (size_t)(o->unknowns->count + o->unknowns->items[unknown].section);
}

/* A pinned unknown's coordinate is idle: it follows its section's factor, and so does not hold it
 * back. */
static term prior_of(const tr_objective *o, const gsl_vector *point, size_t index) {
  double coordinate = gsl_vector_get(point, index);
  if (index >= (size_t)o->unknowns->count)
    return robust(coordinate, SECTION_SCALE);
  double expected =
      o->unknowns->items[index].slowing * gsl_vector_get(point, section_index(o, index));
  return robust(coordinate - expected, o->unknowns->items[index].scale * o->looseness);
}

int tr_objective_terms(const gsl_vector *point, void *objective, gsl_vector *terms) {
  tr_objective *o = objective;
  size_t rows = (size_t)o->rows.count;
  assert(point->size == tr_point_size(o) && terms->size == tr_term_count(o));
  tr_move_to(o, point);
  for (size_t i = 0; i < rows; i++) {
    o->residuals[i] = tr_trial_residual(o->trial, o->rows.items[i]);
    gsl_vector_set(terms, i, row_term(o, i).value);
  }
  for (size_t i = 0; i < point->size; i++)
    gsl_vector_set(terms, rows + i, prior_of(o, point, i).value);
  return GSL_SUCCESS;
}

static void fill_column(tr_objective *o, size_t column, double coordinate, gsl_matrix *jacobian) {
  const bool *touches = o->unknowns->items[column].touches;
  set_unknown(o, column, coordinate + STEP);
  for (size_t i = 0; i < (size_t)o->rows.count; i++) {
    if (!touches[o->problem->samples.items[o->rows.items[i]].group])
      continue;
    double change = tr_trial_residual(o->trial, o->rows.items[i]) - o->residuals[i];
    gsl_matrix_set(jacobian, i, column, row_term(o, i).slope * change / STEP);
  }
  set_unknown(o, column, coordinate);
}

int tr_objective_jacobian(const gsl_vector *point, void *objective, gsl_matrix *jacobian) {
  tr_objective *o = objective;
  size_t rows = (size_t)o->rows.count;
  gsl_matrix_set_zero(jacobian);
  for (size_t i = 0; i < point->size; i++) {
    double slope = prior_of(o, point, i).slope;
    gsl_matrix_set(jacobian, rows + i, i, slope);
    if (i >= (size_t)o->unknowns->count)
      continue;
    gsl_matrix_set(jacobian, rows + i, section_index(o, i), -o->unknowns->items[i].slowing * slope);
    if (!o->pinned[i])
      fill_column(o, i, gsl_vector_get(point, i), jacobian);
  }
  return GSL_SUCCESS;
}

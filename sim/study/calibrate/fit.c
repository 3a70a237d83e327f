#include "sim/study/calibrate/fit.h"

#include "sim/study/calibrate/objective.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>

enum { MOST_ROUNDS = 5, MOST_STEPS = 100 };

/* A row at its scale costs about 1, so these are in rows: a gain too small to count, and a loss
 * large enough to. */
static const double NEGLIGIBLE = 0.05, OBJECTION = 1;
static const double NEGLIGIBLE_SHARE = 3e-4; /* of the whole cost, where the rows are many */
static const double UNCERTAIN = 0.7;         /* a deviation of a factor of two */

typedef struct {
  tr_objective objective;
  gsl_vector *point, *terms;
  gsl_matrix *jacobian; /* at the point where the last descent ended */
  _Atomic int *steps;
} fitter;

static gsl_vector *new_vector(tr_arena *arena, size_t size) {
  gsl_vector *vector = TR_NEW(arena, gsl_vector);
  *vector = gsl_vector_view_array(TR_ARRAY(arena, double, (int64_t)size), size).vector;
  return vector;
}

static gsl_matrix *new_matrix(tr_arena *arena, size_t rows, size_t cols) {
  gsl_matrix *matrix = TR_NEW(arena, gsl_matrix);
  *matrix =
      gsl_matrix_view_array(TR_ARRAY(arena, double, (int64_t)(rows * cols)), rows, cols).matrix;
  return matrix;
}

/* Of the first `count` entries. */
static double sum_of_squares(const gsl_vector *vector, size_t count) {
  gsl_vector_const_view part = gsl_vector_const_subvector(vector, 0, count);
  return pow(gsl_blas_dnrm2(&part.vector), 2);
}

static double cost_here(fitter *f) {
  tr_objective_terms(f->point, &f->objective, f->terms);
  return sum_of_squares(f->terms, f->terms->size);
}

static double negligible_beside(double cost) {
  return NEGLIGIBLE + NEGLIGIBLE_SHARE * cost;
}

/* Stops after two steps in a row that gain next to nothing. */
static void iterate(const fitter *f, gsl_multifit_nlinear_workspace *solver) {
  const gsl_vector *terms = gsl_multifit_nlinear_residual(solver);
  double cost = sum_of_squares(terms, terms->size);
  for (int step = 0, idle = 0; step < MOST_STEPS && idle < 2; step++) {
    if (gsl_multifit_nlinear_iterate(solver) != GSL_SUCCESS)
      return;
    ++*f->steps;
    double lower = sum_of_squares(terms, terms->size);
    idle = cost - lower < negligible_beside(cost) ? idle + 1 : 0;
    cost = lower;
  }
}

static bool descend(fitter *f, tr_error *error) {
  gsl_multifit_nlinear_fdf functions = {.f = tr_objective_terms,
                                        .df = tr_objective_jacobian,
                                        .n = f->terms->size,
                                        .p = f->point->size,
                                        .params = &f->objective};
  gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
  method.trs = gsl_multifit_nlinear_trs_subspace2D;
  method.scale = gsl_multifit_nlinear_scale_levenberg;  /* logarithms need no scaling */
  method.solver = gsl_multifit_nlinear_solver_cholesky; /* the prior keeps it well posed */
  gsl_multifit_nlinear_workspace *solver =
      gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &method, functions.n, functions.p);
  if (!solver)
    return tr_fail(error, "out of memory");
  int status = gsl_multifit_nlinear_init(f->point, &functions, solver);
  ++*f->steps; /* the start takes a Jacobian, as a step does */
  if (status == GSL_SUCCESS) {
    iterate(f, solver);
    gsl_vector_memcpy(f->point, gsl_multifit_nlinear_position(solver));
    gsl_matrix_memcpy(f->jacobian, gsl_multifit_nlinear_jac(solver));
  }
  gsl_multifit_nlinear_free(solver);
  return status == GSL_SUCCESS || tr_fail(error, "the fit failed: %s", gsl_strerror(status));
}

static bool anchor(fitter *f, tr_error *error) {
  tr_move_to(&f->objective, f->point);
  for (int64_t i = 0; i < f->objective.rows.count; i++)
    if (!tr_trial_anchor(f->objective.trial, f->objective.rows.items[i], error))
      return false;
  return true;
}

/* Ends at the point that the engine found best, with the estimates anchored there. */
static bool descend_in_rounds(tr_arena *arena, fitter *f, tr_error *error) {
  gsl_vector *best = new_vector(arena, f->point->size);
  gsl_vector_memcpy(best, f->point);
  double best_cost = cost_here(f), cost = best_cost;
  for (int round = 0; round < MOST_ROUNDS; round++) {
    if (!descend(f, error))
      return false;
    double expected = cost_here(f);
    if (!anchor(f, error))
      return false;
    cost = cost_here(f);
    if (cost <= best_cost) {
      best_cost = cost;
      gsl_vector_memcpy(best, f->point);
    }
    if (fabs(cost - expected) < 10 * negligible_beside(cost))
      break;
  }
  gsl_vector_memcpy(f->point, best);
  return cost == best_cost || anchor(f, error);
}

/* The standard deviation of each coordinate, with the rows weighted by the scatter that they turn
 * out to have. The prior would lend a certainty that they do not give, so it is widened to 1. */
static const double *deviations(tr_arena *arena, fitter *f) {
  size_t rows = (size_t)f->objective.rows.count, size = f->point->size;
  gsl_matrix *weighted = new_matrix(arena, rows + size, size),
             *covariance = new_matrix(arena, size, size);
  gsl_matrix_view of_prior = gsl_matrix_submatrix(weighted, rows, 0, size, size);
  cost_here(f);
  gsl_matrix_memcpy(weighted, f->jacobian);
  gsl_matrix_scale(weighted, sqrt((double)rows / (1 + sum_of_squares(f->terms, rows))));
  gsl_matrix_set_identity(&of_prior.matrix);
  gsl_multifit_nlinear_covar(weighted, 0, covariance);
  double *deviation = TR_ARRAY(arena, double, (int64_t)size);
  for (size_t i = 0; i < size; i++)
    deviation[i] = sqrt(gsl_matrix_get(covariance, i, i));
  return deviation;
}

/* Pins each unknown that the rows leave uncertain, unless they object to its base value. True if
 * the others should then settle anew. */
static bool pin_undetermined(tr_arena *arena, fitter *f) {
  const double *deviation = deviations(arena, f);
  double cost = cost_here(f), start = cost;
  for (int64_t i = 0; i < f->objective.unknowns->count; i++) {
    if (deviation[i] < UNCERTAIN)
      continue;
    f->objective.pinned[i] = true;
    double pinned_cost = cost_here(f);
    f->objective.pinned[i] = pinned_cost < cost + OBJECTION;
    cost = f->objective.pinned[i] ? pinned_cost : cost;
  }
  return cost - start > negligible_beside(cost);
}

static void report(tr_arena *arena, fitter *f, tr_fitted *fitted) {
  const tr_objective *o = &f->objective;
  const double *deviation = deviations(arena, f);
  for (size_t i = 0; i < (size_t)o->unknowns->count; i++) {
    const tr_unknown *unknown = &o->unknowns->items[i];
    double coordinate = o->pinned[i] ? 0 : gsl_vector_get(f->point, i);
    double above = tr_unknown_at(o->problem, unknown, coordinate + deviation[i]),
           below = tr_unknown_at(o->problem, unknown, coordinate - deviation[i]);
    double span = (above + unknown->offset) / (below + unknown->offset);
    fitted[i] = (tr_fitted){tr_unknown_at(o->problem, unknown, coordinate), fabs(log(span)) / 2,
                            !o->pinned[i]};
  }
}

bool tr_fit(tr_arena *arena, const tr_problem *problem, const tr_unknowns *unknowns,
            tr_fit_options options, tr_trial *trial, tr_fitted *fitted, tr_error *error) {
  fitter f = {{problem, unknowns, trial, .looseness = options.looseness,
               TR_ARRAY(arena, bool, unknowns->count),
               TR_ARRAY(arena, double, problem->samples.count)},
              .steps = options.steps};
  for (int64_t i = 0; i < problem->samples.count; i++)
    if (problem->samples.items[i].fold != options.held_out_fold &&
        !problem->samples.items[i].only_tests)
      *TR_PUSH(arena, &f.objective.rows) = i;
  f.point = new_vector(arena, tr_point_size(&f.objective));
  f.terms = new_vector(arena, tr_term_count(&f.objective));
  f.jacobian = new_matrix(arena, f.terms->size, f.point->size);
  if (!descend_in_rounds(arena, &f, error) ||
      (pin_undetermined(arena, &f) && !descend_in_rounds(arena, &f, error)))
    return false;
  report(arena, &f, fitted);
  return true;
}

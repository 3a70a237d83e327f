#include "sim/study/measure/errors.h"

#include <assert.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static double *sorted(tr_arena *arena, const tr_errors *errors, double (*function)(double)) {
  double *values = TR_ARRAY(arena, double, errors->count);
  for (int64_t i = 0; i < errors->count; i++)
    values[i] = function(errors->items[i]);
  gsl_sort(values, 1, (size_t)errors->count);
  return values;
}

double tr_mean_error_pct(const tr_errors *errors) {
  assert(errors->count);
  return 100 * gsl_stats_absdev_m(errors->items, 1, (size_t)errors->count, 0);
}

void tr_add_error_summary(tr_arena *arena, tr_node *map, const tr_errors *errors) {
  size_t count = (size_t)errors->count;
  const double *sizes = sorted(arena, errors, fabs);
  tr_add_integer(arena, map, "rows", errors->count);
  tr_add_real(arena, map, "bias_pct", 100 * gsl_stats_mean(errors->items, 1, count));
  tr_add_real(arena, map, "mean_error_pct", tr_mean_error_pct(errors));
  tr_add_real(arena, map, "median_error_pct",
              100 * gsl_stats_median_from_sorted_data(sizes, 1, count));
  tr_add_real(arena, map, "p90_error_pct",
              100 * gsl_stats_quantile_from_sorted_data(sizes, 1, count, 0.9));
}

/* log(measured / predicted) */
static double log_ratio(double error) {
  return -log1p(error);
}

/* A further draw falls below the i-th smallest of n with probability i / (n + 1), so 19 are the
 * fewest that hold the 5% points. With fewer, Student's t about zero stands in. */
bool tr_interval_of(tr_arena *arena, const tr_errors *held_out, tr_interval *interval) {
  size_t count = (size_t)held_out->count;
  double n = (double)count, low, high;
  if (count < 2)
    return false;
  const double *logs = sorted(arena, held_out, log_ratio);
  if (count >= 19) {
    double tail = fmax(0, (0.05 * (n + 1) - 1) / (n - 1));
    low = gsl_stats_quantile_from_sorted_data(logs, 1, count, tail);
    high = gsl_stats_quantile_from_sorted_data(logs, 1, count, 1 - tail);
  } else {
    high = gsl_cdf_tdist_Pinv(0.95, n) * gsl_stats_sd_with_fixed_mean(logs, 1, count, 0);
    low = -high;
  }
  *interval = (tr_interval){exp(fmin(low, 0)), exp(fmax(high, 0))};
  return true;
}

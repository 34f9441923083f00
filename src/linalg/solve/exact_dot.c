// The rounding error of each product and each sum is itself a double. These errors are accumulated
// separately.
#include "linalg/solve/exact_dot.h"

#include <math.h>

constexpr int ACCUMULATOR_COUNT = 32; // independent sums, which the compiler vectorizes

// fma(a, x, 0) is the rounded product, in a form that the compiler will not fuse with the sum.
SHARED_INLINE void add_compensated_product(double *sum, double *rounding_error, double a, double x) {
  const double product = fma(a, x, 0);
  const double total = *sum + product;
  const double added_part = total - *sum;
  *rounding_error += fma(a, x, -product) + ((*sum - (total - added_part)) + (product - added_part));
  *sum = total;
}

double WITH_LEVEL_SUFFIX(exact_dot)(double initial_sum, RowView a, const double *x) {
  double sums[ACCUMULATOR_COUNT] = {};
  double rounding_errors[ACCUMULATOR_COUNT] = {};
  double sum = initial_sum;
  double rounding_error = 0;
  size_t j = 0;
  for (; !a.column_indices && j + ACCUMULATOR_COUNT <= a.entry_count; j += ACCUMULATOR_COUNT)
    for (int k = 0; k < ACCUMULATOR_COUNT; k++)
      add_compensated_product(&sums[k], &rounding_errors[k], a.values[j + k], x[j + k]);
  for (int k = 0; j > 0 && k < ACCUMULATOR_COUNT; k++) {
    rounding_error += rounding_errors[k];
    add_compensated_product(&sum, &rounding_error, sums[k], 1);
  }
  for (; j < a.entry_count; j++)
    add_compensated_product(&sum, &rounding_error, a.values[j], x[row_view_get_column(a, j)]);
  return sum + rounding_error;
}

// The 1-norm of the inverse is the maximum 1-norm of its columns. Hager's method searches the columns by
// gradient ascent, and Higham's alternating-sign vector covers the matrices on which that underestimates.
#include "linalg/solve/condition.h"

#include <math.h>
#include <string.h>

constexpr int MAX_ITERATION_COUNT = 5;

typedef struct NormEstimator {
  const Lu *lu;
  bool scaled, transposed;
  Matrix vector;
} NormEstimator;

[[nodiscard]] static bool multiply_by_inverse_matrix(NormEstimator *estimator, bool transposed,
                                                     Error *error) {
  return (estimator->scaled ? estimator->lu->method->substitute_vectors : lu_solve)(
      estimator->lu, transposed != estimator->transposed, &estimator->vector, error);
}

// Returns infinity after an overflow, including one that produced a NaN.
static double compute_one_norm(const double *v, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += fabs(v[i]);
  return isnan(sum) ? INFINITY : sum;
}

[[nodiscard]] static bool run_hager_iteration(NormEstimator *estimator, double *norm, Error *error) {
  const int n = estimator->lu->n;
  double *v = estimator->vector.values;
  for (int i = 0; i < n; i++) v[i] = 1.0 / n;
  for (int iteration = 0, column = -1; iteration < MAX_ITERATION_COUNT; iteration++) {
    if (!multiply_by_inverse_matrix(estimator, false, error)) return false;
    if (compute_one_norm(v, n) <= *norm) break;
    *norm = compute_one_norm(v, n);
    for (int i = 0; i < n; i++) v[i] = copysign(1, v[i]);
    if (!multiply_by_inverse_matrix(estimator, true, error)) return false;
    int max_index = 0;
    for (int i = 0; i < n; i++)
      if (fabs(v[i]) > fabs(v[max_index])) max_index = i;
    if (max_index == column) break;
    memset(v, 0, (size_t)n * sizeof *v);
    column = max_index;
    v[column] = 1;
  }
  return true;
}

[[nodiscard]] static bool apply_higham_test_vector(NormEstimator *estimator, double *norm, Error *error) {
  const int n = estimator->lu->n;
  double *v = estimator->vector.values;
  for (int i = 0; i < n; i++) v[i] = (i % 2 ? -1 : 1) * (1 + (double)i / n);
  const double input_norm = compute_one_norm(v, n);
  if (!multiply_by_inverse_matrix(estimator, false, error)) return false;
  *norm = fmax(*norm, compute_one_norm(v, n) / input_norm);
  return true;
}

[[nodiscard]] static bool estimate_inverse_norm(NormEstimator estimator, double *norm, Error *error) {
  *norm = 0;
  const bool ok = matrix_allocate(1, (size_t)estimator.lu->n, &estimator.vector, error) &&
                  run_hager_iteration(&estimator, norm, error) &&
                  apply_higham_test_vector(&estimator, norm, error);
  matrix_free(&estimator.vector);
  return ok;
}

bool estimate_one_norm_condition(const Lu *lu, bool scaled, double *condition, Error *error) {
  if (!estimate_inverse_norm((NormEstimator){.lu = lu, .scaled = scaled}, condition, error)) return false;
  *condition *= scaled ? lu->scaling->scaled_norm : lu->scaling->norm;
  return true;
}

bool estimate_infinity_norm_condition(SystemMatrix a, const Lu *lu, double *condition, Error *error) {
  if (!estimate_inverse_norm((NormEstimator){.lu = lu, .transposed = true}, condition, error)) return false;
  double norm = 0;
  for (size_t i = 0; i < a.row_count; i++) {
    const RowView row = system_matrix_get_row(a, i);
    norm = fmax(norm, compute_one_norm(row.values, (int)row.entry_count));
  }
  *condition *= norm;
  return true;
}

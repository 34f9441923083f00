// Textbook Gaussian elimination with partial pivoting: PS = LU. Each multiplier of L is stored in the entry
// that it eliminates.
#include <math.h>

#include "linalg/solve/lu.h"

static void swap_doubles(double *a, double *b) {
  const double temporary = *a;
  *a = *b;
  *b = temporary;
}

[[nodiscard]] static bool factor_by_gaussian_elimination(Lu *lu, SystemMatrix a, Error *error) {
  if (!lu_init_host_factors(lu, a.dense, error)) return false;
  const int n = lu->n;
  double (*s)[n] = (double (*)[n])lu->factors.values;
  for (int k = 0; k < n; k++) {
    // With the largest entry of the column as the pivot, no multiplier is above 1.
    int pivot = k;
    for (int i = k + 1; i < n; i++)
      if (fabs(s[i][k]) > fabs(s[pivot][k])) pivot = i;
    if (s[pivot][k] == 0) {
      lu->has_zero_pivot = true;
      return true;
    }
    lu->pivots[k] = pivot;
    for (int j = 0; j < n; j++) swap_doubles(&s[k][j], &s[pivot][j]);

    // The rows below the pivot are independent: this is the loop that a GPU parallelizes.
    for (int i = k + 1; i < n; i++) {
      const double multiplier = s[i][k] / s[k][k];
      s[i][k] = multiplier;
      for (int j = k + 1; j < n; j++) s[i][j] -= multiplier * s[k][j];
    }
  }
  return true;
}

// Applies the row permutation, forward substitution with L, and back substitution with U.
static void solve_vector_with_lu_factors(int n, const double s[n][n], const int *pivots, double *v) {
  for (int i = 0; i < n; i++) swap_doubles(&v[i], &v[pivots[i]]);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) v[i] -= s[i][j] * v[j];
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++) v[i] -= s[i][j] * v[j];
    v[i] /= s[i][i];
  }
}

// The same steps transposed, and so in the opposite order. Only the condition estimate needs this.
static void substitute_vector_transposed(int n, const double s[n][n], const int *pivots, double *v) {
  for (int i = 0; i < n; i++) {
    v[i] /= s[i][i];
    for (int j = i + 1; j < n; j++) v[j] -= s[i][j] * v[i];
  }
  for (int i = n - 1; i >= 0; i--)
    for (int j = 0; j < i; j++) v[j] -= s[i][j] * v[i];
  for (int i = n - 1; i >= 0; i--) swap_doubles(&v[i], &v[pivots[i]]);
}

[[nodiscard]] static bool substitute_each_vector(const Lu *lu, bool transposed, Matrix *vectors, Error *) {
  for (size_t k = 0; k < vectors->row_count; k++)
    (transposed ? substitute_vector_transposed : solve_vector_with_lu_factors)(
        lu->n, (const void *)lu->factors.values, lu->pivots, matrix_get_row(vectors, k));
  return true;
}

const LuMethod serial_lu = {.compute_factors = factor_by_gaussian_elimination,
                            .substitute_vectors = substitute_each_vector};

// The user's b cannot decide this: refinement also converges for a singular A if b is in its range.
#include "linalg/solve/regularity.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/solve/refinement.h"
#include "linalg/solve/residual.h"

// A matrix with a 2-norm condition number of 1e15 has about 0.11 at most. One that is singular apart from the
// rounding of its entries, such as [0.1 0.2; 0.3 0.6], has about 1 or more.
constexpr double MAX_SENSITIVITY = 0.25;

constexpr int BUCKET_BITS = 8;

static uint64_t get_mantissa(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits & ((UINT64_C(1) << (DBL_MANT_DIG - 1)) - 1);
}

// The relative change in the smallest singular value of S that the rounding of A's entries can cause. With
// singular vectors scaled so that left' S right = 1, an error E changes it by left' E right.
//
// Entries with equal mantissas have equal rounding errors, so their terms add linearly, in a bucket chosen by
// a hash. The buckets are independent, and add in quadrature. A mantissa that ends in 8 zero bits is exact.
static double estimate_rounding_sensitivity(SystemMatrix a, const Scaling *scaling, const double *left,
                                            const double *right) {
  double buckets[1 << BUCKET_BITS] = {};
  for (size_t i = 0; i < a.row_count; i++) {
    const RowView row = system_matrix_get_row(a, i);
    for (size_t k = 0; k < row.entry_count; k++) {
      const uint64_t mantissa = get_mantissa(row.values[k]);
      const size_t j = row_view_get_column(row, k);
      if (mantissa & 0xff)
        buckets[mantissa * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)] +=
            left[i] * (scaling->row_factors[i] * row.values[k] * scaling->column_factors[j]) * right[j];
    }
  }
  return DBL_EPSILON / 2 * compute_euclidean_norm(buckets, COUNT_OF(buckets));
}

// `x` solves a random system, so the smallest singular values dominate it. It is overwritten.
[[nodiscard]] static bool check_rounding_sensitivity(SystemMatrix a, const Lu *lu, Matrix *x,
                                                     bool *is_regular, Error *error) {
  for (int j = 0; j < lu->n; j++) x->values[j] /= lu->scaling->column_factors[j];
  const double norm = compute_euclidean_norm(x->values, x->column_count);
  for (int j = 0; j < lu->n; j++) x->values[j] /= norm;
  Matrix left = {};
  const bool ok = matrix_copy(x, &left, error) && lu->method->substitute_vectors(lu, true, &left, error);
  *is_regular = ok && isfinite(norm) &&
                estimate_rounding_sensitivity(a, lu->scaling, left.values, x->values) < MAX_SENSITIVITY;
  matrix_free(&left);
  return ok;
}

bool test_regularity(SystemMatrix a, const Lu *lu, bool *is_regular, Error *error) {
  Matrix b, x = {}, residual = {};
  if (!matrix_allocate(1, a.row_count, &b, error)) return false;
  unsigned short seed[3] = {1, 2, 3};
  for (size_t i = 0; i < a.row_count; i++) b.values[i] = (erand48(seed) - 0.5) / lu->scaling->row_factors[i];
  const bool ok = matrix_copy(&b, &x, error) && lu_solve(lu, false, &x, error) &&
                  refine_solution(a, lu, &b, &x, &residual, is_regular, error) &&
                  (!*is_regular || check_rounding_sensitivity(a, lu, &x, is_regular, error));
  matrix_free(&b);
  matrix_free(&x);
  matrix_free(&residual);
  return ok;
}

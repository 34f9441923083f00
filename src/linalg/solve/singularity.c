// Elimination fails on a singular matrix, but also on a regular one with element growth. A QR factorization
// has no growth, and its R has the same singular values as the matrix.
#include "linalg/solve/singularity.h"

#include <float.h>

#include "linalg/solve/lapack.h"
#include "linalg/solve/scaling.h"

[[nodiscard]] static bool estimate_reciprocal_condition(const Matrix *a, const Scaling *scaling,
                                                        int worker_count, double *reciprocal, Error *error) {
  const int n = (int)a->row_count;
  const int block_size = MIN(n, 128);
  Matrix factors = {}, reflectors = {};
  const bool ok =
      lapack_load(worker_count, error) && scale_matrix(a, scaling, worker_count, &factors, error) &&
      matrix_allocate(a->row_count, (size_t)block_size, &reflectors, error) &&
      check_lapack_status(lapack.LAPACKE_dgeqrt(LAPACK_COL_MAJOR, n, n, block_size, factors.values, n,
                                                reflectors.values, block_size),
                          "computing the QR factorization", error) &&
      check_lapack_status(
          lapack.LAPACKE_dtrcon(LAPACK_COL_MAJOR, '1', 'U', 'N', n, factors.values, n, reciprocal),
          "estimating the condition number", error);
  matrix_free(&factors);
  matrix_free(&reflectors);
  return ok;
}

bool detect_singularity(const Matrix *a, int worker_count, Solution *solution, Error *error) {
  const double cut_off = (double)a->row_count * DBL_EPSILON;
  double reciprocal = 0;
  Scaling scaling;
  const bool ok = scaling_compute(system_matrix_from_dense(a), SCALE_BOTH, worker_count, &scaling, error) &&
                  (scaling.has_zero_row_or_column ||
                   estimate_reciprocal_condition(a, &scaling, worker_count, &reciprocal, error));
  scaling_free(&scaling);
  if (ok && reciprocal < cut_off)
    *solution = (Solution){.rank = a->row_count - 1,
                           .max_rank = a->row_count,
                           .rank_is_upper_bound = true,
                           .condition = 1 / cut_off,
                           .backend = BACKEND_CPU};
  return ok;
}

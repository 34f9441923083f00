// LAPACK is column-major, so it reads the row-major S as its transpose. The factors of S' solve the same
// systems, which avoids a transposition.
#include "linalg/solve/lapack.h"
#include "linalg/solve/lu.h"

// OpenBLAS's threads spin while they wait for one another, which on a small matrix costs more than they gain.
constexpr int MIN_ROWS_FOR_THREADS = 768;

[[nodiscard]] static bool factor_with_lapack(Lu *lu, SystemMatrix a, Error *error) {
  const int n = lu->n;
  if (!lu_init_host_factors(lu, a.dense, error) ||
      !lapack_load(n < MIN_ROWS_FOR_THREADS ? 1 : lu->worker_count, error))
    return false;
  const int info = lapack.LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, lu->factors.values, n, lu->pivots);
  lu->has_zero_pivot = info > 0;
  return check_lapack_status(MIN(info, 0), "factoring", error);
}

[[nodiscard]] static bool substitute_with_lapack(const Lu *lu, bool transposed, Matrix *vectors,
                                                 Error *error) {
  return check_lapack_status(
      lapack.LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, transposed ? 'N' : 'T', lu->n, (int)vectors->row_count,
                                 lu->factors.values, lu->n, lu->pivots, vectors->values, lu->n),
      "substituting", error);
}

[[nodiscard]] static bool compute_residual_with_blas(const Lu *, const Matrix *a, const Matrix *x, Matrix *b,
                                                     Error *) {
  lapack_compute_residual(a, x, b);
  return true;
}

const LuMethod cpu_lu = {.compute_factors = factor_with_lapack,
                         .substitute_vectors = substitute_with_lapack,
                         .compute_residual = compute_residual_with_blas};

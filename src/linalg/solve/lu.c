#include "linalg/solve/lu.h"

#include <stdlib.h>

#include "linalg/solve/residual.h"

static const LuMethod *const methods[BACKEND_COUNT] = {
    [BACKEND_SERIAL] = &serial_lu,
    [BACKEND_CPU] = &cpu_lu,
#ifdef WITH_CUDA
    [BACKEND_CUDA] = &cuda_lu,
#endif
};

bool lu_factor(SystemMatrix a, const Scaling *scaling, Backend backend, int worker_count, Lu *lu,
               Error *error) {
  const Lu unfactored = {.scaling = scaling, .n = (int)a.row_count, .worker_count = worker_count};
  *lu = unfactored;
  lu->method = a.sparse ? &sparse_cholesky : methods[backend];
  if (!lu->method->compute_factors(lu, a, error)) return false;
  if (!a.sparse || !lu->has_zero_pivot) return true;
  lu_free(lu); // A is not symmetric positive definite
  *lu = unfactored;
  lu->method = &sparse_lu;
  return lu->method->compute_factors(lu, a, error);
}

void lu_free(Lu *lu) {
  if (lu->method && lu->method->release_factors) lu->method->release_factors(lu);
  matrix_free(&lu->factors);
  free(lu->pivots);
  *lu = (Lu){};
}

// The inverse of A is C (inverse of S) R.
bool lu_solve(const Lu *lu, bool transposed, Matrix *vectors, Error *error) {
  scale_vectors(vectors, transposed ? lu->scaling->column_factors : lu->scaling->row_factors);
  if (!lu->method->substitute_vectors(lu, transposed, vectors, error)) return false;
  scale_vectors(vectors, transposed ? lu->scaling->row_factors : lu->scaling->column_factors);
  return true;
}

bool lu_compute_residual(const Lu *lu, const Matrix *a, const Matrix *x, const Matrix *b, Matrix *residual,
                         Error *error) {
  if (!lu->method->compute_residual)
    return compute_accurate_residual(system_matrix_from_dense(a), x, b, lu->worker_count, residual, error);
  return matrix_copy(b, residual, error) && lu->method->compute_residual(lu, a, x, residual, error);
}

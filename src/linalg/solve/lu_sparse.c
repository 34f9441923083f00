// UMFPACK's multifrontal LU. It reads compressed columns, so it factors the transpose of S, as in lu_cpu.c.
#include <stdlib.h>
#include <string.h>

#include "linalg/solve/lu.h"
#include "linalg/solve/suitesparse.h"

typedef struct SparseLu {
  double control[UMFPACK_CONTROL];
  void *numeric;
} SparseLu;

[[nodiscard]] static bool factor_scaled_matrix(Lu *lu, const SparseMatrix *s, Error *error) {
  SparseLu *factors = lu->sparse;
  suitesparse.umfpack_dl_defaults(factors->control);
  factors->control[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
  factors->control[UMFPACK_IRSTEP] = 0; // refinement.c does this in higher precision
  void *symbolic = nullptr;
  int64_t status = suitesparse.umfpack_dl_symbolic(lu->n, lu->n, s->row_starts, s->column_indices, s->values,
                                                   &symbolic, factors->control, nullptr);
  if (status == UMFPACK_OK)
    status = suitesparse.umfpack_dl_numeric(s->row_starts, s->column_indices, s->values, symbolic,
                                            &factors->numeric, factors->control, nullptr);
  suitesparse.umfpack_dl_free_symbolic(&symbolic);
  lu->has_zero_pivot = status == UMFPACK_WARNING_singular_matrix;
  return check_umfpack_status(status, "factoring", error);
}

[[nodiscard]] static bool factor_with_umfpack(Lu *lu, SystemMatrix a, Error *error) {
  SparseMatrix s = *a.sparse;
  lu->sparse = allocate_zeroed(1, sizeof *lu->sparse, error);
  if (!lu->sparse) return false;
  s.values = allocate_zeroed((size_t)s.row_starts[a.row_count], sizeof(double), error);
  if (!s.values) return false;
  for (size_t i = 0; i < a.row_count; i++)
    for (int64_t k = s.row_starts[i]; k < s.row_starts[i + 1]; k++)
      s.values[k] = lu->scaling->row_factors[i] * a.sparse->values[k] *
                    lu->scaling->column_factors[s.column_indices[k]];
  const bool ok = factor_scaled_matrix(lu, &s, error);
  free(s.values);
  return ok;
}

[[nodiscard]] static bool substitute_with_umfpack(const Lu *lu, bool transposed, Matrix *vectors,
                                                  Error *error) {
  double *b = allocate_zeroed(vectors->column_count, sizeof *b, error);
  bool ok = b;
  for (size_t k = 0; ok && k < vectors->row_count; k++) {
    memcpy(b, matrix_get_row(vectors, k), vectors->column_count * sizeof *b);
    ok = check_umfpack_status(suitesparse.umfpack_dl_solve(transposed ? UMFPACK_A : UMFPACK_At, nullptr,
                                                           nullptr, nullptr, matrix_get_row(vectors, k), b,
                                                           lu->sparse->numeric, lu->sparse->control, nullptr),
                              "substituting", error);
  }
  free(b);
  return ok;
}

static void release_umfpack_factors(Lu *lu) {
  if (lu->sparse) suitesparse.umfpack_dl_free_numeric(&lu->sparse->numeric);
  free(lu->sparse);
}

const LuMethod sparse_lu = {.compute_factors = factor_with_umfpack,
                            .substitute_vectors = substitute_with_umfpack,
                            .release_factors = release_umfpack_factors};

// CHOLMOD's sparse Cholesky factorization, which needs half the work and memory of an LU. It factors A and
// not S, since the scaling would destroy the symmetry and does not affect this method's accuracy.
#include <stdlib.h>

#include "linalg/solve/lu.h"
#include "linalg/solve/suitesparse.h"

typedef struct CholeskyFactors {
  cholmod_common common;
  cholmod_factor *factor;
} CholeskyFactors;

static double get_sparse_entry(SystemMatrix a, size_t row_index, size_t column) {
  const RowView row = system_matrix_get_row(a, row_index);
  size_t low = 0;
  size_t high = row.entry_count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (row_view_get_column(row, middle) == column) return row.values[middle];
    if (row_view_get_column(row, middle) < column)
      low = middle + 1;
    else
      high = middle;
  }
  return 0;
}

static bool is_symmetric_with_positive_diagonal(SystemMatrix a) {
  for (size_t i = 0; i < a.row_count; i++) {
    const RowView row = system_matrix_get_row(a, i);
    if (get_sparse_entry(a, i, i) <= 0) return false;
    for (size_t k = 0; k < row.entry_count; k++)
      if (row.values[k] != get_sparse_entry(a, row_view_get_column(row, k), i)) return false;
  }
  return true;
}

// Sets `has_zero_pivot` if A is not symmetric positive definite.
[[nodiscard]] static bool factor_with_cholmod(Lu *lu, SystemMatrix a, Error *error) {
  lu->has_zero_pivot = !is_symmetric_with_positive_diagonal(a);
  if (lu->has_zero_pivot) return true;
  if (!(lu->cholesky = allocate_zeroed(1, sizeof *lu->cholesky, error))) return false;
  cholmod_common *common = &lu->cholesky->common;
  suitesparse.cholmod_l_start(common);
  common->print = 0;
  common->final_ll = true; // LL', because LDL' would accept an indefinite matrix without pivoting
  common->quick_return_if_not_posdef = true;
  cholmod_sparse matrix = {.nrow = a.row_count,
                           .ncol = a.row_count,
                           .nzmax = (size_t)a.sparse->row_starts[a.row_count],
                           .p = a.sparse->row_starts,
                           .i = a.sparse->column_indices,
                           .x = a.sparse->values,
                           .stype = 1, // symmetric: only the upper triangle is read
                           .itype = CHOLMOD_LONG,
                           .xtype = CHOLMOD_REAL,
                           .dtype = CHOLMOD_DOUBLE,
                           .sorted = true,
                           .packed = true};
  lu->cholesky->factor = suitesparse.cholmod_l_analyze(&matrix, common);
  if (lu->cholesky->factor) suitesparse.cholmod_l_factorize(&matrix, lu->cholesky->factor, common);
  lu->has_zero_pivot = common->status == CHOLMOD_NOT_POSDEF;
  return check_cholmod_status(common->status, "factoring", error);
}

// The inverse of S is (inverse of C) (inverse of A) (inverse of R).
[[nodiscard]] static bool substitute_with_cholmod(const Lu *lu, bool transposed, Matrix *vectors,
                                                  Error *error) {
  const size_t n = vectors->column_count;
  const double *input_factors = transposed ? lu->scaling->column_factors : lu->scaling->row_factors;
  const double *output_factors = transposed ? lu->scaling->row_factors : lu->scaling->column_factors;
  cholmod_common *common = &lu->cholesky->common;
  for (size_t k = 0; k < vectors->row_count; k++)
    for (size_t i = 0; i < n; i++) matrix_get_row(vectors, k)[i] /= input_factors[i];
  cholmod_dense b = {.nrow = n,
                     .ncol = vectors->row_count,
                     .nzmax = matrix_get_entry_count(vectors),
                     .d = n,
                     .x = vectors->values,
                     .xtype = CHOLMOD_REAL,
                     .dtype = CHOLMOD_DOUBLE};
  cholmod_dense *x = suitesparse.cholmod_l_solve(CHOLMOD_A, lu->cholesky->factor, &b, common);
  for (size_t k = 0; x && k < vectors->row_count; k++)
    for (size_t i = 0; i < n; i++)
      matrix_get_row(vectors, k)[i] = ((const double *)x->x)[k * x->d + i] / output_factors[i];
  const bool ok = check_cholmod_status(common->status, "substituting", error);
  suitesparse.cholmod_l_free_dense(&x, common);
  return ok;
}

static void release_cholmod_factors(Lu *lu) {
  if (!lu->cholesky) return;
  suitesparse.cholmod_l_free_factor(&lu->cholesky->factor, &lu->cholesky->common);
  suitesparse.cholmod_l_finish(&lu->cholesky->common);
  free(lu->cholesky);
}

const LuMethod sparse_cholesky = {.compute_factors = factor_with_cholmod,
                                  .substitute_vectors = substitute_with_cholmod,
                                  .release_factors = release_cholmod_factors};

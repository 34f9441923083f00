#include "linalg/solve/sparse_matrix.h"

#include <math.h>
#include <stdlib.h>

#include "linalg/solve/suitesparse.h"

// The dense blocks of a smaller matrix are too small to repay the synchronization of OpenBLAS's threads.
constexpr size_t MIN_ROWS_FOR_THREADS = 20000;

[[nodiscard]] static bool check_entry_sums_are_finite(size_t row_count, const SparseMatrix *matrix,
                                                      Error *error) {
  for (size_t i = 0; i < row_count; i++)
    for (int64_t k = matrix->row_starts[i]; k < matrix->row_starts[i + 1]; k++)
      if (!isfinite(matrix->values[k]))
        return FAIL(error, "the sum of the entries at row %zu, column %zu overflows double precision", i + 1,
                    (size_t)matrix->column_indices[k] + 1);
  return true;
}

// UMFPACK compresses columns, so it is given the transpose.
bool sparse_matrix_from_triplets(const TripletMatrix *triplets, int worker_count, SparseMatrix *matrix,
                                 Error *error) {
  const size_t count = triplets->entry_count;
  const size_t capacity = MAX(count, 1);
  *matrix = (SparseMatrix){};
  if (!suitesparse_load(triplets->row_count < MIN_ROWS_FOR_THREADS ? 1 : worker_count, error)) return false;
  matrix->row_starts = allocate_zeroed(triplets->row_count + 1, sizeof(int64_t), error);
  matrix->column_indices = allocate_zeroed(capacity, sizeof(int64_t), error);
  matrix->values = allocate_zeroed(capacity, sizeof(double), error);
  if (!matrix->row_starts || !matrix->column_indices || !matrix->values) return false;
  int64_t *indices = allocate_zeroed(2 * capacity, sizeof(int64_t), error); // of the rows, then the columns
  if (!indices) return false;
  for (size_t k = 0; k < count; k++) {
    indices[k] = triplets->row_indices[k];
    indices[count + k] = triplets->column_indices[k];
  }
  const bool ok = check_umfpack_status(
      suitesparse.umfpack_dl_triplet_to_col(
          (int64_t)triplets->column_count, (int64_t)triplets->row_count, (int64_t)count, indices + count,
          indices, triplets->values, matrix->row_starts, matrix->column_indices, matrix->values, nullptr),
      "compressing the matrix", error);
  free(indices);
  return ok && check_entry_sums_are_finite(triplets->row_count, matrix, error);
}

void sparse_matrix_free(SparseMatrix *matrix) {
  free(matrix->row_starts);
  free(matrix->column_indices);
  free(matrix->values);
  *matrix = (SparseMatrix){};
}

#include "linalg/file/triplets.h"

#include <math.h>
#include <stdlib.h>

bool triplet_matrix_allocate(size_t row_count, size_t column_count, size_t capacity, TripletMatrix *matrix,
                             Error *error) {
  *matrix = (TripletMatrix){.row_count = row_count, .column_count = column_count};
  if (row_count == 0 || column_count == 0) return matrix_check_size(row_count, column_count, error);
  if (MAX(row_count, column_count) > TRIPLET_MAX_DIMENSION)
    return FAIL(error, "%zu x %zu exceeds the limit of %d rows or columns", row_count, column_count,
                TRIPLET_MAX_DIMENSION);
  if (capacity > TRIPLET_MAX_COUNT)
    return FAIL(error, "%zu entries exceed the limit of %d", capacity, TRIPLET_MAX_COUNT);
  capacity = MAX(capacity, 1);
  matrix->row_indices = allocate_zeroed(capacity, sizeof(int32_t), error);
  if (!matrix->row_indices) return false;
  matrix->column_indices = allocate_zeroed(capacity, sizeof(int32_t), error);
  if (!matrix->column_indices) return false;
  matrix->values = allocate_zeroed(capacity, sizeof(double), error);
  return matrix->values != nullptr;
}

void triplet_matrix_free(TripletMatrix *matrix) {
  free(matrix->row_indices);
  free(matrix->column_indices);
  free(matrix->values);
  *matrix = (TripletMatrix){};
}

bool triplet_matrix_to_dense(const TripletMatrix *sparse, Matrix *dense, Error *error) {
  if (!matrix_allocate_zeroed(sparse->row_count, sparse->column_count, dense, error)) return false;
  dense->is_vector = dense->row_count == 1 || dense->column_count == 1;
  for (size_t i = 0; i < sparse->entry_count; i++) {
    const size_t row = (size_t)sparse->row_indices[i], column = (size_t)sparse->column_indices[i];
    double *sum = &matrix_get_row(dense, row)[column];
    const bool has_finite_terms = isfinite(*sum) && isfinite(sparse->values[i]);
    *sum += sparse->values[i];
    if (isfinite(*sum) || !has_finite_terms) continue;
    matrix_free(dense);
    return FAIL(error, "the sum of the entries at row %zu, column %zu overflows double precision", row + 1,
                column + 1);
  }
  return true;
}

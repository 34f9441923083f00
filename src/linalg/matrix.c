#include "linalg/matrix.h"

#include <stdlib.h>
#include <string.h>

#include "compute/large_memory.h"

bool matrix_check_size(size_t row_count, size_t column_count, Error *error) {
  if (row_count == 0 || column_count == 0)
    return FAIL(error, "a matrix of %zu x %zu is empty", row_count, column_count);
  if (row_count > MATRIX_MAX_ENTRIES / column_count)
    return FAIL(error, "%zu x %zu is past the limit of %d entries for a dense matrix", row_count,
                column_count, MATRIX_MAX_ENTRIES);
  return true;
}

bool matrix_allocate(size_t row_count, size_t column_count, Matrix *matrix, Error *error) {
  *matrix = (Matrix){.row_count = row_count, .column_count = column_count};
  if (!matrix_check_size(row_count, column_count, error)) return false;
  matrix->values = allocate_large(row_count * column_count * sizeof(double), error);
  return matrix->values != nullptr;
}

bool matrix_allocate_zeroed(size_t row_count, size_t column_count, Matrix *matrix, Error *error) {
  *matrix = (Matrix){.row_count = row_count, .column_count = column_count};
  if (!matrix_check_size(row_count, column_count, error)) return false;
  matrix->values = allocate_zeroed(row_count * column_count, sizeof(double), error);
  return matrix->values != nullptr;
}

bool matrix_copy(const Matrix *matrix, Matrix *copy, Error *error) {
  if (!matrix_allocate(matrix->row_count, matrix->column_count, copy, error)) return false;
  memcpy(copy->values, matrix->values, matrix_get_entry_count(matrix) * sizeof(double));
  return true;
}

bool matrix_transpose(Matrix *matrix, Error *error) {
  constexpr size_t STRIP_ROW_COUNT = 8; // after the transposition, this many rows fill one cache line
  const size_t row_count = matrix->row_count;
  const size_t column_count = matrix->column_count;
  if (row_count == 1 || column_count == 1) {
    matrix->row_count = column_count;
    matrix->column_count = row_count;
    return true;
  }
  Matrix transposed;
  if (!matrix_allocate(column_count, row_count, &transposed, error)) return false;
  for (size_t first_row = 0; first_row < row_count; first_row += STRIP_ROW_COUNT)
    for (size_t j = 0; j < column_count; j++)
      for (size_t i = first_row; i < MIN(first_row + STRIP_ROW_COUNT, row_count); i++)
        matrix_get_row(&transposed, j)[i] = matrix_get_row(matrix, i)[j];
  matrix_free(matrix);
  *matrix = transposed;
  return true;
}

void matrix_free(Matrix *matrix) {
  free(matrix->values);
  *matrix = (Matrix){};
}

// A dense matrix of doubles.
#pragma once

#include "base/error.h"

constexpr int MATRIX_MAX_ENTRIES = 1 << 30; // 32768 x 32768

// Safe to free when zeroed.
typedef struct Matrix {
  size_t row_count, column_count;
  double *values; // in row-major order
  bool is_vector; // one row or column, which NumPy would hold with a single dimension
} Matrix;

// Fails if either count is 0, or if their product exceeds MATRIX_MAX_ENTRIES.
[[nodiscard]] bool matrix_check_size(size_t row_count, size_t column_count, Error *error);

// Leaves the entries uninitialized.
[[nodiscard]] bool matrix_allocate(size_t row_count, size_t column_count, Matrix *matrix, Error *error);

[[nodiscard]] bool matrix_allocate_zeroed(size_t row_count, size_t column_count, Matrix *matrix,
                                          Error *error);
[[nodiscard]] bool matrix_copy(const Matrix *matrix, Matrix *copy, Error *error);
[[nodiscard]] bool matrix_transpose(Matrix *matrix, Error *error);
void matrix_free(Matrix *matrix);

static inline size_t matrix_get_entry_count(const Matrix *matrix) {
  return matrix->row_count * matrix->column_count;
}
static inline double *matrix_get_row(const Matrix *matrix, size_t row) {
  return matrix->values + row * matrix->column_count;
}

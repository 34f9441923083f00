#include "support/matrices.h"

#include <math.h>
#include <stdlib.h>

bool parse_unterminated_copy(const void *bytes, size_t size, MatrixSource *source, Matrix *matrix) {
  char *copy = memcpy(malloc(MAX(size, 1)), bytes, size);
  bool ok = matrix_parse(copy, size, source, matrix, &error);
  free(copy);
  return ok;
}

Matrix parse_matrix_literal(const char *text) {
  Matrix matrix;
  ASSERT_OK(parse_unterminated_copy(text, strlen(text), &(MatrixSource){.name = "text"}, &matrix));
  return matrix;
}

Matrix create_random_matrix(int row_count, int column_count, int max_magnitude) {
  Matrix matrix;
  ASSERT_OK(matrix_allocate((size_t)row_count, (size_t)column_count, &matrix, &error));
  for (size_t i = 0; i < matrix_get_entry_count(&matrix); i++)
    matrix.values[i] = get_random_int(-max_magnitude, max_magnitude);
  return matrix;
}

Matrix multiply_matrices(const Matrix *a, const Matrix *b) {
  Matrix product;
  ASSERT_OK(matrix_allocate_zeroed(a->row_count, b->column_count, &product, &error));
  for (size_t i = 0; i < a->row_count; i++)
    for (size_t k = 0; k < a->column_count; k++)
      for (size_t j = 0; j < b->column_count; j++)
        matrix_get_row(&product, i)[j] += matrix_get_row(a, i)[k] * matrix_get_row(b, k)[j];
  return product;
}

double compute_max_difference(const Matrix *a, const Matrix *b) {
  if (a->row_count != b->row_count || a->column_count != b->column_count) return INFINITY;
  double max_difference = 0;
  for (size_t i = 0; i < matrix_get_entry_count(a); i++)
    max_difference = compute_max_or_nan(max_difference, fabs(a->values[i] - b->values[i]));
  return max_difference;
}

double compute_relative_error(const Matrix *actual, const Matrix *expected) {
  ck_assert(actual->row_count == expected->row_count && actual->column_count == expected->column_count);
  double error_norm = 0, expected_norm = 0;
  for (size_t i = 0; i < matrix_get_entry_count(expected); i++) {
    error_norm = hypot(error_norm, actual->values[i] - expected->values[i]);
    expected_norm = hypot(expected_norm, expected->values[i]);
  }
  return error_norm / expected_norm;
}

void assert_matrix(const Matrix *matrix, const char *text, double tolerance) {
  Matrix expected = parse_matrix_literal(text);
  const double max_difference = compute_max_difference(matrix, &expected);
  ck_assert_msg(max_difference <= tolerance, "%zu x %zu is %g away from %s", matrix->row_count,
                matrix->column_count, max_difference, text);
  matrix_free(&expected);
}

// Creates and compares matrices.
#pragma once

#include "linalg/file/read.h"
#include "support/testing.h"

// The caller frees each result. A random matrix has integer entries from -max_magnitude to max_magnitude.
Matrix parse_matrix_literal(const char *text);
Matrix create_random_matrix(int row_count, int column_count, int max_magnitude);
Matrix multiply_matrices(const Matrix *a, const Matrix *b);

// Parses a copy of exactly `size` bytes, so that a sanitizer detects any read past the end.
[[nodiscard]] bool parse_unterminated_copy(const void *bytes, size_t size, MatrixSource *source,
                                           Matrix *matrix);

// The largest difference between entries; infinite if the shapes differ.
double compute_max_difference(const Matrix *a, const Matrix *b);

// |actual - expected| / |expected|, in the Frobenius norm.
double compute_relative_error(const Matrix *actual, const Matrix *expected);

// Asserts that a matrix is within `tolerance` of the matrix literal `text`.
void assert_matrix(const Matrix *matrix, const char *text, double tolerance);

// A sparse matrix as a list of (row, column, value) entries, as coordinate files store it.
#pragma once

#include "linalg/matrix.h"

constexpr int TRIPLET_MAX_DIMENSION = 1 << 27;
constexpr int TRIPLET_MAX_COUNT = 1 << 30;

// Indices are zero-based and unsorted. Entries with equal indices are to be summed. Safe to free when zeroed.
typedef struct TripletMatrix {
  size_t row_count, column_count, entry_count;
  int32_t *row_indices, *column_indices;
  double *values;
} TripletMatrix;

// Creates a matrix with no entries and space for `capacity`. The caller frees it, even after a failure.
[[nodiscard]] bool triplet_matrix_allocate(size_t row_count, size_t column_count, size_t capacity,
                                           TripletMatrix *matrix, Error *error);
void triplet_matrix_free(TripletMatrix *matrix);

// The caller guarantees the capacity and the range of the indices.
static inline void triplet_matrix_append(TripletMatrix *matrix, size_t row, size_t column, double value) {
  matrix->row_indices[matrix->entry_count] = (int32_t)row;
  matrix->column_indices[matrix->entry_count] = (int32_t)column;
  matrix->values[matrix->entry_count++] = value;
}

// Fails if the size exceeds the dense limit, or a sum overflows. After a failure there is nothing to free.
[[nodiscard]] bool triplet_matrix_to_dense(const TripletMatrix *sparse, Matrix *dense, Error *error);

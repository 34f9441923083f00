// The matrix A of a linear system, dense or sparse, for code that reads it row by row.
#pragma once

#include "linalg/matrix.h"

// Compressed sparse rows, with ascending column indices in each row. Safe to free when zeroed.
typedef struct SparseMatrix {
  int64_t *row_starts; // one for each row, then the entry count
  int64_t *column_indices;
  double *values;
} SparseMatrix;

// A view: it owns neither matrix, and exactly one of them is set.
typedef struct SystemMatrix {
  size_t row_count, column_count;
  const Matrix *dense;
  const SparseMatrix *sparse;
} SystemMatrix;

typedef struct RowView {
  const double *values;
  const int64_t *column_indices; // nullptr in a dense row
  size_t entry_count;
} RowView;

static inline SystemMatrix system_matrix_from_dense(const Matrix *dense) {
  return (SystemMatrix){.row_count = dense->row_count, .column_count = dense->column_count, .dense = dense};
}

static inline RowView system_matrix_get_row(SystemMatrix a, size_t row) {
  if (a.dense) return (RowView){.values = matrix_get_row(a.dense, row), .entry_count = a.column_count};
  const int64_t start = a.sparse->row_starts[row];
  return (RowView){a.sparse->values + start, a.sparse->column_indices + start,
                   (size_t)(a.sparse->row_starts[row + 1] - start)};
}

static inline size_t row_view_get_column(RowView row, size_t index) {
  return row.column_indices ? (size_t)row.column_indices[index] : index;
}

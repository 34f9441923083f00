// Equilibration: S = RAC, with diagonal R and C that bring the largest entry of each row and column near 1.
// They are powers of two, so nothing is rounded.
#pragma once

#include "linalg/solve/system_matrix.h"

// SCALE_BALANCED is slower: it computes R with balance.h.
typedef enum ScalingMode : int {
  SCALE_NEITHER,
  SCALE_ROWS,
  SCALE_COLUMNS,
  SCALE_BOTH,
  SCALE_BALANCED
} ScalingMode;

// With a larger spread, a matrix may seem singular only because of its scaling.
constexpr double MAX_WELL_SCALED_SPREAD = 65536;

// Safe to free when zeroed.
typedef struct Scaling {
  double *row_factors, *column_factors;
  double spread;            // the maximum factor by which it can change the condition number
  double norm, scaled_norm; // of A and of S: the largest sum of magnitudes in a column
  bool has_zero_row_or_column;
} Scaling;

[[nodiscard]] bool scaling_compute(SystemMatrix a, ScalingMode mode, int worker_count, Scaling *scaling,
                                   Error *error);
void scaling_free(Scaling *scaling);

// Writes `row_count` rows of S to `output`, starting at `first_row`.
void scale_rows(const Matrix *a, const Scaling *scaling, size_t first_row, size_t row_count, double *output);

// Allocates `scaled`, and fills it with S.
[[nodiscard]] bool scale_matrix(const Matrix *a, const Scaling *scaling, int worker_count, Matrix *scaled,
                                Error *error);

// Multiplies entry i of every vector by factors[i].
void scale_vectors(Matrix *vectors, const double *factors);

// The options and the result that all of the solvers share.
#pragma once

#include "compute/backend.h"
#include "linalg/matrix.h"

typedef struct SolveOptions {
  Execution execution; // only `backend` and `thread_count` are used
  double rcond; // singular values below this fraction of the largest count as zero; 0 selects the default
} SolveOptions;

// Safe to free when zeroed.
typedef struct Solution {
  Matrix x;        // the minimum-norm minimizer of |Ax - b|
  Matrix residual; // Ax - b
  double residual_norm;
  double relative_residual;   // the maximum of |Ax - b| / |b| over the columns
  size_t rank, max_rank;      // A is singular if they differ
  bool rank_is_upper_bound;   // an inverse was rejected without an SVD, so `x` and `residual` are empty
  bool is_inconsistent;       // the residual is more than the rounding of A and b explains
  int b_digit_count;          // if nonzero, x omits singular values below 10^-b_digit_count of the largest
  double condition;           // 1-norm, or 2-norm from least_squares.c; a lower bound if A is singular
  double scaled_condition;    // of the equilibrated A; 0 if it was not estimated
  bool minimizes_scaled_norm; // x has the minimum norm only with A's columns equilibrated
  bool used_sparse_factors;
  Backend backend;
} Solution;

void solution_free(Solution *solution);

static inline bool solution_is_singular(const Solution *solution) {
  return solution->rank < solution->max_rank;
}

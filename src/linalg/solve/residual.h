// Ax - b, and its norms. The vectors x, b and the residual are the rows of their matrices.
#pragma once

#include "linalg/solve/solution.h"
#include "linalg/solve/system_matrix.h"

// Allocates `residual`, and sums in twice the precision, so that the error of x dominates the rounding error.
[[nodiscard]] bool compute_accurate_residual(SystemMatrix a, const Matrix *x, const Matrix *b,
                                             int worker_count, Matrix *residual, Error *error);

// Whether compute_accurate_residual() takes little time relative to the rest of a solve.
bool is_accurate_residual_cheap(const Matrix *a, const Matrix *x);

// It does not overflow unless the result does. A NaN gives infinity.
double compute_euclidean_norm(const double *values, size_t count);

// Sets `residual_norm` and `relative_residual` from `solution->residual`.
void compute_residual_norms(const Matrix *b, Solution *solution);

// Iterative refinement. With residuals in twice the precision, it recovers the digits that the condition
// number has cost.
#pragma once

#include "linalg/solve/lu.h"

// Improves each row of `x`, and allocates `residual` for the final x. `*has_converged` tells whether the
// corrections became negligible.
[[nodiscard]] bool refine_solution(SystemMatrix a, const Lu *lu, const Matrix *b, Matrix *x, Matrix *residual,
                                   bool *has_converged, Error *error);

// The largest magnitude in a vector of unknowns, in the units of the equilibrated system.
double compute_scaled_max_norm(const Lu *lu, const double *unknowns);

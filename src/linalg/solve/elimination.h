// Regular systems, dense or sparse: scaling, LU factorization, a condition estimate and refinement.
#pragma once

#include "linalg/solve/solution.h"
#include "linalg/solve/system_matrix.h"

typedef struct EliminationResult {
  bool is_solved;       // false if A is rectangular or singular, or if its factors are inaccurate
  bool satisfies_rcond; // solved, and no singular value can be below the `rcond` option
  double spread;        // of A's equilibration
} EliminationResult;

// The vectors b, x and the residual are the rows of their matrices. `solution` must be zeroed.
[[nodiscard]] bool solve_by_elimination(SystemMatrix a, const Matrix *b, SolveOptions options,
                                        Solution *solution, EliminationResult *result, Error *error);

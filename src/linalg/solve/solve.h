// Solves Ax = b in double precision, and reports the accuracy of the result.
#pragma once

#include "linalg/file/triplets.h"
#include "linalg/solve/solution.h"

// A has any shape, and b as many rows. If `b` is nullptr, x is the inverse of A. The caller frees `solution`,
// even after a failure.
[[nodiscard]] bool solve_dense(const Matrix *a, const Matrix *b, SolveOptions options, Solution *solution,
                               Error *error);

// Like solve_dense(). It makes A dense only if that is faster, or if the back end or an SVD requires it.
[[nodiscard]] bool solve_sparse(const TripletMatrix *a, const Matrix *b, SolveOptions options,
                                Solution *solution, Error *error);

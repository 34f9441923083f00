// Singular sparse systems with a small null space, such as a Neumann Laplacian, without an SVD.
#pragma once

#include "linalg/file/triplets.h"
#include "linalg/solve/solution.h"

constexpr size_t MAX_SPARSE_NULLITY = 16;

// Sets `*is_solved` only if it verifies A's nullity, from 1 to MAX_SPARSE_NULLITY. The vectors b, x and the
// residual are the rows of their matrices. `solution` must be zeroed; the caller frees it in every case.
[[nodiscard]] bool solve_singular_sparse_system(const TripletMatrix *a, const Matrix *b, int worker_count,
                                                Solution *solution, bool *is_solved, Error *error);

// Confirms that a square matrix is singular, in a fraction of the time of an SVD.
#pragma once

#include "linalg/solve/solution.h"

// If A is singular, this sets `rank_is_upper_bound`, the ranks and the condition of `solution`.
[[nodiscard]] bool detect_singularity(const Matrix *a, int worker_count, Solution *solution, Error *error);

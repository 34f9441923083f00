// A scaling that is independent of any prior scaling. It uses the geometric mean of each row and column, so
// it removes unit factors that the largest entries of a sparse matrix do not reveal.
#pragma once

#include "linalg/solve/system_matrix.h"

// Writes one power of two per row to `factors`. A must have no zero row or column.
[[nodiscard]] bool compute_balanced_row_factors(SystemMatrix a, double *factors, Error *error);

// Singular and rectangular systems, by the singular value decomposition. Every back end uses LAPACK for this.
#pragma once

#include "linalg/solve/solution.h"

// Fails if both counts exceed 8192, where the decomposition would take many minutes.
[[nodiscard]] bool least_squares_check_size(size_t row_count, size_t column_count, double rcond,
                                            Error *error);

// `spread` is that of A's equilibration. The vectors b, x and the residual are the rows of their matrices.
[[nodiscard]] bool solve_least_squares(const Matrix *a, const Matrix *b, double spread, SolveOptions options,
                                       Solution *solution, Error *error);

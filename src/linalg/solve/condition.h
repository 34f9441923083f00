// The condition number in the 1-norm, from a few solves with the factors.
#pragma once

#include "linalg/solve/lu.h"

// Estimates the condition number of A, or of S if `scaled`. The estimate is a lower bound, and is seldom more
// than 3 times too low.
[[nodiscard]] bool estimate_one_norm_condition(const Lu *lu, bool scaled, double *condition, Error *error);

// The same for A in the infinity norm.
[[nodiscard]] bool estimate_infinity_norm_condition(SystemMatrix a, const Lu *lu, double *condition,
                                                    Error *error);

// Distinguishes an ill-conditioned matrix from a singular one, in a few solves with its factors.
#pragma once

#include "linalg/solve/lu.h"

// A is regular if refinement converges for a random b, and the rounding of A's entries to double precision
// cannot account for its distance from a singular matrix.
[[nodiscard]] bool test_regularity(SystemMatrix a, const Lu *lu, bool *is_regular, Error *error);

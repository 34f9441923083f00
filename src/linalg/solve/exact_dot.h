// A compensated dot product: as accurate as if it were summed in twice the precision and then rounded.
#pragma once

#include "compute/vector.h"
#include "linalg/solve/system_matrix.h"

// Returns initial_sum + a . x
typedef double ExactDot(double initial_sum, RowView a, const double *x);
ExactDot LIST_LEVEL_VARIANTS(exact_dot);

// Decides whether the residual of a singular system is rounding error or a contradiction. All vectors are the
// rows of their matrices.
#pragma once

#include "linalg/solve/scaling.h"

// The significant digits that b was rounded to, from 6 to 12. Returns 0 if every entry is shorter, which
// suggests exact values, or if any is longer.
int count_rounded_digits(const Matrix *b);

// Allocates `vectors`: the rows of `b`, and then some probes. They are to be solved together.
[[nodiscard]] bool append_consistency_probes(const Matrix *b, bool probes_each_vector, const Scaling *scaling,
                                             Matrix *vectors, Error *error);

// The least-squares solutions of the scaled system, in the units of the original one.
typedef struct TruncatedSolve {
  SystemMatrix a;
  const Matrix *b;
  const Matrix *x, *residuals; // for b and the probes
  const Scaling *scaling;
  double cut_off;           // singular values below this fraction of `max_sigma` count as zero
  double max_sigma;         // of the scaled matrix
  double relative_residual; // the maximum over the vectors of b
} TruncatedSolve;

bool is_system_inconsistent(const TruncatedSolve *solve);

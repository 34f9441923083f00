// A system Ax = b as it is read from files, with a dense or a sparse A.
#pragma once

#include "linalg/solve/solve.h"

// Safe to free when zeroed.
typedef struct LinearSystem {
  size_t row_count, column_count; // of A
  Matrix dense;                   // A, if it is stored densely; otherwise empty
  TripletMatrix sparse;           // A, if it is stored as triplets; otherwise empty
  Matrix b;                       // empty if A is to be inverted
} LinearSystem;

// `paths` names A and b; the second is nullptr for an inverse. The caller frees `system`, even after a
// failure.
[[nodiscard]] bool linear_system_read(const char *const paths[2], bool requires_square, int worker_count,
                                      LinearSystem *system, Error *error);

[[nodiscard]] bool linear_system_solve(const LinearSystem *system, SolveOptions options, Solution *solution,
                                       Error *error);
void linear_system_free(LinearSystem *system);

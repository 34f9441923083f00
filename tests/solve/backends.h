// Runs a solver test on each back end.
#pragma once

#include "linalg/solve/solve.h"
#include "support/matrices.h"

#define ON_EACH_BACKEND(name, check)                                                     \
  TEST_WITH(name, 2, REQUIRES_NOTHING, "") { check(_i ? BACKEND_CPU : BACKEND_SERIAL); } \
  TEST_REQUIRING(REQUIRES_GPU, name##_on_the_gpu) { check(BACKEND_CUDA); }

static inline Solution solve_on_backend(const Matrix *a, const Matrix *b, Backend backend) {
  Solution solution;
  ASSERT_OK(solve_dense(a, b, (SolveOptions){.execution.backend = backend}, &solution, &error));
  return solution;
}

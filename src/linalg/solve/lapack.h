// LAPACKE over OpenBLAS.
#pragma once

#include <cblas.h>
#include <lapacke.h>

#include "linalg/matrix.h"
#include "linalg/solve/shared_library.h"

#define OPENBLAS_FUNCTIONS(LIST) LIST(cblas_dgemm) LIST(openblas_set_num_threads)
#define LAPACKE_FUNCTIONS(LIST) \
  LIST(LAPACKE_dgetrf_work)     \
  LIST(LAPACKE_dgetrs_work) LIST(LAPACKE_dgelsd) LIST(LAPACKE_dgeqrt) LIST(LAPACKE_dtrcon)

typedef struct Lapack {
  OPENBLAS_FUNCTIONS(IMPORT_MEMBER)
  LAPACKE_FUNCTIONS(IMPORT_MEMBER)
} Lapack;

extern Lapack lapack;

// Initializes `lapack`, and gives OpenBLAS up to `worker_count` threads (0: one per core). It calls setenv(),
// so no other thread may be accessing the environment.
[[nodiscard]] bool lapack_load(int worker_count, Error *error);

[[nodiscard]] bool check_lapack_status(int info, const char *operation, Error *error);

// Overwrites each row of `b` with Ax - b, for the corresponding row of `x`.
void lapack_compute_residual(const Matrix *a, const Matrix *x, Matrix *b);

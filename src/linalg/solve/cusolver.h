// cuSOLVER, and the cuBLAS that it depends on.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include "linalg/solve/shared_library.h"

#define CUSOLVER_FUNCTIONS(LIST)    \
  LIST(cusolverDnCreate)            \
  LIST(cusolverDnDgetrf_bufferSize) \
  LIST(cusolverDnDgetrf)            \
  LIST(cusolverDnDgetrs)            \
  LIST(cublasCreate_v2)             \
  LIST(cublasDestroy_v2)            \
  LIST(cublasDgemm_v2)

typedef struct Cusolver {
  CUSOLVER_FUNCTIONS(IMPORT_MEMBER)
  cusolverDnHandle_t handle;
} Cusolver;

extern Cusolver cusolver;

// Initializes `cusolver` on the first call. Not thread-safe.
[[nodiscard]] bool cusolver_load(Error *error);

// Fails if `status`, from cuSOLVER or cuBLAS, is nonzero. The message names `operation`.
[[nodiscard]] bool check_cusolver_status(int status, const char *operation, Error *error);

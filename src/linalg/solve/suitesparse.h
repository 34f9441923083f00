// UMFPACK, and the CHOLMOD that it depends on.
#pragma once

#include <suitesparse/cholmod.h>
#include <suitesparse/umfpack.h>

#include "linalg/solve/shared_library.h"

#define SUITESPARSE_FUNCTIONS(LIST) \
  LIST(umfpack_dl_triplet_to_col)   \
  LIST(umfpack_dl_defaults)         \
  LIST(umfpack_dl_symbolic)         \
  LIST(umfpack_dl_numeric)          \
  LIST(umfpack_dl_solve)            \
  LIST(umfpack_dl_free_symbolic)    \
  LIST(umfpack_dl_free_numeric)     \
  LIST(cholmod_l_start)             \
  LIST(cholmod_l_analyze)           \
  LIST(cholmod_l_factorize)         \
  LIST(cholmod_l_solve)             \
  LIST(cholmod_l_free_dense)        \
  LIST(cholmod_l_free_factor)       \
  LIST(cholmod_l_finish)

typedef struct SuiteSparse {
  SUITESPARSE_FUNCTIONS(IMPORT_MEMBER)
} SuiteSparse;

extern SuiteSparse suitesparse;

// Initializes `suitesparse`. It calls lapack_load(), whose restrictions apply.
[[nodiscard]] bool suitesparse_load(int worker_count, Error *error);

// Each fails for an error status, and accepts a warning.
[[nodiscard]] bool check_umfpack_status(int64_t status, const char *operation, Error *error);
[[nodiscard]] bool check_cholmod_status(int status, const char *operation, Error *error);

#include "linalg/solve/suitesparse.h"

#include <stdio.h>
#include <stdlib.h>

#include "linalg/solve/lapack.h"

SuiteSparse suitesparse;

bool suitesparse_load(int worker_count, Error *error) {
#define IMPORT(name) IMPORT_INTO(suitesparse, name)
  static const SymbolImport imports[] = {SUITESPARSE_FUNCTIONS(IMPORT)};
  char file_name[32];
  snprintf(file_name, sizeof file_name, "libumfpack.so.%d", UMFPACK_MAIN_VERSION);
  // CHOLMOD would start 4 OpenMP threads whatever `worker_count` is, and they would compete with OpenBLAS's.
  setenv("OMP_THREAD_LIMIT", "1", false);
  // With OpenBLAS loaded first, SuiteSparse calls it whichever BLAS is the system's default.
  if (!lapack_load(worker_count, error)) return false;
  if (!shared_library_load(file_name, 0, imports, COUNT_OF(imports), error))
    return FAIL_WITH_CONTEXT(error, "cannot load SuiteSparse (package libumfpack%d)", UMFPACK_MAIN_VERSION);
  return true;
}

[[nodiscard]] static bool check_suitesparse_status(int status, bool is_out_of_memory, const char *operation,
                                                   Error *error) {
  if (is_out_of_memory) return FAIL_OUT_OF_MEMORY(error, 0);
  if (status < 0) return FAIL(error, "SuiteSparse failed while %s, with status %d", operation, status);
  return true;
}

bool check_umfpack_status(int64_t status, const char *operation, Error *error) {
  return check_suitesparse_status((int)status, status == UMFPACK_ERROR_out_of_memory, operation, error);
}

bool check_cholmod_status(int status, const char *operation, Error *error) {
  return check_suitesparse_status(status, status == CHOLMOD_OUT_OF_MEMORY, operation, error);
}

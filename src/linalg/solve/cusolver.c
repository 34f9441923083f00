#include "linalg/solve/cusolver.h"

#include <stdio.h>
#include <string.h>

Cusolver cusolver;

bool cusolver_load(Error *error) {
#define IMPORT(name) IMPORT_INTO(cusolver, name)
  static const SymbolImport imports[] = {CUSOLVER_FUNCTIONS(IMPORT)};
  if (cusolver.handle) return true;
  // NVIDIA's installer does not always put its directory on the loader's search path.
  char path[64];
  snprintf(path, sizeof path, "/usr/local/cuda/lib64/libcusolver.so.%d", CUSOLVER_VER_MAJOR);
  if (!shared_library_load(basename(path), 0, imports, COUNT_OF(imports), error) &&
      !shared_library_load(path, 0, imports, COUNT_OF(imports), &(Error){}))
    return FAIL_WITH_CONTEXT(error, "cannot load cuSOLVER; use --backend cpu");
  return check_cusolver_status(cusolver.cusolverDnCreate(&cusolver.handle), "creating its handle", error);
}

bool check_cusolver_status(int status, const char *operation, Error *error) {
  if (status == 0) return true;
  return FAIL(error, "cuSOLVER failed while %s, with status %d; try --backend cpu", operation, status);
}

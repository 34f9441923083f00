#include "linalg/solve/lapack.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "compute/cpu_environment.h"

Lapack lapack;

// OpenBLAS reads these variables when it is loaded; the user's core type and timeout take precedence. It
// selects kernels by CPU model, and may fall back to those of 2004 for an unknown model.
[[nodiscard]] static bool configure_openblas(Error *error) {
  static const char *const kernels[CPU_LEVEL_COUNT] = {[CPU_AVX2] = "Haswell", [CPU_AVX512] = "SkylakeX"};
  CpuLevel level;
  if (!cpu_choose_level(&level, error)) return false;
  if (kernels[level]) setenv("OPENBLAS_CORETYPE", kernels[level], false);
  setenv("OPENBLAS_NUM_THREADS", "1", true); // until openblas_set_num_threads()
  // Idle threads spin for 2^20 cycles, and then sleep.
  setenv("OPENBLAS_THREAD_TIMEOUT", "20", false);
  return true;
}

// Returns the largest count up to `thread_count` whose buffers fit in the address space, or 0. OpenBLAS maps
// one per thread, and some versions one more when loaded. This must be tested in advance because OpenBLAS
// never reports a failed mapping: under `ulimit -v`, as batch schedulers set it, it retries forever.
static int limit_threads_to_address_space(int thread_count) {
  const size_t code_bytes = 64 << 20;
  const size_t thread_bytes = 140 << 20;
  for (; thread_count > 0; thread_count--) {
    const size_t bytes = code_bytes + (thread_count + 1) * thread_bytes;
    void *mapping = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) continue;
    munmap(mapping, bytes);
    return thread_count;
  }
  return 0;
}

bool lapack_load(int worker_count, Error *error) {
#define IMPORT(name) IMPORT_INTO(lapack, name)
  static const SymbolImport openblas_imports[] = {OPENBLAS_FUNCTIONS(IMPORT)};
  static const SymbolImport lapacke_imports[] = {LAPACKE_FUNCTIONS(IMPORT)};
  const int thread_count = limit_threads_to_address_space(
      worker_count ? MIN(worker_count, cpu_get_core_count()) : cpu_get_core_count());
  if (thread_count == 0) {
    error_set_out_of_memory(error, 0);
    return FAIL_WITH_CONTEXT(error, "OpenBLAS cannot map the buffer for one thread (check ulimit -v)");
  }
  if (!configure_openblas(error)) return false;
  // In this order, LAPACKE calls OpenBLAS whichever LAPACK is the system's default.
  if (!shared_library_load("libopenblas.so.0", PREFER_OWN_SYMBOLS, openblas_imports,
                           COUNT_OF(openblas_imports), error) ||
      !shared_library_load("liblapacke.so.3", 0, lapacke_imports, COUNT_OF(lapacke_imports), error))
    return FAIL_WITH_CONTEXT(error,
                             "cannot load OpenBLAS and LAPACKE (packages libopenblas0 and liblapacke)");
  lapack.openblas_set_num_threads(thread_count);
  return true;
}

bool check_lapack_status(int info, const char *operation, Error *error) {
  if (info == LAPACK_WORK_MEMORY_ERROR) return FAIL_OUT_OF_MEMORY(error, 0);
  if (info != 0) return FAIL(error, "LAPACK failed while %s, with info = %d", operation, info);
  return true;
}

void lapack_compute_residual(const Matrix *a, const Matrix *x, Matrix *b) {
  const int m = (int)a->row_count;
  const int n = (int)a->column_count;
  lapack.cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)x->row_count, m, n, 1, x->values, n,
                     a->values, n, -1, b->values, m);
}

// The LU factors of an equilibrated square matrix, on any back end. Vectors are the rows of a Matrix.
#pragma once

#include "compute/backend.h"
#include "linalg/solve/scaling.h"

typedef struct Lu Lu;

typedef struct LuMethod {
  bool (*compute_factors)(Lu *lu, SystemMatrix a, Error *error);
  // Overwrites each vector v with the solution z of Sz = v, or of S'z = v if `transposed`.
  bool (*substitute_vectors)(const Lu *lu, bool transposed, Matrix *vectors, Error *error);
  // Overwrites each b with Ax - b, in double precision. It may overwrite the factors. Optional.
  bool (*compute_residual)(const Lu *lu, const Matrix *a, const Matrix *x, Matrix *b, Error *error);
  void (*release_factors)(Lu *lu); // optional
} LuMethod;

extern const LuMethod serial_lu, cpu_lu, cuda_lu, sparse_lu, sparse_cholesky;

// Safe to free when zeroed.
struct Lu {
  const LuMethod *method;
  const Scaling *scaling;
  int n, worker_count;
  bool has_zero_pivot; // the factors are then invalid
  Matrix factors;      // with `pivots`, the storage of the dense CPU methods
  int *pivots;
  union { // the storage of the other methods
    struct DeviceLu *device;
    struct SparseLu *sparse;
    struct CholeskyFactors *cholesky;
  };
};

// A sparse A is factored on the CPU, whatever `backend` is. The caller frees `lu`, even after a failure.
[[nodiscard]] bool lu_factor(SystemMatrix a, const Scaling *scaling, Backend backend, int worker_count,
                             Lu *lu, Error *error);
void lu_free(Lu *lu);

// Allocates `lu->factors` and `lu->pivots` in host memory, and initializes `lu->factors` to S.
[[nodiscard]] static inline bool lu_init_host_factors(Lu *lu, const Matrix *a, Error *error) {
  lu->pivots = allocate_zeroed(a->row_count, sizeof(int), error);
  if (!lu->pivots) return false;
  return scale_matrix(a, lu->scaling, lu->worker_count, &lu->factors, error);
}

// Overwrites each vector b with the solution x of Ax = b, or of A'x = b if `transposed`.
[[nodiscard]] bool lu_solve(const Lu *lu, bool transposed, Matrix *vectors, Error *error);

// Computes Ax - b for many vectors with the back end's fastest method. It invalidates the factors.
[[nodiscard]] bool lu_compute_residual(const Lu *lu, const Matrix *a, const Matrix *x, const Matrix *b,
                                       Matrix *residual, Error *error);

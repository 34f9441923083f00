// cuSOLVER factors the transpose, as LAPACK does in lu_cpu.c. Loading the library and uploading the matrix
// take longer than the factorization, so those two run concurrently.
#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "compute/cpu_environment.h"
#include "compute/gpu.h"
#include "linalg/parallel.h"
#include "linalg/solve/cusolver.h"
#include "linalg/solve/lu.h"

constexpr size_t STAGING_BUFFER_BYTES = 2 << 20;
constexpr int MAX_UPLOAD_WORKERS = 8;

typedef struct DeviceLu {
  double *factors;
  int *pivots; // n pivot indices, followed by cuSOLVER's info value
} DeviceLu;

typedef struct Upload {
  const Lu *lu;
  const Matrix *a;
  size_t rows_per_buffer;
  double *staging_buffers; // one per upload worker
  atomic_size_t next_row;
} Upload;

// DMA requires pinned memory. Rows are scaled as they are copied into a pinned staging buffer, which costs no
// more than the single-threaded copy that CUDA would otherwise make.
[[nodiscard]] static bool upload_scaled_rows(void *context, size_t worker_index, Error *error) {
  Upload *upload = context;
  const size_t n = upload->a->row_count;
  double *staging_buffer = upload->staging_buffers + worker_index * upload->rows_per_buffer * n;
  for (size_t first_row; (first_row = atomic_fetch_add(&upload->next_row, upload->rows_per_buffer)) < n;) {
    const size_t row_count = MIN(upload->rows_per_buffer, n - first_row);
    scale_rows(upload->a, upload->lu->scaling, first_row, row_count, staging_buffer);
    if (!gpu_check_status(
            cudaMemcpyAsync(upload->lu->device->factors + first_row * n, staging_buffer,
                            row_count * n * sizeof(double), cudaMemcpyHostToDevice, cudaStreamPerThread),
            "uploading the matrix", error) ||
        !gpu_check_status(cudaStreamSynchronize(cudaStreamPerThread), "uploading the matrix", error))
      return false;
  }
  return true;
}

[[nodiscard]] static bool upload_matrix(Upload *upload, Error *error) {
  const Lu *lu = upload->lu;
  const size_t n = upload->a->row_count;
  const size_t row_bytes = n * sizeof(double);
  upload->rows_per_buffer = MIN(n, STAGING_BUFFER_BYTES / row_bytes);
  const int worker_count =
      MIN(lu->worker_count ? lu->worker_count : cpu_get_core_count(), MAX_UPLOAD_WORKERS);
  const size_t buffer_count = MIN((size_t)worker_count, n / upload->rows_per_buffer);
  lu->device->factors = gpu_allocate(n * row_bytes, error);
  if (!lu->device->factors) return false;
  lu->device->pivots = gpu_allocate((n + 1) * sizeof(int), error);
  if (!lu->device->pivots) return false;
  const bool ok =
      gpu_check_status(cudaMallocHost((void **)&upload->staging_buffers,
                                      buffer_count * upload->rows_per_buffer * row_bytes),
                       "pinning memory", error) &&
      gpu_synchronize(error) &&
      run_parallel_for_with_denormals(buffer_count, worker_count, upload_scaled_rows, upload, error);
  if (upload->staging_buffers) cudaFreeHost(upload->staging_buffers);
  return ok;
}

[[nodiscard]] static bool load_library_or_upload_matrix(void *upload, size_t index, Error *error) {
  return index == 0 ? cusolver_load(error) : upload_matrix(upload, error);
}

[[nodiscard]] static bool factor_with_cusolver(Lu *lu, SystemMatrix a, Error *error) {
  DeviceLu *device = allocate_zeroed(1, sizeof *device, error);
  lu->device = device;
  if (!device || !run_parallel_for_with_denormals(2, 2, load_library_or_upload_matrix,
                                                  &(Upload){.lu = lu, .a = a.dense}, error))
    return false;
  const int n = lu->n;
  int workspace_size = 0, info = 0;
  if (!check_cusolver_status(
          cusolver.cusolverDnDgetrf_bufferSize(cusolver.handle, n, n, device->factors, n, &workspace_size),
          "querying the workspace size", error))
    return false;
  double *workspace = gpu_allocate(((size_t)workspace_size + 1) * sizeof *workspace, error);
  if (!workspace) return false;
  const bool ok =
      check_cusolver_status(cusolver.cusolverDnDgetrf(cusolver.handle, n, n, device->factors, n, workspace,
                                                      device->pivots, device->pivots + n),
                            "factoring", error) &&
      gpu_copy(&info, device->pivots + n, sizeof info, error);
  gpu_free(workspace);
  lu->has_zero_pivot = info > 0;
  return ok && check_cusolver_status(MIN(info, 0), "factoring", error);
}

static size_t get_matrix_byte_count(const Matrix *matrix) {
  return matrix_get_entry_count(matrix) * sizeof(double);
}

[[nodiscard]] static bool copy_to_device(const Matrix *matrix, double **copy, Error *error) {
  *copy = gpu_allocate(get_matrix_byte_count(matrix), error);
  if (!*copy) return false;
  return gpu_copy(*copy, matrix->values, get_matrix_byte_count(matrix), error);
}

[[nodiscard]] static bool substitute_with_cusolver(const Lu *lu, bool transposed, Matrix *vectors,
                                                   Error *error) {
  const DeviceLu *device = lu->device;
  const int n = lu->n;
  double *copy = nullptr;
  bool ok =
      copy_to_device(vectors, &copy, error) &&
      check_cusolver_status(cusolver.cusolverDnDgetrs(cusolver.handle, transposed ? CUBLAS_OP_N : CUBLAS_OP_T,
                                                      n, (int)vectors->row_count, device->factors, n,
                                                      device->pivots, copy, n, device->pivots + n),
                            "substituting", error) &&
      gpu_copy(vectors->values, copy, get_matrix_byte_count(vectors), error);
  gpu_free(copy);
  return ok;
}

// Overwrites the factors on the device with A.
[[nodiscard]] static bool compute_residual_with_cublas(const Lu *lu, const Matrix *a, const Matrix *x,
                                                       Matrix *b, Error *error) {
  const int n = lu->n;
  double *device_a = lu->device->factors;
  double *device_x = nullptr;
  double *device_b = nullptr;
  cublasHandle_t blas = nullptr;
  bool ok = gpu_copy(device_a, a->values, get_matrix_byte_count(a), error) &&
            copy_to_device(x, &device_x, error) && copy_to_device(b, &device_b, error) &&
            check_cusolver_status(cusolver.cublasCreate_v2(&blas), "creating the cuBLAS handle", error) &&
            check_cusolver_status(
                cusolver.cublasDgemm_v2(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, (int)x->row_count, n, &(double){1},
                                        device_a, n, device_x, n, &(double){-1}, device_b, n),
                "computing the residual", error) &&
            gpu_copy(b->values, device_b, get_matrix_byte_count(b), error);
  if (blas) cusolver.cublasDestroy_v2(blas);
  gpu_free(device_x);
  gpu_free(device_b);
  return ok;
}

static void release_device_factors(Lu *lu) {
  if (!lu->device) return;
  gpu_free(lu->device->factors);
  gpu_free(lu->device->pivots);
  free(lu->device);
}

const LuMethod cuda_lu = {.compute_factors = factor_with_cusolver,
                          .substitute_vectors = substitute_with_cusolver,
                          .compute_residual = compute_residual_with_cublas,
                          .release_factors = release_device_factors};

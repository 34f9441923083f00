// A minimal complete CUDA program: copy in, launch, copy out.
#include "compute/gpu.h"
#include "compute/launch/launch.h"

static __device__ Dim3 convert_to_dim3(dim3 v) { return {v.x, v.y, v.z}; }

static __global__ void run_index_demo_kernel(const IndexDemo launch) {
  run_index_demo_thread(&launch, {convert_to_dim3(gridDim), convert_to_dim3(blockDim),
                                  convert_to_dim3(blockIdx), convert_to_dim3(threadIdx)});
}

// An array that the launch does not have stays nullptr.
template <typename T>
[[nodiscard]] static bool copy_to_device(T **device, const T *host, size_t count, Error *error) {
  if (!host) return true;
  *device = (T *)gpu_allocate(count * sizeof(T), error);
  return *device && gpu_copy(*device, host, count * sizeof(T), error);
}

template <typename T>
[[nodiscard]] static bool copy_to_host(T *host, const T *device, size_t count, Error *error) {
  return !host || gpu_copy(host, device, count * sizeof(T), error);
}

bool run_index_demo_on_gpu(const IndexDemo *host, Error *error) {
  const Dim3 grid = host->grid;
  const Dim3 block = host->block;
  const size_t thread_count = dim3_get_volume(grid) * dim3_get_volume(block);
  const size_t element_count = host->element_count;
  IndexDemo device = {grid, block, host->rule, nullptr, element_count};
  bool ok = copy_to_device(&device.records, host->records, thread_count, error) &&
            copy_to_device(&device.a, host->a, element_count, error) &&
            copy_to_device(&device.b, host->b, element_count, error) &&
            copy_to_device(&device.c, host->c, element_count, error) &&
            copy_to_device(&device.write_counts, host->write_counts, element_count, error);
  if (ok) run_index_demo_kernel<<<dim3(grid.x, grid.y, grid.z), dim3(block.x, block.y, block.z)>>>(device);
  ok = ok && gpu_check_status(cudaGetLastError(), "launching the threads", error) &&
       copy_to_host(host->records, device.records, thread_count, error) &&
       copy_to_host(host->c, device.c, element_count, error) &&
       copy_to_host(host->write_counts, device.write_counts, element_count, error);
  gpu_free(device.records);
  gpu_free(device.a);
  gpu_free(device.b);
  gpu_free(device.c);
  gpu_free(device.write_counts);
  return ok;
}

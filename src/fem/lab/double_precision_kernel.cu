#include "compute/gpu.h"
#include "fem/lab/double_precision.h"
#include "fem/lab/launch_part.cuh"

static __global__ void step_double_grid(const DoublePrecisionStepper device, float *sample, LaunchPart part) {
  const int n = device.membrane.nodes_per_side;
  const size_t stride = (size_t)part.total_block_count * blockDim.x;
  const size_t end = MIN(lab_count_cells(&device.membrane), part.end_iteration * stride);
  for (size_t index =
           part.first_iteration * stride + (size_t)part.get_block_index() * blockDim.x + threadIdx.x;
       index < end; index += stride) {
    const Node node = {(int)index / n, (int)index % n};
    device.u[index] = compute_node_in_double(&device.membrane, device.u1, device.u2, node);
    if (node.row == device.membrane.pickup.row && node.column == device.membrane.pickup.column)
      *sample = (float)device.u[index];
  }
}

[[nodiscard]] static bool copy_grids(const DoublePrecisionStepper *destination,
                                     const DoublePrecisionStepper *source, Error *error) {
  const size_t bytes = lab_count_cells(&destination->membrane) * sizeof(double);
  return gpu_copy(destination->u1, source->u1, bytes, error) &&
         gpu_copy(destination->u2, source->u2, bytes, error);
}

bool advance_double_stepper_on_gpu(void *state, int64_t, int step_count, float *samples, Error *error) {
  const DoublePrecisionStepper *host = (const DoublePrecisionStepper *)state;
  const size_t cell_count = lab_count_cells(&host->membrane);
  const Execution requested = host->execution;
  const int thread_count = requested.thread_count ? requested.thread_count : DEFAULT_BLOCK_THREADS;
  const int grid_block_count = requested.block_count    ? requested.block_count
                               : requested.thread_count ? 1
                                                        : (int)DIVIDE_ROUND_UP(cell_count, thread_count);
  DoublePrecisionStepper device = *host;
  device.memory = (double *)gpu_allocate((3 * cell_count + step_count) * sizeof(double), error);
  if (!device.memory) return false;
  device.u = device.memory;
  device.u1 = device.u + cell_count;
  device.u2 = device.u1 + cell_count;
  float *device_samples = (float *)(device.u2 + cell_count);
  bool ok = copy_grids(&device, host, error);
  const int iteration_count = (int)DIVIDE_ROUND_UP(cell_count, (size_t)grid_block_count * thread_count);
  for (int t = 0; ok && t < step_count; t++) {
    launch_in_parts(grid_block_count, thread_count, iteration_count, [&](LaunchPart part, int block_count) {
      step_double_grid<<<block_count, thread_count>>>(device, device_samples + t, part);
    });
    rotate_double_grids(&device);
  }
  if (ok) ok = gpu_check_status(cudaGetLastError(), "launching a double-precision step", error);
  if (ok) ok = copy_grids(host, &device, error);
  if (ok) ok = gpu_copy(samples, device_samples, step_count * sizeof(float), error);
  gpu_free(device.memory);
  return ok;
}

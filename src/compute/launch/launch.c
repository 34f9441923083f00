#include "compute/launch/launch.h"

#include <inttypes.h>
#include <math.h>

[[nodiscard]] static bool check_dim3_limits(const char *shape_name, Dim3 shape, Dim3 max, Error *error) {
  const unsigned sizes[] = {shape.x, shape.y, shape.z};
  const unsigned limits[] = {max.x, max.y, max.z};
  for (int i = 0; i < 3; i++)
    if (sizes[i] < 1 || sizes[i] > limits[i])
      return FAIL(error, "CUDA's limit for a %s is 1 to %u along %c", shape_name, limits[i], "xyz"[i]);
  return true;
}

bool check_cuda_grid_limits(Dim3 grid, Error *error) {
  return check_dim3_limits("grid", grid, (Dim3){INT32_MAX, 65535, 65535}, error);
}

bool check_cuda_block_limits(Dim3 block, Error *error) {
  if (!check_dim3_limits("block", block, (Dim3){1024, 1024, 64}, error)) return false;
  if (dim3_get_volume(block) <= MAX_BLOCK_THREADS) return true;
  return FAIL(error, "the block has %" PRIu64 " threads, and CUDA's limit for a block is %d",
              dim3_get_volume(block), MAX_BLOCK_THREADS);
}

// Increments in the order of dim3_flatten_index(). After the last index it wraps to 0 and returns false.
static bool increment_dim3_index(Dim3 *index, Dim3 size) {
  if (++index->x < size.x) return true;
  index->x = 0;
  if (++index->y < size.y) return true;
  index->y = 0;
  if (++index->z < size.z) return true;
  index->z = 0;
  return false;
}

bool run_index_demo(const IndexDemo *launch, Backend *backend, Error *error) {
  const Backend requested = *backend;
  if (!backend_choose(requested, INFINITY, 0, backend, error)) return false;
#ifdef WITH_CUDA
  if (*backend == BACKEND_CUDA) {
    if (run_index_demo_on_gpu(launch, error)) return true;
    if (!backend_fall_back_to_cpu(requested, backend)) return false;
  }
#endif
  ThreadCoordinates thread = {.grid_dim = launch->grid, .block_dim = launch->block};
  do run_index_demo_thread(launch, thread);
  while (increment_dim3_index(&thread.thread_idx, launch->block) ||
         increment_dim3_index(&thread.block_idx, launch->grid));
  return true;
}

#include "compute/gpu.h"
#include "fem/lab/halo_exchange.cuh"
#include "fem/lab/patch.cuh"

// One thread's view of its tile.
template <int COLUMNS, int ROWS, int HALO, int PATCH_ROWS>
struct Tile {
  static constexpr int PATCHES_ACROSS = COLUMNS / PATCH_COLUMNS, PATCHES_DOWN = ROWS / PATCH_ROWS,
                       THREAD_COUNT = PATCHES_ACROSS * PATCHES_DOWN;
  static_assert(HALO % PATCH_ROWS == 0 && HALO % PATCH_COLUMNS == 0, "a patch is all halo or all owned");
  static_assert(4 * HALO <= COLUMNS && 4 * HALO <= ROWS, "a halo comes from the next tile only");
  static_assert(32 % PATCHES_ACROSS == 0 && THREAD_COUNT % 32 == 0, "a warp is whole rows of patches");

  Patch<PATCH_ROWS> u1 = {}, u2 = {};
  Node corner, grid_position; // of the patch's first cell: in the plane, and in the grid
  int pitch, u2_offset;       // in float4
  int depth;                  // the patch's distance from the tile's boundary, in cells
  bool is_in_plane, is_owned, has_pickup, tile_touches_side;

  __device__ explicit Tile(const TileLaunch &launch) {
    const TilePlane &plane = launch.plane;
    int row = threadIdx.x / PATCHES_ACROSS * PATCH_ROWS,
        column = threadIdx.x % PATCHES_ACROSS * PATCH_COLUMNS;
    int top = blockIdx.y * (ROWS - 2 * HALO) - HALO, left = blockIdx.x * (COLUMNS - 2 * HALO) - HALO;
    corner = {top + row, left + column};
    grid_position = {corner.row - plane.origin.row, corner.column - plane.origin.column};
    pitch = plane.column_count / PATCH_COLUMNS;
    u2_offset = plane.row_count * pitch;
    depth = min(min(row, ROWS - PATCH_ROWS - row), min(column, COLUMNS - PATCH_COLUMNS - column));
    is_in_plane = corner.row >= 0 && corner.row < plane.row_count && corner.column >= 0 &&
                  corner.column < plane.column_count;
    is_owned = is_in_plane && depth >= HALO;
    has_pickup =
        is_owned && grid_position.row == plane.pickup.row && grid_position.column == plane.pickup.column;
    tile_touches_side = top <= plane.origin.row || top + ROWS >= plane.origin.row + plane.size ||
                        left <= plane.origin.column || left + COLUMNS >= plane.origin.column + plane.size;
    if (!is_in_plane) return;
    const float4 *input = (const float4 *)launch.input + get_patch_offset();
    FOR_UNROLLED(i, PATCH_ROWS) {
      u1.set_row(i, input[i * pitch]);
      u2.set_row(i, input[i * pitch + u2_offset]);
    }
  }

  __device__ int get_patch_offset() const { return corner.row * pitch + corner.column / PATCH_COLUMNS; }

  __device__ void store_patch(const TileLaunch &launch) const {
    if (!is_owned) return;
    float4 *output = (float4 *)launch.output + get_patch_offset();
    FOR_UNROLLED(i, PATCH_ROWS) {
      output[i * pitch] = u1.get_row(i);
      output[i * pitch + u2_offset] = u2.get_row(i);
    }
  }

  template <typename Weights>
  __device__ void run_steps(int step_count, const Weights &weights,
                            BoundaryRows<PATCHES_ACROSS, PATCHES_DOWN> *boundary_rows, float *samples) {
    int t = 0;
#pragma unroll 1
    for (; t + 1 < step_count; t += 2) {
      step_patch(u1, u2, weights, boundary_rows[0]);
      step_patch(u2, u1, weights, boundary_rows[1]);
      if (has_pickup) {
        samples[t] = u2.values[0][0];
        samples[t + 1] = u1.values[0][0];
      }
    }
    if (t == step_count) return;
    step_patch(u1, u2, weights, boundary_rows[0]);
    Patch<PATCH_ROWS> newest = u2;
    u2 = u1;
    u1 = newest;
    if (has_pickup) samples[t] = u1.values[0][0];
  }
};

#define TILE_KERNEL                                          \
  template <int COLUMNS, int ROWS, int HALO, int PATCH_ROWS> \
  static __global__ __launch_bounds__(COLUMNS / PATCH_COLUMNS * ROWS / PATCH_ROWS, 1) void

// Memory is read and written once for HALO steps, rather than once per step.
TILE_KERNEL step_tiles_in_pass(const TileLaunch launch) {
  Tile<COLUMNS, ROWS, HALO, PATCH_ROWS> tile(launch);
  __shared__ BoundaryRows<COLUMNS / PATCH_COLUMNS, ROWS / PATCH_ROWS> boundary_rows[2];
  const LabWeights &w = launch.weights;
  if (tile.tile_touches_side)
    tile.run_steps(launch.step_count, CellWeights<PATCH_ROWS>(w, tile.grid_position, launch.plane.size),
                   boundary_rows, launch.samples);
  else if (w.centre != 0)
    tile.run_steps(launch.step_count, UniformWeights<true>{w}, boundary_rows, launch.samples);
  else
    tile.run_steps(launch.step_count, UniformWeights<false>{w}, boundary_rows, launch.samples);
  tile.store_patch(launch);
}

// The delay before the first poll. Earlier polls cannot succeed, and slow down the senders' stores.
constexpr int EXCHANGE_LATENCY_CYCLES = 500;

// Returns `value`, opaque to the compiler, which would otherwise recompute it at every step instead of
// keeping it in a register.
static __device__ bool pin_in_register(bool value) { return __shfl_xor_sync(~0U, (int)value, 0); }

// Only halos pass through global memory, and there is no launch overhead between exchanges.
TILE_KERNEL step_resident_tiles(const TileLaunch launch) {
  using Exchange = HaloExchange<PATCH_ROWS>;
  Tile<COLUMNS, ROWS, HALO, PATCH_ROWS> tile(launch);
  __shared__ BoundaryRows<COLUMNS / PATCH_COLUMNS, ROWS / PATCH_ROWS> boundary_rows[2];
  __shared__ LabWeights span_weights[LAB_MAX_BATCH_STEPS / LAB_SPAN_STEPS + 1];
  const unsigned first = launch.step % LAB_SPAN_STEPS, end = first + launch.step_count;
  for (unsigned i = threadIdx.x; i * LAB_SPAN_STEPS <= end; i += blockDim.x)
    span_weights[i] = lab_compute_weights(&launch.constants, launch.step + i * LAB_SPAN_STEPS);

  CellWeights<PATCH_ROWS> weights(launch.weights, tile.grid_position, launch.plane.size);
  Exchange exchange(launch.exchange_buffer,
                    tile.corner.row / PATCH_ROWS * tile.pitch + tile.corner.column / PATCH_COLUMNS);
  const bool is_only_tile = gridDim.x * gridDim.y == 1;
  const bool is_sender = pin_in_register(tile.is_owned && tile.depth < 2 * HALO && !is_only_tile);
  const bool has_pickup = pin_in_register(tile.has_pickup);
  const bool is_receiver = pin_in_register(tile.is_in_plane && !tile.is_owned);
  float *sample = launch.samples;
  int max_poll_count = launch.max_poll_count;

  for (unsigned t = first + HALO; t <= end; t += HALO, exchange.advance_slot()) {
#pragma unroll 1
    for (int remaining_steps = HALO; remaining_steps > 0; remaining_steps -= 2, sample += 2) {
      __syncwarp();
      step_patch(tile.u1, tile.u2, weights, boundary_rows[0]);
      if (has_pickup) sample[0] = tile.u2.values[0][0];
      // The transfer of u2 overlaps with the last step.
      if (is_sender && remaining_steps == 2) exchange.send_cells(Exchange::U2, tile.u2);
      step_patch(tile.u2, tile.u1, weights, boundary_rows[1]);
      if (has_pickup) sample[1] = tile.u1.values[0][0];
    }
    const unsigned send_cycle = clock();
    if (is_sender) exchange.send_cells(Exchange::U1, tile.u1);
    if (t % LAB_SPAN_STEPS == 0)
      weights = {span_weights[t / LAB_SPAN_STEPS], tile.grid_position, launch.plane.size};
    if (is_only_tile) continue;
    while ((unsigned)clock() - send_cycle < EXCHANGE_LATENCY_CYCLES) continue;
    // After a timeout a warp never waits again, so the kernel always terminates.
    if (!exchange.receive_halo(is_receiver, tile.u1, tile.u2, max_poll_count)) {
      *launch.timed_out = 1;
      max_poll_count = 0;
    }
  }
  tile.store_patch(launch);
}

#define PASS_KERNEL(...) {false, __VA_ARGS__, (const void *)step_tiles_in_pass<__VA_ARGS__>}
#define RESIDENT_KERNEL(...) {true, __VA_ARGS__, (const void *)step_resident_tiles<__VA_ARGS__>}

const TileKernel tile_kernels[TILE_KERNEL_COUNT] = {
    RESIDENT_KERNEL(64, 64, 16, 4),  RESIDENT_KERNEL(64, 64, 8, 4),  RESIDENT_KERNEL(128, 64, 8, 4),
    RESIDENT_KERNEL(128, 96, 16, 8), RESIDENT_KERNEL(128, 96, 8, 8), PASS_KERNEL(64, 64, 8, 8),
    PASS_KERNEL(128, 96, 16, 8),
};

static int count_block_threads(const TileKernel *kernel) {
  return kernel->column_count / PATCH_COLUMNS * kernel->row_count / kernel->patch_row_count;
}

static dim3 compute_grid_dim(const TileKernel *kernel, const TilePlane *plane) {
  return dim3(DIVIDE_ROUND_UP(plane->column_count, kernel->column_count - 2 * kernel->halo_depth),
              DIVIDE_ROUND_UP(plane->row_count, kernel->row_count - 2 * kernel->halo_depth));
}

int count_tiles(const TileKernel *kernel, const TilePlane *plane) {
  dim3 grid = compute_grid_dim(kernel, plane);
  return grid.x * grid.y;
}

int get_max_resident_tiles(const TileKernel *kernel) {
  int supports_cooperative_launch = 0, multiprocessor_count = 0, blocks_per_multiprocessor = 0;
  cudaDeviceGetAttribute(&supports_cooperative_launch, cudaDevAttrCooperativeLaunch, 0);
  cudaDeviceGetAttribute(&multiprocessor_count, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_multiprocessor, kernel->function,
                                                count_block_threads(kernel), 0);
  return supports_cooperative_launch ? multiprocessor_count * blocks_per_multiprocessor : 0;
}

bool launch_tile_kernel(const TileKernel *kernel, const TileLaunch *launch, Error *error) {
  void *arguments[] = {(void *)launch};
  dim3 grid = compute_grid_dim(kernel, &launch->plane);
  dim3 block = count_block_threads(kernel);
  if (!kernel->is_resident)
    return gpu_check_status(cudaLaunchKernel(kernel->function, grid, block, arguments),
                            "launching a tile pass", error);
  // A cooperative launch fails, rather than deadlocks, unless all of its blocks fit at once.
  size_t exchange_bytes = count_exchange_buffer_cells(&launch->plane) * sizeof(float);
  if (!gpu_check_status(cudaMemsetAsync(launch->exchange_buffer, 0, exchange_bytes),
                        "clearing the halo exchange buffer", error))
    return false;
  return gpu_check_status(cudaLaunchCooperativeKernel(kernel->function, grid, block, arguments),
                          "launching resident tiles", error);
}

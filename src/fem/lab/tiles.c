// The tuned CUDA stepper: selects and launches the tile_kernel.cu kernels that suit the grid and the GPU.
#include <stdio.h>
#include <stdlib.h>

#include "compute/gpu.h"
#include "fem/lab/stepper.h"
#include "fem/lab/tile_kernel.h"

int lab_tile_max_poll_count = 1 << 16; // about 30 ms, far below a display GPU's 2 s watchdog timeout

typedef struct TileStepper {
  TileLaunch launch;
  const TileKernel *pass_kernel;
  const TileKernel *resident_kernel; // nullptr if the tiles do not all fit
  float *memory, *planes[2];         // planes[0] holds the current grid
} TileStepper;

// On failure or timeout, the grid in planes[0] is unchanged.
[[nodiscard]] static bool run_tile_kernel(TileStepper *stepper, const TileKernel *kernel, int64_t step,
                                          int step_count, int completed_steps, Error *error) {
  TileLaunch launch = stepper->launch;
  launch.step = step;
  launch.step_count = step_count;
  launch.weights = lab_compute_weights(&launch.constants, step);
  launch.input = stepper->planes[0];
  launch.output = stepper->planes[1];
  launch.samples += completed_steps;
  int timed_out = 0;
  if (!launch_tile_kernel(kernel, &launch, error)) return false;
  if (kernel->is_resident && (!gpu_copy(&timed_out, launch.timed_out, sizeof timed_out, error) || timed_out))
    return false;
  stepper->planes[1] = stepper->planes[0];
  stepper->planes[0] = launch.output;
  return true;
}

[[nodiscard]] static bool advance_tile_stepper(void *state, int64_t step, int step_count, float *samples,
                                               Error *error) {
  TileStepper *stepper = state;
  for (int completed_steps = 0, launch_steps; completed_steps < step_count;
       completed_steps += launch_steps, step += launch_steps) {
    const TileKernel *resident_kernel = stepper->resident_kernel;
    launch_steps =
        resident_kernel && step % resident_kernel->halo_depth == 0
            ? (step_count - completed_steps) / resident_kernel->halo_depth * resident_kernel->halo_depth
            : 0;
    if (launch_steps > 0) {
      if (run_tile_kernel(stepper, resident_kernel, step, launch_steps, completed_steps, error)) continue;
      // A shared GPU may fail to keep all tiles resident; passes do not depend on that.
      stepper->resident_kernel = nullptr;
    }
    launch_steps = MIN(step_count - completed_steps,
                       stepper->pass_kernel->halo_depth - (int)(step % stepper->pass_kernel->halo_depth));
    if (!run_tile_kernel(stepper, stepper->pass_kernel, step, launch_steps, completed_steps, error))
      return false;
  }
  return gpu_copy(samples, stepper->launch.samples, (size_t)step_count * sizeof(float), error);
}

// `time_level` is 0 for u1 and 1 for u2.
static float *get_device_row(const TileStepper *stepper, int time_level, int row) {
  const TilePlane *plane = &stepper->launch.plane;
  return stepper->planes[0] + time_level * count_plane_cells(plane) +
         (size_t)(plane->origin.row + row) * plane->column_count + plane->origin.column;
}

[[nodiscard]] static bool write_tile_row(void *state, int row, const float *u1, const float *u2,
                                         Error *error) {
  const TileStepper *stepper = state;
  size_t bytes = (size_t)stepper->launch.plane.size * sizeof(float);
  return gpu_copy(get_device_row(stepper, 0, row), u1, bytes, error) &&
         gpu_copy(get_device_row(stepper, 1, row), u2, bytes, error);
}

[[nodiscard]] static bool read_tile_row(void *state, int row, float *u1, float *u2, Error *error) {
  const TileStepper *stepper = state;
  size_t bytes = (size_t)stepper->launch.plane.size * sizeof(float);
  return gpu_copy(u1, get_device_row(stepper, 0, row), bytes, error) &&
         gpu_copy(u2, get_device_row(stepper, 1, row), bytes, error);
}

static TilePlane make_tile_plane(const LabGrid *grid) {
  Node pickup = grid->pickup;
  Node origin = {ROUND_UP(pickup.row, PATCH_MAX_ROWS) - pickup.row,
                 ROUND_UP(pickup.column, PATCH_COLUMNS) - pickup.column};
  // Rows that start on a 32-byte sector are stored without reading them first.
  return (TilePlane){ROUND_UP(origin.column + grid->size, 2 * PATCH_COLUMNS),
                     ROUND_UP(origin.row + grid->size, PATCH_MAX_ROWS), origin, grid->size, pickup};
}

// The cost model, for an H100.
constexpr int CELLS_PER_CYCLE = 13;
constexpr int EXCHANGE_CYCLES = 1700;
constexpr int LAUNCH_CYCLES = 5000;
constexpr int LOAD_STEPS = 4;

// Returns the kernel with matching `is_resident` and the minimum estimated cycles per step, or nullptr if
// none can run.
static const TileKernel *choose_tile_kernel(const TilePlane *plane, int multiprocessor_count,
                                            bool is_resident) {
  const TileKernel *best = nullptr;
  double min_cycles = INFINITY;
  for (const TileKernel *kernel = tile_kernels; kernel < tile_kernels + TILE_KERNEL_COUNT; kernel++) {
    int tile_count = count_tiles(kernel, plane);
    int wave_count = DIVIDE_ROUND_UP(tile_count, multiprocessor_count);
    double step_cycles = (double)wave_count * kernel->column_count * kernel->row_count / CELLS_PER_CYCLE;
    double halo_refresh_cycles = !is_resident     ? LAUNCH_CYCLES + LOAD_STEPS * step_cycles
                                 : tile_count > 1 ? EXCHANGE_CYCLES
                                                  : 0;
    double cycles = step_cycles + halo_refresh_cycles / kernel->halo_depth;
    if (kernel->is_resident == is_resident && cycles < min_cycles &&
        (!is_resident || tile_count <= get_max_resident_tiles(kernel))) {
      best = kernel;
      min_cycles = cycles;
    }
  }
  return best;
}

static void close_tile_stepper(void *state) {
  TileStepper *stepper = state;
  gpu_free(stepper->memory);
  free(stepper);
}

[[nodiscard]] static void *open_tile_stepper(const LabGrid *grid, const Execution *, char *description,
                                             Error *error) {
  GpuInfo gpu;
  if (!gpu_probe(&gpu, error)) return nullptr;
  TileStepper *stepper = allocate_zeroed(1, sizeof *stepper, error);
  if (!stepper) return nullptr;
  TileLaunch *launch = &stepper->launch;
  *launch = (TileLaunch){.plane = make_tile_plane(grid),
                         .constants = grid->constants,
                         .max_poll_count = lab_tile_max_poll_count};
  stepper->pass_kernel = choose_tile_kernel(&launch->plane, gpu.multiprocessor_count, false);
  stepper->resident_kernel = choose_tile_kernel(&launch->plane, gpu.multiprocessor_count, true);

  size_t cell_count = count_plane_cells(&launch->plane);
  size_t exchange_cell_count = stepper->resident_kernel ? count_exchange_buffer_cells(&launch->plane) : 0;
  stepper->memory =
      gpu_allocate((4 * cell_count + exchange_cell_count + LAB_MAX_BATCH_STEPS + 1) * sizeof(float), error);
  if (!stepper->memory) {
    close_tile_stepper(stepper);
    return nullptr;
  }
  stepper->planes[0] = stepper->memory;
  stepper->planes[1] = stepper->memory + 2 * cell_count;
  launch->exchange_buffer = stepper->memory + 4 * cell_count;
  launch->samples = launch->exchange_buffer + exchange_cell_count;
  launch->timed_out = (int *)(launch->samples + LAB_MAX_BATCH_STEPS);

  const TileKernel *kernel = stepper->resident_kernel ? stepper->resident_kernel : stepper->pass_kernel;
  snprintf(description, LAB_DESCRIPTION_SIZE, "cuda, tuned: %d x %d tiles, %d steps a %s",
           kernel->column_count, kernel->row_count, kernel->halo_depth,
           kernel->is_resident ? "swap" : "pass");
  return stepper;
}

const LabStepper lab_cuda_tile_stepper = {true,           open_tile_stepper, close_tile_stepper,
                                          write_tile_row, read_tile_row,     advance_tile_stepper};

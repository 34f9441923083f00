// Divides a raster into patches, and filters them in parallel.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/clock.h"
#include "compute/cpu_environment.h"
#include "compute/float_mode.h"
#include "compute/parallel_for.h"
#include "image/filter/backends.h"
#include "image/filter/patch.h"

constexpr int MIN_PATCH_HEIGHT = 256;

typedef struct PatchGrid {
  const FilterJob *job;
  CpuLevel level;
  FloatMode caller_float_mode;
  PatchWorkspace workspace; // for an image; each job allocates its own `rows`
  int patch_height, column_count, patch_count;
} PatchGrid;

// Lists the taps in the order of the weights, omitting those whose weights are all zero.
static void build_tap_list(const FilterJob *job, Tap *taps, PatchWorkspace *workspace) {
  const Weights *weights = &job->weights;
  const float *values = weights->factors ? job->float_factors : job->float_values;
  const int column_count = weights->factors ? 1 : weights->column_count;
  for (int i = 0; i < workspace->ring_row_count; i++) {
    if (i < ROWS_PER_PASS) workspace->phases[i] = taps;
    if (workspace->ring_row_count - i < ROWS_PER_PASS)
      workspace->phases[PHASE_COUNT - (workspace->ring_row_count - i)] = taps;
    for (int j = 0; j < column_count; j++) {
      bool has_nonzero_weight = false;
      *taps = (Tap){.row = i};
      for (int p = 0; p < PLANE_COUNT; p++)
        taps->offsets[p] = get_planar_offset(p + j * job->in.channel_count);
      for (int r = MAX(0, i - weights->row_count + 1); r < MIN(ROWS_PER_PASS, i + 1); r++) {
        taps->weights[r] = values[(i - r) * column_count + j];
        has_nonzero_weight |= taps->weights[r] != 0;
      }
      taps += has_nonzero_weight;
    }
  }
  workspace->phases[PHASE_COUNT] = taps;
}

static void compute_patch_grid(PatchGrid *grid) {
  const Raster *out = &grid->job->out;
  const int kernel_row_count = grid->job->weights.row_count;
  grid->column_count = DIVIDE_ROUND_UP(out->width * out->channel_count, PATCH_WIDTH);
  grid->patch_height =
      MAX(MIN_PATCH_HEIGHT, 16 * (kernel_row_count - 1)); // so that few rows are loaded twice
  grid->patch_count = grid->column_count * DIVIDE_ROUND_UP(out->height, grid->patch_height);
  grid->workspace.ring_row_count = MAX(kernel_row_count, ROWS_PER_PASS - 1) + ROWS_PER_PASS - 1;
}

int count_patches(const FilterJob *job) {
  PatchGrid grid = {.job = job};
  compute_patch_grid(&grid);
  return grid.patch_count;
}

static Patch get_patch(const PatchGrid *grid, size_t index) {
  const Raster *out = &grid->job->out;
  const int top = (int)index / grid->column_count * grid->patch_height;
  const int left = (int)index % grid->column_count * PATCH_WIDTH;
  return (Patch){top, left, MIN(grid->patch_height, out->height - top),
                 MIN(PATCH_WIDTH, out->width * out->channel_count - left)};
}

[[nodiscard]] static bool run_image_patch_job(void *context, size_t index, Error *error) {
  static PatchFilter *const filters[] = {LIST_LEVEL_VARIANTS(filter_patch)};
  const PatchGrid *grid = context;
  PatchWorkspace workspace = grid->workspace;
  workspace.rows =
      aligned_alloc(alignof(Planes), sizeof(Planes) * (workspace.ring_row_count + ROWS_PER_PASS));
  if (!workspace.rows) return FAIL_OUT_OF_MEMORY(error, 0);
  filters[grid->level](grid->job, &workspace, get_patch(grid, index));
  free(workspace.rows);
  return true;
}

[[nodiscard]] static bool run_matrix_patch_job(void *context, size_t index, Error *error) {
  static MatrixPatchFilter *const filters[] = {LIST_LEVEL_VARIANTS(filter_matrix_patch)};
  const PatchGrid *grid = context;
  const size_t byte_count = sizeof(MatrixRow) * (grid->job->weights.row_count + 1);
  MatrixRow *rows = aligned_alloc(alignof(MatrixRow), byte_count);
  if (!rows) return FAIL_OUT_OF_MEMORY(error, byte_count);
  memset(rows, 0, byte_count); // uninitialized subnormals past the patch's width would be slow
  float_mode_restore(grid->caller_float_mode); // workers flush subnormals, which a matrix must keep
  filters[grid->level](grid->job, rows, get_patch(grid, index));
  free(rows);
  return true;
}

bool filter_on_cpu(const FilterJob *job, FilterRun *run, Error *error) {
  PatchGrid grid = {.job = job, .caller_float_mode = float_mode_get()};
  if (!cpu_choose_level(&grid.level, error)) return false;
  compute_patch_grid(&grid);
  Tap *taps = nullptr;
  if (!raster_is_matrix(&job->in)) {
    taps = allocate_zeroed((size_t)grid.workspace.ring_row_count * job->weights.column_count, sizeof(Tap),
                           error);
    if (!taps) return false;
    build_tap_list(job, taps, &grid.workspace);
  }
  const int worker_count = run->execution.thread_count ? run->execution.thread_count : cpu_get_core_count();
  bool ok = true;
  for (int i = 0; ok && i <= run->repeat_count; i++) {
    double start_s = get_monotonic_time_s();
    ok = run_parallel_for(grid.patch_count, worker_count,
                          raster_is_matrix(&job->in) ? run_matrix_patch_job : run_image_patch_job, &grid,
                          error);
    run->filter_s = fmin(run->filter_s, get_monotonic_time_s() - start_s);
  }
  free(taps);
  return ok;
}

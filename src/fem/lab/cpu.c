// The tuned CPU stepper: schedules rows (temporal blocking) so that they stay in cache and threads rarely
// synchronize. strips.c has the kernel that steps the rows.
//
// A pass computes up to PASS_STEPS steps. Its wavefront sweeps down the grid once, each step lagging the
// previous one by one row. A wide wavefront is split into panels, in which each step lags by one vector.
//
// Each thread owns a band of rows. Without new data from adjacent bands, it can compute the first step on the
// whole band, the second on all but the outer rows, and so on: a trapezoid. Then it computes the triangle
// between its trapezoid and that of the band above.
//
//   steps ^   ______________        ______________
//         |  |   thread 0   \  1  /   thread 1    |
//         |  |_______________\__/_________________|  -> rows
#include <stdio.h>
#include <stdlib.h>

#include "compute/cpu_environment.h"
#include "compute/event_counter.h"
#include "compute/large_memory.h"
#include "compute/thread_pool.h"
#include "fem/lab/stepper.h"
#include "fem/lab/strips.h"

constexpr int PASS_STEPS = 16;
constexpr int MIN_BAND_ROWS = 2 * PASS_STEPS + 4; // so that the triangles at its two ends do not overlap
constexpr int MIN_CELLS_PER_THREAD = 16000;
// Sized so that both grids' working set, with the adjacent rows, fits a 32 kB level 1 cache.
constexpr int PANEL_COLUMNS = 768;
constexpr int WAVEFRONT_CELLS = 2048;

typedef struct Band {
  int first, end;
  StripWeights weights;
  int64_t span_index; // the span for which `weights` is valid
  uint32_t pass_count;
  EventCounter trapezoids, triangles; // the number of passes completed
} Band;

typedef struct CpuStepper {
  LabGrid grid;
  StripLayout layout;
  const StripKernel *kernel;
  ThreadPool *thread_pool;
  float *memory;
  size_t memory_bytes;
  float *grids[2]; // step number t reads grids[t % 2], and writes the other
  int64_t step;    // the index of the next step
  int step_count;  // of the thread pool's current job
  float *samples;
  int panel_count, wavefront_row_count;
  int worker_count;
  Band bands[];
} CpuStepper;

// The range of rows or vectors at a pass's first step. Each step moves its ends by their slopes.
typedef struct Region {
  int first, first_slope, end, end_slope;
} Region;

static void update_band_weights(const CpuStepper *stepper, Band *band, int64_t step) {
  if (band->span_index == step / LAB_SPAN_STEPS) return;
  band->span_index = step / LAB_SPAN_STEPS;
  LabWeights w = lab_compute_weights(&stepper->grid.constants, step);
  const StripLayout *layout = &stepper->layout;
  float boundary_row_weight = (float)lab_count_adjacent_sides(0, layout->size) * w.side;
  band->weights.past = w.past;
  band->weights.centre_only_at_sides = w.centre == 0;
  for (int k = 0; k < layout->width; k++)
    for (int column = k, offset = k * layout->lane_count; column < layout->size;
         column += layout->width, offset++) {
      band->weights.neighbour[offset] = w.neighbour;
      band->weights.centre[offset] =
          w.centre + (float)lab_count_adjacent_sides(column, layout->size) * w.side;
      band->weights.boundary_row_centre[offset] = band->weights.centre[offset] + boundary_row_weight;
    }
}

static Range get_range_at_step(Region region, int t) {
  return (Range){region.first + t * region.first_slope, region.end + t * region.end_slope};
}

// A row is cyclic: its last vector is adjacent to its first. The first panel therefore shrinks at both ends,
// and the last panel extends past the end of the row to cover the gap.
static Region get_wavefront_panel_bounds(const CpuStepper *stepper, int index) {
  int width = stepper->layout.width;
  int panel_count = stepper->panel_count;
  if (panel_count == 1) return (Region){0, 0, width, 0};
  Region panel = {width * index / panel_count + PASS_STEPS / 2, -1,
                  width * (index + 1) / panel_count + PASS_STEPS / 2, -1};
  if (index == 0) {
    panel.first = 0;
    panel.first_slope = 1;
  }
  if (index == panel_count - 1) {
    panel.end = width;
    panel.end_slope = 1;
  }
  return panel;
}

static void step_rectangle(const CpuStepper *stepper, const Band *band, int64_t step, StripStep *strip_step,
                           Range vectors) {
  if (vectors.first >= vectors.end) return;
  strip_step->vectors = vectors;
  strip_step->u1 = stepper->grids[step & 1];
  strip_step->u2 = stepper->grids[(step + 1) & 1];
  stepper->kernel->step_rows(&stepper->layout, &band->weights, strip_step);
  Node pickup = stepper->grid.pickup;
  if (range_contains(strip_step->rows, pickup.row) &&
      range_contains(vectors, pickup.column % stepper->layout.width))
    stepper->samples[step - stepper->step] =
        strip_step
            ->u2[pickup.row * stepper->layout.stride + get_column_offset(&stepper->layout, pickup.column)];
}

// Before the wavefront reaches rows that `below` writes, waits for that band's triangle of the previous pass.
static void step_region_in_wavefront(const CpuStepper *stepper, const Band *band, Region region, int64_t step,
                                     int step_count, Band *below) {
  int row_count = stepper->wavefront_row_count;
  int width = stepper->layout.width;
  // Each step prefetches an equal part of the next wavefront's rows, which hides the memory latency.
  ptrdiff_t prefetch_bytes = row_count * stepper->layout.stride * (ptrdiff_t)sizeof(float) / step_count;
  StripStep strip_step = {.prefetch_stride = DIVIDE_ROUND_UP(prefetch_bytes, width)};
  for (int wavefront_row = region.first;
       wavefront_row < region.end + (step_count - 1) * (1 + region.end_slope); wavefront_row += row_count) {
    if (below && wavefront_row + row_count + PASS_STEPS >= region.end)
      event_counter_spin_until(&below->triangles, band->pass_count - 1);
    int prefetch_row = MAX(0, MIN(wavefront_row + row_count + 1, region.end - 2 * row_count));
    for (int i = 0; i < stepper->panel_count; i++) {
      Region panel = get_wavefront_panel_bounds(stepper, i);
      strip_step.prefetch_start = (const char *)(stepper->grids[0] + prefetch_row * stepper->layout.stride);
      for (int t = 0; t < step_count; t++, strip_step.prefetch_start += prefetch_bytes) {
        Range region_rows = get_range_at_step(region, t);
        Range vectors = get_range_at_step(panel, t);
        strip_step.rows = (Range){MAX(region_rows.first, wavefront_row - t),
                                  MIN(region_rows.end, wavefront_row - t + row_count)};
        step_rectangle(stepper, band, step + t, &strip_step, (Range){vectors.first, MIN(vectors.end, width)});
        step_rectangle(stepper, band, step + t, &strip_step, (Range){0, vectors.end - width});
      }
    }
  }
}

static void step_row_band(void *context, int worker_index) {
  CpuStepper *stepper = context;
  Band *band = &stepper->bands[worker_index];
  Band *above = worker_index > 0 ? band - 1 : nullptr;
  Band *below = worker_index + 1 < stepper->worker_count ? band + 1 : nullptr;
  for (int64_t step = stepper->step, end = step + stepper->step_count; step < end;) {
    int step_count = lab_count_steps_in_span(step, (int)MIN(end - step, PASS_STEPS));
    update_band_weights(stepper, band, step);
    band->pass_count++;
    step_region_in_wavefront(stepper, band, (Region){band->first, above ? 1 : 0, band->end, below ? -1 : 0},
                             step, step_count, below);
    event_counter_publish(&band->trapezoids, band->pass_count);
    if (above) {
      event_counter_spin_until(&above->trapezoids, band->pass_count);
      step_region_in_wavefront(stepper, band, (Region){band->first, -1, band->first, 1}, step, step_count,
                               nullptr);
      event_counter_publish(&band->triangles, band->pass_count);
    }
    step += step_count;
  }
}

[[nodiscard]] static bool advance_cpu_stepper(void *state, int64_t step, int step_count, float *samples,
                                              Error *) {
  CpuStepper *stepper = state;
  stepper->step_count = step_count;
  stepper->samples = samples;
  thread_pool_run(stepper->thread_pool, step_row_band, stepper);
  stepper->step = step + step_count;
  return true;
}

// `time_level` is 0 for u1 and 1 for u2.
static float *get_cell_address(const CpuStepper *stepper, int time_level, int row, int column) {
  return stepper->grids[(stepper->step + time_level) & 1] + row * stepper->layout.stride +
         get_column_offset(&stepper->layout, column);
}

[[nodiscard]] static bool write_cpu_row(void *state, int row, const float *u1, const float *u2, Error *) {
  const CpuStepper *stepper = state;
  for (int j = 0; j < stepper->grid.size; j++) {
    *get_cell_address(stepper, 0, row, j) = u1[j];
    *get_cell_address(stepper, 1, row, j) = u2[j];
  }
  return true;
}

[[nodiscard]] static bool read_cpu_row(void *state, int row, float *u1, float *u2, Error *) {
  const CpuStepper *stepper = state;
  for (int j = 0; j < stepper->grid.size; j++) {
    u1[j] = *get_cell_address(stepper, 0, row, j);
    u2[j] = *get_cell_address(stepper, 1, row, j);
  }
  return true;
}

static int choose_worker_count(int size, int thread_count) {
  int default_count = MIN(cpu_get_core_count(), size * size / MIN_CELLS_PER_THREAD);
  return MAX(1, MIN(thread_count ? thread_count : default_count, size / MIN_BAND_ROWS));
}

double lab_estimate_cpu_cells_per_s(int size, int thread_count) {
  static const double cells_per_core_s[CPU_LEVEL_COUNT] = {5e9, 10e9, 14e9};
  int worker_count = choose_worker_count(size, thread_count);
  int core_count = cpu_get_core_count();
  // Scaling is sublinear because bands become thin and some cores are hyperthreads.
  return cells_per_core_s[cpu_detect_level()] * pow(MIN(worker_count, core_count), 0.65);
}

// One allocation holds the two grids, followed by each band's weights.
[[nodiscard]] static bool allocate_grids_and_bands(CpuStepper *stepper, Error *error) {
  int size = stepper->grid.size;
  int lane_count = stepper->kernel->lane_count;
  int width = DIVIDE_ROUND_UP(size, lane_count);
  stepper->layout = make_strip_layout(size, lane_count, width);
  ptrdiff_t row_floats = stepper->layout.stride / 2;
  stepper->panel_count = DIVIDE_ROUND_UP(width * lane_count, PANEL_COLUMNS);
  stepper->wavefront_row_count =
      stepper->kernel->block_row_count *
      MAX(1, WAVEFRONT_CELLS / (stepper->kernel->block_row_count * width * lane_count));
  if (size * size <= 2 * WAVEFRONT_CELLS)
    stepper->wavefront_row_count = size + PASS_STEPS; // the whole grid fits in cache
  stepper->memory_bytes = (size_t)((2 * (size + 2) + 3 * stepper->worker_count) * row_floats) * sizeof(float);
  stepper->memory = allocate_pages(stepper->memory_bytes, error);
  if (!stepper->memory) return false;
  stepper->grids[0] = stepper->memory + 2 * row_floats;
  stepper->grids[1] = stepper->memory + 3 * row_floats;

  for (int i = 0; i < stepper->worker_count; i++) {
    Band *band = &stepper->bands[i];
    float *tables = stepper->memory + (2 * (size + 2) + 3 * i) * row_floats;
    band->weights = (StripWeights){
        .neighbour = tables, .centre = tables + row_floats, .boundary_row_centre = tables + 2 * row_floats};
    band->span_index = -1;
    // The first band has no triangle to compute, so it gets PASS_STEPS / 2 extra rows.
    band->first = i == 0 ? 0 : band[-1].end;
    band->end =
        i + 1 == stepper->worker_count ? size : size * (i + 1) / stepper->worker_count + PASS_STEPS / 2;
  }
  return true;
}

static void close_cpu_stepper(void *state) {
  CpuStepper *stepper = state;
  thread_pool_destroy(stepper->thread_pool);
  free_pages(stepper->memory, stepper->memory_bytes);
  free(stepper);
}

[[nodiscard]] static void *open_cpu_stepper(const LabGrid *grid, const Execution *execution,
                                            char *description, Error *error) {
  static const StripKernel *const kernels[] = {LIST_LEVEL_VARIANTS(&strip_kernel)};
  CpuLevel level;
  if (!cpu_choose_level(&level, error)) return nullptr;
  int worker_count = choose_worker_count(grid->size, execution->thread_count);
  CpuStepper *stepper = allocate_zeroed(1, sizeof *stepper + (size_t)worker_count * sizeof(Band), error);
  if (!stepper) return nullptr;
  *stepper = (CpuStepper){.grid = *grid, .kernel = kernels[level], .worker_count = worker_count};
  if (allocate_grids_and_bands(stepper, error))
    stepper->thread_pool = thread_pool_create(worker_count, error);
  if (!stepper->thread_pool) {
    close_cpu_stepper(stepper);
    return nullptr;
  }
  snprintf(description, LAB_DESCRIPTION_SIZE, "cpu, %s, %d thread%s", cpu_level_names[level], worker_count,
           worker_count == 1 ? "" : "s");
  return stepper;
}

const LabStepper lab_cpu_stepper = {true,          open_cpu_stepper, close_cpu_stepper,
                                    write_cpu_row, read_cpu_row,     advance_cpu_stepper};

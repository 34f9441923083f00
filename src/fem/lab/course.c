// The CUDA stepper that --threads, --blocks and --split select.
#include <stdio.h>
#include <stdlib.h>

#include "compute/gpu.h"
#include "fem/lab/course_kernel.h"
#include "fem/lab/stepper.h"

typedef struct CourseStepper {
  LabConstants constants;
  CourseStep step;
  int block_count, thread_count;
  float *memory, *samples, *u, *u1, *u2;
} CourseStepper;

[[nodiscard]] static bool advance_course_stepper(void *state, int64_t step, int step_count, float *samples,
                                                 Error *error) {
  CourseStepper *stepper = state;
  for (int t = 0; t < step_count; t++) {
    CourseStep next = stepper->step;
    next.u = stepper->u;
    next.u1 = stepper->u1;
    next.u2 = stepper->u2;
    next.sample = stepper->samples + t;
    next.weights = lab_compute_weights(&stepper->constants, step + t);
    if (!course_launch_step(&next, stepper->block_count, stepper->thread_count, error)) return false;
    stepper->u = stepper->u2;
    stepper->u2 = stepper->u1;
    stepper->u1 = next.u;
  }
  return gpu_copy(samples, stepper->samples, (size_t)step_count * sizeof(float), error);
}

[[nodiscard]] static bool write_course_row(void *state, int row, const float *u1, const float *u2,
                                           Error *error) {
  const CourseStepper *stepper = state;
  size_t n = (size_t)stepper->step.nodes_per_side;
  return gpu_copy(stepper->u1 + row * n, u1, n * sizeof(float), error) &&
         gpu_copy(stepper->u2 + row * n, u2, n * sizeof(float), error);
}

[[nodiscard]] static bool read_course_row(void *state, int row, float *u1, float *u2, Error *error) {
  const CourseStepper *stepper = state;
  size_t n = (size_t)stepper->step.nodes_per_side;
  return gpu_copy(u1, stepper->u1 + row * n, n * sizeof(float), error) &&
         gpu_copy(u2, stepper->u2 + row * n, n * sizeof(float), error);
}

// Returns the divisor of `block_count` that makes the tiles closest to square.
static int choose_tile_column_count(int block_count) {
  int column_count = (int)sqrt(block_count);
  while (block_count % column_count) column_count--;
  return column_count;
}

static void close_course_stepper(void *state) {
  CourseStepper *stepper = state;
  gpu_free(stepper->memory);
  free(stepper);
}

[[nodiscard]] static void *open_course_stepper(const LabGrid *grid, const Execution *execution,
                                               char *description, Error *error) {
  CourseStepper *stepper = allocate_zeroed(1, sizeof *stepper, error);
  if (!stepper) return nullptr;
  stepper->constants = grid->constants;
  stepper->block_count = execution->block_count ? execution->block_count : 1;
  stepper->thread_count = execution->thread_count ? execution->thread_count : DEFAULT_BLOCK_THREADS;
  stepper->step = (CourseStep){.nodes_per_side = grid->size,
                               .pickup = grid->pickup,
                               .gain = grid->membrane->gain,
                               .split = execution->split ? execution->split : SPLIT_ROWS,
                               .tile_column_count = choose_tile_column_count(stepper->block_count)};

  size_t cell_count = (size_t)grid->size * (size_t)grid->size;
  stepper->memory = gpu_allocate((3 * cell_count + LAB_MAX_BATCH_STEPS) * sizeof(float), error);
  if (!stepper->memory) {
    close_course_stepper(stepper);
    return nullptr;
  }
  stepper->u = stepper->memory;
  stepper->u1 = stepper->u + cell_count;
  stepper->u2 = stepper->u1 + cell_count;
  stepper->samples = stepper->u2 + cell_count;
  snprintf(description, LAB_DESCRIPTION_SIZE, "cuda, %d x %d threads by %s", stepper->block_count,
           stepper->thread_count, split_names[stepper->step.split]);
  return stepper;
}

const LabStepper lab_cuda_course_stepper = {
    false,           open_course_stepper,   close_course_stepper, write_course_row,
    read_course_row, advance_course_stepper};

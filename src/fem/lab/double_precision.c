#include "fem/lab/double_precision.h"

#include <stdio.h>
#include <stdlib.h>

#include "compute/float_mode.h"
#include "compute/large_memory.h"
#include "fem/lab/stepper.h"

static void step_double_grid(LabMembrane membrane, double *restrict u, const double *u1, const double *u2) {
  const int n = membrane.nodes_per_side;
  for (int row = 0; row < n; row++) {
    const bool is_side = row == 0 || row == n - 1;
    for (int index = row * n + 1; !is_side && index < (row + 1) * n - 1; index++)
      u[index] = compute_interior_node_in_double(&membrane, u1, u2, index);
    for (int column = 0; column < n; column += is_side ? 1 : n - 1)
      u[row * n + column] = compute_node_in_double(&membrane, u1, u2, (Node){row, column});
  }
}

[[nodiscard]] static bool advance_double_stepper(void *state, int64_t, int step_count, float *samples,
                                                 Error *) {
  DoublePrecisionStepper *stepper = state;
  const LabMembrane *membrane = &stepper->membrane;
  const FloatMode mode = float_mode_flush_denormals();
  for (int t = 0; t < step_count; t++) {
    step_double_grid(*membrane, stepper->u, stepper->u1, stepper->u2);
    samples[t] = (float)stepper->u[membrane->pickup.row * membrane->nodes_per_side + membrane->pickup.column];
    rotate_double_grids(stepper);
  }
  float_mode_restore(mode);
  return true;
}

[[nodiscard]] static bool write_double_row(void *state, int row, const float *u1, const float *u2, Error *) {
  const DoublePrecisionStepper *stepper = state;
  const int n = stepper->membrane.nodes_per_side;
  for (int j = 0; j < n; j++) {
    stepper->u1[row * n + j] = u1[j];
    stepper->u2[row * n + j] = u2[j];
  }
  return true;
}

[[nodiscard]] static bool read_double_row(void *state, int row, float *u1, float *u2, Error *) {
  const DoublePrecisionStepper *stepper = state;
  const int n = stepper->membrane.nodes_per_side;
  for (int j = 0; j < n; j++) {
    u1[j] = (float)stepper->u1[row * n + j];
    u2[j] = (float)stepper->u2[row * n + j];
  }
  return true;
}

static void close_double_stepper(void *state) {
  DoublePrecisionStepper *stepper = state;
  free_pages(stepper->memory, 3 * lab_count_cells(&stepper->membrane) * sizeof(double));
  free(stepper);
}

[[nodiscard]] static void *open_double_stepper(const LabGrid *grid, const Execution *execution,
                                               char *description, Error *error) {
  const size_t cell_count = lab_count_cells(grid->membrane);
  DoublePrecisionStepper *stepper = allocate_zeroed(1, sizeof *stepper, error);
  if (!stepper) return nullptr;
  double *memory = allocate_pages(3 * cell_count * sizeof(double), error);
  if (!memory) {
    free(stepper);
    return nullptr;
  }
  *stepper = (DoublePrecisionStepper){*grid->membrane, *execution,          memory,
                                      memory,          memory + cell_count, memory + 2 * cell_count};
  snprintf(description, LAB_DESCRIPTION_SIZE, "%s, in double", backend_names[execution->backend]);
  return stepper;
}

const LabStepper lab_double_stepper = {
    false,           open_double_stepper,   close_double_stepper, write_double_row,
    read_double_row, advance_double_stepper};

#ifdef WITH_CUDA
const LabStepper lab_cuda_double_stepper = {
    false,           open_double_stepper,          close_double_stepper, write_double_row,
    read_double_row, advance_double_stepper_on_gpu};
#endif

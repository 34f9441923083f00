// The reference: the membrane's three rules, one node after another.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute/float_mode.h"
#include "compute/large_memory.h"
#include "fem/lab/stepper.h"

// Padding between the grids: some CPUs stall on a load at a power-of-two distance from the last store.
constexpr int GRID_PADDING_FLOATS = 272;

typedef struct SerialStepper {
  LabGrid grid;
  size_t memory_bytes;
  float *memory, *u1, *u2;
} SerialStepper;

// Each new value replaces u2, which no other node reads.
static void step_interior(int n, const float u1[n][n], float u[n][n], LabWeights w) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      float neighbour_sum = (u1[i - 1][j] + u1[i][j - 1]) + (u1[i][j + 1] + u1[i + 1][j]);
      u[i][j] = LAB_CELL(w.neighbour, neighbour_sum, w.past, u[i][j], w.centre, u1[i][j]);
    }
}

static void step_sides(int n, float u[n][n], double gain) {
  for (int k = 1; k < n - 1; k++) {
    u[0][k] = (float)(gain * u[1][k]);
    u[n - 1][k] = (float)(gain * u[n - 2][k]);
    u[k][0] = (float)(gain * u[k][1]);
    u[k][n - 1] = (float)(gain * u[k][n - 2]);
  }
}

static void step_corners(int n, float u[n][n], double gain) {
  u[0][0] = (float)(gain * u[1][0]);
  u[n - 1][0] = (float)(gain * u[n - 2][0]);
  u[0][n - 1] = (float)(gain * u[0][n - 2]);
  u[n - 1][n - 1] = (float)(gain * u[n - 1][n - 2]);
}

[[nodiscard]] static bool advance_serial_stepper(void *state, int64_t step, int step_count, float *samples,
                                                 Error *) {
  SerialStepper *stepper = state;
  const LabGrid *grid = &stepper->grid;
  int n = grid->size;
  FloatMode mode = float_mode_flush_denormals();
  for (int t = 0; t < step_count; t++) {
    float (*u)[n] = (void *)stepper->u2;
    step_interior(n, (const void *)stepper->u1, u, lab_compute_weights(&grid->constants, step + t));
    step_sides(n, u, grid->membrane->gain);
    step_corners(n, u, grid->membrane->gain);
    samples[t] = u[grid->pickup.row][grid->pickup.column];
    stepper->u2 = stepper->u1;
    stepper->u1 = u[0];
  }
  float_mode_restore(mode);
  return true;
}

[[nodiscard]] static bool write_serial_row(void *state, int row, const float *u1, const float *u2, Error *) {
  SerialStepper *stepper = state;
  size_t n = (size_t)stepper->grid.size;
  memcpy(stepper->u1 + row * n, u1, n * sizeof(float));
  memcpy(stepper->u2 + row * n, u2, n * sizeof(float));
  return true;
}

[[nodiscard]] static bool read_serial_row(void *state, int row, float *u1, float *u2, Error *) {
  const SerialStepper *stepper = state;
  size_t n = (size_t)stepper->grid.size;
  memcpy(u1, stepper->u1 + row * n, n * sizeof(float));
  memcpy(u2, stepper->u2 + row * n, n * sizeof(float));
  return true;
}

static void close_serial_stepper(void *state) {
  SerialStepper *stepper = state;
  free_pages(stepper->memory, stepper->memory_bytes);
  free(stepper);
}

[[nodiscard]] static void *open_serial_stepper(const LabGrid *grid, const Execution *, char *description,
                                               Error *error) {
  SerialStepper *stepper = allocate_zeroed(1, sizeof *stepper, error);
  if (!stepper) return nullptr;
  size_t cell_count = (size_t)grid->size * (size_t)grid->size;
  *stepper =
      (SerialStepper){.grid = *grid, .memory_bytes = (2 * cell_count + GRID_PADDING_FLOATS) * sizeof(float)};
  stepper->memory = allocate_pages(stepper->memory_bytes, error);
  if (!stepper->memory) {
    close_serial_stepper(stepper);
    return nullptr;
  }
  stepper->u1 = stepper->memory;
  stepper->u2 = stepper->memory + cell_count + GRID_PADDING_FLOATS;
  snprintf(description, LAB_DESCRIPTION_SIZE, "serial");
  return stepper;
}

const LabStepper lab_serial_stepper = {
    false,           open_serial_stepper,   close_serial_stepper, write_serial_row,
    read_serial_row, advance_serial_stepper};

// The interface that each back end of the lab membrane implements. Only lab.c calls it.
#pragma once

#include "compute/backend.h"
#include "fem/lab/cell.h"

// A stepper's grid: the whole membrane or, with `has_folded_sides`, only its interior.
typedef struct LabGrid {
  int size;
  Node pickup;
  LabConstants constants;
  const LabMembrane *membrane;
} LabGrid;

constexpr int LAB_DESCRIPTION_SIZE = 128;

typedef struct LabStepper {
  bool has_folded_sides; // the side nodes are folded into the weights: see LabWeights

  // Returns a state with zero displacement, or nullptr. `description` has LAB_DESCRIPTION_SIZE bytes.
  void *(*open)(const LabGrid *grid, const Execution *execution, char *description, Error *error);
  void (*close)(void *state);

  bool (*write_row)(void *state, int row, const float *u1, const float *u2, Error *error);
  bool (*read_row)(void *state, int row, float *u1, float *u2, Error *error);

  // Computes `step_count` steps, at most LAB_MAX_BATCH_STEPS, starting at index `step`.
  bool (*advance)(void *state, int64_t step, int step_count, float *samples, Error *error);
} LabStepper;

extern const LabStepper lab_serial_stepper, lab_cpu_stepper, lab_cuda_course_stepper, lab_cuda_tile_stepper,
    lab_double_stepper, lab_cuda_double_stepper;

// The estimated throughput of lab_cpu_stepper. A `thread_count` of 0 selects the default.
double lab_estimate_cpu_cells_per_s(int size, int thread_count);

// How many times lab_cuda_tile_stepper polls for a halo before it falls back to passes. Tests lower it.
extern int lab_tile_max_poll_count;

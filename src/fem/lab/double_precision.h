// The double-precision stepper, for constants at which float is inaccurate: see lab_needs_double().
#pragma once

#include "compute/backend.h"
#include "fem/lab/membrane.h"

BEGIN_C_API

typedef struct DoublePrecisionStepper {
  LabMembrane membrane;
  Execution execution;
  double *memory, *u, *u1, *u2; // on the host
} DoublePrecisionStepper;

// Returns the new value of the interior node at row-major `index`.
SHARED_INLINE double compute_interior_node_in_double(const LabMembrane *membrane, const double *u1,
                                                     const double *u2, int index) {
  const int n = membrane->nodes_per_side;
  const double laplacian = u1[index - n] + u1[index + n] + u1[index - 1] + u1[index + 1] - 4 * u1[index];
  return (membrane->rho * laplacian + 2 * u1[index] - (1 - membrane->eta) * u2[index]) *
         (1 / (1 + membrane->eta));
}

// Returns the new value of `node`, which may be a side or a corner.
SHARED_INLINE double compute_node_in_double(const LabMembrane *membrane, const double *u1, const double *u2,
                                            Node node) {
  const LabCellReference reference = lab_map_to_interior(membrane, node);
  return reference.factor *
         compute_interior_node_in_double(
             membrane, u1, u2,
             (reference.cell.row + 1) * membrane->nodes_per_side + reference.cell.column + 1);
}

SHARED_INLINE void rotate_double_grids(DoublePrecisionStepper *stepper) {
  double *newest = stepper->u;
  stepper->u = stepper->u2;
  stepper->u2 = stepper->u1;
  stepper->u1 = newest;
}

// Implements LabStepper.advance. Each call copies the grids to the GPU and back.
[[nodiscard]] bool advance_double_stepper_on_gpu(void *state, int64_t step, int step_count, float *samples,
                                                 Error *error);

END_C_API

// The textbook kernel: one launch per step, with the decomposition that the user chose.
#pragma once

#include "compute/backend.h"
#include "fem/lab/cell.h"

BEGIN_C_API

typedef struct CourseStep {
  int nodes_per_side;
  float *u;             // all pointers are device pointers
  const float *u1, *u2; // nodes_per_side x nodes_per_side, row-major
  float *sample;
  Node pickup;
  LabWeights weights;
  double gain;
  Split split;
  int tile_column_count; // for SPLIT_TILES: a divisor of the number of blocks
} CourseStep;

[[nodiscard]] bool course_launch_step(const CourseStep *step, int block_count, int thread_count,
                                      Error *error);

END_C_API

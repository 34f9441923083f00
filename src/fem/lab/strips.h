// The CPU's memory layout of a grid, and the kernel that steps its rows.
//
// A row is cut into as many strips as a vector has lanes, and vector k holds cell k of every strip. A cell's
// four neighbours are then the same lane of four other vectors: every load is aligned, and only the ends of a
// row need a shuffle. Cells past the end of the last strip have zero weights, and so stay at rest.
#pragma once

#include "compute/vector.h"
#include "fem/lab/cell.h"

typedef struct StripLayout {
  int size;         // cells per side
  int lane_count;   // also the number of strips
  int width;        // vectors in a row
  int side_vector;  // the index of the vector that holds a row's last cell
  ptrdiff_t stride; // floats between rows; a row of zeros precedes and follows the grid
} StripLayout;

// An odd number of cache lines in a row spreads each column over all of the cache's sets. The rows of the two
// grids alternate.
static inline StripLayout make_strip_layout(int size, int lane_count, int width) {
  return (StripLayout){size, lane_count, width, (size - 1) % width,
                       2 * 16 * (DIVIDE_ROUND_UP(width * lane_count, 16) | 1)};
}

static inline int get_column_offset(const StripLayout *layout, int column) {
  return column % layout->width * layout->lane_count + column / layout->width;
}

// LabWeights expanded to one value per cell, in the layout of a row.
typedef struct StripWeights {
  float past;
  bool centre_only_at_sides; // as at rho = 0.5
  float *neighbour, *centre;
  float *boundary_row_centre; // for the first and last rows
} StripWeights;

// The half-open interval [first, end).
typedef struct Range {
  int first, end;
} Range;

static inline bool range_contains(Range range, int index) {
  return range.first <= index && index < range.end;
}

typedef struct StripStep {
  const float *u1;
  float *u2; // the new values replace it
  Range rows, vectors;
  // At vector k, the kernel prefetches the address prefetch_start + k * prefetch_stride.
  const char *prefetch_start;
  ptrdiff_t prefetch_stride;
} StripStep;

typedef struct StripKernel {
  int lane_count;
  int block_row_count;
  void (*step_rows)(const StripLayout *layout, const StripWeights *weights, const StripStep *step);
} StripKernel;

extern const StripKernel LIST_LEVEL_VARIANTS(strip_kernel);

// The CPU filters an image in patches, each narrow enough for its rows to stay in cache as floats.
//
// A row is a flat array of samples, with adjacent pixels `channel_count` apart, so one code path serves all
// image formats. Sample i is stored as a float in plane i % 4. Bytes are then packed and unpacked by shifts
// within a word, and alpha has its own planes, which only a blur of a translucent image filters.
// A matrix has the same patches, with plain rows of doubles.
#pragma once

#include "compute/vector.h"
#include "image/filter/pixel.h"

constexpr int PLANE_COUNT = RASTER_MAX_CHANNELS;
constexpr int PATCH_PLANE_WIDTH = 256; // in floats
constexpr int PATCH_WIDTH = PLANE_COUNT * PATCH_PLANE_WIDTH;
// In floats. It includes the halo of the widest kernel, and is an odd number of cache lines.
constexpr int PLANE_STRIDE = PATCH_PLANE_WIDTH + 21 * 16;
constexpr int ROWS_PER_PASS = 4; // output rows that share each load of a sample
constexpr int PHASE_COUNT = 2 * ROWS_PER_PASS - 1;
static_assert(PLANE_STRIDE >= PATCH_PLANE_WIDTH + MAX_WEIGHTS_ACROSS + 16,
              "a plane must hold the kernel's halo");

typedef struct Planes {
  alignas(64) float values[PLANE_COUNT][PLANE_STRIDE];
} Planes;

// The offset of a row's sample from the start of its Planes, in floats.
SHARED_INLINE int get_planar_offset(unsigned sample_index) {
  return (int)(sample_index % PLANE_COUNT * PLANE_STRIDE + sample_index / PLANE_COUNT);
}

// A rectangle of job->out. `left` and `width` are in samples, and `left` is a multiple of PLANE_COUNT.
typedef struct Patch {
  int top, left, height, width;
} Patch;

// An input row, the offset of the sample for each plane's first sum, and its weight in each output row.
typedef struct Tap {
  int row, offsets[PLANE_COUNT];
  float weights[ROWS_PER_PASS];
} Tap;

// The taps of phase 0 apply only to the top output row. Each later phase adds a row until all ROWS_PER_PASS
// are active, and each phase after that removes one.
typedef struct PatchWorkspace {
  const Tap *phases[PHASE_COUNT + 1];
  int ring_row_count;
  Planes *rows; // the ring buffer, followed by ROWS_PER_PASS scratch rows
} PatchWorkspace;

typedef void PatchFilter(const FilterJob *job, const PatchWorkspace *workspace, Patch patch);
PatchFilter LIST_LEVEL_VARIANTS(filter_patch);

typedef struct MatrixRow {
  alignas(64) double entries[PATCH_WIDTH + MAX_WEIGHTS_ACROSS];
} MatrixRow;

// `rows` is a ring buffer with one row for each row of the weights, followed by one scratch row. Sums past
// the patch's width are computed from stale entries, and discarded.
typedef void MatrixPatchFilter(const FilterJob *job, MatrixRow *rows, Patch patch);
MatrixPatchFilter LIST_LEVEL_VARIANTS(filter_matrix_patch);

// The tuned kernels: each block holds a tile of the grid in registers, and computes many steps on it.
//
// A tile is the cells that its block owns, plus a surrounding halo. Each step invalidates one more ring of
// the halo, so after `halo_depth` steps the halo must be refreshed, in one of two ways:
//
//   passes    The launch ends, and the next one reads the grid from memory again.
//   resident  All tiles run concurrently, and exchange halos through a buffer without leaving the kernel.
#pragma once

#include "fem/lab/cell.h"

BEGIN_C_API

// A thread holds a patch of PATCH_COLUMNS columns, and PATCH_MAX_ROWS rows or half as many.
constexpr int PATCH_COLUMNS = 4;
constexpr int PATCH_MAX_ROWS = 8;

// The grid is padded to a plane of whole patches, aligned so that the pickup is the first cell of its patch.
typedef struct TilePlane {
  int column_count, row_count;
  Node origin; // of the grid
  int size;    // of the grid
  Node pickup; // in the grid
} TilePlane;

SHARED_INLINE size_t count_plane_cells(const TilePlane *plane) {
  return (size_t)plane->row_count * (size_t)plane->column_count;
}

// The halo exchange buffer has two slots for each patch's u1 and u2. It interleaves patches so that accesses
// coalesce.
constexpr int INTERLEAVED_PATCH_COUNT = 8;
SHARED_INLINE size_t count_exchange_buffer_cells(const TilePlane *plane) {
  return 4 *
         ROUND_UP(count_plane_cells(plane), (size_t)INTERLEAVED_PATCH_COUNT * PATCH_MAX_ROWS * PATCH_COLUMNS);
}

typedef struct TileKernel {
  bool is_resident;
  int column_count, row_count; // of a tile, halo included
  int halo_depth, patch_row_count;
  const void *function;
} TileKernel;

constexpr int TILE_KERNEL_COUNT = 7;
extern const TileKernel tile_kernels[TILE_KERNEL_COUNT];

typedef struct TileLaunch {
  TilePlane plane;
  // A pass computes at most `halo_depth` steps, within one span. A resident launch begins and ends at a
  // multiple of `halo_depth`.
  int64_t step;
  int step_count;
  LabConstants constants;
  LabWeights weights; // for the first step
  // Device pointers. `input` and `output` each hold a plane of u1 and then a plane of u2.
  const float *input;
  float *output, *samples;
  float *exchange_buffer; // this and the following fields are for resident launches
  int max_poll_count;     // polls of `exchange_buffer` before a timeout
  int *timed_out;         // set on a timeout, which invalidates `output` and `samples`
} TileLaunch;

int count_tiles(const TileKernel *kernel, const TilePlane *plane);

// The number of tiles of `kernel` that fit on the GPU concurrently; 0 without cooperative launch support.
int get_max_resident_tiles(const TileKernel *kernel);

[[nodiscard]] bool launch_tile_kernel(const TileKernel *kernel, const TileLaunch *launch, Error *error);

END_C_API

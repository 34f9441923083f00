// A thread's patch of cells, and how a block steps its patches without global memory accesses: left and
// right neighbours come by warp shuffle, upper and lower ones through shared memory.
#pragma once

#include "fem/lab/tile_kernel.h"

template <int ROWS>
struct Patch {
  float values[ROWS][PATCH_COLUMNS];
  __device__ float4 get_row(int i) const { return {values[i][0], values[i][1], values[i][2], values[i][3]}; }
  __device__ void set_row(int i, float4 v) {
    values[i][0] = v.x;
    values[i][1] = v.y;
    values[i][2] = v.z;
    values[i][3] = v.w;
  }
};

// Per-cell weights, so that the grid's sides need no branch. They are zero outside the grid.
template <int ROWS>
struct CellWeights {
  Patch<ROWS> neighbour, centre;
  float past;

  __device__ CellWeights(LabWeights w, Node corner, int size) : past(w.past) {
    FOR_UNROLLED(i, ROWS) FOR_UNROLLED(j, PATCH_COLUMNS) {
      int row = corner.row + i, column = corner.column + j;
      float inside_mask =
          (float)((unsigned)row < (unsigned)size) * (float)((unsigned)column < (unsigned)size);
      float row_centre = w.centre + (float)lab_count_adjacent_sides(row, size) * w.side;
      neighbour.values[i][j] = inside_mask * w.neighbour;
      centre.values[i][j] =
          inside_mask * (row_centre + (float)lab_count_adjacent_sides(column, size) * w.side);
    }
  }
  __device__ float compute_cell(int i, int j, float neighbour_sum, float u1, float u2) const {
    return LAB_CELL(neighbour.values[i][j], neighbour_sum, past, u2, centre.values[i][j], u1);
  }
};

// Weights for a tile that touches no side. They are faster than CellWeights: a multiply-add needs two cycles
// to read three registers, and uniform weights occupy no register.
template <bool WITH_CENTRE>
struct UniformWeights {
  LabWeights w;
  __device__ float compute_cell(int, int, float neighbour_sum, float u1, float u2) const {
    return WITH_CENTRE ? LAB_CELL(w.neighbour, neighbour_sum, w.past, u2, w.centre, u1)
                       : LAB_CELL_WITHOUT_CENTRE(w.neighbour, neighbour_sum, w.past, u2);
  }
};

// The top and bottom rows of each patch of a block. Steps alternate between two instances, so that one
// barrier per step is sufficient.
template <int PATCHES_ACROSS, int PATCHES_DOWN>
struct BoundaryRows {
  float4 top[PATCHES_DOWN][PATCHES_ACROSS], bottom[PATCHES_DOWN][PATCHES_ACROSS];
};

// Overwrites `u2` with the next step. A patch on the tile's boundary reads invalid values from outside the
// tile; the error stays within the halo.
template <int ROWS, int PATCHES_ACROSS, int PATCHES_DOWN, typename Weights>
__device__ __forceinline__ void step_patch(const Patch<ROWS> &u1, Patch<ROWS> &u2, const Weights &weights,
                                           BoundaryRows<PATCHES_ACROSS, PATCHES_DOWN> &boundary_rows) {
  int x = threadIdx.x % PATCHES_ACROSS, y = threadIdx.x / PATCHES_ACROSS;
  boundary_rows.top[y][x] = u1.get_row(0);
  boundary_rows.bottom[y][x] = u1.get_row(ROWS - 1);

  float u[ROWS + 2][PATCH_COLUMNS + 2]; // the patch and its neighbours
  FOR_UNROLLED(i, ROWS) {
    FOR_UNROLLED(j, PATCH_COLUMNS) u[i + 1][j + 1] = u1.values[i][j];
    u[i + 1][0] = __shfl_up_sync(~0U, u1.values[i][PATCH_COLUMNS - 1], 1);
    u[i + 1][PATCH_COLUMNS + 1] = __shfl_down_sync(~0U, u1.values[i][0], 1);
  }
  __syncthreads();
  Patch<2> adjacent_rows;
  adjacent_rows.set_row(0, boundary_rows.bottom[max(y - 1, 0)][x]);
  adjacent_rows.set_row(1, boundary_rows.top[min(y + 1, PATCHES_DOWN - 1)][x]);
  FOR_UNROLLED(j, PATCH_COLUMNS) {
    u[0][j + 1] = adjacent_rows.values[0][j];
    u[ROWS + 1][j + 1] = adjacent_rows.values[1][j];
  }

  // The compiler finds that one cell's (right + down) is another's (up + left), and adds it once.
  FOR_UNROLLED(i, ROWS) FOR_UNROLLED(j, PATCH_COLUMNS) {
    float neighbour_sum = (u[i][j + 1] + u[i + 1][j]) + (u[i + 1][j + 2] + u[i + 2][j + 1]);
    u2.values[i][j] = weights.compute_cell(i, j, neighbour_sum, u1.values[i][j], u2.values[i][j]);
  }
}

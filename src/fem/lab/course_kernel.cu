// The course's exercise. Each block gets a partition of the grid, and its threads stride over that
// partition's nodes. Blocks cannot synchronize with each other, so each step is a separate launch.
#include "compute/gpu.h"
#include "fem/lab/course_kernel.h"
#include "fem/lab/launch_part.cuh"

static __device__ float compute_interior_node(const CourseStep &step, int row, int column) {
  int n = step.nodes_per_side;
  int index = row * n + column;
  const float *u1 = step.u1;
  const LabWeights &w = step.weights;
  float neighbour_sum = (u1[index - n] + u1[index - 1]) + (u1[index + 1] + u1[index + n]);
  return LAB_CELL(w.neighbour, neighbour_sum, w.past, step.u2[index], w.centre, u1[index]);
}

// A side node needs the new value of its interior neighbour, which may belong to another block. Recomputing
// that value is cheaper than a second launch for the sides and a third for the corners.
static __device__ void step_node(const CourseStep &step, int row, int column) {
  int last = step.nodes_per_side - 2;
  int inner_row = min(max(row, 1), last);
  int inner_column = min(max(column, 1), last);
  float u = compute_interior_node(step, inner_row, inner_column);
  if (column != inner_column) u = (float)(step.gain * u);
  if (row != inner_row) u = (float)(step.gain * u);
  step.u[row * step.nodes_per_side + column] = u;
  if (row == step.pickup.row && column == step.pickup.column) *step.sample = u;
}

// Range `index` of `partition_count` ranges that cover `total_count` and differ in length by at most 1.
struct Partition {
  int first, count;
  __device__ Partition(int total_count, int index, int partition_count) {
    first = index * (total_count / partition_count) + min(index, total_count % partition_count);
    count = total_count / partition_count + (index < total_count % partition_count);
  }
};

// Calls `visit(k)` for this thread's nodes among the `node_count` nodes of its block.
template <typename Visitor>
static __device__ void for_each_node(const LaunchPart &part, int node_count, Visitor visit) {
  const int end = min(node_count, part.end_iteration * (int)blockDim.x);
  for (int k = part.first_iteration * blockDim.x + threadIdx.x; k < end; k += blockDim.x) visit(k);
}

// A warp's threads process consecutive nodes of a row, so its loads coalesce.
static __global__ void step_by_rows(CourseStep step, LaunchPart part) {
  Partition partition(step.nodes_per_side * step.nodes_per_side, part.get_block_index(),
                      part.total_block_count);
  for_each_node(part, partition.count, [&](int k) {
    step_node(step, (partition.first + k) / step.nodes_per_side, (partition.first + k) % step.nodes_per_side);
  });
}

// A warp's threads process consecutive nodes of a column, so each load accesses 32 cache lines.
static __global__ void step_by_columns(CourseStep step, LaunchPart part) {
  Partition partition(step.nodes_per_side * step.nodes_per_side, part.get_block_index(),
                      part.total_block_count);
  for_each_node(part, partition.count, [&](int k) {
    step_node(step, (partition.first + k) % step.nodes_per_side, (partition.first + k) / step.nodes_per_side);
  });
}

// A tile has the shortest perimeter, so it reads the minimum number of other blocks' nodes.
static __global__ void step_by_tiles(CourseStep step, LaunchPart part) {
  const unsigned block_index = part.get_block_index();
  const unsigned tile_row_count = part.total_block_count / (unsigned)step.tile_column_count;
  Partition rows(step.nodes_per_side, block_index / step.tile_column_count, tile_row_count);
  Partition columns(step.nodes_per_side, block_index % step.tile_column_count, step.tile_column_count);
  for_each_node(part, rows.count * columns.count, [&](int k) {
    step_node(step, rows.first + k / columns.count, columns.first + k % columns.count);
  });
}

bool course_launch_step(const CourseStep *step, int block_count, int thread_count, Error *error) {
  auto kernel = step->split == SPLIT_TILES     ? step_by_tiles
                : step->split == SPLIT_COLUMNS ? step_by_columns
                                               : step_by_rows;
  const int n = step->nodes_per_side;
  const int max_nodes_per_block = step->split == SPLIT_TILES
                                      ? DIVIDE_ROUND_UP(n, block_count / step->tile_column_count) *
                                            DIVIDE_ROUND_UP(n, step->tile_column_count)
                                      : DIVIDE_ROUND_UP(n * n, block_count);
  launch_in_parts(
      block_count, thread_count, DIVIDE_ROUND_UP(max_nodes_per_block, thread_count),
      [&](LaunchPart part, int block_count) { kernel<<<block_count, thread_count>>>(*step, part); });
  return gpu_check_status(cudaGetLastError(), "launching the course's kernel", error);
}

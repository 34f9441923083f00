// The watchdog of a GPU that drives a display aborts a launch after 2 s. The user chooses the launch shape of
// the untuned kernels, and one thread may get 2^28 nodes, so a long step is launched in parts. A typical step
// is one part.
#pragma once

#include "base/common.h"

// A range of blocks, and a range of iterations of each thread's loop over its nodes.
struct LaunchPart {
  int first_block, total_block_count;
  int first_iteration, end_iteration;

  __device__ int get_block_index() const { return first_block + blockIdx.x; }
};

// Calls `launch(part, block_count)` for parts that cover every iteration of every block once.
template <typename Launcher>
void launch_in_parts(int block_count, int thread_count, int iteration_count, Launcher launch) {
  // The worst-case GPU: few multiprocessors, one block on each, and loads that neither coalesce nor hit the
  // cache.
  constexpr int MULTIPROCESSOR_COUNT = 8, LATENCY_NS = 1000, NODE_NS = 5, MAX_LAUNCH_NS = 100'000'000;
  const int max_iterations = MAX_LAUNCH_NS / (LATENCY_NS + NODE_NS * thread_count);
  const int blocks_per_part = MIN(block_count, MULTIPROCESSOR_COUNT * max_iterations);
  const int iterations_per_part = max_iterations / DIVIDE_ROUND_UP(blocks_per_part, MULTIPROCESSOR_COUNT);
  for (int block = 0; block < block_count; block += blocks_per_part)
    for (int iteration = 0; iteration < iteration_count; iteration += iterations_per_part)
      launch(LaunchPart{block, block_count, iteration, MIN(iteration + iterations_per_part, iteration_count)},
             MIN(blocks_per_part, block_count - block));
}

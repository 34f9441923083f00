// Limits the work in one CUDA launch, because a GPU that drives a display aborts a launch after 2 s.
//
// A tap is one weight applied to one pixel. The limits assume the slowest supported GPU, on which a thread
// may need 1 us for a tap and a multiprocessor does about 1e9 taps a second: about 0.1 s for a launch.
#pragma once

#include "base/common.h"

constexpr int64_t MAX_TAPS_PER_THREAD = 100000;
constexpr int64_t MAX_TAPS_PER_MULTIPROCESSOR = 1024 * MAX_TAPS_PER_THREAD;
constexpr int PIXEL_OVERHEAD_TAPS = 4; // for indexing and storing a pixel
constexpr int WARP_THREADS = 32;

typedef struct LaunchShape {
  int block_count, thread_count; // thread_count is per block
  int multiprocessor_count;
} LaunchShape;

// A block occupies whole warps, however few threads it has.
static inline int64_t get_max_pixels_per_launch(LaunchShape shape, int taps_per_pixel) {
  const int64_t pixel_cost = taps_per_pixel + PIXEL_OVERHEAD_TAPS;
  const int64_t thread_limit = MAX_TAPS_PER_THREAD / pixel_cost * shape.block_count * shape.thread_count;
  const int64_t device_limit = MAX_TAPS_PER_MULTIPROCESSOR * shape.multiprocessor_count / pixel_cost *
                               shape.thread_count / ROUND_UP(shape.thread_count, WARP_THREADS);
  return MIN(thread_limit, device_limit);
}

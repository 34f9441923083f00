// For tests of what happens on a full GPU.
#pragma once

#include "compute/gpu.h"

// Allocates all of the GPU's memory but about `free_bytes`, until the test's process ends.
static inline void fill_gpu_memory([[maybe_unused]] size_t free_bytes) {
#ifdef WITH_CUDA
  Error allocation_error;
  void *reserved = free_bytes ? gpu_allocate(free_bytes, &allocation_error) : nullptr;
  for (size_t bytes = (size_t)1 << 34; bytes >= 256; bytes /= 2)
    while (gpu_allocate(bytes, &allocation_error)) continue;
  gpu_free(reserved);
#endif
}

// What one thread of `drumsynth threads` does. The CUDA kernel and the CPU's loop both call
// run_index_demo_thread().
#pragma once

#include "base/common.h"

typedef struct Dim3 {
  unsigned x, y, z;
} Dim3;

// CUDA's gridDim, blockDim, blockIdx and threadIdx.
typedef struct ThreadCoordinates {
  Dim3 grid_dim, block_dim, block_idx, thread_idx;
} ThreadCoordinates;

typedef enum IndexRule : int { INDEX_GLOBAL, INDEX_THREAD_X, INDEX_RULE_COUNT } IndexRule;

typedef struct ThreadRecord {
  Dim3 block_idx, thread_idx;
  uint64_t index;
} ThreadRecord;

typedef struct IndexDemo {
  Dim3 grid, block;
  IndexRule rule;
  ThreadRecord *records; // one for each thread, or nullptr

  size_t element_count; // of c = a + b, or 0
  int *a, *b, *c;
  unsigned *write_counts; // to each element
} IndexDemo;

SHARED_INLINE uint64_t dim3_get_volume(Dim3 size) { return (uint64_t)size.x * size.y * size.z; }

// Counts along x first, then y, then z.
SHARED_INLINE uint64_t dim3_flatten_index(Dim3 index, Dim3 size) {
  return ((uint64_t)index.z * size.y + index.y) * size.x + index.x;
}

// The thread count of all previous blocks plus the index within this block. In one dimension that is
// blockIdx.x * blockDim.x + threadIdx.x.
SHARED_INLINE uint64_t compute_global_index(ThreadCoordinates thread) {
  return dim3_flatten_index(thread.block_idx, thread.grid_dim) * dim3_get_volume(thread.block_dim) +
         dim3_flatten_index(thread.thread_idx, thread.block_dim);
}

SHARED_INLINE void run_index_demo_thread(const IndexDemo *launch, ThreadCoordinates thread) {
  // threadIdx.x starts again at 0 in every block, so with that alone all blocks compute the same elements.
  const uint64_t i = launch->rule == INDEX_THREAD_X ? thread.thread_idx.x : compute_global_index(thread);
  const ThreadRecord record = {thread.block_idx, thread.thread_idx, i};
  if (launch->records) launch->records[compute_global_index(thread)] = record;

  if (i >= launch->element_count) return; // the last block may have excess threads
  launch->c[i] = launch->a[i] + launch->b[i];
#ifdef __CUDA_ARCH__
  atomicAdd(&launch->write_counts[i], 1); // with ++, two threads could both read 0 and both write 1
#else
  launch->write_counts[i]++;
#endif
}

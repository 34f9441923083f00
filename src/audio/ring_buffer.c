#include "audio/ring_buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// Both totals increase monotonically. Each has one writer, whose release store publishes the samples, or
// the freed capacity, to the other thread.
struct RingBuffer {
  size_t capacity;
  _Atomic uint64_t total_written, total_read;
  float samples[];
};

RingBuffer *ring_buffer_create(size_t capacity, Error *error) {
  RingBuffer *ring = allocate_zeroed(1, sizeof *ring + capacity * sizeof(float), error);
  if (ring) ring->capacity = capacity;
  return ring;
}

void ring_buffer_destroy(RingBuffer *ring) { free(ring); }

size_t ring_buffer_get_used_count(const RingBuffer *ring) {
  return atomic_load_explicit(&ring->total_written, memory_order_acquire) -
         atomic_load_explicit(&ring->total_read, memory_order_acquire);
}

size_t ring_buffer_get_free_count(const RingBuffer *ring) {
  return ring->capacity - ring_buffer_get_used_count(ring);
}

size_t ring_buffer_write(RingBuffer *ring, const float *samples, size_t count) {
  size_t free_count = ring_buffer_get_free_count(ring);
  size_t copy_count = MIN(count, free_count);
  uint64_t total_written = atomic_load_explicit(&ring->total_written, memory_order_relaxed);
  size_t start_index = total_written % ring->capacity;
  size_t contiguous_count = MIN(copy_count, ring->capacity - start_index);
  memcpy(ring->samples + start_index, samples, contiguous_count * sizeof(float));
  memcpy(ring->samples, samples + contiguous_count, (copy_count - contiguous_count) * sizeof(float));
  atomic_store_explicit(&ring->total_written, total_written + copy_count, memory_order_release);
  return copy_count;
}

size_t ring_buffer_read(RingBuffer *ring, float *samples, size_t count) {
  size_t used_count = ring_buffer_get_used_count(ring);
  size_t copy_count = MIN(count, used_count);
  uint64_t total_read = atomic_load_explicit(&ring->total_read, memory_order_relaxed);
  size_t start_index = total_read % ring->capacity;
  size_t contiguous_count = MIN(copy_count, ring->capacity - start_index);
  memcpy(samples, ring->samples + start_index, contiguous_count * sizeof(float));
  memcpy(samples + contiguous_count, ring->samples, (copy_count - contiguous_count) * sizeof(float));
  atomic_store_explicit(&ring->total_read, total_read + copy_count, memory_order_release);
  return copy_count;
}

// A lock-free, single-producer, single-consumer queue of samples. Neither side blocks, allocates or makes a
// system call, so either may be an audio callback.
#pragma once

#include "base/error.h"

typedef struct RingBuffer RingBuffer;

[[nodiscard]] RingBuffer *ring_buffer_create(size_t capacity, Error *error);
void ring_buffer_destroy(RingBuffer *ring);

// Producer only. The write returns the number of samples copied, which is at most `count`.
size_t ring_buffer_get_free_count(const RingBuffer *ring);
size_t ring_buffer_write(RingBuffer *ring, const float *samples, size_t count);

// Consumer only. The read returns the number of samples copied, which is at most `count`.
size_t ring_buffer_get_used_count(const RingBuffer *ring);
size_t ring_buffer_read(RingBuffer *ring, float *samples, size_t count);

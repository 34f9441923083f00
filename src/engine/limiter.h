// A look-ahead limiter, which ramps the gain down before a peak to keep a mix below full scale. A mix that
// stays below -0.3 dB passes through bit for bit, delayed by LIMITER_DELAY_FRAMES.
#pragma once

#include "base/error.h"

constexpr int LIMITER_DELAY_FRAMES = 31;

typedef struct Limiter Limiter;

// All channels get the same gain, so stems still sum to their mix.
[[nodiscard]] Limiter *limiter_create(int channel_count, int rate_hz, Error *error);
void limiter_destroy(Limiter *limiter);

// Clears the look-ahead buffer and resets the gain to 1.
void limiter_reset(Limiter *limiter);

// Processes interleaved `samples` in place. Does not allocate or lock.
void limiter_process(Limiter *limiter, float *samples, size_t frame_count);

// The block-based interface between the simulations and the file or device outputs.
#pragma once

#include "base/error.h"

enum { MIN_RATE_HZ = 8000, MAX_RATE_HZ = 192000 };

typedef struct SoundSource {
  // Writes up to `*frame_count` interleaved frames. Reduces `*frame_count` only at the end of the sound.
  bool (*read_frames)(void *context, float *samples, size_t *frame_count, Error *error);
  void *context;
  int channel_count;
  size_t block_frames; // the preferred request size when latency does not matter
} SoundSource;

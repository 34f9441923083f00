// Decodes a short sound file, or a pipe, to mono at its own sample rate.
#pragma once

#include "base/error.h"

typedef struct MonoSound {
  float *samples; // the caller frees it
  long frame_count;
  int rate_hz;
} MonoSound;

// The result is the mean of the channels, or the first channel if they cancel. "-" is standard input.
// Fails if the input is damaged or longer than `max_duration_s`; the message then includes `path`.
[[nodiscard]] bool sound_decode_mono(const char *path, double max_duration_s, MonoSound *sound, Error *error);

// Reads a short sound file for analysis.
#pragma once

#include "base/error.h"

// Returns the result of sound_decode_mono() at `rate_hz` and without DC offset, for the caller to free.
[[nodiscard]] float *sound_read_mono(const char *path, int rate_hz, double max_duration_s, long *frame_count,
                                     int *file_rate_hz, Error *error);

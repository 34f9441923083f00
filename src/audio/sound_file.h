// Writes WAV, FLAC and AIFF files atomically, without clipping.
#pragma once

#include "base/error.h"

typedef enum SampleBits : int { BITS_24, BITS_16, BITS_FLOAT } SampleBits;

typedef struct SoundFormat {
  int rate_hz, channel_count;
  SampleBits bits;
  // For BITS_16. Files that are mixed together need different seeds, or their noise correlates.
  uint32_t dither_seed;
} SoundFormat;

typedef struct SoundFile SoundFile;

// The extension selects the container; with none, or for "-", it is WAV. Fails if `expected_frames` exceeds
// the container's limit. It may be 0 if the length is unknown.
[[nodiscard]] SoundFile *sound_file_create(const char *path, SoundFormat format, int64_t expected_frames,
                                           Error *error);

[[nodiscard]] bool sound_file_write(SoundFile *file, const float *samples, size_t frame_count, Error *error);

// Finalizes the file under its temporary name, and computes its CRC-32. No further write is allowed.
[[nodiscard]] bool sound_file_compute_checksum(SoundFile *file, uint32_t *checksum, Error *error);

// Each frees `file`. If a sample exceeded the full scale of an integer format, all samples are scaled by
// 1 / peak. `*gain` receives that factor, or 1.
[[nodiscard]] bool sound_file_commit(SoundFile *file, double *gain, Error *error);
void sound_file_discard(SoundFile *file);

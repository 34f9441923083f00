// Streams a source to a sink: the calling thread writes to a ring buffer, and a consumer thread reads it.
#pragma once

#include "base/sound_source.h"

typedef struct SoundSink {
  bool (*write)(void *context, const float *samples, size_t frame_count,
                Error *error); // on the consumer thread
  void *context;
} SoundSink;

// Runs until the source ends or either side fails. Memory does not depend on the length of the sound.
[[nodiscard]] bool stream_to_sink(SoundSource source, SoundSink sink, Error *error);

// A sink that writes to a SoundFile.
struct SoundFile;
SoundSink sound_file_get_sink(struct SoundFile *file);

// Streams a source to its end, into the -o file if there is one, and shows progress.
#pragma once

#include "audio/sound_stream.h"
#include "cli/options.h"

// For both, `expected_frames` is the length of the sound, or 0 if it is unknown.
[[nodiscard]] bool stream_with_progress(SoundSource source, SoundSink sink, int64_t expected_frames,
                                        Error *error);
[[nodiscard]] bool save_sound(SoundSource source, int64_t expected_frames, const SoundOptions *sound,
                              Error *error);

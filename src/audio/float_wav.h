// The header of a WAV file of 32-bit floats. libsndfile omits the cbSize field that WAVEFORMATEX requires of
// every format but PCM, and strict readers reject or warn about its files.
#pragma once

#include <stdio.h>

#include "audio/sound_file.h"

// Writes the header at offset 0, and leaves `stream` at the first sample. Sets errno on failure.
[[nodiscard]] bool write_float_wav_header(FILE *stream, SoundFormat format, int64_t frame_count);

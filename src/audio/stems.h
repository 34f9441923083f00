// Writes a mix and its stems. A manifest in the stems' directory lists what was written there, so a later
// render replaces or removes those files, while they are unmodified, and no others.
#pragma once

#include "audio/sound_file.h"
#include "audio/sound_stream.h"

// The sound's first channel pair is the mix, and each further pair is a stem.
typedef struct StemsRequest {
  const char *mix_path;  // or nullptr to discard the mix
  const char *directory; // gets NAME.wav for each stem; nullptr if there are none
  const char *const *stem_names;
  int stem_count;
  SoundFormat format; // of each file: stereo. No sample may exceed full scale
  int64_t expected_frames;
} StemsRequest;

typedef struct Stems Stems;

// Fails if a stem would replace a file that an earlier render did not write, or that has been modified.
[[nodiscard]] Stems *stems_create(const StemsRequest *request, Error *error);

SoundSink stems_get_sink(Stems *stems);

// Each frees the Stems. The commit is one output transaction, which also removes stale stems.
[[nodiscard]] bool stems_commit(Stems *stems, Error *error);
void stems_discard(Stems *stems);

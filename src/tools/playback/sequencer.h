// Sends a song to a Player and finds the end of its sound, for both `play` and `render`.
#pragma once

#include "base/sound_source.h"
#include "tools/playback/song.h"

typedef struct Sequencer Sequencer;

typedef struct SequencerSetup {
  Player *player; // started
  Song *song;     // or nullptr
  bool is_looping;
  bool accepts_live_events; // if true, the source does not end after the song has decayed
} SequencerSetup;

// Everything that `setup` points to must outlive the sequencer.
[[nodiscard]] Sequencer *sequencer_create(SequencerSetup setup, Error *error);
void sequencer_destroy(Sequencer *sequencer);

// Frame 0 is the song's time 0. The samples do not depend on the block size.
SoundSource sequencer_get_source(Sequencer *sequencer);

// The duration of the frames read from the source.
double sequencer_get_time_s(const Sequencer *sequencer);

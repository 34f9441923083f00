// Plays a Sequencer on an AudioOutput. A rendering thread keeps the ring buffer filled to the target
// latency, and receives live events from any other thread.
#pragma once

#include "audio/audio_output.h"
#include "tools/playback/sequencer.h"

typedef struct LiveOutput LiveOutput;

// Divides `latency_s` between the device's buffer and the ring buffer.
AudioOutputRequest live_output_make_request(const char *device, int rate_hz, double latency_s);
size_t live_output_get_block_frames(const Player *player, const AudioOutput *output, double latency_s);

// The rendering thread and the workers of `player` get real-time priority if it is permitted, for as long as
// they keep up. With `renders_ahead`, an extra 0.25 s is queued to absorb scheduling delays, until the first
// live event reduces the queue to `latency_s`.
[[nodiscard]] LiveOutput *live_output_start(Player *player, Sequencer *sequencer, AudioOutput *output,
                                            double latency_s, bool renders_ahead, Error *error);

// Stops the rendering thread and frees `live`. Returns false if playback failed.
[[nodiscard]] bool live_output_stop(LiveOutput *live, Error *error);

// Any thread may call these.

void live_output_send_event(LiveOutput *live, DrumsynthEvent event);

typedef struct LiveOutputStatus {
  bool has_ended;   // the last frame has been played, or playback has failed
  double time_s;    // duration rendered
  double load;      // moving average of rendering time / real time
  double latency_s; // from the last live event to its playback; the target until there is one
} LiveOutputStatus;
LiveOutputStatus live_output_get_status(const LiveOutput *live);

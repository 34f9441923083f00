// Stereo output to a sound device, through JACK or PortAudio. The callback only reads a ring buffer.
#pragma once

#include "audio/device_names.h"

typedef struct AudioOutput AudioOutput;

typedef struct AudioOutputRequest {
  const char *device;  // nullptr for a running JACK server's sound card, or else PortAudio's default
  int rate_hz;         // if the device rejects it, the device's default rate is used
  double buffer_s;     // requested duration of the device's buffer
  double max_queued_s; // capacity of the ring buffer
} AudioOutputRequest;

void audio_output_list_devices(DeviceNames *devices);

// The device outputs silence until it is started and samples are queued.
[[nodiscard]] AudioOutput *audio_output_open(AudioOutputRequest request, Error *error);
[[nodiscard]] bool audio_output_start(AudioOutput *output, Error *error);
void audio_output_close(AudioOutput *output);

const char *audio_output_get_device_name(const AudioOutput *output); // sanitized for printing
const char *audio_output_get_system_name(const AudioOutput *output);
int audio_output_get_rate_hz(const AudioOutput *output);
// The maximum delay from the ring buffer to playback. It increases by one period after the first callback.
double audio_output_get_buffer_s(const AudioOutput *output);

// Only the producer thread may call the functions below, except the last two, which are thread-safe.

// True if at most `max_queued_frames` are queued, or fewer than the next callback may read.
bool audio_output_has_space(const AudioOutput *output, size_t max_queued_frames);

// Blocks until that is true. Fails if the device is disconnected.
[[nodiscard]] bool audio_output_wait_for_space(AudioOutput *output, size_t max_queued_frames, Error *error);
void audio_output_write(AudioOutput *output, const float *samples, size_t frame_count);
size_t audio_output_get_queued_frames(const AudioOutput *output);

// Stops counting underruns as dropouts, until the next write.
void audio_output_ignore_underruns(AudioOutput *output);

// Blocks until every queued frame has been played.
[[nodiscard]] bool audio_output_drain(AudioOutput *output, Error *error);

bool audio_output_is_disconnected(const AudioOutput *output);

// Consecutive underruns count as one dropout.
int audio_output_get_dropout_count(const AudioOutput *output);

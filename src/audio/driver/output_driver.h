// The interface between AudioOutput and a sound system. Output is always stereo.
#pragma once

#include "audio/device_names.h"

constexpr int OUTPUT_CHANNEL_COUNT = 2;
constexpr int MAX_CALLBACK_FRAMES = 16384;

// Fills `samples` with interleaved frames, on the driver's real-time thread. `has_underflowed` is true if the
// device ran out of samples since the previous call.
typedef void OutputCallback(void *context, float *samples, size_t frame_count, bool has_underflowed);

typedef struct OutputStream {
  OutputCallback *callback;
  void *context;
  int rate_hz;     // open_stream() replaces the requested value with the actual one
  double buffer_s; // likewise; the actual value excludes one period
} OutputStream;

typedef struct OutputDriver {
  const char *system_name;

  // Returns the handle that the other functions take, or nullptr if the sound system is unavailable.
  void *(*create)(void);
  void (*destroy)(void *handle);

  // Appends to `devices`. Returns the index in it of the default device, or -1 if there is none.
  int (*list_devices)(void *handle, int driver_index, DeviceNames *devices);

  // `stream` must outlive the handle. Its callback is not called before start_stream().
  bool (*open_stream)(void *handle, const DeviceName *device, OutputStream *stream, Error *error);
  bool (*start_stream)(void *handle, Error *error);
  bool (*is_stream_active)(void *handle);
} OutputDriver;

extern const OutputDriver jack_output_driver, portaudio_output_driver;

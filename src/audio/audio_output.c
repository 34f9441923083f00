#include "audio/audio_output.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "audio/driver/output_driver.h"
#include "audio/ring_buffer.h"
#include "base/sound_source.h"

constexpr double STALL_TIMEOUT_S = 3.0; // without a callback for this long, the device is disconnected
constexpr double DRAIN_PADDING_S = 0.1; // stopping a stream can discard this much buffered audio

constexpr int POLL_INTERVAL_US = 400;

// In order of preference: while JACK runs, an ALSA device that opens is seldom the intended output.
static const OutputDriver *const drivers[] = {&jack_output_driver, &portaudio_output_driver};

struct AudioOutput {
  const OutputDriver *driver;
  void *handle; // from driver->create()
  DeviceName device;
  OutputStream stream;
  RingBuffer *ring;
  atomic_bool is_disconnected;
  atomic_bool expects_samples; // samples have been queued and more will follow, so an underrun is a dropout
  bool was_underrun;           // accessed only by the callback
  atomic_int dropout_count;
  atomic_size_t played_frames;
  atomic_size_t max_callback_frames;
};

static void read_queued_frames(void *context, float *samples, size_t frame_count, bool has_underflowed) {
  AudioOutput *output = context;
  // The size of the first callback is unpredictable, so its underrun is not a dropout.
  const bool counts_underrun = output->expects_samples && output->played_frames > 0;
  size_t requested_count = frame_count * OUTPUT_CHANNEL_COUNT;
  size_t read_count = ring_buffer_read(output->ring, samples, requested_count);
  memset(samples + read_count, 0, (requested_count - read_count) * sizeof(float));
  bool is_underrun =
      counts_underrun && output->expects_samples && (read_count < requested_count || has_underflowed);
  if (is_underrun && !output->was_underrun) output->dropout_count++;
  output->was_underrun = is_underrun;
  if (frame_count > output->max_callback_frames) output->max_callback_frames = frame_count;
  output->played_frames += frame_count;
}

void audio_output_list_devices(DeviceNames *devices) {
  devices->device_count = 0;
  for (int i = 0; i < (int)COUNT_OF(drivers); i++) {
    void *handle = drivers[i]->create();
    if (!handle) continue;
    drivers[i]->list_devices(handle, i, devices);
    drivers[i]->destroy(handle);
  }
}

// `default_index` is -1 if no driver has a default device. Returns -1 on failure.
[[nodiscard]] static int find_device_index(const DeviceNames *devices, const char *name, int default_index,
                                           Error *error) {
  if (devices->device_count > 0)
    return name ? device_names_find(devices, "sound device", name, error) : MAX(default_index, 0);
  error_set(error, "there is no sound device; `drumsynth render` and `drumsynth hit` write files instead");
  return -1;
}

// Sets `device`, `driver` and `handle`. Without `name`, probing stops at the first default device.
[[nodiscard]] static bool select_device(AudioOutput *output, const char *name, Error *error) {
  DeviceNames devices = {};
  void *handles[COUNT_OF(drivers)] = {};
  int default_index = -1;
  for (int i = 0; i < (int)COUNT_OF(drivers) && (name || default_index < 0); i++) {
    handles[i] = drivers[i]->create();
    if (handles[i]) default_index = drivers[i]->list_devices(handles[i], i, &devices);
  }
  const int index = find_device_index(&devices, name, default_index, error);
  if (index >= 0) {
    output->device = devices.devices[index];
    output->driver = drivers[output->device.system];
    output->handle = handles[output->device.system];
  }
  for (size_t i = 0; i < COUNT_OF(drivers); i++)
    if (handles[i] && handles[i] != output->handle) drivers[i]->destroy(handles[i]);
  return index >= 0;
}

[[nodiscard]] static bool open_device_stream(AudioOutput *output, AudioOutputRequest request, Error *error) {
  const char *name = output->device.name;
  output->stream = (OutputStream){read_queued_frames, output, request.rate_hz, request.buffer_s};
  Error cause;
  if (!output->driver->open_stream(output->handle, &output->device, &output->stream, &cause))
    return FAIL(error, "cannot open sound device '%s': %s; try another --device", name, cause.message);
  const int rate_hz = output->stream.rate_hz;
  if (rate_hz < MIN_RATE_HZ || rate_hz > MAX_RATE_HZ)
    return FAIL(error,
                "sound device '%s' runs at %d Hz; set it to between %d and %d Hz, or try another --device",
                name, rate_hz, MIN_RATE_HZ, MAX_RATE_HZ);
  const size_t frame_count = (size_t)(request.max_queued_s * rate_hz) + MAX_CALLBACK_FRAMES;
  output->ring = ring_buffer_create(OUTPUT_CHANNEL_COUNT * frame_count, error);
  return output->ring != nullptr;
}

AudioOutput *audio_output_open(AudioOutputRequest request, Error *error) {
  AudioOutput *output = allocate_zeroed(1, sizeof *output, error);
  if (!output) return nullptr;
  if (select_device(output, request.device, error) && open_device_stream(output, request, error))
    return output;
  audio_output_close(output);
  return nullptr;
}

bool audio_output_start(AudioOutput *output, Error *error) {
  if (output->driver->start_stream(output->handle, error)) return true;
  return FAIL_WITH_CONTEXT(error, "cannot start sound device '%s'", output->device.name);
}

void audio_output_close(AudioOutput *output) {
  // Closing a device that has stopped responding can block indefinitely.
  if (!output || output->is_disconnected) return;
  if (output->handle) output->driver->destroy(output->handle);
  ring_buffer_destroy(output->ring);
  free(output);
}

const char *audio_output_get_device_name(const AudioOutput *output) { return output->device.name; }
const char *audio_output_get_system_name(const AudioOutput *output) { return output->driver->system_name; }
int audio_output_get_rate_hz(const AudioOutput *output) { return output->stream.rate_hz; }
double audio_output_get_buffer_s(const AudioOutput *output) {
  return output->stream.buffer_s + (double)output->max_callback_frames / output->stream.rate_hz;
}
size_t audio_output_get_queued_frames(const AudioOutput *output) {
  return ring_buffer_get_used_count(output->ring) / OUTPUT_CHANNEL_COUNT;
}
bool audio_output_is_disconnected(const AudioOutput *output) { return output->is_disconnected; }
int audio_output_get_dropout_count(const AudioOutput *output) { return output->dropout_count; }

// Waits until output->played_frames differs from `played_frames`. The timeout counts polls, not elapsed
// time, so that suspending the process does not trigger it.
[[nodiscard]] static bool wait_for_callback(AudioOutput *output, size_t played_frames, Error *error) {
  for (int poll_count = 0; output->played_frames == played_frames; poll_count++) {
    output->is_disconnected = poll_count * 1e-6 * POLL_INTERVAL_US > STALL_TIMEOUT_S ||
                              !output->driver->is_stream_active(output->handle);
    if (output->is_disconnected)
      return FAIL(
          error,
          "sound device '%s' stopped or timed out after %g s; check its connection, or try another --device",
          output->device.name, STALL_TIMEOUT_S);
    usleep(POLL_INTERVAL_US);
  }
  return true;
}

bool audio_output_has_space(const AudioOutput *output, size_t max_queued_frames) {
  size_t max_callback_frames = output->max_callback_frames;
  size_t queued_frames = audio_output_get_queued_frames(output);
  return queued_frames <= max_queued_frames ||
         queued_frames < MIN(max_callback_frames, (size_t)MAX_CALLBACK_FRAMES);
}

bool audio_output_wait_for_space(AudioOutput *output, size_t max_queued_frames, Error *error) {
  for (;;) {
    size_t played_frames = output->played_frames;
    if (audio_output_has_space(output, max_queued_frames)) return true;
    if (!wait_for_callback(output, played_frames, error)) return false;
  }
}

void audio_output_write(AudioOutput *output, const float *samples, size_t frame_count) {
  ring_buffer_write(output->ring, samples, frame_count * OUTPUT_CHANNEL_COUNT);
  output->expects_samples = true;
}

void audio_output_ignore_underruns(AudioOutput *output) { output->expects_samples = false; }

bool audio_output_drain(AudioOutput *output, Error *error) {
  audio_output_ignore_underruns(output);
  size_t end_frame = audio_output_get_queued_frames(output) +
                     (size_t)((audio_output_get_buffer_s(output) + DRAIN_PADDING_S) * output->stream.rate_hz);
  end_frame += output->played_frames;
  for (size_t played_frames; (played_frames = output->played_frames) < end_frame;)
    if (!wait_for_callback(output, played_frames, error)) return false;
  return true;
}

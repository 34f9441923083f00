// Output through PortAudio, to all of its devices except JACK's.
#include <alsa/asoundlib.h>
#include <math.h>
#include <portaudio.h>
#include <stdlib.h>

#include "audio/driver/output_driver.h"
#include "base/sound_source.h"
#include "compute/realtime_group.h"

// PortAudio 19.6 fails an assertion unless ALSA's configuration has a PCM that is unusable, or is named
// "default" or "dmix". This adds an unusable one to this process's copy of the configuration.
[[nodiscard]] static bool add_placeholder_pcm(void) {
  snd_config_t *placeholder = nullptr;
  return snd_config_update() >= 0 &&
         snd_config_load_string(&placeholder, "pcm.drumsynth_placeholder { type hw }", 0) >= 0 &&
         snd_config_merge(snd_config, placeholder, 0) >= 0;
}

typedef struct PortAudioOutput {
  PaStream *stream; // nullptr until it is opened
} PortAudioOutput;

static void *create_portaudio_output(void) {
  PortAudioOutput *output = calloc(1, sizeof *output);
  if (output && add_placeholder_pcm() && Pa_Initialize() == paNoError) return output;
  free(output);
  return nullptr;
}

static PaStream *get_stream(const PortAudioOutput *output) { return output->stream; }

static void destroy_portaudio_output(void *handle) {
  if (get_stream(handle)) Pa_CloseStream(get_stream(handle));
  Pa_Terminate();
  free(handle);
}

static PaHostApiTypeId get_host_api(const PaDeviceInfo *device) {
  return Pa_GetHostApiInfo(device->hostApi)->type;
}

static int list_devices([[maybe_unused]] void *handle, int driver_index, DeviceNames *devices) {
  int default_index = -1;
  for (PaDeviceIndex i = 0; i < Pa_GetDeviceCount(); i++) {
    const PaDeviceInfo *device = Pa_GetDeviceInfo(i);
    if (device->maxOutputChannels < OUTPUT_CHANNEL_COUNT || get_host_api(device) == paJACK) continue;
    const int index = device_names_add(devices, device->name, driver_index, i);
    if (default_index < 0 || i == Pa_GetDefaultOutputDevice()) default_index = index;
  }
  return default_index;
}

static int run_stream_callback([[maybe_unused]] const void *input, void *output, unsigned long frame_count,
                               [[maybe_unused]] const PaStreamCallbackTimeInfo *time,
                               PaStreamCallbackFlags flags, void *context) {
  // This thread must preempt the rendering threads, and PortAudio can only request the lowest priority.
  static thread_local bool has_set_priority;
  if (!has_set_priority) set_thread_priority(pthread_self(), DEVICE_THREAD_PRIORITY);
  has_set_priority = true;
  const OutputStream *stream = context;
  stream->callback(stream->context, output, frame_count, flags & paOutputUnderflow);
  return paContinue;
}

[[nodiscard]] static bool check_portaudio_status(PaError status, Error *error) {
  if (status == paNoError) return true;
  return FAIL(error, "%s", Pa_GetErrorText(status));
}

[[nodiscard]] static bool open_stream(void *handle, const DeviceName *device, OutputStream *stream,
                                      Error *error) {
  const PaDeviceInfo *info = Pa_GetDeviceInfo(device->index);
  const PaStreamParameters parameters = {.device = device->index,
                                         .channelCount = OUTPUT_CHANNEL_COUNT,
                                         .sampleFormat = paFloat32,
                                         .suggestedLatency = stream->buffer_s};
  // An unsupported default rate comes last, so that the caller can name it if the device has no other.
  const int default_hz = (int)info->defaultSampleRate;
  const int rates_hz[] = {stream->rate_hz, MIN(MAX(default_hz, MIN_RATE_HZ), MAX_RATE_HZ), 48000, default_hz};
  PaStream *opened_stream = nullptr;
  PaError status = paInvalidSampleRate;
  for (size_t i = 0; i < COUNT_OF(rates_hz) && status == paInvalidSampleRate; i++)
    status = Pa_OpenStream(&opened_stream, nullptr, &parameters, rates_hz[i], paFramesPerBufferUnspecified,
                           paNoFlag, run_stream_callback, stream);
  if (!check_portaudio_status(status, error)) return false;
  ((PortAudioOutput *)handle)->stream = opened_stream;
  stream->rate_hz = (int)lround(Pa_GetStreamInfo(opened_stream)->sampleRate);
  stream->buffer_s = Pa_GetStreamInfo(opened_stream)->outputLatency;
  return true;
}

[[nodiscard]] static bool start_stream(void *handle, Error *error) {
  return check_portaudio_status(Pa_StartStream(get_stream(handle)), error);
}

static bool is_stream_active(void *handle) { return Pa_IsStreamActive(get_stream(handle)) == 1; }

const OutputDriver portaudio_output_driver = {
    "ALSA",       create_portaudio_output, destroy_portaudio_output, list_devices, open_stream,
    start_stream, is_stream_active};

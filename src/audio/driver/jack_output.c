// Output to a running JACK server. A device is a client with at least two audio inputs.
//
// PortAudio 19.6 can do this too, but it uses a client's name as a regular expression, and so cannot open
// a client such as "Studio (USB)".
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "audio/driver/jack_client.h"
#include "audio/driver/output_driver.h"

typedef struct JackOutput {
  jack_client_t *client;
  const char **input_names; // the server's audio input ports, null-terminated; nullptr if it has none
  jack_port_t *ports[OUTPUT_CHANNEL_COUNT];
  const OutputStream *stream;
  atomic_bool is_started, is_shut_down, had_xrun;
  bool was_started; // in the previous cycle
  float frames[MAX_CALLBACK_FRAMES][OUTPUT_CHANNEL_COUNT];
} JackOutput;

static void *create_jack_output(void) {
  JackOutput *output = calloc(1, sizeof *output);
  if (output) output->client = open_jack_client("drumsynth-audio");
  if (!output || !output->client) {
    free(output);
    return nullptr;
  }
  output->input_names = jack_get_ports(output->client, nullptr, JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput);
  return output;
}

static void destroy_jack_output(void *handle) {
  JackOutput *output = handle;
  jack_free((void *)output->input_names);
  jack_client_close(output->client);
  free(output);
}

// Returns the first index from `start_index` whose port has the same client as input_names[port_index].
// Returns -1 if there is none.
static int find_client_input(const JackOutput *output, int port_index, int start_index) {
  const char *name = output->input_names[port_index];
  for (int i = start_index; output->input_names[i]; i++)
    if (strncmp(output->input_names[i], name, strcspn(name, ":") + 1) == 0) return i;
  return -1;
}

// The default is the first sound card. A device's index is that of its first port in `input_names`.
static int list_devices(void *handle, int driver_index, DeviceNames *devices) {
  const JackOutput *output = handle;
  int default_index = -1;
  for (int i = 0; output->input_names && output->input_names[i]; i++) {
    if (find_client_input(output, i, 0) != i || find_client_input(output, i, i + 1) < 0) continue;
    char name[DEVICE_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(output->input_names[i], ":"), output->input_names[i]);
    const int index = device_names_add(devices, name, driver_index, i);
    const jack_port_t *port = jack_port_by_name(output->client, output->input_names[i]);
    if (default_index < 0 && port && (jack_port_flags(port) & JackPortIsPhysical)) default_index = index;
  }
  return default_index;
}

// Playback begins one cycle after start_stream(), as a cycle in progress may predate the port connections.
static int process_audio_cycle(jack_nframes_t period_frames, void *handle) {
  JackOutput *output = handle;
  const bool had_xrun = atomic_exchange(&output->had_xrun, false);
  const size_t frame_count = output->was_started ? MIN(period_frames, (size_t)MAX_CALLBACK_FRAMES) : 0;
  output->was_started = output->is_started;
  if (frame_count > 0)
    output->stream->callback(output->stream->context, output->frames[0], frame_count, had_xrun);
  for (int channel = 0; channel < OUTPUT_CHANNEL_COUNT; channel++) {
    float *samples = jack_port_get_buffer(output->ports[channel], period_frames);
    for (size_t t = 0; t < period_frames; t++) samples[t] = t < frame_count ? output->frames[t][channel] : 0;
  }
  return 0;
}

static int handle_xrun(void *handle) {
  ((JackOutput *)handle)->had_xrun = true;
  return 0;
}

static void handle_shutdown(void *handle) { ((JackOutput *)handle)->is_shut_down = true; }

[[nodiscard]] static bool activate_audio_client(JackOutput *output, Error *error) {
  static const char *const port_names[] = {"left", "right"};
  for (int channel = 0; channel < OUTPUT_CHANNEL_COUNT; channel++) {
    output->ports[channel] =
        jack_port_register(output->client, port_names[channel], JACK_DEFAULT_AUDIO_TYPE, JackPortIsOutput, 0);
    if (!output->ports[channel]) return FAIL(error, "the JACK server refused to register an output port");
  }
  jack_set_process_callback(output->client, process_audio_cycle, output);
  jack_set_xrun_callback(output->client, handle_xrun, output);
  jack_on_shutdown(output->client, handle_shutdown, output);
  if (jack_activate(output->client) == 0) return true;
  return FAIL(error, "the JACK server refused to activate the client");
}

// The playback latency of the input port `name`, less one period.
static double get_port_buffer_s(jack_client_t *client, const char *name) {
  jack_port_t *port = jack_port_by_name(client, name);
  jack_latency_range_t latency = {};
  if (port) jack_port_get_latency_range(port, JackPlaybackLatency, &latency);
  return MAX(0, (double)latency.max - jack_get_buffer_size(client)) / jack_get_sample_rate(client);
}

[[nodiscard]] static bool open_stream(void *handle, const DeviceName *device, OutputStream *stream,
                                      Error *error) {
  JackOutput *output = handle;
  const char *destinations[] = {
      output->input_names[device->index],
      output->input_names[find_client_input(output, device->index, device->index + 1)]};
  output->stream = stream;
  stream->rate_hz = (int)jack_get_sample_rate(output->client);
  stream->buffer_s = get_port_buffer_s(output->client, destinations[0]);
  if (!activate_audio_client(output, error)) return false;
  for (int channel = 0; channel < OUTPUT_CHANNEL_COUNT; channel++)
    if (!connect_jack_ports(output->client, jack_port_name(output->ports[channel]), destinations[channel],
                            error))
      return false;
  return true;
}

[[nodiscard]] static bool start_stream(void *handle, [[maybe_unused]] Error *error) {
  ((JackOutput *)handle)->is_started = true;
  return true;
}

static bool is_stream_active(void *handle) { return !((JackOutput *)handle)->is_shut_down; }

const OutputDriver jack_output_driver = {"JACK",      create_jack_output, destroy_jack_output, list_devices,
                                         open_stream, start_stream,       is_stream_active};

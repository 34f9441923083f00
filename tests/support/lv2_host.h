// An LV2 host, based on lilv, for the built bundle. It uses only the plug-in's Turtle description, and aborts
// on any failure.
#pragma once

#include <lilv/lilv.h>
#include <lv2/log/log.h>
#include <lv2/urid/urid.h>
#include <lv2/worker/worker.h>
#include <stdatomic.h>

#include "base/midi_message.h"

constexpr int HOST_MAX_PORTS = 128;
constexpr int HOST_MAX_BLOCK_FRAMES = 4096;
constexpr int HOST_MAX_MIDI_MESSAGES = 1 << 16;
constexpr int HOST_EVENT_BYTES = 1 << 15;

typedef float Frame[2];

typedef struct Host {
  const LilvPlugin *plugin;
  LilvInstance *instance;
  int rate_hz;
  bool defers_work; // jobs wait for host_run_worker(), as in live use; otherwise they run synchronously
  atomic_bool has_pending_work;
  char last_log_message[2048]; // the last message
  char reported_path[4096];    // the last path that the plug-in reported
  const char *path_to_send;
  long current_frame; // the number of frames processed
  size_t queued_count, sent_count;
  struct {
    long frame;
    MidiMessage message;
  } queue[HOST_MAX_MIDI_MESSAGES];

  LV2_Worker_Schedule schedule;
  LV2_Log_Log logger;
  LV2_URID file_parameter;
  float controls[HOST_MAX_PORTS];
  float audio[2][HOST_MAX_BLOCK_FRAMES];
  uint64_t events[HOST_EVENT_BYTES / 8], replies[HOST_EVENT_BYTES / 8];
} Host;

// `name` is "drum" or "kit".
Host *host_open(const char *name, int rate_hz);
void host_close(Host *host);

// Returns a pointer to the value of the control port `symbol`.
float *host_get_control(Host *host, const char *symbol);

// `frame_offset` is relative to `host->current_frame`. Messages must be queued in time order.
void host_queue_midi(Host *host, long frame_offset, int status, int number, int value);

// Queues a MIDI file, and returns its length in frames.
long host_queue_song(Host *host, const char *path);

// Calls the plug-in's run() once. `output` may be nullptr.
void host_run_block(Host *host, Frame *output, long frame_count);
void host_run_blocks(Host *host, Frame *output, long frame_count, long block_frames);

void host_run_worker(Host *host);

LilvState *host_capture_state(Host *host, bool with_ports);

// Returns the port values and the state as the Turtle of an LV2 preset. The caller frees it.
char *host_save_state(Host *host);
void host_restore_state(Host *host, const char *turtle);

LV2_URID host_map_uri(const char *uri);

// Returns the directory that contains the bundle.
const char *host_get_lv2_path(void);

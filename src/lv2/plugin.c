// The LV2 entry points, which adapt drumsynth.h.
#include <lv2/atom/util.h>
#include <lv2/core/lv2_util.h>
#include <lv2/log/logger.h>
#include <lv2/worker/worker.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "compute/cpu_environment.h"
#include "lv2/events.h"
#include "lv2/state.h"
#include "tools/disk_loader.h"

typedef struct Plugin {
  const Instrument *instrument;
  LV2_URID_Map *map;
  LV2_Log_Logger log;
  const LV2_Worker_Schedule *scheduler;
  void *ports[FIRST_CONTROL_PORT + DRUMSYNTH_MAX_CONTROLS];
  AtomPorts events;
  DrumsynthEngine *engine;
  pthread_mutex_t control_lock; // serializes the engine's [control] calls from the worker, save and restore
  atomic_bool is_job_scheduled;
} Plugin;

static bool log_error(Plugin *plugin, const char *message) {
  lv2_log_error(&plugin->log, "%s: %s\n", plugin->instrument->name, message);
  return false;
}

[[nodiscard]] static bool query_host_features(Plugin *plugin, const LV2_Feature *const *features) {
  LV2_Log_Log *log = nullptr;
  const char *missing_feature =
      lv2_features_query(features, LV2_LOG__log, &log, false, LV2_URID__map, &plugin->map, true,
                         LV2_WORKER__schedule, &plugin->scheduler, true, nullptr);
  lv2_log_logger_init(&plugin->log, plugin->map, log);
  if (missing_feature)
    lv2_log_error(&plugin->log, "%s: the host does not provide the required feature %s\n",
                  plugin->instrument->name, missing_feature);
  return !missing_feature;
}

[[nodiscard]] static bool create_engine(Plugin *plugin, double rate_hz) {
  Error level_error;
  CpuLevel level;
  if (!cpu_choose_level(&level, &level_error)) return log_error(plugin, level_error.message);
  const DrumsynthOptions options = {.rate_hz = (int)lround(rate_hz),
                                    .instrument = plugin->instrument->id,
                                    .cpu_level = (DrumsynthCpuLevel)(DRUMSYNTH_CPU_BASELINE + level),
                                    .expects_automation = true,
                                    .loader = disk_loader};
  DrumsynthError error;
  plugin->engine = drumsynth_create(nullptr, &options, &error);
  return plugin->engine || log_error(plugin, error.message);
}

static LV2_Handle instantiate_plugin(const LV2_Descriptor *descriptor, double rate_hz,
                                     [[maybe_unused]] const char *bundle_path,
                                     const LV2_Feature *const *features) {
  Plugin *plugin = calloc(1, sizeof *plugin);
  if (!plugin) return nullptr;
  plugin->instrument = instruments;
  for (int i = 1; i < INSTRUMENT_COUNT; i++)
    if (strcmp(instruments[i].uri, descriptor->URI) == 0) plugin->instrument = &instruments[i];
  if (!query_host_features(plugin, features) || !create_engine(plugin, rate_hz)) {
    free(plugin);
    return nullptr;
  }
  atom_ports_init(&plugin->events, plugin->instrument, plugin->map);
  pthread_mutex_init(&plugin->control_lock, nullptr);
  return plugin;
}

static void destroy_plugin(LV2_Handle handle) {
  Plugin *plugin = handle;
  drumsynth_destroy(plugin->engine);
  pthread_mutex_destroy(&plugin->control_lock);
  free(plugin);
}

static void connect_port(LV2_Handle handle, uint32_t port_index, void *data) {
  Plugin *plugin = handle;
  if (port_index < COUNT_OF(plugin->ports)) plugin->ports[port_index] = data;
}

static void activate_plugin(LV2_Handle handle) { drumsynth_reset(((Plugin *)handle)->engine); }

// An offline host runs the job inside schedule_work().
static void schedule_waiting_job(Plugin *plugin) {
  if (!drumsynth_poll_background_job(plugin->engine) || atomic_exchange(&plugin->is_job_scheduled, true))
    return;
  if (plugin->scheduler->schedule_work(plugin->scheduler->handle, sizeof(int), &(int){}) !=
      LV2_WORKER_SUCCESS)
    plugin->is_job_scheduled = false;
}

static void render_frame_range(const Plugin *plugin, int64_t start_frame, int64_t end_frame) {
  float *const channels[] = {(float *)plugin->ports[PORT_LEFT] + start_frame,
                             (float *)plugin->ports[PORT_RIGHT] + start_frame};
  drumsynth_render_planar(plugin->engine, channels, (size_t)(end_frame - start_frame));
}

static void process_block(LV2_Handle handle, uint32_t frame_count) {
  Plugin *plugin = handle;
  const int control_count = drumsynth_get_control_count(plugin->instrument->id);
  for (int i = 0; i < control_count; i++) {
    const float *port = plugin->ports[FIRST_CONTROL_PORT + i];
    if (port) drumsynth_set_control(plugin->engine, i, *port);
  }
  schedule_waiting_job(plugin);

  const LV2_Atom_Sequence *events = plugin->ports[PORT_EVENTS_IN];
  int64_t rendered_frames = 0;
  LV2_ATOM_SEQUENCE_FOREACH(events, event) {
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a sequence's events follow its `body` in memory
    const int64_t event_frame = MIN(frame_count, MAX(rendered_frames, event->time.frames));
    render_frame_range(plugin, rendered_frames, event_frame);
    if (handle_input_atom(&plugin->events, &event->body, plugin->engine)) schedule_waiting_job(plugin);
    rendered_frames = event_frame;
  }
  render_frame_range(plugin, rendered_frames, frame_count);

  float *latency = plugin->ports[PORT_LATENCY];
  if (latency) *latency = (float)drumsynth_get_latency_frames(plugin->engine);
  if (plugin->ports[PORT_EVENTS_OUT])
    write_patch_reply_atoms(&plugin->events, plugin->ports[PORT_EVENTS_OUT], plugin->engine);
}

// The engine holds the request and its result, so the message is unused and there is no response.
static LV2_Worker_Status run_scheduled_job(LV2_Handle handle, LV2_Worker_Respond_Function,
                                           LV2_Worker_Respond_Handle, uint32_t, const void *) {
  Plugin *plugin = handle;
  DrumsynthError error;
  pthread_mutex_lock(&plugin->control_lock);
  if (!drumsynth_run_background_job(plugin->engine, &error)) log_error(plugin, error.message);
  pthread_mutex_unlock(&plugin->control_lock);
  plugin->is_job_scheduled = false;
  return LV2_WORKER_SUCCESS;
}

static LV2_Worker_Status ignore_worker_response(LV2_Handle, uint32_t, const void *) {
  return LV2_WORKER_SUCCESS;
}

static LV2_State_Status save_plugin_state(LV2_Handle handle, LV2_State_Store_Function store,
                                          LV2_State_Handle state, uint32_t, const LV2_Feature *const *) {
  Plugin *plugin = handle;
  pthread_mutex_lock(&plugin->control_lock);
  const LV2_State_Status status =
      state_save(plugin->engine, &(StateStore){plugin->map, state, .store_property = store});
  pthread_mutex_unlock(&plugin->control_lock);
  return status;
}

static LV2_State_Status restore_plugin_state(LV2_Handle handle, LV2_State_Retrieve_Function retrieve,
                                             LV2_State_Handle state, uint32_t, const LV2_Feature *const *) {
  Plugin *plugin = handle;
  const StateStore store = {plugin->map, state, .retrieve_property = retrieve};
  DrumsynthError error;
  pthread_mutex_lock(&plugin->control_lock);
  const bool ok = state_restore(plugin->engine, &store, &error) || log_error(plugin, error.message);
  pthread_mutex_unlock(&plugin->control_lock);
  return ok ? LV2_STATE_SUCCESS : LV2_STATE_ERR_UNKNOWN;
}

static const void *get_extension_data(const char *uri) {
  static const LV2_Worker_Interface worker = {run_scheduled_job, ignore_worker_response, nullptr};
  static const LV2_State_Interface state = {save_plugin_state, restore_plugin_state};
  if (strcmp(uri, LV2_WORKER__interface) == 0) return &worker;
  return strcmp(uri, LV2_STATE__interface) == 0 ? &state : nullptr;
}

#define DESCRIPTOR(uri)               \
  {.URI = (uri),                      \
   .instantiate = instantiate_plugin, \
   .connect_port = connect_port,      \
   .activate = activate_plugin,       \
   .run = process_block,              \
   .cleanup = destroy_plugin,         \
   .extension_data = get_extension_data}

LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index) {
  static const LV2_Descriptor descriptors[INSTRUMENT_COUNT] = {DESCRIPTOR(DRUM_URI), DESCRIPTOR(KIT_URI)};
  return index < INSTRUMENT_COUNT ? &descriptors[index] : nullptr;
}

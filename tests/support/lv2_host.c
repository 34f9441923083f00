#include "support/lv2_host.h"

#include <limits.h>
#include <lv2/atom/forge.h>
#include <lv2/midi/midi.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "audio/midi_file.h"

[[noreturn]] static void abort_with_condition(const char *condition) {
  fprintf(stderr, "lv2_host: assertion failed: %s\n", condition);
  abort();
}

#define REQUIRE(condition) ((condition) ? (void)0 : abort_with_condition(#condition))

static LilvWorld *world;
static char uris[512][128];
static LV2_Atom_Forge initial_forge;
static LV2_URID midi_event, patch_set, patch_property, patch_value;

static LV2_URID map_uri(LV2_URID_Map_Handle, const char *uri) {
  size_t i = 1;
  while (uris[i][0] && strcmp(uris[i], uri) != 0) REQUIRE(++i < COUNT_OF(uris));
  snprintf(uris[i], sizeof uris[i], "%s", uri);
  return (LV2_URID)i;
}

static const char *unmap_uri(LV2_URID_Unmap_Handle, LV2_URID urid) { return uris[urid]; }

static LV2_URID_Map map = {nullptr, map_uri};
static LV2_URID_Unmap unmap = {nullptr, unmap_uri};

const char *host_get_lv2_path(void) {
  static char path[PATH_MAX + 16];
  if (*path) return path;
  REQUIRE(readlink("/proc/self/exe", path, PATH_MAX) > 0);
  memcpy(strrchr(path, '/'), "/src/lv2", sizeof "/src/lv2");
  return path;
}

static void load_lilv_world(void) {
  world = lilv_world_new();
  LilvNode *path = lilv_new_string(world, host_get_lv2_path());
  lilv_world_set_option(world, LILV_OPTION_LV2_PATH, path);
  lilv_node_free(path);
  lilv_world_load_all(world);
  lv2_atom_forge_init(&initial_forge, &map);
  midi_event = map_uri(nullptr, LV2_MIDI__MidiEvent);
  patch_set = map_uri(nullptr, LV2_PATCH__Set);
  patch_property = map_uri(nullptr, LV2_PATCH__property);
  patch_value = map_uri(nullptr, LV2_PATCH__value);
}

static int record_log_message(LV2_Log_Handle handle, LV2_URID, const char *format, va_list arguments) {
  Host *host = handle;
  return vsnprintf(host->last_log_message, sizeof host->last_log_message, format, arguments);
}

void host_run_worker(Host *host) {
  const LV2_Worker_Interface *worker =
      lilv_instance_get_extension_data(host->instance, LV2_WORKER__interface);
  if (atomic_exchange(&host->has_pending_work, false))
    worker->work(lilv_instance_get_handle(host->instance), nullptr, nullptr, 0, nullptr);
}

static LV2_Worker_Status schedule_work(LV2_Worker_Schedule_Handle handle, uint32_t, const void *) {
  Host *host = handle;
  host->has_pending_work = true;
  if (!host->defers_work) host_run_worker(host);
  return LV2_WORKER_SUCCESS;
}

static uint32_t find_port_index(const Host *host, const char *symbol) {
  LilvNode *node = lilv_new_string(world, symbol);
  const LilvPort *port = lilv_plugin_get_port_by_symbol(host->plugin, node);
  lilv_node_free(node);
  REQUIRE(port);
  return lilv_port_get_index(host->plugin, port);
}

float *host_get_control(Host *host, const char *symbol) {
  return &host->controls[find_port_index(host, symbol)];
}

static void connect_ports(Host *host) {
  lilv_plugin_get_port_ranges_float(host->plugin, nullptr, nullptr, host->controls);
  for (uint32_t i = 0; i < lilv_plugin_get_num_ports(host->plugin); i++)
    lilv_instance_connect_port(host->instance, i, &host->controls[i]);
  lilv_instance_connect_port(host->instance, find_port_index(host, "events"), host->events);
  lilv_instance_connect_port(host->instance, find_port_index(host, "replies"), host->replies);
  lilv_instance_connect_port(host->instance, find_port_index(host, "left"), host->audio[0]);
  lilv_instance_connect_port(host->instance, find_port_index(host, "right"), host->audio[1]);
}

Host *host_open(const char *name, int rate_hz) {
  if (!world) load_lilv_world();
  Host *host = calloc(1, sizeof *host);
  REQUIRE(host);
  char uri[64];
  snprintf(uri, sizeof uri, "urn:drumsynth:%s", name);
  LilvNode *node = lilv_new_uri(world, uri);
  LilvNode *writable = lilv_new_uri(world, LV2_PATCH__writable);
  host->plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(world), node);
  REQUIRE(host->plugin);
  LilvNodes *parameters = lilv_plugin_get_value(host->plugin, writable);
  host->file_parameter = map_uri(nullptr, lilv_node_as_uri(lilv_nodes_get_first(parameters)));
  lilv_nodes_free(parameters);
  lilv_node_free(node);
  lilv_node_free(writable);

  host->rate_hz = rate_hz;
  host->schedule = (LV2_Worker_Schedule){host, schedule_work};
  host->logger = (LV2_Log_Log){host, nullptr, record_log_message};
  const LV2_Feature *features[] = {&(LV2_Feature){LV2_URID__map, &map},
                                   &(LV2_Feature){LV2_LOG__log, &host->logger},
                                   &(LV2_Feature){LV2_WORKER__schedule, &host->schedule}, nullptr};
  host->instance = lilv_plugin_instantiate(host->plugin, rate_hz, features);
  REQUIRE(host->instance);
  connect_ports(host);
  lilv_instance_activate(host->instance);
  return host;
}

void host_close(Host *host) {
  lilv_instance_deactivate(host->instance);
  lilv_instance_free(host->instance);
  free(host);
}

void host_queue_midi(Host *host, long frame_offset, int status, int number, int value) {
  REQUIRE(host->queued_count < HOST_MAX_MIDI_MESSAGES);
  host->queue[host->queued_count].frame = host->current_frame + frame_offset;
  host->queue[host->queued_count++].message = (MidiMessage){status, number, value};
}

long host_queue_song(Host *host, const char *path) {
  MidiFile *song = midi_file_open(path, &(Error){});
  REQUIRE(song);
  for (MidiMessage message; midi_file_read_message(song, &message);)
    host_queue_midi(host, lround(midi_file_get_time_s(song) * host->rate_hz), message.status, message.number,
                    message.value);
  const long frame_count = lround(midi_file_get_time_s(song) * host->rate_hz);
  midi_file_close(song);
  return frame_count;
}

static void write_input_events(Host *host, long frame_count) {
  LV2_Atom_Forge forge = initial_forge;
  LV2_Atom_Forge_Frame sequence, message;
  lv2_atom_forge_set_buffer(&forge, (uint8_t *)host->events, sizeof host->events);
  lv2_atom_forge_sequence_head(&forge, &sequence, 0);
  if (host->path_to_send) {
    lv2_atom_forge_frame_time(&forge, 0);
    lv2_atom_forge_object(&forge, &message, 0, patch_set);
    lv2_atom_forge_key(&forge, patch_property);
    lv2_atom_forge_urid(&forge, host->file_parameter);
    lv2_atom_forge_key(&forge, patch_value);
    lv2_atom_forge_path(&forge, host->path_to_send, strlen(host->path_to_send));
    lv2_atom_forge_pop(&forge, &message);
    host->path_to_send = nullptr;
  }
  for (; host->sent_count < host->queued_count &&
         host->queue[host->sent_count].frame < host->current_frame + frame_count;
       host->sent_count++) {
    lv2_atom_forge_frame_time(&forge, host->queue[host->sent_count].frame - host->current_frame);
    lv2_atom_forge_atom(&forge, 3, midi_event);
    REQUIRE(lv2_atom_forge_write(&forge, &host->queue[host->sent_count].message, 3));
  }
  lv2_atom_forge_pop(&forge, &sequence);
}

void host_run_block(Host *host, Frame *output, long frame_count) {
  LV2_Atom_Sequence *replies = (LV2_Atom_Sequence *)host->replies;
  write_input_events(host, frame_count);
  replies->atom = (LV2_Atom){sizeof host->replies - sizeof(LV2_Atom), initial_forge.Chunk};
  lilv_instance_run(host->instance, (uint32_t)frame_count);
  host->current_frame += frame_count;
  for (long t = 0; output && t < frame_count; t++) {
    output[t][0] = host->audio[0][t];
    output[t][1] = host->audio[1][t];
  }
  REQUIRE(replies->atom.type == initial_forge.Sequence);
  LV2_ATOM_SEQUENCE_FOREACH(replies, reply) {
    const LV2_Atom *path = nullptr;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a sequence's events follow its `body` in memory
    lv2_atom_object_get((const LV2_Atom_Object *)&reply->body, patch_value, &path, 0);
    REQUIRE(path && path->type == initial_forge.Path && path->size <= sizeof host->reported_path);
    memcpy(host->reported_path, LV2_ATOM_BODY_CONST(path), path->size);
  }
}

void host_run_blocks(Host *host, Frame *output, long frame_count, long block_frames) {
  for (long rendered_frames = 0; rendered_frames < frame_count; rendered_frames += block_frames)
    host_run_block(host, output ? output + rendered_frames : nullptr,
                   MIN(block_frames, frame_count - rendered_frames));
}

static const void *get_port_value(const char *symbol, void *host, uint32_t *size, uint32_t *type) {
  *size = sizeof(float);
  *type = initial_forge.Float;
  return host_get_control(host, symbol);
}

static void set_port_value(const char *symbol, void *host, const void *value, uint32_t size, uint32_t type) {
  REQUIRE(size == sizeof(float) && type == initial_forge.Float);
  *host_get_control(host, symbol) = *(const float *)value;
}

LilvState *host_capture_state(Host *host, bool with_ports) {
  LilvState *state = lilv_state_new_from_instance(host->plugin, host->instance, &map, nullptr, nullptr,
                                                  nullptr, nullptr, with_ports ? get_port_value : nullptr,
                                                  host, LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE, nullptr);
  REQUIRE(state);
  return state;
}

char *host_save_state(Host *host) {
  LilvState *state = host_capture_state(host, true);
  char *turtle = lilv_state_to_string(world, &map, &unmap, state, "urn:test:state", nullptr);
  lilv_state_free(state);
  return turtle;
}

void host_restore_state(Host *host, const char *turtle) {
  LilvState *state = lilv_state_new_from_string(world, &map, turtle);
  REQUIRE(state);
  lilv_state_restore(state, host->instance, set_port_value, host, 0, nullptr);
  lilv_state_free(state);
}

LV2_URID host_map_uri(const char *uri) { return map_uri(nullptr, uri); }

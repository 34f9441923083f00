#include "lv2/events.h"

#include <lv2/atom/util.h>
#include <lv2/midi/midi.h>
#include <lv2/patch/patch.h>
#include <string.h>

void atom_ports_init(AtomPorts *events, const Instrument *instrument, LV2_URID_Map *map) {
  lv2_atom_forge_init(&events->forge, map);
  events->midi_event = map->map(map->handle, LV2_MIDI__MidiEvent);
  events->patch_get = map->map(map->handle, LV2_PATCH__Get);
  events->patch_set = map->map(map->handle, LV2_PATCH__Set);
  events->patch_property = map->map(map->handle, LV2_PATCH__property);
  events->patch_value = map->map(map->handle, LV2_PATCH__value);
  events->file_parameter = map->map(map->handle, instrument->file_uri);
}

// `path` need not be NUL-terminated. One that is too long is ignored.
static bool request_file(DrumsynthEngine *engine, const char *path, size_t size) {
  char name[sizeof "./" + DRUMSYNTH_MAX_PATH_BYTES] = "./";
  char *copy = name + strlen("./");
  memcpy(copy, path, strnlen(path, size < DRUMSYNTH_MAX_PATH_BYTES ? size : DRUMSYNTH_MAX_PATH_BYTES));
  const bool resembles_builtin_name = *copy && !strpbrk(copy, "./");
  return drumsynth_request_kit(engine, resembles_builtin_name ? name : copy);
}

static bool handle_patch_message(AtomPorts *events, const LV2_Atom_Object *message, DrumsynthEngine *engine) {
  const LV2_Atom *property = nullptr, *value = nullptr;
  lv2_atom_object_get(message, events->patch_property, &property, events->patch_value, &value, 0);
  const bool is_file_parameter = property && property->type == events->forge.URID &&
                                 ((const LV2_Atom_URID *)property)->body == events->file_parameter;
  if (message->body.otype == events->patch_get && (is_file_parameter || !property))
    events->is_report_requested = true;
  if (message->body.otype != events->patch_set || !is_file_parameter || !value) return false;
  if (value->type != events->forge.Path && value->type != events->forge.String) return false;
  return request_file(engine, LV2_ATOM_BODY_CONST(value), value->size);
}

bool handle_input_atom(AtomPorts *events, const LV2_Atom *event, DrumsynthEngine *engine) {
  if (event->type == events->midi_event)
    drumsynth_send_midi(engine, 0, LV2_ATOM_BODY_CONST(event), event->size);
  return lv2_atom_forge_is_object_type(&events->forge, event->type) &&
         handle_patch_message(events, (const LV2_Atom_Object *)event, engine);
}

void write_patch_reply_atoms(AtomPorts *events, LV2_Atom_Sequence *replies, const DrumsynthEngine *engine) {
  constexpr uint32_t HEADER_BYTES = 96; // the sequence and message headers around the path
  LV2_Atom_Forge *forge = &events->forge;
  LV2_Atom_Forge_Frame sequence, message;
  const uint32_t capacity = replies->atom.size;
  uint32_t revision = 0;
  const char *path = drumsynth_get_kit_name(engine, &revision);
  const uint32_t path_length = (uint32_t)strlen(path);
  lv2_atom_forge_set_buffer(forge, (uint8_t *)replies, capacity);
  if (!lv2_atom_forge_sequence_head(forge, &sequence, 0)) return;
  if ((events->is_report_requested || revision != events->reported_revision) &&
      HEADER_BYTES + path_length <= capacity) {
    lv2_atom_forge_frame_time(forge, 0);
    lv2_atom_forge_object(forge, &message, 0, events->patch_set);
    lv2_atom_forge_key(forge, events->patch_property);
    lv2_atom_forge_urid(forge, events->file_parameter);
    lv2_atom_forge_key(forge, events->patch_value);
    lv2_atom_forge_path(forge, path, path_length);
    lv2_atom_forge_pop(forge, &message);
    events->is_report_requested = false;
    events->reported_revision = revision;
  }
  lv2_atom_forge_pop(forge, &sequence);
}
